"""Operations on the control plane, and on this machine's place on it."""

import ssl
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from lookout.account.keys import AccountKeys
from lookout.machines.joining.applicant import Applicant, Application
from lookout.machines.joining.removal import Removal
from lookout.machines.joining.standing import PlaneStatus, Standing
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.plane.addresses import address_of
from lookout.plane.founding import Founding, own_address
from lookout.plane.link import Link
from lookout.plane.roster import LONGEST_NAME
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


def _certificates(text: str) -> str:
    """Without the notes that tools and people put around them."""
    start, end = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"
    pem = "".join(f"{start}{part.partition(end)[0]}{end}\n" for part in text.split(start)[1:])
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError, TypeError):
        raise ValueError("it is not a certificate in PEM form") from None
    return pem


MachineName = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=LONGEST_NAME, pattern=r"^[^\x00-\x1f\x7f]+$"
    ),
]
Address = Annotated[str, Field(max_length=300)]
Authority = Annotated[str, Field(max_length=1 << 20), AfterValidator(_certificates)]


class OwnNats(Input):
    credentials: str | None = Field(
        None,
        max_length=20_000,
        description="For a NATS of your own: the text of a .creds file, an nkey seed, user:password, or a token.",
    )
    authority: Authority | None = Field(
        None,
        description="For a NATS of your own: the certificate, as PEM, of the authority that signed its own.",
    )


class StartPlane(OwnNats):
    listen: Address | None = Field(
        None, description="HOST:PORT. 0.0.0.0:7464 at first; port 0 takes a free one."
    )
    websocket: Address | None = Field(
        None, description="HOST:PORT to take WebSockets on too. Empty turns it off."
    )
    advertise: list[Address] | None = Field(
        None,
        max_length=8,
        description="Where other machines reach it. This machine's own addresses by default.",
    )
    nats: list[Address] = Field(
        [], max_length=8, description="The URLs of your own NATS, to use in its place."
    )
    replicas: int = Field(1, ge=1, le=5, description="How many of that cluster's servers keep each record.")


class JoinPlane(OwnNats):
    code: str = Field(max_length=5000, description="The code, or the whole line that it came in.")
    name: MachineName | None = Field(
        None, description="This machine's name. One that is taken gets a number."
    )
    agents_host: bool = Field(False, description="Run agents here. A machine that has some always does.")
    via: Address | None = Field(None, description="Reach the plane here, in place of the code's addresses.")


class ReachPlane(Input):
    via: Address | None = Field(description="Null goes back to the addresses that the plane gives.")


class LeavePlane(Input):
    force: bool = Field(
        False, description="Even if the plane can't be told, or this machine runs it for others."
    )


class RecoveryKey(Shape):
    recovery_key: str


class PlaneOperations:
    def __init__(
        self,
        account: AccountKeys,
        link: Link,
        founding: Founding,
        applicant: Applicant,
        removal: Removal,
        standing: Standing,
    ) -> None:
        self._account = account
        self._link = link
        self._founding = founding
        self._applicant = applicant
        self._removal = removal
        self._standing = standing

    @operation(YOU_AND_APPS, reads=True)
    async def plane(self, caller: Caller, given: Input) -> PlaneStatus:
        """This machine's link to the control plane, the machines on it, and those that ask to join."""
        return self._standing.status()

    @operation(ONLY_YOU, receipt=False)
    async def start_plane(self, caller: Caller, given: StartPlane) -> PlaneStatus:
        """Run a control plane on this machine, or make one on your own NATS, and join it. On the machine that
        runs one, start it again; what is left out stays as it was."""
        for_own = given.credentials or given.authority or given.replicas > 1
        if (given.listen or given.websocket or given.advertise) if given.nats else for_own:
            raise Refusal(
                "invalid_input",
                "Those options don't go together.",
                "`listen`, `websocket` and `advertise` are for a plane that Lookout runs. `replicas`, `credentials` "
                "and `authority` go with `nats`, which is one of your own.",
            )
        if given.nats:
            await self._founding.use_own(given.nats, given.replicas, given.credentials, given.authority)
        else:
            await self._founding.serve(given.listen, given.websocket, given.advertise)
        self._applicant.cancel()
        return await self._standing.once_connected()

    @operation(ONLY_YOU)
    async def stop_plane(self, caller: Caller, given: Input) -> PlaneStatus:
        """Stop the control plane that this machine runs, until `start_plane`. It keeps what it stores, and each
        machine goes on with its own work."""
        if not await self._founding.stop_serving():
            runner = next(
                (each.name for each in self._standing.status().members if each.runs_the_plane), None
            )
            raise Refusal(
                "no_plane_here",
                f"{self._link.membership.machine.name} runs no control plane.",
                f"Stop it on {runner}." if runner else "There is nothing to stop.",
            )
        await self._link.connection.until(lambda: not self._link.connected)
        return self._standing.status()

    @operation(ONLY_YOU, receipt=False)
    async def join_plane(self, caller: Caller, given: JoinPlane) -> PlaneStatus:
        """Add this machine to your others, with a code from `install_line`. It keeps its agents, chats and
        secrets. Unless the code carries approval, it is then `waiting`, and joins once you approve."""
        await self._applicant.apply(Application(**given.model_dump(by_alias=False)))
        return await self._standing.once_connected()

    @operation(ONLY_YOU, reads=True)
    async def await_join(self, caller: Caller, given: Input) -> PlaneStatus:
        """Wait until this machine's request to join has been approved, turned down or has expired."""
        await self._applicant.finished()
        return await self._standing.once_connected()

    @operation(ONLY_YOU)
    async def reach_plane(self, caller: Caller, given: ReachPlane) -> PlaneStatus:
        """Have this machine reach the plane at another address, such as a tunnel's, or its new one."""
        membership = self._link.membership
        as_address = address_of if membership.roster.plane.pin else own_address
        membership.note(via=as_address(given.via) if given.via else None)
        connection, line = self._link.connection, self._link.connection.line
        connection.start()
        await connection.until(lambda: line is None or connection.line is not line)
        await connection.settled()
        return await self._standing.once_connected() if connection.connected else self._standing.status()

    @operation(ONLY_YOU)
    async def leave_plane(self, caller: Caller, given: LeavePlane) -> PlaneStatus:
        """Take this machine out of the account, or withdraw its request to join. It keeps its own agents and
        chats. Its key changes, and so does the others'."""
        if self._link.joined:
            await self._removal.leave(force=given.force)
        self._applicant.cancel()
        self._link.membership.forget_removal()
        return self._standing.status()

    @operation(ONLY_YOU, reads=True, receipt=False)
    async def recovery_key(self, caller: Caller, given: Input) -> RecoveryKey:
        """The key that opens your exported agents when no machine of yours is left. It changes when a machine
        is removed, and when this one joins others."""
        await self._account.ready()
        return RecoveryKey(recovery_key=self._account.recovery_key())
