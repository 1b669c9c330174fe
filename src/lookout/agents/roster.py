"""The agents of this machine: their rows, their folders and their one chat each."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import Field

from lookout.agents.names import LONGEST_NAME, RESERVED, key_of, one_line
from lookout.agents.ordering import Placed, position_before
from lookout.agents.sections import Sections
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.scopes import delete_rows
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape, Time
from lookout.system.text import decode, write_atomically

INSTRUCTIONS = "AGENTS.md"
MOST_PINS = 6


class Agent(Shape):
    agent: str
    name: str
    description: str = ""
    chat: str = Field(description="Its one conversation.")
    model: str | None = Field(None, description="Null means the machine's default.")
    effort: str | None = None
    projects: list[str] = Field(default_factory=list, description="The projects that it works on, by id.")
    section: str | None = None
    position: float = Field(0, description="Agents are shown in this order.")
    pinned: bool = False
    avatar: str | None = Field(None, description="Its character and colour. Null leaves them to the window.")
    photo: str | None = Field(None, description="The version of its photo, for `/photo/<agent>?v=`.")
    show_work: bool = Field(False, description="Its chat shows its steps between the messages.")
    archived: bool = False
    created: Time = 0


class Neighbours:
    """The agents on other machines, which share names, order and pins with these. A machine alone has none."""

    def all(self) -> Iterator[Placed]:
        return iter(())

    def called(self, name: str) -> str | None:
        """The id of the one with this name or id."""
        return None

    def find(self, named: str) -> "Agent | None":
        """As it was last known."""
        return None

    async def claim(self, name: str, agent: str) -> None:
        """Refuses a name that one of them has, or is taking at this moment."""


class Roster:
    def __init__(self, db: Database, events: Events, clock: Clock, home: Path, chats: Chats) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._folder = home / "agents"
        self._chats = chats
        self.sections = Sections(db, events, clock)
        self.on_deleted: list[Callable[[str], None]] = []
        self.neighbours = Neighbours()
        self.check_room: Callable[[], None] = lambda: None
        """Refuses when this machine may not have one more agent."""

    def all(self) -> list[Agent]:
        return [Agent(**row) for row in self._db.all("SELECT * FROM agents ORDER BY created")]

    def find(self, named: str) -> Agent | None:
        """By id, or by name in any case."""
        kept = self._db.kept
        return kept.record(Agent, "SELECT * FROM agents WHERE agent = ?", named) or kept.record(
            Agent, "SELECT * FROM agents WHERE name_key = ?", key_of(named.removeprefix("@"))
        )

    def get(self, named: str) -> Agent:
        if agent := self.find(named):
            return agent
        names = ", ".join(agent.name for agent in self.all()[:20] if not agent.archived)
        raise Refusal(
            "unknown_agent",
            f"There is no agent called {named[:100]!r}.",
            f"The agents are: {names}." if names else "Make one with `lookout agent new`.",
        )

    def find_anywhere(self, named: str) -> Agent | None:
        return self.find(named) or self.neighbours.find(named)

    def get_anywhere(self, named: str) -> Agent:
        return self.find_anywhere(named) or self.get(named)

    def is_free(self, name: str) -> bool:
        return key_of(name) not in RESERVED and self.find(name) is None and not self.neighbours.called(name)

    def checked_name(self, name: str, of: Agent | None = None) -> str:
        name = one_line(name, "name", LONGEST_NAME).lstrip("@ ")
        if not name:
            raise Refusal("invalid_name", "An agent's name can't be empty.", "Give it a name.")
        if (key_of(name) in RESERVED or self.find(name)) and not (of and key_of(of.name) == key_of(name)):
            raise Refusal("name_taken", f"The name {name} is taken.", "Pick another.")
        return name

    async def claim(self, name: str, agent: str) -> None:
        """A name that is free here may be taken on another machine."""
        await self.neighbours.claim(self.checked_name(name, self.find(agent)), agent)

    def add(self, agent: Agent, by: Sender) -> Agent:
        agent.created = self._clock.now()
        agent.position = position_before((each.position for each in self._placed().values()), None)
        self.home_of(agent).mkdir(parents=True)
        self._db.insert("agents", {**dict(agent), "name_key": key_of(agent.name)})
        self._open_chat(agent, by)
        self._events.changed("agent", agent.agent)
        return agent

    def change(self, agent: Agent, **changes: object) -> Agent:
        """Its chat follows its name, its model and whether it is archived."""
        if changes.get("archived"):
            changes["pinned"] = False
        key = {"name_key": key_of(str(changes["name"]))} if "name" in changes else {}
        self._db.update("agents", {"agent": agent.agent}, {**changes, **key})
        shared = {"name": "title", "model": "model", "effort": "effort", "archived": "archived"}
        self._chats.change(
            agent.chat, **{shared[name]: value for name, value in changes.items() if name in shared}
        )
        self._events.changed("agent", agent.agent)
        return agent.model_copy(update=changes)

    def new_conversation(self, agent: Agent, by: Sender, old: Chat) -> Agent:
        """The mode is carried over: starting afresh must not lift a restraint."""
        agent = self.change(agent, chat=new_id())
        self._open_chat(agent, by)
        self._chats.change(agent.chat, mode=old.mode, multitask=old.multitask)
        return agent

    def delete(self, agent: Agent) -> None:
        for listener in self.on_deleted:
            listener(agent.agent)
        delete_rows(self._db, "agent", agent.agent)
        self._chats.discard(self.folder_of(agent))
        self._events.changed("agent", agent.agent)

    def changed(self, agent: Agent) -> None:
        """Tell watchers that something shown with this agent is different."""
        self._events.changed("agent", agent.agent)

    def move(self, agent: Agent, before: str | None) -> None:
        """In front of an agent on any machine, by name or id; or to the end."""
        others = self._placed()
        next = before and (
            (not self.find(before) and self.neighbours.called(before)) or self.get(before).agent
        )
        if next != agent.agent:
            del others[agent.agent]
            positions = [each.position for each in others.values()]
            self.change(agent, position=position_before(positions, others[next].position if next else None))

    def _placed(self) -> dict[str, Placed]:
        here = (Placed(*row) for row in self._db.all("SELECT agent, position, pinned FROM agents"))
        return {each.agent: each for each in (*self.neighbours.all(), *here)}

    def check_room_to_pin(self, agent: Agent | None) -> None:
        others = [
            id for id, each in self._placed().items() if each.pinned and not (agent and id == agent.agent)
        ]
        if len(others) >= MOST_PINS:
            raise Refusal("too_many_pins", f"{MOST_PINS} agents are pinned already.", "Unpin one first.")

    def section_named(self, named: str) -> str:
        """The id of a section, made if it is new."""
        return (self.sections.find(named) or self.sections.add(named)).section

    def folder_of(self, agent: Agent) -> Path:
        return self._folder / agent.agent

    def home_of(self, agent: Agent) -> Path:
        return self._folder / f"{agent.agent}/home"

    def instructions(self, agent: Agent) -> str:
        path = self.home_of(agent) / INSTRUCTIONS
        return decode(path.read_bytes()) if path.is_file() else ""

    def instructions_version(self, agent: Agent) -> str:
        try:
            found = os.stat(f"{self._folder}/{agent.agent}/home/{INSTRUCTIONS}")  # noqa: PTH116  # Paths are slow to join.
        except OSError:
            return ""
        return f"{found.st_ino:x}-{found.st_ctime_ns:x}-{found.st_size:x}"

    def instruct(self, agent: Agent, text: str) -> None:
        self.home_of(agent).mkdir(parents=True, exist_ok=True)
        write_atomically(self.home_of(agent) / INSTRUCTIONS, text.encode())
        self._events.changed("agent", agent.agent)

    def _open_chat(self, agent: Agent, by: Sender) -> None:
        self._chats.add(
            Chat(
                chat=agent.chat,
                agent=agent.agent,
                folder=str(self.home_of(agent)),
                title=agent.name,
                started_by=by,
                model=agent.model,
                effort=agent.effort,
                archived=agent.archived,
            )
        )
