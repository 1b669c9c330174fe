"""Where one request goes and the key that it carries. Nothing else in an adapter holds a key."""

import ipaddress
import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from lookout.system.errors import Refusal

Api = Literal["chat", "responses", "anthropic", "gemini"]
LONGEST_KEY = 8192
_PASTED_ROUTE: dict[Api, str] = {
    "chat": r"/(chat/completions|models)$",
    "responses": r"/(responses|models)$",
    "anthropic": r"/v1(/messages)?$",
    "gemini": r"/v1(beta)?(/models)?$",
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    api: Api
    base_url: str
    key: str | None = field(default=None, repr=False)
    key_variable: str | None = None
    """The variable that the key comes from, so that a failure can say where to change it."""
    account: str | None = None
    """Its label, where the provider has several."""

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def is_loopback(self) -> bool:
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host.rpartition(".")[2] == "localhost"
        return address.is_loopback or address.is_unspecified

    @property
    def is_openrouter(self) -> bool:
        return self.provider == "openrouter" or self.host == "openrouter.ai"

    def credentials(self) -> dict[str, str]:
        if not self.key:
            return {}
        header = {"anthropic": "x-api-key", "gemini": "x-goog-api-key"}.get(self.api)
        return {header: self.key} if header else {"authorization": f"Bearer {self.key}"}


def trimmed_key(key: str) -> str:
    return key.strip().strip("\ufeff").strip()


def checked_key(key: str, what: str = "The key") -> str:
    key = trimmed_key(key)
    if len(key) > LONGEST_KEY or not re.fullmatch(r"[!-~]+", key):
        raise Refusal(
            "invalid_key",
            f"{what} is empty, over {LONGEST_KEY} characters, or holds a space, a line break or a "
            "character that is not ASCII.",
            "Copy the key again, with nothing around it.",
        )
    return key


def checked_url(url: str, api: Api, what: str = "The base URL") -> str:
    """The URL, less any route pasted with it. A refusal never repeats it: it may hold a password."""
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable or "@" in parts.netloc or re.search(r"[^!-~]|[?#]", url):
        raise Refusal(
            "invalid_url",
            f"{what} must be an http or https address, with no password, query or space in it.",
            "Give one such as http://localhost:8000/v1, and the key apart from it.",
        )
    return f"{parts.scheme}://{parts.netloc}{re.sub(_PASTED_ROUTE[api], '', parts.path)}"
