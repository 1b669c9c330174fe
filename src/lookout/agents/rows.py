"""An agent as lists show it, with the line that says what it waits on, does, or last said."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from lookout.agents.roster import Agent, Roster
from lookout.chats.directory import Chats
from lookout.chats.inbox import Inbox
from lookout.chats.records import State
from lookout.chats.teamwork import Work
from lookout.chats.views import ChatRow, Views
from lookout.operations.router import Machine
from lookout.projects.projects import Projects
from lookout.store.database import Database
from lookout.system.plain import first_line
from lookout.system.shapes import Json, Shape, Time

Mood = Literal["idle", "busy", "asleep", "sad"]
_ENOUGH = 4000
"""Characters of a reply in which to find its first line."""


class Moving(Shape):
    to: str = Field(description="The machine's name.")
    phase: Literal["finishing", "sending", "offered", "cancelling", "landing", "retiring"] = Field(
        description="It can be cancelled while it is `finishing` its turn, `sending` or `offered`."
    )
    percent: int


class AgentRow(Agent):
    machine: str
    home: str
    state: State
    last_state: State | None = Field(
        None, description="While it is `unreachable`: what it was last known to be."
    )
    unread: bool = Field(description="Any of its chats is unread.")
    status: str = Field(
        description="What it waits on or does, else the first line of what it last said to you."
    )
    said: bool = Field(description="`status` is its own words.")
    mood: Mood
    needs_you: bool
    holds_mail: bool = Field(False, description="Its chat does.")
    until: Time | None = Field(description="When it goes on by itself, if it waits for a time.")
    work: list[Work] = Field(description="Its subagents and routines at work; what needs you first.")
    updated: Time
    instructions_version: str = Field(description="Changes whenever its AGENTS.md does.")
    move: Moving | None = None
    not_moved: list[str] = Field(
        default_factory=list, description="Its chats on machines that have been off since it moved."
    )
    runs_on: str | None = Field(None, description="Set on a read-only copy: the machine that took the agent.")


@dataclass(frozen=True)
class Standing:
    status: str
    mood: Mood = "idle"
    needs_you: bool = False
    said: bool = False


Source = Callable[[Agent, ChatRow], Standing | None]


class Rows:
    """The first standing found wins: a question for the user, `first`, the agent's own work and waiting
    messages, what its last turn said to the user, `when_silent`, what it said before.

    A feature whose source would now answer differently calls `Chats.changed` for the agent's chat.
    """

    def __init__(
        self,
        db: Database,
        machine: Machine,
        projects: Projects,
        chats: Chats,
        inbox: Inbox,
        views: Views,
        roster: Roster,
    ) -> None:
        self._db = db
        self._machine = machine
        self._projects = projects
        self._chats = chats
        self._inbox = inbox
        self._views = views
        self._roster = roster
        self.first: list[Source] = []
        self.when_silent: list[Source] = []
        self.describe: list[Callable[[Agent], Json]] = []

    def row(self, agent: Agent) -> AgentRow:
        chat = self._views.row(self._chats.get(agent.chat))
        unread = self._db.one(
            "SELECT 1 FROM chats WHERE agent = ? AND unread AND parent IS NULL", agent.agent
        )
        return AgentRow(
            **vars(agent) | {"projects": [each for each in agent.projects if self._projects.find(each)]},
            **vars(next(filter(None, self._standings(agent, chat)))),
            **{name: value for describe in self.describe for name, value in describe(agent).items()},
            machine=self._machine.name,
            home=str(self._roster.home_of(agent)),
            state=chat.state,
            unread=unread is not None,
            holds_mail=chat.holds_mail,
            until=chat.until,
            work=chat.team.work,
            updated=chat.updated,
            instructions_version=self._roster.instructions_version(agent),
        )

    def _standings(self, agent: Agent, chat: ChatRow) -> Iterator[Standing | None]:
        if chat.state == "question":
            yield Standing("Waiting for you", needs_you=True)
        yield from (source(agent, chat) for source in self.first)
        yield _of_work(chat)
        if waiting := sum(not envelope.notice for envelope in self._inbox.waiting(chat.chat)):
            yield Standing(f"{waiting} messages waiting" if waiting > 1 else "1 message waiting")
        turn, said = self._last_said(chat.chat)
        if turn != chat.turn or not said:
            yield from (source(agent, chat) for source in self.when_silent)
            if chat.state in ("background", "stopped"):
                yield (
                    Standing("Stopped")
                    if chat.state == "stopped"
                    else Standing("Working in the background", "busy")
                )
        yield Standing(said, "busy" if chat.state == "background" else "idle", said=bool(said))

    def _last_said(self, chat: str) -> tuple[int, str]:
        """In a turn that another agent or chat started, the reply is for them."""
        row = self._db.one(
            "SELECT number, substr(reply, 1, ?) FROM turns WHERE chat = ? AND reply != ''"
            " AND json_extract(sender, '$.kind') NOT IN ('agent', 'chat') ORDER BY number DESC LIMIT 1",
            _ENOUGH,
            chat,
        )
        return (row[0], first_line(row[1])) if row else (0, "")


def _of_work(chat: ChatRow) -> Standing | None:
    cause = chat.error.message.partition("\n")[0] if chat.error else None
    match chat.state:
        case "running":
            return Standing("Waiting to try again" if chat.until else chat.doing or "Working", "busy")
        case "queued":
            return Standing("Waiting to start")
        case "parked":
            return Standing("Waiting for a model", "asleep")
        case "held":
            return Standing(cause or "Held", "asleep", needs_you=True)
        case "failed" | "quota":
            return Standing(cause or "Its last turn failed", "sad", needs_you=True)
    return None
