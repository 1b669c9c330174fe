"""Setting up where notifications go. They quote chats, so only the user decides that."""

import asyncio
import json

from pydantic import Field

from lookout.notifications import push, services
from lookout.notifications.channels import DESKTOP, Channel, Channels
from lookout.notifications.message import Message, Undelivered
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault


class ChannelList(Shape):
    channels: list[Channel]


class AddChannel(Input):
    url: str = Field(max_length=4000, description="An Apprise URL, such as ntfys://ntfy.sh/TOPIC.")
    name: str = Field("", max_length=60, description="The service's own name by default.")


class OneChannel(Input):
    channel: str = Field(description="Its name, its id or the start of its id; or `desktop`.")


class ConfigureChannel(OneChannel):
    enabled: bool


class SubscribePush(Input):
    endpoint: str = Field(max_length=4000, description="With the two keys, from the browser's subscription.")
    p256dh: str = Field(max_length=200, alias="p256dh")
    auth: str = Field(max_length=200)


class PushKey(Shape):
    key: str = Field(description="The `applicationServerKey` to subscribe with, in base64url.")


class SendTest(Input):
    channel: str | None = Field(None, description="Only this one. Every channel that is on by default.")


class TestOutcome(Shape):
    channel: str
    name: str
    problem: str | None = Field(description="Null if the channel took it.")


class TestOutcomes(Shape):
    results: list[TestOutcome]


class ChannelOperations:
    def __init__(self, vault: Vault, channels: Channels) -> None:
        self._vault = vault
        self._channels = channels

    @operation(ONLY_YOU, reads=True)
    async def channels(self, caller: Caller, given: Input) -> ChannelList:
        """Where notifications go. The desktop is listed only on a machine that has one."""
        return ChannelList(channels=await self._channels.usable())

    @operation(ONLY_YOU)
    async def add_channel(self, caller: Caller, given: AddChannel) -> Commit[Channel]:
        """Send notifications to an Apprise URL too. It is kept in the vault and never shown again."""
        url = given.url.strip(" \t\r\n\ufeff\"'")
        service, shown = await self._channels.in_thread(lambda: services.describe(url))
        await self._vault.unlock()
        name = " ".join(given.name.split()) or service
        return lambda: self._channels.add(
            Channel(channel=new_id(), kind="apprise", name=name, shown=shown), url
        )

    @operation(ONLY_YOU)
    def configure_channel(self, caller: Caller, given: ConfigureChannel) -> Channel:
        """Turn a channel on or off."""
        channel = self._named(given.channel)
        self._channels.change(channel.channel, enabled=given.enabled)
        return channel.model_copy(update={"enabled": given.enabled})

    @operation(ONLY_YOU)
    def remove_channel(self, caller: Caller, given: OneChannel) -> Done:
        """Remove a channel, and its address from the vault."""
        if (channel := self._named(given.channel)).kind == DESKTOP:
            raise Refusal("invalid_input", "The desktop can't be removed.", "Turn it off instead.")
        self._channels.remove(channel.channel)
        return Done()

    @operation(ONLY_YOU)
    async def push_key(self, caller: Caller, given: Input) -> PushKey:
        """The public key that a browser subscribes to this machine's Web Push with."""
        key = await self._channels.push_key()
        return PushKey(key=await self._channels.in_thread(lambda: push.public_half(key)))

    @operation(ONLY_YOU)
    async def subscribe_push(self, caller: Caller, given: SubscribePush) -> Commit[Channel]:
        """Send notifications to the signed-in device that calls this, until it is revoked."""
        devices = await self._channels.devices()
        device = next((each for each in devices if each["current"] and each["kind"] != "token"), None)
        if not device:
            raise Refusal(
                "not_a_device",
                "Web Push goes to a signed-in browser, and this call came from none.",
                "Open Settings › Notifications on the device, and turn them on there.",
            )
        service = await self._channels.in_thread(
            lambda: push.service_of(given.endpoint, given.p256dh, given.auth)
        )
        await self._vault.unlock()
        address = json.dumps({"endpoint": given.endpoint, "keys": given.named("p256dh", "auth")})
        channel = Channel(
            channel=new_id(), kind="push", name=device["name"], shown=service, device=device["id"]
        )
        return lambda: self._channels.add(channel, address)

    @operation(ONLY_YOU)
    async def send_test_notification(self, caller: Caller, given: SendTest) -> TestOutcomes:
        """Send a test now, and say how each channel took it."""
        only = given.channel and self._named(given.channel).channel
        chosen = [c for c in await self._channels.usable() if (c.channel == only if only else c.enabled)]
        if not chosen:
            raise Refusal(
                "no_channels",
                "This machine has no desktop to notify." if only else "No channel is on.",
                "Turn notifications on for a device in Settings, or add a service with `lookout notify add`.",
            )
        return TestOutcomes(results=await asyncio.gather(*map(self._test, chosen)))

    async def _test(self, channel: Channel) -> TestOutcome:
        message = Message(
            new_id(), "Lookout", "This is a test. Notifications reach you here.", "/settings/notifications"
        )
        problem = None
        try:
            await self._channels.send(channel, message)
        except Undelivered as failure:
            problem = str(failure)
        return TestOutcome(channel=channel.channel, name=channel.name, problem=problem)

    def _named(self, named: str) -> Channel:
        found = [
            each
            for each in self._channels.all()
            if each.name.casefold() == named.casefold()
            or (len(named) >= 4 and each.channel.startswith(named))
        ]
        if len(found) != 1:
            cause = "More than one channel is called" if found else "There is no channel called"
            raise Refusal(
                "unknown_channel", f"{cause} {named[:60]!r}.", "Take its id from `lookout notify list`."
            )
        return found[0]
