"""Managing chats: settings, read marks, drafts, archive and delete."""

from pydantic import Field

from lookout.chats import titles
from lookout.chats.attachments import LONGEST_MESSAGE
from lookout.chats.directory import Chats
from lookout.chats.log import Log
from lookout.chats.operations.inputs import ManyChats, OneChat
from lookout.chats.records import Chat
from lookout.chats.removal import Parting, Released, Removal
from lookout.chats.tuning import Planned, PlanNews, Retune, Tuned, Tuning
from lookout.chats.views import ChatDetail, Views
from lookout.operations.caller import ANYONE, ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, operation
from lookout.projects.projects import Mode
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor

_AT_WORK = ("queued", "background", "question")


class Configure(OneChat, Tuned, Planned):
    title: str | None = Field(None, description="A few words, in up to 40 characters.")
    variant: str | None = None
    mode: Mode | None = Field(
        None, description="`auto` runs tools, `ask` waits for approval, `plan` only reads."
    )
    multitask: bool | None = Field(
        None, description="Whether a message sent during a turn is read at its next step."
    )


class Configured(ChatDetail, PlanNews):
    pass


class Archive(ManyChats):
    restore: bool = Field(False, description="Bring them back instead.")
    keep_worktree: bool = Field(False, description="Leave each worktree and its branch where they are.")


class DeleteThread(OneChat):
    keep_worktree: bool = Field(False, description="Leave its worktree and its branch where they are.")


class Archived(Released):
    chats: list[str]
    archived: bool


class MarkRead(ManyChats):
    unread: bool = Field(False, description="Mark them unread instead.")


class SaveDraft(OneChat):
    text: str = Field(max_length=LONGEST_MESSAGE)


class ManagingOperations:
    def __init__(
        self,
        db: Database,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        tuning: Tuning,
        removal: Removal,
        views: Views,
    ) -> None:
        self._db = db
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._tuning = tuning
        self._removal = removal
        self._views = views

    @operation(ANYONE, target="chat")
    async def configure(self, caller: Caller, given: Configure) -> Commit[Configured]:
        """Change a chat's title, model, effort, variant, mode, plan policy or Multitask, from its next step on.
        A null model, effort, variant or onQuota goes back to the default."""
        chat = self._chats.get(given.chat)
        changes = await self._tuning.checked(
            given.named("model", "effort", "variant"), chat.model, chat.effort
        )
        if given.mode:
            changes["mode"] = self._tuning.mode_for(caller, given.mode, chat.mode)
        if given.multitask is not None:
            changes["multitask"] = given.multitask
        titled = {} if given.title is None else {"title": self._title(chat, given.title), "title_tries": 0}
        changes |= self._tuning.policy(caller, given)
        retuned = await self._tuning.retune(Retune(caller, chat, changes))

        def commit() -> Configured:
            self._tuning.apply(caller, chat.chat, changes)
            self._chats.change(chat.chat, **titled)
            news = retuned()
            return Configured(**dict(self._views.detail(self._chats.get(chat.chat))) | news)

        return commit

    def _title(self, chat: Chat, wanted: str) -> str:
        title = self._redactor.text(" ".join(wanted.split()))
        if len(title) > titles.LONGEST:
            raise Refusal(
                "title_too_long",
                f"That title has {len(title)} characters. Nothing was changed.",
                titles.ADVICE,
            )
        if not title:
            raise Refusal("invalid_input", "A title can't be empty.", titles.ADVICE)
        _not_an_agents(chat, "Rename the agent instead.")
        return title

    @operation(ANYONE, target="chat")
    async def archive(self, caller: Caller, given: Archive) -> Commit[Archived]:
        """Put chats away, stopping whatever they run, or bring them back. A message brings one back too.
        A worktree is removed when nothing in it is uncommitted, and its branch when that is merged or pushed."""
        chats = [self._chats.get(each) for each in given.chats]
        for chat in chats:
            _not_an_agents(chat, "Archive the agent instead.")
            if caller.is_model and not given.restore and self._is_at_work(chat):
                raise Refusal(
                    "chat_busy", f"{chat.title!r} is still at work.", "Wait for it to finish, or stop it."
                )
        if caller.is_model and given.keep_worktree:
            raise Refusal(
                "not_allowed", "Only the user can keep a worktree.", "Archive without `keepWorktree`."
            )
        ids = [chat.chat for chat in chats]

        def bring_back() -> Archived:
            for id in ids:
                self._chats.change(id, archived=False, unread=False)
            return Archived(chats=ids, archived=False)

        if given.restore:
            return bring_back
        await self._removal.rest(caller, "chat", *ids)
        parting = Parting(caller, chats, keep=given.keep_worktree)
        with self._db.transaction():
            self._removal.archive(parting)
        released = await self._removal.release(parting)
        return lambda: Archived(chats=ids, archived=True, **dict(released))

    def _is_at_work(self, chat: Chat) -> bool:
        row = self._views.row(chat)
        return bool(self._chats.open_turn(chat.chat) or row.shells or row.state in _AT_WORK)

    @operation(YOU_AND_APPS, target="chat")
    async def delete_thread(self, caller: Caller, given: DeleteThread) -> Commit[Released]:
        """Delete a chat and its transcript for good. The files that it worked on stay; its worktree goes only
        when all its work is committed, and merged or pushed."""
        chat = self._chats.get(given.chat)
        _not_an_agents(chat, "Start the agent over, or delete the agent.")
        async with self._removal.at_rest(caller, "chat", chat.chat):
            released = await self._removal.release(
                Parting(caller, [chat], for_good=True, keep=given.keep_worktree)
            )

        def commit() -> Released:
            self._removal.delete("chat", chat.chat)
            return released

        return commit

    @operation(YOU_AND_APPS, target="chat")
    def mark_read(self, caller: Caller, given: MarkRead) -> Done:
        """Clear the unread mark of chats."""
        for chat in map(self._chats.get, given.chats):
            seen = chat.read_to if given.unread else self._log.length(chat.chat)
            self._chats.change(chat.chat, unread=given.unread, read_to=seen)
        return Done()

    @operation(ONLY_YOU, target="chat")
    def save_draft(self, caller: Caller, given: SaveDraft) -> Done:
        """Keep what is half typed in a chat's message box."""
        chat = self._chats.get(given.chat)
        self._db.insert("drafts", {"chat": chat.chat, "text": self._redactor.text(given.text)}, replace=True)
        self._chats.changed(chat.chat)
        return Done()


def _not_an_agents(chat: Chat, next: str) -> None:
    if chat.agent and not chat.parent and not chat.lane:
        raise Refusal("agent_chat", f"That chat is the one conversation of the agent {chat.title}.", next)
