"""A webhook routine's address and secret, and the door that its events come in by."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace

from lookout.routines.backlog import Backlog, Event
from lookout.routines.book import Book
from lookout.routines.firing import Firing
from lookout.routines.records import Routine
from lookout.routines.signatures import Keys, new_secret, verified_id
from lookout.routines.venues import AGENT_PAUSED, Venues
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.vault.vault import Vault

PATH = "/hooks"
LARGEST_BODY = 64 * 1024
MOST_WAITING = 1000
OLD_SECRET_LIVES = 86400
_MASK = "WEBHOOK_SECRET"


def too_large() -> Refusal:
    return Refusal("too_large", f"An event is at most {LARGEST_BODY >> 10} KB.", "Send a link to the rest.")


def check_room(*, paused: bool, waiting: int) -> None:
    if paused:
        raise Refusal(
            "paused", "This routine, or its agent, is paused.", "Send it again later.", retryAfter=300
        )
    if waiting >= MOST_WAITING:
        raise Refusal(
            "too_many", f"{MOST_WAITING:,} events are waiting.", "Send it again later.", retryAfter=60
        )


class Secrets:
    """Kept in the vault, so they are masked wherever they turn up, and given to no command."""

    def __init__(self, clock: Clock, vault: Vault, book: Book) -> None:
        self._clock = clock
        self._vault = vault
        self._book = book
        self.unlock = vault.unlock

    def renew(self, routine: Routine) -> str:
        current, old = _slots(routine)
        if replaced := self._vault.get(current):
            self._vault.put(old, _MASK, replaced, agent=routine.agent)
            self._book.change(routine, old_secret_until=self._clock.now() + OLD_SECRET_LIVES)
        self._vault.put(current, _MASK, secret := new_secret(), agent=routine.agent)
        return secret

    def forget(self, routine: Routine) -> None:
        for slot in _slots(routine):
            self._vault.remove(slot)

    def stored(self, routine: Routine) -> list[str]:
        """The current one, then the one that it replaced. The vault must be unlocked."""
        return list(filter(None, map(self._vault.get, _slots(routine))))

    async def keys(self, routine: Routine) -> Keys:
        webhook = routine.timetable.schedule.webhook
        if webhook and webhook.public_key:
            return Keys(routine.routine, public_key=webhook.public_key)
        await self._vault.unlock()
        live = _slots(routine)[: 2 if (routine.old_secret_until or 0) > self._clock.now() else 1]
        return Keys(routine.routine, tuple(filter(None, map(self._vault.get, live))))


class Webhooks:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        redactor: Redactor,
        book: Book,
        backlog: Backlog,
        venues: Venues,
        secrets: Secrets,
        firing: Firing,
    ) -> None:
        self._db = db
        self._clock = clock
        self._redactor = redactor
        self._book = book
        self._backlog = backlog
        self._venues = venues
        self._secrets = secrets
        self._firing = firing
        self.elsewhere: Callable[[str, Mapping[str, str], bytes], Awaitable[bool | None]] | None = None
        """As `receive`, for a routine of another machine. None if there is no such routine."""

    async def receive(self, endpoint: str, headers: Mapping[str, str], body: bytes) -> bool:
        """True once a new event is on disk; False for a repeat. Only a genuine sender learns of a pause."""
        if self.elsewhere and not self._book.find(endpoint):
            relayed = await self.elsewhere(endpoint, headers, body)
            if relayed is not None:
                return relayed
        return (await self.receive_here(endpoint, headers, body))[1]

    async def receive_here(self, endpoint: str, headers: Mapping[str, str], body: bytes) -> tuple[str, bool]:
        """The event's id, and whether it is new."""
        keys = await self._secrets.keys(self._routine_at(endpoint))
        routine = self._routine_at(endpoint)
        event = self.event_of(verified_id(headers, body, keys, self._clock.now()), headers, body)
        if self._backlog.has(routine, event.id):
            return event.id, False
        paused = routine.paused or bool(self._venues.switched_off(routine))
        check_room(paused=paused, waiting=self._backlog.waiting(routine))
        self._store(routine, event)
        return event.id, True

    def event_of(self, id: str, headers: Mapping[str, str], body: bytes) -> Event:
        kind = self._redactor.text(headers.get("x-github-event", ""))[:60] or None
        return Event(
            self._redactor.text(id), self._clock.now(), "new", kind, self._redactor.scan(body, final=True)[0]
        )

    def take(self, routine: Routine, event: Event) -> None:
        """An event that another machine has accepted."""
        if not self._backlog.has(routine, event.id):
            self._store(routine, replace(event, body=self._redactor.scan(event.body, final=True)[0]))

    def is_closed(self, routine: Routine) -> bool:
        """For any reason but its agent's pause."""
        return routine.paused or self._venues.switched_off(routine) not in (None, AGENT_PAUSED)

    def _store(self, routine: Routine, event: Event) -> None:
        with self._db.transaction():
            self._backlog.add(routine, event)
            self._book.changed(routine)
            self._firing.take_events(routine)

    def _routine_at(self, endpoint: str) -> Routine:
        routine = self._book.find(endpoint)
        if routine is None or not routine.is_webhook:
            raise Refusal(
                "unknown_webhook", "There is no webhook at this address.", "Copy the routine's URL again."
            )
        return routine


def _slots(routine: Routine) -> tuple[str, str]:
    return f"webhook {routine.routine}", f"webhook {routine.routine} old"
