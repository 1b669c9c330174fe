"""Operations that let a machine in, or put one out."""

import re
import shlex
from collections.abc import AsyncIterator

from pydantic import Field

from lookout.machines.joining.invitations import Invitations
from lookout.machines.joining.plane_operations import MachineName
from lookout.machines.joining.removal import Removal
from lookout.machines.joining.standing import JoinRequest, request_of
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.plane.link import Link
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time

_SHOW = "add_links"


class AskInstallLine(Input):
    approve: bool = Field(
        False,
        description="The code carries the user's approval. Only the user can ask for that, never an app.",
    )
    name: MachineName | None = Field(None, description="What the new machine is to be called.")
    agents_host: bool = Field(False, description="It is to run agents. Only the user can ask for that.")


class InstallLine(Shape):
    line: str
    code: str
    approved: bool = Field(description="If false, the machine waits until the user approves it.")
    expires: Time


class OpenAddLink(Input):
    link: str | None = Field(
        None, max_length=2000, description="The link that the server printed. Not needed when only one asks."
    )


class Shown(Shape):
    request: JoinRequest
    shown: bool = Field(description="False if no window is open on this machine.")
    next: str


class AnswerJoin(Input):
    request: str = Field(max_length=2000, description="Its number, its link or its id.")
    approve: bool


class RemoveMachine(Input):
    name: str = Field(max_length=200, description="The machine to remove, by name or id.")


class RemovedMachine(Shape):
    name: str
    shut_out: bool = Field(description="The plane itself has dropped it. Your machines refuse it either way.")
    next: str


class RequestToShow(Shape):
    show: str | None = Field(description="Null in the first event.")


class MemberOperations:
    def __init__(self, events: Events, link: Link, invitations: Invitations, removal: Removal) -> None:
        self._events = events
        self._link = link
        self._invitations = invitations
        self._removal = removal
        self._windows = 0

    @operation(YOU_AND_APPS, receipt=False)
    async def install_line(self, caller: Caller, given: AskInstallLine) -> InstallLine:
        """The line to run on a server to add it to your machines. Its code works once, within 15 minutes. The
        server then prints a link and a number, and waits for the user's approval: see `open_add_link`. Without a
        control plane this is refused as `stands_alone`."""
        if caller.kind != "user" and (given.approve or given.agents_host):
            raise Refusal(
                "not_allowed",
                "Only the user can approve a machine or turn agents on for it, and this call came from an app.",
                "Leave `approve` and `agentsHost` out. Once the server asks to join, call `open_add_link`.",
            )
        code, expires = await self._invitations.invite(caller.name, approved=given.approve)
        options = [*(["--name", given.name] if given.name else []), *["--agents-host"] * given.agents_host]
        line = shlex.join(["lookout", "up", "--join", code.written(), *options])
        return InstallLine(line=line, code=code.written(), approved=given.approve, expires=expires)

    @operation(YOU_AND_APPS)
    async def open_add_link(self, caller: Caller, given: OpenAddLink) -> Shown:
        """Bring a machine's join request up in the window, for the user to compare its number and approve it. It
        approves nothing."""
        request = await self._find(given.link)
        self._events.publish(_SHOW, request.request)
        where = (
            "in the window" if self._windows else "in Settings › Machines, or with `lookout machines approve`"
        )
        return Shown(
            request=request,
            shown=bool(self._windows),
            next=f"Ask the user to approve {request.name} {where}, if it shows the number {request.number}.",
        )

    @operation(ONLY_YOU)
    async def answer_join(self, caller: Caller, given: AnswerJoin) -> JoinRequest:
        """Approve a machine's request to join, or turn it down. An approved machine gets the account key."""
        request = await self._find(given.request or "-")
        await self._invitations.decide(request.request, approve=given.approve)
        return request

    @operation(ONLY_YOU)
    async def watch_add_links(self, caller: Caller, given: Input) -> AsyncIterator[RequestToShow]:
        """Each request that `open_add_link` asks to have shown."""
        self._windows += 1
        try:
            with self._events.subscribe(_SHOW) as asked:
                yield RequestToShow(show=None)
                while True:
                    yield RequestToShow(show=str((await asked.batch())[-1]))
        finally:
            self._windows -= 1

    @operation(ONLY_YOU)
    async def remove_machine(self, caller: Caller, given: RemoveMachine) -> RemovedMachine:
        """Cut a machine off, and change the account key and with it the recovery key. Exports and join codes made
        before no longer work. The machine keeps what it has, and goes on alone."""
        member, shut_out = await self._removal.remove(given.name)
        plane, steps = (
            self._link.membership.roster.plane,
            ["Save the new recovery key, and export your agents again."],
        )
        if not plane.keeper:
            steps.insert(
                0, f"Revoke the NATS user of {member.name} too: Lookout can't do that on your own NATS."
            )
        elif not shut_out:
            keeper = self._link.membership.roster.named(plane.keeper).name
            steps.insert(0, f"Run `lookout up` on {keeper}: until then the plane still takes its connection.")
        return RemovedMachine(name=member.name, shut_out=shut_out, next=" ".join(steps))

    async def _find(self, named: str | None) -> JoinRequest:
        self._link.membership.held()
        await self._invitations.refresh()
        requests = [request_of(each) for each in self._invitations.waiting()]
        wanted = re.sub(r"[\s-]", "", named).rpartition("/")[2] if named else None
        found = [each for each in requests if wanted in (None, each.request, each.number.replace(" ", ""))]
        if len(found) == 1:
            return found[0]
        if found:
            names = ", ".join(each.name for each in found)
            raise Refusal("invalid_input", f"Several machines ask to join: {names}.", "Give the link of one.")
        raise Refusal(
            "unknown_request",
            "No machine with that number or link asks to join." if requests else "No machine asks to join.",
            "Compare it with what the new machine printed. A request lasts 15 minutes.",
        )
