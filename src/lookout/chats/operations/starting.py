"""Starting work in a project."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import Field
from pydantic.alias_generators import to_camel

from lookout.chats import titles
from lookout.chats.answers import check_schema
from lookout.chats.attachments import checked_message
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.messaging import Messaging
from lookout.chats.operations.inputs import WithMessage
from lookout.chats.records import Chat
from lookout.chats.tuning import Planned, PlanNews, Tuned, Tuning
from lookout.chats.turns import Delivered
from lookout.chats.views import ChatWorktree
from lookout.models.registry import Models
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.definition import Commit, operation
from lookout.projects.places import Place
from lookout.projects.projects import Mode, Projects
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.system.text import opening_words


class Delegate(WithMessage, Tuned, Planned):
    project: str = Field(description="A project's name or id, `Scratch`, or the full path of a folder.")
    prompt: str = Field(description="The first message: what to do.")
    title: str | None = Field(
        None, description="2 to 6 words, in up to 40 characters. Left out, Lookout titles it."
    )
    variant: str | None = Field(None, description="One of the model's variants, such as a fast tier.")
    mode: Mode | None = Field(
        None, description="`auto` runs tools, `ask` waits for approval, `plan` only reads."
    )
    worktree: bool | None = Field(
        None, description="Give the chat its own branch and folder. Left out, the project's default holds."
    )
    base: str | None = Field(
        None,
        min_length=1,
        max_length=300,
        description="A branch, tag or `HEAD` for the worktree to start from.",
    )
    report_to_agent: bool = Field(
        False, description="From a routine's chat: the agent's own chat hears its end."
    )
    lane: str | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="A name of yours for this chat. Later prompts that give it go there too.",
    )


class Delegated(PlanNews):
    chat: str
    project: str | None
    model: str | None = Field(description="Null when no model is set up; the turn then fails and says so.")
    title: str
    turn: int
    delivered: Delivered
    changed: Json | None = Field(
        None, description="On a lane: the settings that this call changed, as they now are."
    )
    title_note: str | None = None
    worktree: ChatWorktree | None = None
    worktree_note: str | None = Field(
        None, description="Why it got a worktree unasked, or how its own is made again."
    )


@dataclass(frozen=True)
class Start:
    """A `delegate` call on its way."""

    caller: Caller
    given: Delegate
    place: Place
    settings: Json
    """The chat's model, effort and mode."""
    on_lane: Chat | None
    """Set when the prompt goes to a chat that exists."""


StartStep = Callable[[Start], Awaitable[Callable[[Chat], Json]]]
"""A feature's part in a start. It checks, and may refuse; what it returns runs in the transaction, between
storing the chat and sending it the prompt, and gives fields of the answer."""


class StartingOperations:
    def __init__(
        self,
        redactor: Redactor,
        models: Models,
        projects: Projects,
        chats: Chats,
        tuning: Tuning,
        messaging: Messaging,
    ) -> None:
        self._redactor = redactor
        self._models = models
        self._projects = projects
        self._chats = chats
        self._tuning = tuning
        self._messaging = messaging
        self.steps: list[StartStep] = []

    @operation(ANYONE, target="project")
    async def delegate(self, caller: Caller, given: Delegate) -> Commit[Delegated]:
        """Start a chat in a project and send it a prompt. It answers at once; follow it with `check`."""
        files = await checked_message(self._redactor, given.prompt, given.attachments)
        await check_schema(given.answer_schema)
        place = await self._projects.locate(given.project, caller)
        settings = await self._settings(caller, given, place)
        start = Start(caller, given, place, settings, self._on_lane(caller, given.lane, place))
        commits = [await step(start) for step in self.steps]
        title = " ".join((given.title or "").split())

        def commit() -> Delegated:
            changed: Json = {}
            if chat := self._on_lane(caller, given.lane, place):
                changed = self._tuning.apply(caller, chat.chat, settings)
            else:
                chat = self._chats.add(self._new_chat(caller, given, place, title, settings))
            extra = {name: value for each in commits for name, value in each(chat).items()}
            changes = given.named("answer_schema")
            delivered = self._messaging.send(caller, self._chats.get(chat.chat), given.prompt, files, changes)
            note = f"The title has {len(title)} characters, which is too long, so it was not used. {titles.ADVICE}"
            return Delegated(
                **dict(self._chats.get(chat.chat)) | extra,
                delivered=delivered,
                changed={to_camel(name): value for name, value in changed.items()} or None,
                title_note=note if len(title) > titles.LONGEST else None,
            )

        return commit

    async def _settings(self, caller: Caller, given: Delegate, place: Place) -> Json:
        """What was asked for, over the lane's chat or else the project's defaults."""
        wanted = {name: value for name, value in given.named("model", "effort", "variant").items() if value}
        wanted |= {name: value for name, value in self._tuning.policy(caller, given).items() if value}
        if chat := self._on_lane(caller, given.lane, place):
            mode = {"mode": self._tuning.mode_for(caller, given.mode, chat.mode)} if given.mode else {}
            return await self._tuning.checked(wanted, chat.model, chat.effort) | mode
        project = self._projects.at(place)
        model, effort = (project.model, project.effort) if project else (None, None)
        mode = {"mode": self._tuning.mode_for(caller, given.mode, (project and project.mode) or "auto")}
        settings = (
            {"model": model, "effort": effort} | await self._tuning.checked(wanted, model, effort) | mode
        )
        return settings | {"model": settings["model"] or await self._default_model()}

    async def _default_model(self) -> str | None:
        try:
            return await self._models.default()
        except Refusal:
            return None  # The turn meets the same refusal, once the message is safe on disk.

    def _new_chat(self, caller: Caller, given: Delegate, place: Place, title: str, settings: Json) -> Chat:
        titled = 0 < len(title) <= titles.LONGEST
        opening = self._redactor.text(title if titled else given.prompt.strip() or given.attachments[0].name)
        starter = self._chats.of(caller)
        return Chat(
            chat=new_id(),
            project=self._projects.ensure(place).project,
            folder=str(place.folder),
            title=opening_words(opening, titles.LONGEST),
            title_tries=0 if titled else titles.TRIES,
            lane=given.lane,
            started_by=Sender.of(caller),
            payer=starter and (starter.agent or starter.payer),
            **settings,
        )

    def _on_lane(self, caller: Caller, lane: str | None, place: Place) -> Chat | None:
        def identity(who: Caller | Sender) -> tuple[str, str]:
            return who.kind, who.agent or who.chat or who.name

        on_lane = self._chats.where("lane = ? ORDER BY created DESC", lane) if lane else []
        own = (each for each in on_lane if identity(each.started_by) == identity(caller))
        # One that was handed to another agent is no longer this one's to direct.
        chat = next((each for each in own if caller.agent in (None, each.payer)), None)
        project = self._projects.at(place)
        if chat and chat.project != (project and project.project):
            raise Refusal(
                "lane_conflict",
                f"The lane {lane!r} is the chat {chat.chat}, in another project.",
                "Name that project, or use another lane.",
            )
        return chat
