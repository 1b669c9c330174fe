"""What every request and socket passes first: is it for this host, and not from another site's page?"""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lookout.system.errors import Refusal
from lookout.web.address import Address
from lookout.web.answers import refused

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self' 'unsafe-inline'",  # The terminal and the menus write style elements.
    "img-src 'self' data: blob:",
    "font-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "worker-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=(self), payment=(), usb=()",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
"""Every response has these, unless it sets its own."""


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._address = address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app_for(scope)(scope, receive, send_guarded)

    def _app_for(self, scope: Scope) -> ASGIApp:
        if self._address.arrived(scope["path"]):
            return Response(status_code=204)
        headers = Headers(scope=scope)
        if not (refusal := self._refusal(headers.get("host", "").lower(), headers.get("origin"))):
            return self._app
        if "text/html" in headers.get("accept", ""):
            return PlainTextResponse(f"{refusal.message}\n{refusal.next}\n", 403)
        return refused(refusal)

    def _refusal(self, host: str, origin: str | None) -> Refusal | None:
        advice = "If that name is yours, add it: run `lookout phone https://NAME` on Lookout's machine."
        if not self._address.answers_to(host):
            return Refusal("wrong_host", f"Lookout doesn't answer to the name {host[:200]!r}.", advice)
        if origin is not None and not self._address.is_own_page(origin, host):
            return Refusal(
                "wrong_origin", f"Lookout takes no requests from pages at {origin[:200]!r}.", advice
            )
        return None
