"""The places that notifications go to, and the way to each. Their addresses are secrets, kept in the vault."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeVar

from pydantic import Field

from lookout.notifications import push, services
from lookout.notifications.desktop import Desktop
from lookout.notifications.message import Message, Undelivered
from lookout.operations.caller import USER
from lookout.operations.router import Router
from lookout.store.address import account_base, link_base
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.shapes import Json, Shape
from lookout.vault.vault import Vault

DESKTOP = "desktop"
MOST = 50
_PUSH_KEY = "notifications/push-key"
Result = TypeVar("Result")


class Channel(Shape):
    channel: str
    kind: Literal["desktop", "push", "apprise"]
    name: str
    shown: str = Field(description="As much of its address as is safe to show.")
    device: str | None = Field(None, description="For Web Push: the signed-in device that it goes to.")
    enabled: bool = True
    problem: str | None = Field(None, description="Why its last delivery failed.")


class Channels:
    def __init__(
        self, db: Database, events: Events, settings: Settings, router: Router, vault: Vault, desktop: Desktop
    ) -> None:
        self._db = db
        self._events = events
        self._vault = vault
        self._desktop = desktop
        self._settings = settings
        self._router = router
        self.on_changed: list[Callable[[str], None]] = []
        """Given a channel that was changed or removed."""
        # Threads of its own: a service that hangs must not take those that the rest of the host uses.
        self._threads = ThreadPoolExecutor(4, "notify")

    def all(self) -> list[Channel]:
        return [Channel(**row) for row in self._db.all("SELECT * FROM channels ORDER BY rowid")]

    def find(self, id: str) -> Channel | None:
        return next((each for each in self.all() if each.channel == id), None)

    def address_of(self, channel: Channel) -> str | None:
        """The vault must be unlocked."""
        return self._vault.get(_slot(channel.channel))

    async def usable(self) -> list[Channel]:
        """Without the desktop, on a machine that has none."""
        await self.devices()
        program = await self._desktop.notifier()
        shown = {"shown": program.rpartition("/")[2]} if program else None
        return [
            each.model_copy(update=shown) if each.kind == DESKTOP else each
            for each in self.all()
            if program or each.kind != DESKTOP
        ]

    def add(self, channel: Channel, address: str) -> Channel:
        """The vault must be unlocked. It takes the place of the channel with that address or device."""
        for each in self.all():
            same_device = each.device and each.device == channel.device
            if same_device or self.address_of(each) == address:
                self.remove(each.channel)
        if len(self.all()) > MOST:
            raise Refusal("too_many_channels", f"There are {MOST} channels already.", "Remove one first.")
        self._db.insert("channels", dict(channel))
        self._vault.put(_slot(channel.channel), "NOTIFICATION_URL", address)
        self._events.changed("channel")
        return channel

    def change(self, id: str, **changes: object) -> None:
        self._db.update("channels", {"channel": id}, changes)
        self._changed(id)

    def remove(self, id: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM channels WHERE channel = ?", id)
            self._vault.remove(_slot(id))
            self._changed(id)

    def _changed(self, id: str) -> None:
        self._events.changed("channel")
        for listener in self.on_changed:
            listener(id)

    async def devices(self) -> list[Json]:
        """Those that are signed in. The subscription of any other is removed, before it can be used or listed."""
        channels = self.all()
        devices: list[Json] = (await self._router.call(USER, "devices", {}))["devices"]
        for each in channels:
            if each.device and all(device["id"] != each.device for device in devices):
                self.remove(each.channel)
        return devices

    async def push_key(self) -> str:
        """This machine's VAPID key, made when it is first needed."""
        await self._vault.unlock()
        fresh = None if self._vault.get(_PUSH_KEY) else await self.in_thread(push.new_key)
        if not (key := self._vault.get(_PUSH_KEY)):
            assert fresh
            self._vault.put(_PUSH_KEY, "PUSH_KEY", key := fresh)
        return key

    async def send(self, channel: Channel, message: Message) -> None:
        """Raises `Undelivered`. The channel keeps the outcome, and one that is gone is removed."""
        try:
            await self._carry(channel, message)
        except Undelivered as failure:
            if failure.gone:
                self.remove(channel.channel)
            else:
                self.change(channel.channel, problem=str(failure))
            raise
        if channel.problem:
            self.change(channel.channel, problem=None)

    async def in_thread(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def _carry(self, channel: Channel, message: Message) -> None:
        base = link_base(self._settings)
        link = (account_base(self._settings) if channel.kind == "apprise" else base) + message.path
        if channel.kind == DESKTOP:
            return await self._desktop.send(message, link)
        if channel.device and all(each["id"] != channel.device for each in await self.devices()):
            raise Undelivered("The device was signed out.", gone=True)
        try:
            await self._vault.unlock()
        except Refusal as refusal:
            raise Undelivered(refusal.message) from None
        if not (address := self.address_of(channel)):
            raise Undelivered("Its address can't be read from the vault. Add it again.", lasting=True)
        if channel.kind == "push":
            key = await self.push_key()
            return await self.in_thread(lambda: push.send(json.loads(address), key, base, message))
        return await self.in_thread(lambda: services.send(address, link, message))


def _slot(channel: str) -> str:
    return f"notifications/channel/{channel}"
