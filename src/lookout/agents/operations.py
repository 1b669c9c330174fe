"""Creating, reading, changing and removing agents."""

from collections.abc import Callable

from pydantic import Field

from lookout.agents.merging import merged, refuse_if_moved
from lookout.agents.names import LONGEST_DESCRIPTION, LONGEST_NAME, one_line, pick_name
from lookout.agents.roster import MOST_PINS, Agent, Roster
from lookout.agents.rows import AgentRow, Rows
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.log import Log
from lookout.chats.removal import Removal
from lookout.chats.tuning import MOST_FALLBACKS, Tuned, Tuning
from lookout.chats.turns import Turns
from lookout.operations.caller import ANYONE, ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.projects.places import Place
from lookout.projects.projects import Projects
from lookout.projects.rules import LONGEST
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json, Shape

_AGENTS_MAY_SET = {"agent", "name", "description", "instructions", "machine", "request_id"}


class OneAgent(Input):
    agent: str = Field(description="The agent's name or id.")


class Profile(Tuned):
    avatar: str | None = Field(None, pattern=r"^[\w:/#.,+ -]{1,60}$", description="Its character and colour.")
    pinned: bool | None = Field(None, description=f"At most {MOST_PINS} agents are pinned.")
    show_work: bool | None = None
    name: str | None = Field(None, description=f"At most {LONGEST_NAME} characters.")
    description: str | None = Field(
        None, description=f"One line of at most {LONGEST_DESCRIPTION} characters."
    )
    instructions: str | None = Field(None, max_length=LONGEST, description="The whole of its AGENTS.md.")
    projects: list[str] | None = Field(None, max_length=50, description="By name, id or folder.")
    section: str | None = Field(None, description="By name or id; made if it is new.")
    fallbacks: list[str] | None = Field(
        None, max_length=MOST_FALLBACKS, description="The models that it goes on with when its plan is spent."
    )


class ConfigureAgent(OneAgent, Profile):
    instructions_base: str | None = Field(
        None,
        description="The instructions that you started from. Changes made since are kept; a clash is refused as "
        "`instructions_conflict`, with the present text in `theirs`.",
    )
    before: str | None = Field(None, description="Move it in front of this agent; null moves it to the end.")


class ArchiveAgent(OneAgent):
    restore: bool = Field(False, description="Bring it back instead.")


class ListAgents(Input):
    archived: bool = Field(False, description="The archived agents instead of the others.")


class AgentDetail(AgentRow):
    instructions: str
    fallbacks: list[str] = Field(default_factory=list)
    note: str | None = Field(None, description="Something about its set-up that the user should know.")


class AgentList(Shape):
    agents: list[AgentRow]


class AgentOperations:
    def __init__(
        self,
        redactor: Redactor,
        projects: Projects,
        chats: Chats,
        turns: Turns,
        tuning: Tuning,
        removal: Removal,
        roster: Roster,
        rows: Rows,
        log: Log,
    ) -> None:
        self._redactor = redactor
        self._projects = projects
        self._chats = chats
        self._turns = turns
        self._tuning = tuning
        self._rows = rows
        self._log = log
        self._removal = removal
        self._roster = roster
        self.guards: list[Callable[[Caller, Agent], None]] = []
        """Each may refuse a caller any change to an agent's profile."""
        self.on_saved: list[Callable[[Agent, Profile], None]] = []
        """In the transaction that makes or changes a profile, for the fields that features keep. One may refuse."""
        self.deleting: list[Callable[[Agent], None]] = []
        """In the transaction that deletes an agent, while its rows are still there."""
        self.describe: list[Callable[[Agent], Json]] = []
        """Those fields, for an agent's detail."""

    @operation(ANYONE, reads=True)
    def agents(self, caller: Caller, given: ListAgents) -> AgentList:
        """The agents of every machine, oldest first."""
        return AgentList(
            agents=[self.row(each) for each in self._roster.all() if each.archived == given.archived]
        )

    @operation(ANYONE, target="agent", reads=True)
    def agent(self, caller: Caller, given: OneAgent) -> AgentDetail:
        """One agent: its profile, its chat and its home folder."""
        return self._detail(self._roster.get(given.agent))

    @operation(YOU_AND_APPS)
    async def create_agent(self, caller: Caller, given: Profile) -> Commit[AgentDetail]:
        """Make an agent, with its home folder and its chat. Without a name it takes its first project's, if that
        is free, or one that Lookout picks."""
        tuned = await self._tuning.checked(given.named("model", "effort"))
        places, id = await self._places(caller, given), new_id()
        self._roster.check_room()
        if given.name is not None:
            await self._roster.claim(given.name, id)

        def commit() -> AgentDetail:
            self._roster.check_room()
            fields = self._fields(given, places, None) | tuned
            if "name" not in fields:
                first = self._projects.ensure(places[0]).name if places else ""
                usable = 0 < len(first) <= LONGEST_NAME and self._roster.is_free(first)
                fields["name"] = first if usable else pick_name(self._roster.is_free)
            agent = self._roster.add(Agent(agent=id, chat=new_id(), **fields), Sender.of(caller))
            if given.instructions:
                self._roster.instruct(agent, given.instructions)
            return self._saved(agent, given)

        return commit

    @operation(YOU_AND_APPS | {"agent"}, target="agent")
    async def configure_agent(self, caller: Caller, given: ConfigureAgent) -> Commit[AgentDetail]:
        """Change an agent's profile; it hears at its next step. An agent may change only a name, a description
        and instructions."""
        agent = self._roster.get(given.agent)
        for guard in self.guards:
            guard(caller, agent)
        if caller.is_model and (reserved := given.model_fields_set - _AGENTS_MAY_SET):
            raise Refusal(
                "not_allowed",
                f"Only the user can change an agent's {', '.join(sorted(reserved))}.",
                "Ask them to.",
            )
        tuned = await self._tuning.checked(given.named("model", "effort"), agent.model, agent.effort)
        places = await self._places(caller, given)
        instructions, base, theirs = given.instructions, given.instructions_base, self._instructions(agent)
        if instructions is not None and base is not None:
            instructions = await merged("instructions", base, instructions, theirs)
        if given.name is not None:
            await self._roster.claim(given.name, agent.agent)

        def commit() -> AgentDetail:
            if given.named("before"):
                self._roster.move(agent, given.before or None)
            before = self._roster.get(agent.agent)
            after = self._roster.change(before, **self._fields(given, places, before), **tuned)
            if instructions is not None:
                if base is not None:
                    refuse_if_moved("instructions", theirs, self._instructions(after))
                kept = self._redactor.restore(instructions, self._roster.instructions(after))
                self._roster.instruct(after, kept)
            self._say_who(caller, after, given)
            return self._saved(after, given)

        return commit

    @operation(ONLY_YOU, target="agent")
    async def start_over(self, caller: Caller, given: OneAgent) -> Commit[AgentDetail]:
        """Delete an agent's conversation for good and begin a fresh one. Its profile and its folder stay."""
        old = self._chats.get(self._roster.get(given.agent).chat)
        await self._removal.rest(caller, "chat", old.chat)

        def commit() -> AgentDetail:
            agent = self._roster.get(given.agent)
            if agent.chat != old.chat:  # It was started over from elsewhere meanwhile.
                return self._detail(agent)
            self._removal.delete("chat", old.chat)
            return self._detail(self._roster.new_conversation(agent, Sender.of(caller), old))

        return commit

    @operation(YOU_AND_APPS, target="agent")
    async def archive_agent(self, caller: Caller, given: ArchiveAgent) -> Commit[AgentDetail]:
        """Stop an agent and put it away, or bring it back."""
        agent = self._roster.get(given.agent)
        if given.restore and agent.archived:
            self._roster.check_room()
        if not given.restore:
            await self._removal.rest(caller, "agent", agent.agent)
        return lambda: self._detail(
            self._roster.change(self._roster.get(agent.agent), archived=not given.restore)
        )

    @operation(ONLY_YOU, target="agent")
    async def delete_agent(self, caller: Caller, given: OneAgent) -> Commit[Done]:
        """Delete an agent, its conversation and its folder for good. The projects that it works on stay."""
        agent = self._roster.get(given.agent)
        async with self._removal.at_rest(caller, "agent", agent.agent):
            await self.stop_errands(caller, agent.agent)

        def commit() -> Done:
            for listener in self.deleting:
                listener(agent)
            self._removal.delete("agent", agent.agent)
            self._roster.delete(agent)
            return Done()

        return commit

    @operation(YOU_AND_APPS, target="agent")
    def mark_agent_read(self, caller: Caller, given: OneAgent) -> Done:
        """Clear the unread mark on every chat of an agent."""
        for chat in self._chats.where("agent = ? AND unread", self._roster.get(given.agent).agent):
            self._chats.change(chat.chat, unread=False, read_to=self._log.length(chat.chat))
        return Done()

    def row(self, agent: Agent) -> AgentRow:
        return self._rows.row(agent)

    async def stop_errands(self, caller: Caller, agent: str) -> None:
        """The chats in its charge, but for those that the user last set to work. Without the agent, neither its
        limits nor its pause would hold them."""
        charges = self._chats.where("payer = ? AND agent IS NULL AND parent IS NULL AND NOT archived", agent)
        turns = ((chat, self._chats.turn(chat.chat)) for chat in charges)
        await self._removal.stop(
            caller, [chat for chat, turn in turns if not (turn and turn.sender.is_person)]
        )

    def _saved(self, agent: Agent, given: Profile) -> AgentDetail:
        for listener in self.on_saved:
            listener(agent, given)
        return self._detail(agent)

    def _detail(self, agent: Agent) -> AgentDetail:
        instructions = self._redactor.text(self._roster.instructions(agent))
        more = {name: value for describe in self.describe for name, value in describe(agent).items()}
        return AgentDetail(**dict(self.row(agent)), instructions=instructions, **more)

    def _instructions(self, agent: Agent) -> str:
        return self._redactor.text(self._roster.instructions(agent))

    async def _places(self, caller: Caller, given: Profile) -> list[Place]:
        return [await self._projects.locate(each, caller) for each in given.projects or ()]

    def _fields(self, given: Profile, places: list[Place], of: Agent | None) -> Json:
        fields = given.named("avatar")
        fields |= {
            name: value for name, value in given.named("pinned", "show_work").items() if value is not None
        }
        if given.pinned:
            self._roster.check_room_to_pin(of)
        if given.name is not None:
            fields["name"] = self._roster.checked_name(given.name, of)
        if given.description is not None:
            fields["description"] = self._redactor.text(
                one_line(given.description, "description", LONGEST_DESCRIPTION)
            )
        if given.projects is not None:
            fields["projects"] = list(dict.fromkeys(self._projects.ensure(place).project for place in places))
        if given.named("section"):
            section = (given.section or "").strip()
            fields["section"] = self._roster.section_named(section) if section else None
        return fields

    def _say_who(self, caller: Caller, agent: Agent, given: Profile) -> None:
        what = " and ".join(
            name for name, value in given.named("name", "description", "instructions").items() if value
        )
        if what and caller.kind != "user" and caller.agent != agent.agent:
            text = f"The {caller.kind} {caller.name!r} changed your {what}."
            notice = NoticeEntry(topic="profile", title=f"{caller.name} changed its {what}", text=text)
            self._turns.tell(self._chats.get(agent.chat), notice)
