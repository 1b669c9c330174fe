"""The names that this host answers to: loopback, and the one public address that the user set."""

import asyncio
import re
import secrets
from urllib.parse import urlsplit

from lookout.store.address import LOCAL_ADDRESS, PUBLIC_ADDRESS
from lookout.store.settings import Settings
from lookout.system.errors import Refusal

PROBE = "/reach/"
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")
_NAME = re.compile(r"[a-z0-9]([a-z0-9._-]{0,251}[a-z0-9])?|\[[0-9a-f:.]+\]")
_PATIENCE = 30
"""Seconds. A proxy may be getting its first certificate."""


def checked_address(text: str) -> str:
    """An address as a browser would give it in `Origin`."""
    text = text.strip()
    wrong = Refusal(
        "invalid_address",
        f"{text[:200]!r} is not the address of a site.",
        "Give a name with no path, such as https://lookout.example.org.",
    )
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise wrong from None
    name = f"[{name}]" if ":" in name else name
    if not _NAME.fullmatch(name) or parts.path.strip("/") or parts.query or parts.fragment or parts.username:
        raise wrong
    if parts.scheme != "https":
        raise Refusal(
            "invalid_address",
            "The public address must be HTTPS: otherwise anyone on the way could sign in as you.",
            "Put Tailscale or a reverse proxy in front of Lookout; `lookout phone` shows how.",
        )
    return f"https://{name}" + (f":{port}" if port not in (None, 443) else "")


class Address:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._probes: dict[str, bool] = {}
        """The probes on their way, and whether each has arrived."""

    @property
    def public(self) -> str | None:
        address: str | None = self._settings.get(PUBLIC_ADDRESS)
        return address

    @property
    def local(self) -> str:
        return str(self._settings.get(LOCAL_ADDRESS, ""))

    def set_public(self, address: str | None) -> None:
        self._settings.set(PUBLIC_ADDRESS, address)

    def set_local(self, address: str) -> None:
        if address != self.local:
            self._settings.set(LOCAL_ADDRESS, address)

    def answers_to(self, host: str) -> bool:
        if LOOPBACK_HOST.fullmatch(host):
            return True
        # Some proxies drop the port from `Host`, and some add the default one.
        public = self.public
        return public is not None and _without_port(host) == _without_port(public.removeprefix("https://"))

    def is_own_page(self, origin: str, host: str) -> bool:
        """Another port of loopback is another program, such as a dev server that an agent started."""
        return origin == self.public or (origin == f"http://{host}" and bool(LOOPBACK_HOST.fullmatch(host)))

    def arrived(self, path: str) -> bool:
        """Whether a request's path is one of this host's own probes, come back."""
        if path in self._probes:
            self._probes[path] = True
        return path in self._probes

    async def check(self, address: str) -> None:
        """Send a random path to the address, and see it come in here. No credential goes with it."""
        path = PROBE + secrets.token_urlsafe(16)
        self._probes[path] = False
        try:
            outcome = await asyncio.to_thread(_fetch, address + path)
        finally:
            arrived = self._probes.pop(path)
        if not arrived:
            raise Refusal(
                "address_unreachable",
                f"{address} doesn't reach this host: {outcome}.",
                f"Have it forward everything, WebSockets too, to {self.local}. Then try again.",
            )


def _without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host)


def _fetch(url: str) -> str:
    """What came of a request, in words."""
    import httpx2

    try:
        with httpx2.stream("GET", url, timeout=_PATIENCE) as response:
            return f"something else answered, with status {response.status_code}"
    except httpx2.TimeoutException:
        return f"nothing answered in {_PATIENCE} seconds"
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        return str(error).rstrip(".") or type(error).__name__
