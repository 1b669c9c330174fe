"""How this machine stands with the plane, as the window and the CLI show it."""

import asyncio
from contextlib import suppress
from typing import Literal

from pydantic import Field

from lookout.machines.joining.applicant import Applicant, Waiting
from lookout.machines.joining.exchange import number_to_compare
from lookout.machines.joining.invitations import Invitation, Invitations
from lookout.plane.configuration import SYNCS_EVERY_WRITE
from lookout.plane.founding import Founding
from lookout.plane.link import Link
from lookout.plane.protocol import mismatch
from lookout.plane.roster import Member
from lookout.plane.server import Server
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time

_TO_CONNECT = 30


class Trouble(Shape):
    code: str
    message: str
    next: str


class PlaneMember(Shape):
    machine: str
    name: str
    here: bool
    online: bool
    version: str
    runs_the_plane: bool
    problem: Trouble | None = Field(description="Set when its version is too far from this machine's.")


class JoinRequest(Shape):
    request: str
    name: str
    version: str
    number: str = Field(description="The machine that asks shows the same one.")
    invited_by: str = Field(description="Who made the code.")
    expires: Time


class PlaneServer(Shape):
    state: Literal["running", "stopped", "failing"]
    pid: int | None
    listen: str
    websocket: str | None
    version: str | None
    syncs_every_write: bool


class PlaneStatus(Shape):
    state: Literal["alone", "waiting", "connected", "disconnected", "removed"] = Field(
        description="`waiting`: for approval to join. `removed`: it was taken out of the account, and stands alone."
    )
    name: str = Field(description="This machine's.")
    addresses: list[str] = Field(description="Where machines reach the plane.")
    via: str | None = Field(description="The address that this machine uses in their place.")
    own_nats: bool
    replicas: int
    server: PlaneServer | None = Field(description="Set on the machine that runs the plane.")
    members: list[PlaneMember]
    requests: list[JoinRequest] = Field(description="Machines that wait for your approval.")
    waiting: Waiting | None
    problem: Trouble | None


class Standing:
    def __init__(
        self, link: Link, founding: Founding, server: Server, applicant: Applicant, invitations: Invitations
    ) -> None:
        self._link = link
        self._membership = link.membership
        self._founding = founding
        self._server = server
        self._applicant = applicant
        self._invitations = invitations

    def status(self) -> PlaneStatus:
        link, place, waiting = self._link, self._membership.place, self._applicant.waiting
        apart: Literal["waiting", "removed", "alone"] = (
            "waiting" if waiting else "removed" if self._membership.removed else "alone"
        )
        return PlaneStatus(
            state="connected" if link.connected else "disconnected" if place else apart,
            name=self._membership.machine.name,
            addresses=place.roster.plane.addresses if place else [],
            via=place.via if place else None,
            own_nats=bool(place and not place.roster.plane.pin),
            replicas=link.replicas if place else 1,
            server=self._served(),
            members=[self._row(member) for member in link.members()],
            requests=[request_of(each) for each in self._invitations.waiting()],
            waiting=waiting,
            problem=_trouble(self._problem()),
        )

    async def once_settled(self) -> PlaneStatus:
        """A host that has just started is given the moment that it takes to connect."""
        await self._link.connection.until(lambda: self._link.connected or self._link.caught_up)
        return self.status()

    async def once_connected(self) -> PlaneStatus:
        """Or once it has had long enough."""
        link = self._link
        with suppress(TimeoutError):
            async with asyncio.timeout(_TO_CONNECT):
                await link.connection.until(lambda: not link.joined or (link.connected and link.caught_up))
        return self.status()

    def _problem(self) -> Refusal | None:
        serving, name = self._founding.serving, self._membership.machine.name
        if serving and not serving.wanted:
            return Refusal("plane_stopped", "The control plane is stopped.", "`lookout plane up` starts it.")
        if self._link.joined:
            return self._server.problem or self._link.connection.problem
        if (how := self._membership.removed) and not self._applicant.waiting:
            return self._applicant.failure or Refusal(
                "removed",
                f"{name} was removed from your machines. {how}. It goes on alone, with its own agents and chats.",
                "To add it again, make a new line with `lookout machines add` on one of the others.",
            )
        return self._applicant.failure

    def _served(self) -> PlaneServer | None:
        server, serving = self._server, self._founding.serving
        if not serving:
            return None
        return PlaneServer(
            state="running" if server.process else "failing" if serving.wanted else "stopped",
            pid=server.process.pid if server.process else None,
            listen=serving.listen,
            websocket=serving.websocket,
            version=".".join(map(str, server.version)) or None,
            syncs_every_write=server.version >= SYNCS_EVERY_WRITE,
        )

    def _row(self, member: Member) -> PlaneMember:
        me = self._membership.machine
        return PlaneMember(
            machine=member.id,
            name=member.name,
            here=member.id == me.id,
            online=self._link.online(member.id),
            version=member.version,
            runs_the_plane=member.id == self._membership.roster.plane.keeper,
            problem=None if member.id == me.id else _trouble(mismatch(member.name, member.protocol, me.name)),
        )


def request_of(invitation: Invitation) -> JoinRequest:
    assert invitation.member
    return JoinRequest(
        request=invitation.id,
        name=invitation.member.name,
        version=invitation.member.version,
        number=number_to_compare(invitation.id, invitation.member),
        invited_by=invitation.by,
        expires=invitation.expires,
    )


def _trouble(refusal: Refusal | None) -> Trouble | None:
    return Trouble(code=refusal.code, message=refusal.message, next=refusal.next) if refusal else None
