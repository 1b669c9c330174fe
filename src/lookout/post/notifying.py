"""Gets a notification to all of the user's channels, whichever machine raised it.

A desktop or a browser can be reached only from its own machine, so each machine hears of every notification. A
service such as ntfy can be reached from any, so those channels are the account's, and the machine that raises a
notification sends it there itself: that works while the others sleep.
"""

from lookout.notifications.channels import Channel, Channels
from lookout.notifications.outbox import Outbox
from lookout.notifications.record import Notification, Notifications
from lookout.plane.link import Link
from lookout.plane.post import Post
from lookout.post.bulletins import Bulletins
from lookout.system.shapes import Json

_CHANNEL = "channel"
_SHARED = {"channel", "kind", "name", "shown", "enabled"}


class Notifying:
    def __init__(
        self,
        link: Link,
        post: Post,
        bulletins: Bulletins,
        notifications: Notifications,
        outbox: Outbox,
        channels: Channels,
    ) -> None:
        self._link = link
        self._post = post
        self._bulletins = bulletins
        self._notifications = notifications
        self._outbox = outbox
        self._channels = channels
        notifications.on_sent.append(self._relay)
        notifications.on_withdrawn.append(self._relay)
        post.on("notification", self._heard)
        channels.on_changed.append(self._changed)
        bulletins.follow(self._share_new, "channel")
        bulletins.on(_CHANNEL, self._channel_heard)

    def _relay(self, notification: Notification) -> None:
        if self._link.joined:
            self._post.copy("notification", self._notifications.stored(notification.notification))

    def _heard(self, machine: str, row: Json) -> None:
        if notification := self._notifications.adopt(row):
            self._outbox.relayed(notification)

    async def _share_new(self, _: str | None) -> None:
        for channel in self._channels.all():
            address = self._channels.address_of(channel) if channel.kind == "apprise" else None
            if address and self._bulletins.latest(_CHANNEL, channel.channel) is None:
                value = channel.model_dump(include=_SHARED) | {"address": self._bulletins.hide(address)}
                self._bulletins.post(_CHANNEL, channel.channel, value)

    def _changed(self, id: str) -> None:
        if latest := self._bulletins.latest(_CHANNEL, id):
            channel = self._channels.find(id)
            value = latest | channel.model_dump(include=_SHARED) if channel else {}
            if value != latest:
                self._bulletins.post(_CHANNEL, id, value)

    def _channel_heard(self, id: str, before: Json | None) -> None:
        """An empty bulletin says that the channel was removed."""
        self._bulletins.give_way(_CHANNEL, id)
        latest, known = self._bulletins.latest(_CHANNEL, id), self._channels.find(id)
        if known and latest:
            self._channels.change(id, name=latest["name"], enabled=latest["enabled"])
        elif known and latest is not None:
            self._channels.remove(id)
        elif latest:
            address = self._bulletins.reveal(latest["address"])
            same = (each for each in self._channels.all() if self._channels.address_of(each) == address)
            if any(each.channel < id for each in same):  # Added on two machines: both keep the same one.
                self._bulletins.post(_CHANNEL, id, {})
            else:
                self._channels.add(Channel(**latest), address)
