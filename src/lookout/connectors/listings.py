"""What each server last answered: its tools, or why it couldn't be reached."""

from typing import Literal

from pydantic import Field

from lookout.connectors.connector import Connector, Listed
from lookout.connectors.records import CHANGED
from lookout.connectors.seams import Way
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.shapes import Shape

_STATUS = {
    "cant_connect": "Can't connect",
    "needs_sign_in": "Needs sign-in",
    "not_for_chats": "Not for chats",
}


class Trouble(Shape, frozen=True):
    state: Literal["cant_connect", "needs_sign_in", "not_for_chats"] = "cant_connect"
    message: str
    way: Way | None = None
    agent: str | None = None
    """Whose connection met it."""

    @property
    def status(self) -> str:
        return _STATUS[self.state]


class Unreachable(Exception):
    def __init__(self, trouble: Trouble | str) -> None:
        self.trouble = Trouble(message=trouble) if isinstance(trouble, str) else trouble
        super().__init__(self.trouble.message)


class SessionLost(Unreachable):
    """The server no longer knows the session, so the call didn't run."""


class Offer(Shape, frozen=True):
    tools: list[Listed] = Field(default_factory=list)
    instructions: str = ""
    server: str | None = None
    protocol: str | None = None


class Listing(Shape, frozen=True):
    fingerprint: str
    offer: Offer | None = None
    """Kept through trouble, so that a server that is down for a moment doesn't change a chat's tools."""
    trouble: Trouble | None = None
    at: float = 0
    """When it was last asked; 0 once that answer is in doubt."""


class Listings:
    """By connector, and by place: the same server may answer differently for each agent, and in each project."""

    def __init__(self, db: Database, events: Events) -> None:
        self._db = db
        self._events = events
        self._read: dict[str, dict[str, Listing]] = {}

    def get(self, connector: Connector, place: str) -> Listing | None:
        found = self._of(connector.key).get(place)
        return found if found and found.fingerprint == connector.fingerprint else None

    def latest(self, connector: Connector) -> Listing | None:
        found = [
            each for each in self._of(connector.key).values() if each.fingerprint == connector.fingerprint
        ]
        return max(found, key=lambda each: each.at, default=None)

    def put(self, key: str, place: str, listing: Listing) -> None:
        row = {"key": key, "place": place, "listing": listing.model_dump_json()}
        self._db.insert("connector_listings", row, replace=True)
        known = self._of(key)
        self._db.after_commit(lambda: known.update({place: listing}))
        self._events.changed(CHANGED, key)

    def doubt(self, key: str) -> None:
        for place, listing in list(self._of(key).items()):
            self.put(key, place, listing.model_copy(update={"trouble": None, "at": 0}))

    def forget(self, key: str) -> None:
        self._db.run("DELETE FROM connector_listings WHERE key = ?", key)
        self._db.after_commit(lambda: self._read.pop(key, None))

    def _of(self, key: str) -> dict[str, Listing]:
        if key not in self._read:
            rows = self._db.all("SELECT place, listing FROM connector_listings WHERE key = ?", key)
            self._read[key] = {place: Listing.model_validate_json(text) for place, text in rows}
        return self._read[key]
