"""MCP clients of a test's host: the official one, and a bare one for what that would never send."""

import base64
import hashlib
import json
import secrets
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation

from tests.support.host import PATIENCE
from tests.web.client import visitor

REDIRECT = "http://127.0.0.1:9/back"
ACCEPT = {"Accept": "application/json, text/event-stream"}


class Tools:
    """Calls tools by their operations' names, and remembers which."""

    def __init__(self, client):
        self.client = client
        self.called = set()

    async def _result(self, name, given, progress=None):
        self.called.add(f"lookout_{name}")
        result = await self.client.call_tool(f"lookout_{name}", given, progress_callback=progress)
        assert json.loads(result.content[0].text) == result.structured_content
        return result

    async def __call__(self, name, /, progress=None, **given):
        result = await self._result(name, given, progress)
        assert not result.is_error, result.structured_content
        return result.structured_content

    async def refused(self, name, /, progress=None, **given):
        result = await self._result(name, given, progress)
        assert result.is_error, result.structured_content
        error = result.structured_content["error"]
        assert error["message"] and error["next"]
        return error["code"]

    async def listed(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}

    async def run(self, project, prompt="Go.", **given):
        chat = await self("delegate", project=str(project), prompt=prompt, **{"title": "A test"} | given)
        return await self("check", chat=chat["chat"], wait=PATIENCE)


@asynccontextmanager
async def over_http(host, token, mode="auto"):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=PATIENCE) as http,
        Client(streamable_http_client(f"{host.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield Tools(client)


@asynccontextmanager
async def over_stdio(host, name, mode="auto"):
    command = StdioServerParameters(
        command=str(Path(sys.executable).with_name("lookout")), args=["mcp"], env=host.env
    )
    async with Client(command, client_info=Implementation(name=name, version="1"), mode=mode) as client:
        yield Tools(client)


@asynccontextmanager
async def through_a_browser(host, name, open_url):
    """The official client, with no token: it finds the way in by itself, and has `open_url` show the page."""
    auth = BrowserAuth(
        name, open_url=open_url, http_client_factory=lambda: httpx2.AsyncClient(trust_env=False)
    )
    async with (
        httpx2.AsyncClient(auth=auth, trust_env=False, timeout=PATIENCE) as http,
        Client(streamable_http_client(f"{host.url}/mcp", http_client=http)) as client,
    ):
        yield Tools(client)


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class SignIn:
    """An app's side of OAuth, a step at a time."""

    def __init__(self, host, name="Bare app", redirect=REDIRECT, client=None, **headers):
        self.host, self.headers, self.verifier = host, headers, secrets.token_urlsafe(40)
        metadata = {"client_name": name, "redirect_uris": [redirect]}
        self.client = client or self.send("POST", "/oauth/register", json=metadata).json()["client_id"]
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest())
        self.query = {
            "response_type": "code",
            "client_id": self.client,
            "redirect_uri": redirect,
            "code_challenge": challenge.decode().rstrip("="),
            "code_challenge_method": "S256",
            "state": "a&b c",
        }

    def send(self, method, path, **options):
        with visitor(self.host, **self.headers) as http:
            return http.request(method, path, **options)

    def authorize(self, **changes):
        return self.send("GET", "/oauth/authorize", params=self.query | changes)

    def request(self, **changes):
        return self.authorize(**changes).headers["location"].removeprefix("/connect/")

    def code(self, **consent):
        answer = self.host.call("answer_app_request", request=self.request(), allow=True, **consent)
        return query_of(answer["redirect"])["code"]

    def exchange(self, code, **changes):
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": self.verifier}
        return self.send("POST", "/oauth/token", data=form | {"client_id": self.client} | changes)

    def renew(self, token, **changes):
        form = {"grant_type": "refresh_token", "refresh_token": token, "client_id": self.client}
        return self.send("POST", "/oauth/token", data=form | changes)

    def tokens(self, **consent):
        return self.exchange(self.code(**consent)).json()


def ping(host, token, **headers):
    with visitor(host, Authorization=f"Bearer {token}", **ACCEPT, **headers) as http:
        return http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "ping"})
