"""The account's side of joining. Invitations are in a bucket, so any machine can answer a knock or take the user's
approval, and compare-and-set gives each code to one machine.

A code's secret is derived from the account key and stored nowhere, so a change of key ends every open code.
"""

import asyncio
import logging
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, Literal

from pydantic import ValidationError

from lookout.account.keys import AccountKeys
from lookout.account.sealing import seal, unseal
from lookout.machines.joining.codes import SECRET_BYTES, Code
from lookout.machines.joining.exchange import KNOCK, LONGEST_HOLD, WELCOME, Answer, Knock, Welcome
from lookout.plane.errors import plane_errors
from lookout.plane.identity import seal_for
from lookout.plane.link import Link
from lookout.plane.membership import Place
from lookout.plane.protocol import mismatch
from lookout.plane.roster import Member, Roster
from lookout.plane.subjects import EVERYONE, GUEST, replies_to, subject
from lookout.store.events import Events
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape
from lookout.system.tasks import Tasks

if TYPE_CHECKING:
    from nats.aio.msg import Msg

logger = logging.getLogger(__name__)
LIFE = 15 * 60
"""Seconds to use a code, and as many again to approve its request."""
_REMEMBERED = 7 * 86400
_EXPIRY = "invitation"
_MOST_KNOCKS = 100
_ANOTHER = "Make a new line with `lookout machines add`, or in Settings › Machines, on one of your machines."


class Invitation(Shape, frozen=True):
    id: str
    key: str
    by: str
    expires: float
    decision: Literal["approved", "denied"] | None = None
    member: Member | None = None
    """The machine that used it."""


class Invitations:
    def __init__(
        self, account: AccountKeys, link: Link, events: Events, clock: Clock, timers: Timers, tasks: Tasks
    ) -> None:
        self._account = account
        self._link = link
        self._membership = link.membership
        self._events = events
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._bucket = link.bucket("invitations")
        self._known: dict[str, Invitation] = {}
        self._stirred = asyncio.Event()
        self._answering: set[asyncio.Task[None]] = set()
        link.on_connected.append(self._listen)
        link.while_connected.append(self._follow)
        link.on_left.append(self._known.clear)
        timers.on(_EXPIRY, lambda _: self._stir())

    async def invite(self, by: str, *, approved: bool) -> tuple[Code, float]:
        plane, now = self._membership.roster.plane, self._clock.now()
        await self._link.connection.settled()
        await self._link.register.read()
        invitation = Invitation(
            id=new_id(),
            key=self._account.key_id,
            by=by,
            expires=now + LIFE,
            decision="approved" if approved else None,
        )
        code = Code(invitation.id, self._membership.machine.id, self._secret(invitation), plane)
        await self._bucket.put(invitation.id, invitation.model_dump_json().encode())
        for old in [each for each in self._known.values() if each.expires < now - _REMEMBERED]:
            await self._bucket.delete(old.id)
        return code, invitation.expires

    def waiting(self) -> list[Invitation]:
        """Those whose machine waits for the user's word."""
        return [each for each in self._known.values() if self._waits(each)]

    async def refresh(self) -> None:
        self._known.update(
            {
                id: Invitation.model_validate_json(value)
                for id, (value, _) in (await self._bucket.items()).items()
            }
        )

    async def decide(self, id: str, *, approve: bool) -> None:
        while True:
            invitation, revision = await self._get(id)
            if not self._waits(invitation):
                raise Refusal("unknown_request", "That request no longer waits.", _ANOTHER)
            decided = invitation.model_copy(update={"decision": "approved" if approve else "denied"})
            if await self._bucket.update(id, decided.model_dump_json().encode(), revision):
                self._known[id] = decided
                return self._stir()

    def _waits(self, invitation: Invitation) -> bool:
        is_open = invitation.key == self._account.key_id and invitation.expires > self._clock.now()
        return is_open and invitation.member is not None and invitation.decision is None

    def _secret(self, invitation: Invitation) -> bytes:
        return self._account.derive(f"invitation {invitation.id}")[:SECRET_BYTES]

    async def _get(self, id: str) -> tuple[Invitation, int]:
        if not (found := await self._bucket.get(id)):
            raise Refusal(
                "code_expired", "That code has expired, or its control plane no longer has it.", _ANOTHER
            )
        return Invitation.model_validate_json(found[0]), found[1]

    async def _listen(self) -> None:
        line = self._link.connection.line
        assert line
        await line.client.subscribe(subject("join", self._membership.machine.id, GUEST), cb=self._on_knock)
        await line.client.subscribe(subject("join", EVERYONE, GUEST), queue="machines", cb=self._on_knock)

    async def _follow(self) -> None:
        async with aclosing(self._bucket.watch()) as entries:
            async for id, value, _ in entries:
                self._known.pop(id, None)
                if value:
                    invitation = self._known[id] = Invitation.model_validate_json(value)
                    if self._waits(invitation):
                        self._timers.set(_EXPIRY, id, invitation.expires)
                self._stir()

    def _stir(self) -> None:
        self._stirred.set()
        self._stirred = asyncio.Event()
        self._events.changed("link")

    async def _on_knock(self, message: "Msg") -> None:
        """A guest must not have a machine publish where only machines may."""
        if message.reply.startswith(f"{replies_to(GUEST)}.") and len(self._answering) < _MOST_KNOCKS:
            self._answering.add(task := self._tasks.spawn(self._reply(message)))
            task.add_done_callback(self._answering.discard)

    async def _reply(self, message: "Msg") -> None:
        try:
            knock, stirred = Knock.model_validate_json(message.data), self._stirred
            answer = await self._answer(knock)
            if knock.holds and not answer.welcome:
                with suppress(TimeoutError):
                    await asyncio.wait_for(stirred.wait(), LONGEST_HOLD)
                answer = await self._answer(knock)
        except ValidationError:
            answer = Answer(refusal=_unreadable().as_json())
        except Refusal as refusal:
            answer = Answer(refusal=refusal.as_json())
        with suppress(Refusal), plane_errors():
            await message.respond(answer.model_dump_json().encode())

    async def _answer(self, knock: Knock) -> Answer:
        if refusal := mismatch("The new machine", knock.protocol, self._membership.machine.name):
            raise refusal
        await self._link.register.read()
        invitation, member = await self._claim(knock)
        if invitation.decision == "denied":
            raise Refusal("join_denied", "The request to join was turned down.", _ANOTHER)
        if not self._is_in(self._membership.roster, member):
            self._check_fresh(invitation)
            if invitation.decision is None:
                return Answer()
            await self._link.register.change(lambda roster: self._admit(roster, invitation, member))
        held = self._membership.held()
        welcome = Welcome(
            place=Place(roster=held.roster, log=held.log, position=held.position),
            keys=[key.hex() for key in self._account.all()],
        )
        self._check_key(invitation)
        for_it = seal_for(member.sealing_key, welcome.model_dump_json().encode())
        return Answer(welcome=seal(self._secret(invitation), WELCOME, for_it).hex())

    async def _claim(self, knock: Knock) -> tuple[Invitation, Member]:
        """The first machine to knock with a code has it."""
        while True:
            invitation, revision = await self._get(knock.code)
            self._check_key(invitation)
            member = self._who_knocks(invitation, knock)
            if invitation.member:
                if invitation.member != member:
                    raise _used()
                return invitation, member
            self._check_fresh(invitation)
            self._is_in(self._membership.roster, member)
            claimed = invitation.model_copy(update={"member": member, "expires": self._clock.now() + LIFE})
            if await self._bucket.update(claimed.id, claimed.model_dump_json().encode(), revision):
                return claimed, member

    def _who_knocks(self, invitation: Invitation, knock: Knock) -> Member:
        try:
            return Member.model_validate_json(
                unseal(self._secret(invitation), KNOCK, bytes.fromhex(knock.member))
            )
        except (Refusal, ValueError):
            raise _unreadable() from None

    def _admit(self, roster: Roster, invitation: Invitation, member: Member) -> Roster:
        self._check_key(invitation)
        return roster if self._is_in(roster, member) else roster.with_member(member)

    def _is_in(self, roster: Roster, member: Member) -> bool:
        listed = roster.member(member.id)
        if listed and listed.signing_key != member.signing_key:
            raise Refusal(
                "already_a_member",
                f"This machine, or one whose state folder it copied, is still listed as {listed.name}.",
                f"Remove {listed.name} in Settings › Machines on another machine, then join with a new code.",
            )
        return listed is not None

    def _check_key(self, invitation: Invitation) -> None:
        if invitation.key == self._account.key_id:
            return
        if invitation.member and invitation.decision:
            raise _used()
        raise Refusal(
            "code_withdrawn", "That code ended when a machine was removed from the account.", _ANOTHER
        )

    def _check_fresh(self, invitation: Invitation) -> None:
        if invitation.expires <= self._clock.now():
            what = "Nobody approved the request in time" if invitation.member else "That code has expired"
            raise Refusal("code_expired", f"{what}: it lasts {LIFE // 60} minutes.", _ANOTHER)


def _used() -> Refusal:
    return Refusal("code_used", "That code has been used already, and works only once.", _ANOTHER)


def _unreadable() -> Refusal:
    return Refusal("bad_code", "That code is not one that your machines made.", _ANOTHER)
