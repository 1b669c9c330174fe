"""The agents of this machine: their rows, their folders and their one chat each."""

from pathlib import Path

from pydantic import Field

from lookout.agents.names import LONGEST_NAME, RESERVED, key_of, one_line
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


class Agent(Shape):
    agent: str
    name: str
    description: str = ""
    chat: str = Field(description="Its one conversation.")
    model: str | None = Field(None, description="Null means the machine's default.")
    effort: str | None = None
    projects: list[str] = Field(default_factory=list, description="The projects that it works on, by id.")
    section: str | None = None
    archived: bool = False
    created: Time = 0


class Roster:
    def __init__(self, db: Database, events: Events, clock: Clock, home: Path, chats: Chats) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._folder = home / "agents"
        self._chats = chats

    def all(self) -> list[Agent]:
        return [Agent(**row) for row in self._db.all("SELECT * FROM agents ORDER BY created")]

    def find(self, named: str) -> Agent | None:
        """By id, or by name in any case."""
        row = self._db.one("SELECT * FROM agents WHERE agent = ?", named) or self._db.one(
            "SELECT * FROM agents WHERE name_key = ?", key_of(named.removeprefix("@"))
        )
        return Agent(**row) if row else None

    def get(self, named: str) -> Agent:
        if agent := self.find(named):
            return agent
        names = ", ".join(agent.name for agent in self.all()[:20] if not agent.archived)
        raise Refusal(
            "unknown_agent",
            f"There is no agent called {named[:100]!r}.",
            f"The agents are: {names}." if names else "Make one with `lookout agent new`.",
        )

    def is_free(self, name: str) -> bool:
        return key_of(name) not in RESERVED and self.find(name) is None

    def checked_name(self, name: str, of: Agent | None = None) -> str:
        name = one_line(name, "name", LONGEST_NAME).lstrip("@ ")
        if not name:
            raise Refusal("invalid_name", "An agent's name can't be empty.", "Give it a name.")
        if not self.is_free(name) and not (of and key_of(of.name) == key_of(name)):
            raise Refusal("name_taken", f"The name {name} is taken.", "Pick another.")
        return name

    def add(self, agent: Agent, by: Sender) -> Agent:
        agent.created = self._clock.now()
        self.home_of(agent).mkdir(parents=True)
        self._db.insert("agents", {**dict(agent), "name_key": key_of(agent.name)})
        self._open_chat(agent, by)
        self._events.changed("agent", agent.agent)
        return agent

    def change(self, agent: Agent, **changes: object) -> Agent:
        """Its chat follows its name, its model and whether it is archived."""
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
        delete_rows(self._db, "agent", agent.agent)
        self._chats.discard(self.folder_of(agent))
        self._events.changed("agent", agent.agent)

    def section_named(self, named: str) -> str:
        """The id of a section, made if it is new."""
        name = one_line(named, "name", LONGEST_NAME)
        found: str | None = self._db.value(
            "SELECT section FROM sections WHERE section = ?1 OR name = ?1", name
        )
        if found is None:
            self._db.insert(
                "sections", {"section": (found := new_id()), "name": name, "created": self._clock.now()}
            )
            self._events.changed("section", found)
        return found

    def folder_of(self, agent: Agent) -> Path:
        return self._folder / agent.agent

    def home_of(self, agent: Agent) -> Path:
        return self.folder_of(agent) / "home"

    def instructions(self, agent: Agent) -> str:
        path = self.home_of(agent) / INSTRUCTIONS
        return decode(path.read_bytes()) if path.is_file() else ""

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
