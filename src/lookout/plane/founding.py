"""Making a plane: one that this machine runs and keeps, or one on the user's own NATS."""

import asyncio
import os
from contextlib import suppress
from urllib.parse import urlsplit

from lookout.account.keys import AccountKeys
from lookout.plane.addresses import PORT, address_of, free, socket_of
from lookout.plane.certificate import new_certificate, pin_of
from lookout.plane.configuration import Serving
from lookout.plane.credentials import sign_in_with
from lookout.plane.dialing import Route, dial, is_loopback, load_client
from lookout.plane.errors import in_words
from lookout.plane.identity import Identity
from lookout.plane.link import Link
from lookout.plane.membership import Place
from lookout.plane.register import open_log
from lookout.plane.roster import Plane, Roster
from lookout.plane.server import Server
from lookout.store.database import Database
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.tasks import Tasks
from lookout.vault.vault import Vault

OWN_SCHEMES = ("tls", "nats", "wss", "ws")
_KEYRING_PAUSE = 10
_SERVING, _CERTIFICATE = "plane_serving", "plane/certificate"


class Founding:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        vault: Vault,
        account: AccountKeys,
        link: Link,
        server: Server,
        tasks: Tasks,
    ) -> None:
        self._db = db
        self._settings = settings
        self._vault = vault
        self._account = account
        self._link = link
        self._membership = link.membership
        self._server = server
        self._tasks = tasks
        self.changing = asyncio.Lock()
        """Held by whatever starts, stops or joins a plane."""
        link.connection.local_address = self._local_address
        link.membership.on_changed.append(self._follow_roster)
        link.on_connected.append(self._advertise)

    @property
    def serving(self) -> Serving | None:
        """How this machine runs the plane, if it is the one that does."""
        stored = self._settings.get(_SERVING)
        return Serving.model_validate(stored) if stored else None

    async def resume(self) -> None:
        """At start-up, for a machine that has joined. A locked keyring holds the certificate back until it opens."""
        while not self._vault.is_unlocked:
            try:
                await self._vault.unlock()
            except Refusal:
                await asyncio.sleep(_KEYRING_PAUSE)
        async with self.changing:
            if (serving := self.serving) and serving.wanted:
                with suppress(Refusal):
                    await self._start(serving)
                self._server.supervise()

    async def serve(self, listen: str | None, websocket: str | None, advertise: list[str] | None) -> None:
        """What is left out stays as it was."""
        async with self.changing:
            before = self.serving
            if not before:
                self.check_alone()
            wanted = await _settled(before, listen, websocket, advertise)
            if not before:
                await self._found(wanted)
            elif wanted != before or not self._server.process:
                await self._change(before, wanted)
            else:
                return
            self._server.supervise()
            self._link.connection.start()

    async def stop_serving(self) -> bool:
        async with self.changing:
            if not (serving := self.serving):
                return False
            self._settings.set(_SERVING, serving.model_copy(update={"wanted": False}).model_dump())
            await self._server.stop()
            return True

    async def use_own(
        self, urls: list[str], replicas: int, credentials: str | None, authority: str | None
    ) -> None:
        async with self.changing:
            self.check_alone()
            addresses = [own_address(url) for url in urls]
            await asyncio.gather(self._account.ready(), load_client())
            name = self._membership.machine.id
            await _claim(Route(addresses, name, None, authority, sign_in_with(credentials)), replicas)
            identity = Identity()
            roster = self._first_roster(Plane(addresses=addresses, replicas=replicas), identity)
            self._membership.enter(Place(roster=roster, authority=authority), identity, (), credentials)
            self._link.connection.start()

    def check_alone(self) -> None:
        if self._link.joined:
            raise Refusal(
                "already_joined",
                f"{self._membership.machine.name} is on a control plane already, at "
                f"{self._membership.roster.plane.addresses[0]}.",
                "To change to another, run `lookout machines leave` first.",
            )

    async def _found(self, serving: Serving) -> None:
        await asyncio.gather(self._account.ready(), load_client(), self._server.erase())
        certificate, identity = await asyncio.to_thread(new_certificate), Identity()
        plane = Plane(
            addresses=serving.addresses(),
            pin=pin_of(certificate),
            guest=os.urandom(16).hex(),
            keeper=self._membership.machine.id,
        )
        roster = self._first_roster(plane, identity)
        try:
            await self._server.start(serving, roster, certificate)
            with self._db.transaction():
                self._vault.put(_CERTIFICATE, "PLANE_KEY", certificate)
                self._settings.set(_SERVING, serving.model_dump())
                self._membership.enter(Place(roster=roster), identity, (), None)
        except Exception:
            await self._server.stop()
            raise

    async def _change(self, before: Serving, wanted: Serving) -> None:
        await self._server.stop()
        try:
            await self._start(wanted)
        except Refusal:
            if before.wanted:
                with suppress(Refusal):
                    await self._start(before)
                self._server.supervise()
            raise
        self._settings.set(_SERVING, wanted.model_dump())

    async def _start(self, serving: Serving) -> None:
        await asyncio.gather(self._account.ready(), load_client())
        await self._server.start(serving, self._membership.roster, self._vault.get(_CERTIFICATE) or "")

    def _first_roster(self, plane: Plane, identity: Identity) -> Roster:
        members = [self._membership.described(identity)]
        return Roster(generation=0, plane=plane, members=members, salt=os.urandom(16).hex())

    def _local_address(self) -> str | None:
        serving = self.serving
        return f"tls://{socket_of(serving.listen).from_here}" if serving else None

    async def _advertise(self) -> None:
        if serving := self.serving:
            plane = self._membership.roster.plane.model_copy(update={"addresses": serving.addresses()})
            await self._link.register.change(lambda roster: roster.model_copy(update={"plane": plane}))

    def _follow_roster(self) -> None:
        if not self.serving:
            return
        if self._link.joined:
            self._server.admit(self._membership.roster)
        else:
            with self._db.transaction():
                self._settings.set(_SERVING, None)
                self._vault.remove(_CERTIFICATE)
            self._tasks.spawn(self._dismantle())

    async def _dismantle(self) -> None:
        async with self.changing:
            if not self.serving:
                await self._server.erase()


def own_address(url: str) -> str:
    address = address_of(url, 4222, OWN_SCHEMES)
    if address.startswith("ws://") and not is_loopback(urlsplit(address).hostname or ""):
        raise Refusal("invalid_input", f"{address} is not encrypted.", "Give its wss:// address.")
    return address


async def _settled(
    before: Serving | None, listen: str | None, websocket: str | None, advertise: list[str] | None
) -> Serving:
    """With each port picked. Port 0 keeps one that was picked before, since the other machines know it."""

    async def picked(given: str | None, had: str | None) -> str | None:
        if not given:
            return had if given is None else None
        wanted = socket_of(given)
        if had and not wanted.port:
            return str(wanted._replace(port=socket_of(had).port))
        return str(wanted if wanted.port else await asyncio.to_thread(free, wanted))

    serving = Serving(
        listen=await picked(listen, before.listen if before else None) or f"0.0.0.0:{PORT}",
        websocket=await picked(websocket, before.websocket if before else None),
        advertise=list(filter(None, advertise))
        if advertise is not None
        else before.advertise
        if before
        else [],
    )
    if not serving.websocket and not all(each.startswith("tls://") for each in serving.addresses()):
        raise Refusal(
            "invalid_input",
            "A wss:// or https:// address needs the plane to take WebSockets.",
            "Add `--websocket HOST:PORT`.",
        )
    return serving


async def _claim(route: Route, replicas: int) -> None:
    from nats.errors import Error

    line = await dial(route)
    try:
        entries = await open_log(line.client.jetstream(timeout=20), replicas)
    except (Error, TimeoutError) as error:
        raise Refusal(
            "nats_unfit",
            f"The NATS at {line.address} can't keep a stream with {replicas} "
            f"{'copy' if replicas == 1 else 'copies'}: {in_words(error)}.",
            "Turn JetStream on for this user's account, and ask for no more replicas than it has servers.",
        ) from None
    finally:
        await line.close()
    if entries:
        raise Refusal(
            "nats_in_use",
            f"The NATS at {line.address} is the control plane of other machines already.",
            "Join them with a code from `lookout machines add`, or use another NATS account.",
        )
