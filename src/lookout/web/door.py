"""Who a request comes from, and how a browser signs in."""

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from lookout.system.errors import Refusal
from lookout.web.address import Address
from lookout.web.answers import as_json, json_body
from lookout.web.credentials import Credential, Credentials
from lookout.web.visit import VISIT, Visit

_COOKIE_LIFE = 400 * 86400
"""The longest that browsers allow. Use renews it."""
_LARGEST_SIGN_IN = 4096
_BROWSERS = {"Edg": "Edge", "OPR/": "Opera", "Firefox/": "Firefox", "FxiOS": "Firefox", "CriOS": "Chrome"}
_BROWSERS |= {"Chrome/": "Chrome", "Safari/": "Safari"}
_SYSTEMS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android", "CrOS": "ChromeOS"}
_SYSTEMS |= {"Macintosh": "Mac", "Windows": "Windows", "Linux": "Linux"}


def signed_out() -> Refusal:
    return Refusal(
        "unauthorized",
        "This request has no valid token or sign-in.",
        "Run `lookout` for a sign-in link, or `lookout token` for a token.",
    )


class Door:
    def __init__(self, credentials: Credentials, address: Address, machine: str) -> None:
        self._credentials = credentials
        self._address = address
        # Browsers share cookies between ports, so each host has names of its own. Only HTTPS can set `__Host-`.
        self._plain_cookie = f"lookout_{machine}"
        self._secure_cookie = f"__Host-lookout_{machine}"

    def admit(self, request: HTTPConnection) -> Credential:
        """The credential that a request carries, or a refusal."""
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        credential = self._credentials.find("token", token.strip()) if scheme.lower() == "bearer" else None
        if credential is None:
            credential, _ = self._browser(request)
            if credential is None:
                raise signed_out()
            _refuse_forgery(request)
        VISIT.set(Visit(credential.id, self._is_local(request)))
        return credential

    def renew(self, request: Request, credential: Credential, response: Response) -> None:
        if self._credentials.touch(credential) and credential.kind == "browser":
            self._set_cookie(request, response, self._browser(request)[1])

    async def sign_in(self, request: Request) -> Response:
        """A browser that is signed in already stays the one device, however many links it opens."""
        _refuse_forgery(request)
        wrong = Refusal(
            "invalid_code",
            "This sign-in link has been used, or has expired.",
            "Run `lookout` for a new one, or `lookout phone` for a phone.",
        )
        body = await json_body(request, _LARGEST_SIGN_IN, wrong)
        code = body.get("code") if isinstance(body, dict) else None
        fresh = isinstance(code, str) and self._credentials.spend(code)
        known, secret = self._browser(request)
        if not known:
            if not fresh:
                raise wrong
            secret = self._credentials.issue("browser", _device_name(request.headers.get("user-agent", "")))
        response = as_json({"ok": True})
        self._set_cookie(request, response, secret)
        return response

    def _browser(self, request: HTTPConnection) -> tuple[Credential | None, str]:
        secret = request.cookies.get(self._secure_cookie) or request.cookies.get(self._plain_cookie, "")
        return self._credentials.find("browser", secret), secret

    def _set_cookie(self, request: Request, response: Response, secret: str) -> None:
        page = request.headers.get("origin") or f"http://{request.headers['host']}"
        secure = page.startswith("https:") or not self._address.is_own_page(page, request.headers["host"])
        name = self._secure_cookie if secure else self._plain_cookie
        response.set_cookie(name, secret, _COOKIE_LIFE, secure=secure, httponly=True, samesite="strict")

    def _is_local(self, request: HTTPConnection) -> bool:
        headers, port = request.headers, self._address.local.rpartition(":")[2]
        return (
            headers["host"] in (f"127.0.0.1:{port}", f"localhost:{port}")
            and not headers.get("origin", "").startswith("https:")
            and not any(name in headers for name in ("forwarded", "x-forwarded-for", "x-real-ip"))
        )


def _refuse_forgery(request: HTTPConnection) -> None:
    """A cookie goes along with whatever a page sends, but only our own page can send JSON unasked."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise Refusal(
            "wrong_origin", "This request came from another site's page.", "Open it from the window."
        )
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.scope.get("method") == "POST" and media_type != "application/json":
        raise Refusal(
            "not_json", "A browser's request must say that it is JSON.", "Send it as application/json."
        )


def _device_name(user_agent: str) -> str:
    browser = next((name for sign, name in _BROWSERS.items() if sign in user_agent), "A browser")
    system = next((name for sign, name in _SYSTEMS.items() if sign in user_agent), None)
    return f"{browser} on {system}" if system else browser
