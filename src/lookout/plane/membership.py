"""This machine's place in an account, as it last knew it. It is kept here, so it is known with the plane away."""

from collections.abc import Callable, Sequence

import lookout
from lookout.account.keys import AccountKeys, new_key
from lookout.operations.router import Machine
from lookout.plane import protocol
from lookout.plane.errors import stands_alone
from lookout.plane.identity import Identity
from lookout.plane.roster import LONGEST_NAME, Member, Roster
from lookout.store.database import Database
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

_PLACE, _REMOVED = "plane_place", "plane_removed"
_SEED, _CREDENTIALS = "plane/seed", "plane/credentials"


class Place(Shape, frozen=True):
    roster: Roster
    log: str | None = None
    """When the roster's log was made, which tells it from one made anew."""
    position: int = 0
    """The last entry of the roster's log that has been read."""
    via: str | None = None
    """An address that this machine uses in place of the plane's own."""
    authority: str | None = None
    """The certificate, as PEM, that signs those of the user's own NATS."""
    admitted: bool = False
    """The plane has let this machine in before, so a refusal means that it was removed."""
    resealed: str | None = None
    """The key that this machine has seen every bucket sealed with."""


class Membership:
    def __init__(
        self, db: Database, settings: Settings, vault: Vault, account: AccountKeys, machine: Machine
    ) -> None:
        self._db = db
        self._settings = settings
        self._vault = vault
        self._account = account
        self.machine = machine
        stored = settings.get(_PLACE)
        self.place = Place.model_validate(stored) if stored else None
        self._identity: Identity | None = None
        self.on_changed: list[Callable[[], None]] = []
        self.on_left: list[Callable[[], None]] = []

    def held(self) -> Place:
        if self.place is None:
            raise stands_alone(self.machine.name)
        return self.place

    @property
    def roster(self) -> Roster:
        return self.held().roster

    @property
    def removed(self) -> str | None:
        """How this machine came to be cut off, until it joins again or the user has seen it."""
        words: str | None = self._settings.get(_REMOVED)
        return words

    def forget_removal(self) -> None:
        self._settings.set(_REMOVED, None)
        self._announce()

    @property
    def identity(self) -> Identity:
        if self._identity is None:
            if not (seed := self._vault.get(_SEED)):
                raise Refusal(
                    "credentials_lost",
                    "This machine's credentials for the control plane can't be read: the vault's key has changed.",
                    "Run `lookout machines leave --force`, then join again.",
                )
            self._identity = Identity(bytes.fromhex(seed))
        return self._identity

    @property
    def credentials(self) -> str | None:
        """What the user gave for their own NATS."""
        return self._vault.get(_CREDENTIALS)

    def described(self, identity: Identity, name: str | None = None) -> Member:
        return Member(
            id=self.machine.id,
            name=(name or self.machine.name)[:LONGEST_NAME],
            protocol=protocol.PROTOCOL,
            version=lookout.__version__,
            nats_user=identity.nats_user,
            signing_key=identity.signing_key,
            sealing_key=identity.sealing_key,
        )

    def enter(self, place: Place, identity: Identity, keys: Sequence[bytes], credentials: str | None) -> None:
        with self._db.transaction():
            self._vault.put(_SEED, "MACHINE_KEY", identity.seed.hex())
            if credentials:
                self._vault.put(_CREDENTIALS, "NATS_CREDENTIALS", credentials)
            self._settings.set(_REMOVED, None)
            self._take_name(place.roster)
            self._keep(place, keys)

    def note(self, keys: Sequence[bytes] = (), **changes: object) -> None:
        self._keep(self.held().model_copy(update=changes), keys)

    def leave(self, removed: str | None = None) -> None:
        """Stand alone again, with a key that the others don't have."""
        with self._db.transaction():
            self._vault.remove(_SEED)
            self._vault.remove(_CREDENTIALS)
            self._settings.set(_REMOVED, removed)
            self._keep(None, [new_key()])
            for hook in self.on_left:
                self._db.after_commit(hook)

    def take_name(self) -> None:
        """Go by the name that the roster has, which no other machine does."""
        self._take_name(self.roster)

    def _take_name(self, roster: Roster) -> None:
        me = roster.member(self.machine.id)
        if me and me.name != self.machine.name:
            self._settings.set("machine", {"id": me.id, "name": me.name})
            self._db.after_commit(lambda: setattr(self.machine, "name", me.name))
            self._announce()

    def seal_to(self, machine: str, purpose: str, plain: bytes) -> bytes:
        return self._account.seal(f"{purpose} {self.machine.id} {self._shared_with(machine)}", plain)

    def open_from(self, sender: str, purpose: str, sealed: bytes) -> bytes:
        return self._account.open(f"{purpose} {sender} {self._shared_with(sender)}", sealed)

    def _shared_with(self, machine: str) -> str:
        if not (member := self.roster.member(machine)):
            raise Refusal(
                "unknown_machine", "That machine is no longer one of yours.", "`lookout machines` lists them."
            )
        return self.identity.shared_with(member.sealing_key)

    def _keep(self, place: Place | None, keys: Sequence[bytes]) -> None:
        def hold() -> None:
            self.place, self._identity = place, self._identity if place else None

        with self._db.transaction():
            self._settings.set(_PLACE, place.model_dump(mode="json") if place else None)
            self._db.after_commit(hold)
            if keys:
                self._account.adopt(keys)
            self._announce()

    def _announce(self) -> None:
        for hook in self.on_changed:
            self._db.after_commit(hook)
