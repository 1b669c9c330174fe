"""Brings one item level: this machine's and the account's, each compared with what they last agreed on.

A side that alone has changed wins. The account is written by compare-and-set, and each write is noted before it
is sent. So whatever fails when, the worst that follows is a question that needn't have been asked.
"""

import asyncio
import hashlib
from dataclasses import dataclass

from lookout.store.database import Database
from lookout.sync.agreements import Agreement, Agreements
from lookout.sync.kind import Kind, Side
from lookout.sync.versions import Version, Versions
from lookout.system.errors import Refusal
from lookout.system.ids import new_id

_TRIES = 8


@dataclass(frozen=True)
class Clash:
    kind: Kind
    name: str
    mine: str | None
    theirs: Version

    @property
    def id(self) -> str:
        """Of both versions too, so that a choice holds only for what the user saw."""
        both = self.kind.name, self.name, self.mine, self.theirs.value
        return hashlib.sha256(ascii(both).encode()).hexdigest()[:8]


class Items:
    def __init__(self, db: Database, machine: str, agreements: Agreements, versions: Versions) -> None:
        self._db = db
        self._machine = machine
        self._agreements = agreements
        self._versions = versions
        self._busy = asyncio.Lock()

    async def read_account(self) -> None:
        async with self._busy:
            await self._versions.read_all()

    async def uneven(self, kind: Kind) -> list[str]:
        """Deletions come first: on a disk that ignores case, a new name may need the old one's place."""
        if kind.is_lost():
            self._agreements.forget(kind.name)
        here, there, agreed = await kind.all(), self._versions.of(kind.name), self._agreements.all(kind.name)
        nothing, never = Agreement(), Version()

        def differs(name: str) -> bool:
            was, theirs = agreed.get(name, nothing), there.get(name, never)
            now = kind.digest(here.get(name)), kind.digest(theirs.value), None
            return now != (was.here, was.there, was.offer) or theirs.revision < was.revision

        names = agreed.keys() | filter(kind.concerns, here.keys() | there.keys())
        return sorted(filter(differs, names), key=lambda name: (bool(there.get(name, never).value), name))

    async def level(self, kind: Kind, name: str, chosen: tuple[str, Side] | None = None) -> Clash | None:
        """`chosen` is the user's answer to a clash, by its id."""
        async with self._busy:
            if chosen:
                await self._versions.read(kind.name, name)
            return await self._level(kind, name, chosen)

    async def catch_up(self, kind: Kind, name: str) -> Version:
        async with self._busy:
            await self._versions.read(kind.name, name)
            await self._level(kind, name, None)
            return self._versions.get(kind.name, name)

    async def swap(self, kind: Kind, name: str, over: Version, value: str) -> bool:
        """Change the account first and this machine second, provided that both still hold `over`."""
        async with self._busy:
            before = kind.get(name)
            agreed = self._agreements.get(kind.name, name)
            if (agreed.here, agreed.there) != (kind.digest(before), kind.digest(over.value)):
                return False
            if not await self._offer(kind, name, value, over, agreed) or kind.get(name) != before:
                return False
            kind.put(name, value)
            return True

    async def _level(self, kind: Kind, name: str, chosen: tuple[str, Side] | None) -> Clash | None:
        for _ in range(_TRIES):
            mine, theirs = kind.get(name), self._versions.get(kind.name, name)
            agreed = self._agreed(kind, name, theirs)
            if not (agreed.here or kind.concerns(name)):
                return None
            changed_here, changed_there = (
                kind.digest(mine) != agreed.here,
                kind.digest(theirs.value) != agreed.there,
            )
            if mine == theirs.value or not (changed_here or changed_there):
                self._agree(kind, name, mine, theirs)
                return None
            side: Side | None = "mine" if changed_here else "theirs"
            if changed_here and changed_there:
                clash = Clash(kind, name, mine, theirs)
                answer = chosen[1] if chosen and chosen[0] == clash.id else None
                if not (side := answer or kind.settle(name, agreed.here, mine, theirs.value)):
                    return clash
            if side == "theirs":
                self._take(kind, name, theirs)
                return None
            if await self._offer(kind, name, mine, theirs, agreed):
                return None
        raise Refusal("sync_busy", "Other machines keep changing it.", "It is tried again at the next sync.")

    def _take(self, kind: Kind, name: str, theirs: Version) -> None:
        with self._db.transaction():
            kind.put(name, theirs.value)
            self._agree(kind, name, theirs.value, theirs)
        if (kept := kind.get(name)) != theirs.value:  # Such as without a field that a newer Lookout wrote.
            self._agree(kind, name, kept, theirs)

    def _agreed(self, kind: Kind, name: str, theirs: Version) -> Agreement:
        agreed = self._agreements.get(kind.name, name)
        if agreed.offer and theirs.offers.get(self._machine) == agreed.offer:
            return Agreement(here=agreed.offered, there=agreed.offered, revision=agreed.revision)
        # A plane that has lost its records, or was put back to an older day, is met as for the first time.
        return agreed if theirs.revision >= agreed.revision else Agreement()

    def _agree(self, kind: Kind, name: str, mine: str | None, theirs: Version) -> None:
        agreement = Agreement(
            here=kind.digest(mine), there=kind.digest(theirs.value), revision=theirs.revision
        )
        self._agreements.put(kind.name, name, agreement)

    async def _offer(
        self, kind: Kind, name: str, value: str | None, over: Version, agreed: Agreement
    ) -> bool:
        offer, digest = new_id(), kind.digest(value)
        self._agreements.put(kind.name, name, agreed.model_copy(update={"offer": offer, "offered": digest}))
        version = Version(value=value, by=self._machine, offers=over.offers | {self._machine: offer})
        written = await self._versions.write(kind.name, name, version, over)
        if self._agreements.get(kind.name, name).offer != offer:  # The item has left this machine meanwhile.
            return written
        if written:
            revision = self._versions.get(kind.name, name).revision
            agreed = Agreement(here=digest, there=digest, revision=revision)
        self._agreements.put(kind.name, name, agreed)
        return written
