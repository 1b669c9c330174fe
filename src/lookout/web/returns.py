"""The page that a connector's sign-in comes back to. It takes no cookie, which a browser withholds when it comes from
another site: the address proves itself by its `state`."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from lookout.connectors.auth.returns import CALLBACK
from lookout.operations.caller import USER
from lookout.operations.router import Router
from lookout.system.errors import Refusal

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>{title} · Lookout</title>
<body style="font: 16px/1.5 system-ui; max-width: 30em; margin: 20vh auto; padding: 0 1.5em; overflow-wrap: anywhere">
<main><h1 style="font-size: 1.4em">{title}</h1><p>{message}</p><p>{next}</p></main></body></html>
"""


def return_routes(router: Router) -> list[Route]:
    async def arrive(request: Request) -> Response:
        try:
            finished = await router.call(USER, "finish_sign_in", {"address": str(request.url)})
        except Refusal as refusal:
            return _page("Not signed in", refusal.message, refusal.next, 400)
        return _page("Signed in", finished["message"], "You can close this tab and go back to Lookout.", 200)

    return [Route(CALLBACK, arrive), Route(f"{CALLBACK}/{{issuer}}", arrive)]


def _page(title: str, message: str, next: str, status: int) -> Response:
    return HTMLResponse(_PAGE.format(title=title, message=escape(message), next=escape(next)), status)
