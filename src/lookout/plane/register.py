"""The roster's log on the plane. Each entry is sealed with the key of its time and signed by a machine that the
roster before it lists, so a machine that was off follows every change in order, and a removed one can make none.

An entry that removes a machine carries a new account key, sealed for each machine that stays.
"""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from pydantic import ValidationError

from lookout.account.keys import AccountKeys, new_key
from lookout.plane.connection import Connection
from lookout.plane.errors import plane_errors, plane_unreachable
from lookout.plane.identity import is_signed_by, seal_for
from lookout.plane.membership import Membership
from lookout.plane.roster import Roster
from lookout.plane.subjects import EVERYONE, ROSTER, subject
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape

if TYPE_CHECKING:
    from nats.js import JetStreamContext

logger = logging.getLogger(__name__)
STREAM = "lookout-roster"
WRONG_SEQUENCE = (10071, 10164)
_PURPOSE = "roster"
_SIGNATURE = 64
_TRIES = 100


class Entry(Shape):
    by: str
    roster: Roster
    keys: dict[str, str]


async def open_log(jetstream: "JetStreamContext", replicas: int) -> int:
    """Make it if it is missing. Returns how many entries it has."""
    from nats.js.errors import NotFoundError

    try:
        found = await jetstream.stream_info(STREAM)
    except NotFoundError:
        found = await jetstream.add_stream(
            name=STREAM, subjects=[ROSTER], num_replicas=replicas, deny_delete=True, deny_purge=True
        )
    return found.state.messages


class Register:
    def __init__(self, membership: Membership, account: AccountKeys, connection: Connection) -> None:
        self._membership = membership
        self._account = account
        self._connection = connection
        self._lock = asyncio.Lock()

    async def open(self) -> None:
        """On each new line: read what was missed, and tell of this machine's name or version if it has changed."""
        membership, line = self._membership, self._connection.line
        assert line
        await open_log(self._connection.jetstream, membership.roster.plane.replicas)
        await line.client.subscribe(subject("changed", EVERYONE), cb=self._on_changed)
        await self.change(lambda roster: roster.with_member(membership.described(membership.identity)))
        membership.take_name()
        if not membership.held().admitted:
            membership.note(admitted=True)

    async def read(self) -> None:
        async with self._lock:
            with plane_errors():
                await self._read()

    async def learn_key_of(self, sealed: bytes) -> None:
        """Another machine may hear of a new key first, and use it."""
        if not self._account.knows(sealed):
            await self.read()

    async def change(self, edit: Callable[[Roster], Roster]) -> None:
        """Compare-and-set: `edit` runs again if another machine wrote first."""
        from nats.js.errors import APIError

        async with self._lock:
            with plane_errors():
                for _ in range(_TRIES):
                    await self._read()
                    place = self._membership.held()
                    after = edit(place.roster)
                    if after == place.roster and place.position:
                        return None
                    entry = self._written(place.roster, after)
                    expected = {"Nats-Expected-Last-Sequence": str(place.position)}
                    try:
                        stored = await self._connection.jetstream.publish(ROSTER, entry, headers=expected)
                    except APIError as error:
                        if error.err_code not in WRONG_SEQUENCE:
                            raise
                    else:
                        await self._tell_the_others()
                        return self._follow(stored.seq, entry)
        raise plane_unreachable("other machines kept changing the list of machines")

    async def _tell_the_others(self) -> None:
        """One that misses this reads the change when it connects, or when a machine that has it says it is there."""
        if line := self._connection.line:
            await line.client.publish(subject("changed", EVERYONE, self._membership.machine.id))

    async def _on_changed(self, message: object) -> None:
        with suppress(Refusal):
            await self.read()

    async def _read(self) -> None:
        from nats.js.errors import NotFoundError

        jetstream = self._connection.jetstream
        log, place = await jetstream.stream_info(STREAM), self._membership.held()
        last, made = log.state.last_seq, str(log.created)
        if (
            last < place.position or made != place.log
        ):  # The plane lost its store, or was put back from a copy.
            self._membership.note(position=0, log=made)
        for position in range(self._membership.held().position + 1, last + 1):
            try:
                sealed = (await jetstream.get_msg(STREAM, position)).data
            except NotFoundError:
                sealed = None
            self._follow(position, sealed or b"")
            self._membership.held()

    def _written(self, before: Roster, after: Roster) -> bytes:
        keys = {}
        if any(not after.member(each.id) for each in before.members):
            key = new_key()
            keys = {each.id: seal_for(each.sealing_key, key).hex() for each in after.members}
        roster = after.model_copy(update={"generation": before.generation + 1})
        entry = Entry(by=self._membership.machine.id, roster=roster, keys=keys)
        return self._account.seal(_PURPOSE, self._membership.identity.sign(entry.model_dump_json().encode()))

    def _follow(self, position: int, sealed: bytes) -> None:
        membership = self._membership
        me, entry = membership.machine.id, self._verified(sealed)
        if entry is None:
            logger.info("Entry %d of the list of machines is old or not from one of them", position)
            membership.note(position=position)
        elif entry.roster.member(me):
            keys = [membership.identity.open(bytes.fromhex(entry.keys[me]))] if entry.keys else []
            membership.note(keys, position=position, roster=entry.roster)
        else:
            membership.leave(
                None if entry.by == me else f"It was done on {membership.roster.named(entry.by).name}"
            )

    def _verified(self, sealed: bytes) -> Entry | None:
        roster = self._membership.roster
        try:
            signed = self._account.open(_PURPOSE, sealed)
            entry = Entry.model_validate_json(signed[_SIGNATURE:])
        except (Refusal, ValidationError):
            return None
        author = roster.member(entry.by)
        follows = entry.roster.generation > roster.generation
        return entry if author and follows and is_signed_by(author.signing_key, signed) else None
