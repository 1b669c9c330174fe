"""Which addresses the browser opens, and which a login may be typed into."""

import re
from urllib.parse import urlsplit

from lookout.system.errors import Refusal

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str | None:
    """Scheme, host and port as a browser writes them. A name in another script shows as punycode, so that a
    look-alike looks unlike."""
    try:
        parts = urlsplit(url.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not re.fullmatch(r"[\w.:-]+", host) or "\\" in parts.netloc:
        return None
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}")


def login_origin(url: str) -> str:
    origin = origin_of(url if "://" in url else f"https://{url.strip()}")
    if not (origin and re.match(r"https://|http://localhost(:\d+)?$", origin)):
        raise Refusal(
            "insecure_site",
            f"A login is only for an https:// address (or http://localhost), and {url[:200]!r} is not one.",
            "Use the site's https address.",
        )
    return origin


def site_of(origin: str) -> str:
    return origin.removeprefix("https://")
