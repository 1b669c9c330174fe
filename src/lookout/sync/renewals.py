"""Lets one machine at a time renew a sign-in that several hold.

A refresh token may work only once, and a server that sees one twice ends the sign-in. The SDK locks its record
before it spends one. Here that lock is taken in the account, by compare-and-set, so any machine can renew for the
rest. A lock that has run out is taken over only on the word of its holder, which may have spent the token.
"""

import time

from lookout.connectors.auth.sign_ins import SignIn
from lookout.plane.errors import PLANE_UNREACHABLE
from lookout.plane.link import Link
from lookout.sync.agreements import Agreements
from lookout.sync.items import Items
from lookout.sync.kinds.sign_ins import BrowserSignIns, origin_of, state_of
from lookout.sync.versions import Version
from lookout.system.errors import Refusal

_TOPIC = "sync_renewal"
_DONE = b"done"
_OR_AGAIN = "It goes on by itself once that is back. Or sign in again."


class Renewals:
    def __init__(self, link: Link, agreements: Agreements, items: Items, kind: BrowserSignIns) -> None:
        self._link = link
        self._agreements = agreements
        self._items = items
        self._kind = kind
        link.serve(_TOPIC, self._hand_over)

    async def lock(self, key: str, binding: str, locked: SignIn) -> bool | None:
        """Whether the lock was taken. None if no other machine can have this sign-in."""
        kind, name = self._kind, f"{key}/{binding}"
        before = kind.get(name)
        if not self._is_shared(name, before):
            return None
        try:
            theirs = await self._items.catch_up(kind, name)
            if kind.get(name) != before or not await self._is_free(name, theirs):
                return False
            return await self._items.swap(kind, name, theirs, locked.model_dump_json())
        except Refusal as refusal:
            if refusal.code != PLANE_UNREACHABLE:
                raise
            raise Refusal(
                "sign_in_unavailable",
                "Your machines share this sign-in, so it can't be renewed while the control plane is out of reach.",
                _OR_AGAIN,
            ) from None

    def forget_the_account(self) -> None:
        """The sign-ins stay with the machines that can still take turns."""
        for name in self._agreements.all(self._kind.name):
            self._kind.drop(name)

    def _is_shared(self, name: str, value: str | None) -> bool:
        agreed, origin = self._agreements.get(self._kind.name, name), f"{origin_of(value)} "
        sent = agreed.here.startswith(origin) or agreed.offered.startswith(origin)
        return sent and len(self._link.members()) > 1

    async def _is_free(self, name: str, theirs: Version) -> bool:
        membership = self._link.membership
        holder = membership.roster.member(theirs.by) if state_of(theirs.value).get("lock") else None
        if not holder or holder.id == membership.machine.id:
            return True
        try:
            return await self._link.request(holder.id, _TOPIC, name.encode()) == _DONE
        except Refusal:
            raise Refusal(
                "sign_in_unavailable", f"{holder.name} went away while it renewed this sign-in.", _OR_AGAIN
            ) from None

    async def _hand_over(self, sender: str, body: bytes) -> bytes:
        """Any newer tokens go to the account first, which makes the asker's compare-and-set fail."""
        lock = state_of(self._kind.get(name := body.decode())).get("lock")
        await self._items.catch_up(self._kind, name)
        return b"" if lock and lock["expires_at"] > time.time() else _DONE  # The SDK's clock.
