"""Agents without asking is one setting for the account. The latest choice holds, wherever it was made."""

from lookout.plane.link import Link
from lookout.post.bulletins import Bulletins
from lookout.system.shapes import Json
from lookout.teams.allowance import Allowance

_TOPIC, _ALL = "allowance", "all"


class SharedAllowance:
    def __init__(self, link: Link, bulletins: Bulletins, allowance: Allowance) -> None:
        self._link = link
        self._bulletins = bulletins
        self._allowance = allowance
        allowance.on_chosen.append(self._tell)
        link.on_connected.append(self._tell_if_untold)
        bulletins.on(_TOPIC, self._heard)

    def _tell(self) -> None:
        if self._link.joined and self._allowance.chosen:
            self._bulletins.post(_TOPIC, _ALL, {"size": self._allowance.chosen})

    async def _tell_if_untold(self) -> None:
        """A machine that joins takes the account's choice, or else brings its own."""
        if self._bulletins.latest(_TOPIC, _ALL) is None:
            self._tell()

    def _heard(self, subject: str, before: Json | None) -> None:
        if latest := self._bulletins.latest(_TOPIC, _ALL):
            self._allowance.adopt(latest["size"])
