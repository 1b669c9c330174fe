"""The one public address that the account's webhooks and links use: that of a machine which is always on."""

import psutil

from lookout.plane.link import Link
from lookout.post.bulletins import Bulletins
from lookout.store.address import ACCOUNT_ADDRESS, PUBLIC_ADDRESS
from lookout.store.settings import Settings

_TOPIC, _SUBJECT = "address", "public"


class AccountAddress:
    def __init__(self, settings: Settings, link: Link, bulletins: Bulletins) -> None:
        self._settings = settings
        self._link = link
        self._bulletins = bulletins
        bulletins.follow(self._refresh, "devices", "link")
        bulletins.on(_TOPIC, lambda *_: self._choose())
        link.on_left.append(self._choose)

    async def _refresh(self, _: str | None) -> None:
        address, told = self._settings.get(PUBLIC_ADDRESS), self._bulletins.own(_TOPIC, _SUBJECT)
        if not address:
            self._bulletins.withdraw(_TOPIC, _SUBJECT)
        elif not told or told["address"] != address:
            self._bulletins.post(_TOPIC, _SUBJECT, {"address": address, "sleeps": _has_battery()})
        self._choose()

    def _choose(self) -> None:
        """The oldest of the best, so that every machine chooses the same, and goes on choosing it."""
        members = {each.id for each in self._link.members()}
        told = [each for id, each in self._bulletins.each(_TOPIC, _SUBJECT).items() if id in members]
        chosen = min(reversed(told), key=lambda each: each["sleeps"])["address"] if told else None
        if chosen != self._settings.get(ACCOUNT_ADDRESS):
            self._settings.set(ACCOUNT_ADDRESS, chosen)


def _has_battery() -> bool:
    try:
        return psutil.sensors_battery() is not None
    except (AttributeError, OSError):
        return False
