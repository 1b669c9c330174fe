"""Mail that is addressed to an agent or a chat rather than to a machine, and so follows an agent that has moved."""

from collections.abc import Callable
from dataclasses import dataclass

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.machines.directory import Directory
from lookout.plane.post import Post
from lookout.post.terms import Terms
from lookout.store.database import Database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.shapes import Json, Shape

_KIND = _TIMER = "letter"
_MOST_HOPS = 4
_AGAIN_AFTER, _MOST_TRIES = 15.0, 240


class Address(Shape):
    agent: str | None = None
    """Where this agent is, the letter goes."""
    chat: str | None = None
    machine: str | None = None
    """Where to try when nothing better is known."""


class Letter(Shape):
    to: Address
    kind: str
    body: Json
    hops: int = 0
    tries: int = 0


@dataclass(frozen=True)
class _Reader:
    read: Callable[[Letter], object]
    lost: Callable[[Letter], object]


class Letters:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        post: Post,
        here: str,
        directory: Directory,
        terms: Terms,
        chats: Chats,
        roster: Roster,
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._post = post
        self._directory = directory
        self._terms = terms
        self._chats = chats
        self._roster = roster
        self._readers: dict[str, _Reader] = {}
        self.here = here
        post.on(_KIND, self._arrived, returned=self._arrived)
        timers.on(_TIMER, lambda _: self.try_parked())

    def on(self, kind: str, read: Callable[[Letter], object], lost: Callable[[Letter], object] = id) -> None:
        """`lost` runs on whichever machine finds that the addressee no longer exists."""
        self._readers[kind] = _Reader(read, lost)

    def send(self, to: Address, kind: str, body: Json, by: str | None = None) -> None:
        """`by` is a machine that is known to have the addressee."""
        letter = Letter(to=to, kind=kind, body=body)
        if by:
            self._pass_on(letter, by)
        else:
            self._route(letter)

    def check_room(self, to: Address) -> None:
        """Call it before sending new work, rather than an answer or news."""
        if machine := self.machine_for(to):
            self._post.check_room(machine)

    def machine_for(self, to: Address) -> str | None:
        """The id of the machine that has the addressee, as far as this one knows."""
        if to.agent:
            own = self.here if self._roster.find(to.agent) else None
            found = self._directory.owners(to.agent) or own or self._directory.owner_of_agent(to.agent)
            found = found or self._terms.machine_of(to.agent)
        else:
            found = self.here if self._is_here(to) else self._directory.owner_of_chat(to.chat or "")
        if found == self.here:
            return found
        return next((each for each in (found, to.machine) if each and self._directory.has(each)), None)

    def try_parked(self) -> None:
        with self._db.transaction():
            parked = self._db.all("SELECT letter FROM parked_letters ORDER BY rowid")
            self._db.run("DELETE FROM parked_letters")
            for row in parked:
                self._route(Letter(**row[0]))

    def _arrived(self, machine: str, body: Json) -> None:
        letter = Letter(**body)
        letter.to.machine = None
        if letter.kind in self._readers:
            self._route(letter)

    def _route(self, letter: Letter) -> None:
        """Two machines may each think for a moment that the other has the agent, or it may still be landing here."""
        machine = self.machine_for(letter.to)
        between = not self._is_here(letter.to) if machine == self.here else letter.hops >= _MOST_HOPS
        if machine and between and letter.tries < _MOST_TRIES:
            self._park(letter)
        else:
            self._pass_on(letter, None if between else machine)

    def _pass_on(self, letter: Letter, machine: str | None) -> None:
        if machine is None:
            self._readers[letter.kind].lost(letter)
        elif machine == self.here:
            self._readers[letter.kind].read(letter)
        else:
            letter.hops += 1
            self._post.send(machine, _KIND, letter.model_dump(mode="json"))

    def _park(self, letter: Letter) -> None:
        self._db.insert(
            "parked_letters", {"letter": letter.model_copy(update={"hops": 0, "tries": letter.tries + 1})}
        )
        if not self._timers.due(_TIMER, ""):
            self._timers.set(_TIMER, "", self._clock.now() + _AGAIN_AFTER)

    def _is_here(self, to: Address) -> bool:
        return bool(self._roster.find(to.agent) if to.agent else self._chats.find(to.chat or ""))
