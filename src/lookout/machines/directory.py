"""Every other machine's agents, recent chats, projects and card, as last heard.

Each machine writes its own rows to one bucket (`publishing.py`), and everyone follows it. A copy is kept in the
database, so a machine that is offline stays listed even when the plane is down too. Rows stay JSON, in the form
that the sidebar sends: they are passed on far more often than they are read.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import Literal

from lookout.agents.names import key_of
from lookout.chats.cause import LOOKOUT
from lookout.chats.directory import SHORTEST_PREFIX
from lookout.chats.records import Problem
from lookout.chats.views import ChatRow
from lookout.machines.cards import MachineCard
from lookout.operations.router import Machine
from lookout.plane.link import Link
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

Kind = Literal["agents", "chats", "projects", "about"]
"""`about` holds what a machine has one of: its `card`, its `sections`, its `zone`, and what `changed` there."""
KINDS: tuple[Kind, ...] = ("agents", "chats", "projects", "about")
Key = tuple[Kind, str]
CHANGE = "elsewhere"
UNREACHABLE = "lookout_unreachable"


@dataclass(frozen=True)
class Peer:
    id: str
    name: str
    online: bool
    card: MachineCard


@dataclass(frozen=True)
class Listed:
    machine: str
    row: Json


class News:
    """What has changed since a follower last took it."""

    def __init__(self) -> None:
        self.rows: set[Key] = set()
        self.kinds: set[str] = set()
        """What else another machine said to read again, such as `models`."""


class Directory:
    def __init__(self, db: Database, events: Events, machine: Machine, link: Link) -> None:
        self._db = db
        self._events = events
        self._machine = machine
        self._link = link
        self._rows: dict[Kind, dict[str, dict[str, Json]]] = {kind: {} for kind in KINDS}
        """By kind, id and machine: during a move, two machines list one agent."""
        self._speakers: dict[str, str] = {}
        self._names: dict[str, set[str]] = {}
        self._unsaved: set[tuple[str, Kind, str]] = set()
        self._followers: list[News] = []
        self._seen: dict[str, tuple[str, bool]] = {}
        self._news = News()
        self.on_changed: list[Callable[[], None]] = []
        self.on_joined: list[Callable[[str], None]] = []
        self.on_left: list[Callable[[str], None]] = []
        self.owners: Callable[[str], str | None] = lambda agent: None
        """The machine that an agent is known to belong to, for when two list it."""

    def load(self) -> None:
        for machine, kind, id, row in self._db.all("SELECT * FROM directory"):
            self._set(machine, kind, id, row)
        self.members_changed()

    def machines(self) -> list[Peer]:
        """The others, by name."""
        return sorted(map(self._peer, self._seen), key=lambda peer: peer.name.casefold())

    def machine(self, named: str) -> Peer:
        """Another machine, by id or by name in any case."""
        if named in self._seen:
            return self._peer(named)
        for id, (name, _) in self._seen.items():
            if name.casefold() == named.casefold():
                return self._peer(id)
        names = ", ".join([self._machine.name, *(peer.name for peer in self.machines()[:20])])
        raise Refusal(
            "unknown_machine", f"There is no machine called {named[:100]!r}.", f"Yours are: {names}."
        )

    @property
    def alone(self) -> bool:
        return not self._seen

    def name_of(self, machine: str) -> str:
        return self._seen[machine][0] if machine in self._seen else self._machine.name

    def is_online(self, machine: str) -> bool:
        return machine in self._seen and self._link.online(machine)

    def check_online(self, machine: str) -> None:
        if not self.is_online(machine):
            raise offline_refusal(self.name_of(machine))

    def online(self) -> list[str]:
        return list(filter(self._link.online, self._seen))

    def has(self, machine: str) -> bool:
        return machine in self._seen

    def owner_of_agent(self, named: str) -> str | None:
        return found.machine if (found := self.find_agent(named)) else None

    def owner_of_chat(self, named: str) -> str | None:
        """None also for an old or archived chat, which only its own machine knows: `Whereabouts` asks."""
        return found.machine if (found := self.find_chat(named)) else None

    def agent(self, named: str) -> Json | None:
        return self.shown("agents", found) if (found := self.find_agent(named)) else None

    def chat(self, named: str) -> Json | None:
        return self.shown("chats", found) if (found := self.find_chat(named)) else None

    def find(self, kind: Kind, id: str) -> Listed | None:
        holders = self._rows[kind].get(id)
        if not holders:
            return None
        if len(holders) == 1:
            return Listed(*next(iter(holders.items())))
        owner = self.owners(id) if kind == "agents" else None
        best = max(
            holders, key=lambda each: (each == owner, not holders[each].get("archived"), self.is_online(each))
        )
        return Listed(best, holders[best])

    def find_agent(self, named: str) -> Listed | None:
        return self.find("agents", named) or next(self.agents_called(named.removeprefix("@")), None)

    def agents_called(self, name: str) -> Iterator[Listed]:
        for id in sorted(self._names.get(key_of(name), ())):
            if (found := self.find("agents", id)) and key_of(found.row["name"]) == key_of(name):
                yield found

    def find_chat(self, named: str) -> Listed | None:
        """By its id, or by a start of it that no other listed chat shares."""
        if named not in self._rows["chats"] and named not in self._speakers and len(named) >= SHORTEST_PREFIX:
            ids = [id for id in (*self._rows["chats"], *self._speakers) if id.startswith(named)]
            named = ids[0] if len(ids) == 1 else named
        if (speaker := self.find("agents", self._speakers.get(named, ""))) and speaker.row["chat"] == named:
            return Listed(speaker.machine, conversation_of(speaker.row))
        return self.find("chats", named)

    def all(self, kind: Kind) -> Iterator[tuple[str, Listed]]:
        return ((id, found) for id in list(self._rows[kind]) if (found := self.find(kind, id)))

    def of(self, machine: str, kind: Kind) -> list[Json]:
        return [holders[machine] for holders in self._rows[kind].values() if machine in holders]

    def about(self, subject: str) -> dict[str, Json]:
        """What each machine last said of one subject."""
        return self._rows["about"].get(subject, {})

    def runs_elsewhere(self, agent: str, archived_here: bool) -> str | None:
        """For an agent that this machine has too: the machine whose copy counts, if that is another."""
        if not (found := self.find("agents", agent)):
            return None
        if owner := self.owners(agent):
            return owner if owner in self._rows["agents"][agent] else None
        return found.machine if archived_here and not found.row["archived"] else None

    def shown(self, kind: Kind, found: Listed, *, offline: bool = False) -> Json:
        """A row as callers get it. On a machine that doesn't answer, its state is `unreachable`."""
        name = self.name_of(found.machine)
        row = found.row | {"machine": name}
        if self.is_online(found.machine) and not offline:
            return row
        if kind == "projects":
            return row | {"offline": True}
        row |= {"state": "unreachable", "lastState": row["state"]}
        if kind == "agents":
            still = {"mood": "asleep", "said": False, "needsYou": False, "until": None, "work": []}
            return row | still | {"status": f"{name} is offline"}
        return row | offline_problem(name)

    @contextmanager
    def following(self) -> Iterator[News]:
        """Each change comes with a `Change` whose kind and id are `CHANGE`."""
        self._followers.append(news := News())
        try:
            yield news
        finally:
            self._followers.remove(news)

    def heard(self, machine: str, kind: Kind, id: str, row: Json | None) -> None:
        """Take in one row, or its removal. `announce` tells of it, and `save` keeps it."""
        before = self._rows[kind].get(id, {}).get(machine)
        if row == before or (row is not None and machine not in self._seen):
            return
        self._set(machine, kind, id, row)
        self._unsaved.add((machine, kind, id))
        self._news.rows.add((kind, id))
        if (kind, id) == ("about", "changed"):
            self._news.kinds |= {each for each, at in (row or {}).items() if (before or {}).get(each) != at}

    def keys(self) -> set[tuple[str, Kind, str]]:
        return {
            (machine, kind, id) for kind in KINDS for id, by in self._rows[kind].items() for machine in by
        }

    def members_changed(self) -> None:
        """A machine joined, left, was renamed, or went on or off line."""
        link, before = self._link, self._seen
        self._seen = {
            each.id: (each.name, link.online(each.id))
            for each in link.members()
            if each.id != self._machine.id
        }
        if self._seen == before and self._seen:
            return
        for machine, kind, id in self.keys():
            if machine not in self._seen:
                self.heard(machine, kind, id, None)
            elif self._seen[machine] != before.get(machine):
                self._news.rows.add((kind, id))
        for hooks, ids in (
            (self.on_joined, self._seen.keys() - before),
            (self.on_left, before - self._seen.keys()),
        ):
            for hook, id in product(hooks, ids):
                hook(id)
        if self._seen != before:
            self._news.kinds.add("machines")
        self.save()
        self.announce()

    def announce(self) -> None:
        news, self._news = self._news, News()
        if not (news.rows or news.kinds):
            return
        for follower in self._followers:
            follower.rows |= news.rows
            follower.kinds |= news.kinds
        self._events.changed(CHANGE, CHANGE)
        for listener in self.on_changed:
            listener()

    def save(self) -> None:
        if not self._unsaved:
            return
        with self._db.transaction():
            for machine, kind, id in self._unsaved:
                if (row := self._rows[kind].get(id, {}).get(machine)) is None:
                    self._db.run(
                        "DELETE FROM directory WHERE (machine, kind, id) = (?, ?, ?)", machine, kind, id
                    )
                else:
                    self._db.run("REPLACE INTO directory VALUES (?, ?, ?, ?)", machine, kind, id, row)
        self._unsaved.clear()

    def _set(self, machine: str, kind: Kind, id: str, row: Json | None) -> None:
        holders = self._rows[kind].setdefault(id, {})
        if kind == "agents":
            for old in holders.values():
                self._speakers.pop(old["chat"], None)
                self._names.get(key := key_of(old["name"]), set()).discard(id)
                if not self._names.get(key):
                    self._names.pop(key, None)
        if row is None:
            holders.pop(machine, None)
        else:
            holders[machine] = row
        if not holders:
            del self._rows[kind][id]
        elif kind == "agents":
            for each in holders.values():
                self._speakers[each["chat"]] = id
                self._names.setdefault(key_of(each["name"]), set()).add(id)

    def _peer(self, id: str) -> Peer:
        card = MachineCard.model_validate(self.about("card").get(id, {}))
        return Peer(id, self._seen[id][0], self._link.online(id), card)


def offline_refusal(name: str) -> Refusal:
    return Refusal(UNREACHABLE, f"{name} is offline.", "It answers again once it is awake and connected.")


def offline_problem(name: str) -> Json:
    """The fields of a chat whose machine is offline."""
    problem = Problem.of(offline_refusal(name))
    still: Json = {"state": "unreachable", "doing": None, "until": None, "questions": []}
    return still | {"error": problem.model_dump(mode="json"), "next": problem.next}


def conversation_of(agent: Json) -> Json:
    """The row of an agent's own chat, as far as the agent's row tells it."""
    shared = ("chat", "agent", "model", "state", "archived", "unread", "created", "updated")
    row = ChatRow(
        **{name: agent[name] for name in shared},
        title=agent["name"],
        holds_mail=agent.get("holdsMail", False),
        project=None,
        parent=None,
        lane=None,
        started_by=LOOKOUT,
        turn=0,
        reply=agent["status"] if agent["said"] else None,
    )
    return row.model_dump(mode="json")
