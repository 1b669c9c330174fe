"""The built window. Its files hold no data, so they need no credential."""

import asyncio
import gzip
import mimetypes
import zlib
from functools import lru_cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from lookout.system.errors import Refusal

STATIC = Path(__file__).with_name("static")
_TEXT = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".json": "application/json",
    ".webmanifest": "application/manifest+json",
}
"""These are compressed, and their types are not left to the machine's own table, which may be wrong."""
_NOT_BUILT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Lookout</title>
<body style="font: 16px/1.5 system-ui; max-width: 34em; margin: 15vh auto; padding: 0 1em">
<h1>The window isn't built</h1>
<p>Lookout is running, and its command line works. To build the window, run <code>scripts/setup</code> in
Lookout's checkout, then reload this page. It needs Node.js.</p></body></html>
"""


async def page(request: Request) -> Response:
    zipped = "gzip" in request.headers.get("accept-encoding", "")
    return await asyncio.to_thread(
        _respond, request.path_params["path"], zipped, request.headers.get("if-none-match", "")
    )


def _respond(name: str, zipped: bool, held: str) -> Response:
    path = _file_for(name)
    if not path.is_file():
        return HTMLResponse(_NOT_BUILT, 503)
    zipped = zipped and path.suffix in _TEXT
    body, tag = _load(path, path.stat().st_mtime_ns, zipped)
    # The names in assets/ hold a hash of their contents.
    caching = "public, max-age=31536000, immutable" if name.startswith("assets/") else "no-cache"
    headers = {"Cache-Control": caching, "ETag": tag, "Vary": "Accept-Encoding"}
    if tag in held:
        return Response(status_code=304, headers=headers)
    media_type = _TEXT.get(path.suffix) or mimetypes.guess_type(path)[0] or "application/octet-stream"
    return Response(body, 200, headers | ({"Content-Encoding": "gzip"} if zipped else {}), media_type)


def _file_for(name: str) -> Path:
    """A path that names no file is one of the window's own routes."""
    parts = name.split("/")
    plain = len(name) < 250 and "\0" not in name and all(part and not part.startswith(".") for part in parts)
    if plain and (STATIC / name).is_file():
        return STATIC / name
    if parts[0] in ("api", "assets", "blob", "photo") or "." in name:
        raise Refusal(
            "unknown_path",
            "Nothing is at this address.",
            "Reload the window. An operation is called with POST.",
        )
    return STATIC / "index.html"


@lru_cache(maxsize=512)
def _load(path: Path, _changed: int, zipped: bool) -> tuple[bytes, str]:
    body = gzip.compress(path.read_bytes(), mtime=0) if zipped else path.read_bytes()
    return body, f'"{len(body):x}-{zlib.crc32(body):x}"'
