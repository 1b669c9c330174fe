"""Clients whose id is the address of their metadata. Names and servers are mocks: nothing leaves the process."""

import asyncio
import json
import os
from functools import partial

import httpx2
import pytest
from starlette.applications import Starlette

from lookout.host.base import Base
from lookout.mcp_server import documents
from lookout.mcp_server.wiring import McpParts
from lookout.operations.caller import USER
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from tests.mcp_server.rig import SignIn, query_of

URL = "https://app.example/client.json"
PUBLIC = "93.184.215.14"
DOCUMENT = {"client_id": URL, "client_name": "Described", "redirect_uris": ["http://127.0.0.1/back"]}


def fetcher(answer, addresses=(PUBLIC,)):
    async def resolve(host):
        return list(addresses)

    transport = httpx2.MockTransport(answer)
    return partial(
        documents.fetch_document, resolve=resolve, open_client=lambda: httpx2.AsyncClient(transport=transport)
    )


def serving(body, status=200, **headers):
    return lambda request: httpx2.Response(status, headers=headers, stream=httpx2.ByteStream(body))


def never(request):
    raise AssertionError(f"{request.url} was fetched")


def test_only_public_addresses_count_as_public():
    inside = (
        "127.0.0.1 10.0.0.1 192.168.1.1 100.64.0.1 169.254.1.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1%lo fd00::1"
    )
    wrapped = "::ffff:127.0.0.1 64:ff9b::a00:1 2002:a00:1::1 ::10.0.0.1 fec0::1"
    assert list(filter(documents.is_public, f"{inside} {wrapped}".split())) == []
    assert documents.is_public(PUBLIC) and documents.is_public("2606:2800:21f::1")


@pytest.mark.parametrize(
    ("url", "fetch", "cause"),
    [
        ("http://app.example/client.json", fetcher(never), "HTTPS"),
        ("https://app.example/", fetcher(never), "HTTPS"),
        ("https://user@app.example/client.json", fetcher(never), "HTTPS"),
        ("https://app.example/a/../client.json", fetcher(never), "HTTPS"),
        (URL, fetcher(never, [PUBLIC, "10.0.0.1"]), "public internet"),
        (URL, fetcher(serving(b"", 302, location="https://other.example/")), "status 302"),
        (URL, fetcher(serving(b" " * 20000)), "over 16 KB"),
    ],
)
async def test_a_document_comes_only_from_a_public_https_address_within_limits(url, fetch, cause):
    with pytest.raises(Refusal, match=cause):
        await fetch(url)


async def test_a_silent_server_is_given_up_on(monkeypatch):
    async def silent(request):
        await asyncio.Future()

    monkeypatch.setattr(documents, "TIME_LIMIT", 0.05)
    with pytest.raises(Refusal, match="did not arrive"):
        await fetcher(silent)(URL)


async def test_a_described_client_signs_in_without_registering(tmp_path):
    base, app, asked = Base(tmp_path, {}, Redactor(), os.getpid(), "test"), SignIn(None, client=URL), []
    parts, origin = McpParts(base), "http://127.0.0.1:1"
    transport = httpx2.ASGITransport(Starlette(routes=parts.routes(lambda _: origin)))

    async with httpx2.AsyncClient(transport=transport, base_url=origin) as http:
        parts.clients.fetch = fetcher(serving(json.dumps(DOCUMENT | {"client_id": URL + "2"}).encode()))
        assert "another `client_id`" in (await http.get("/oauth/authorize", params=app.query)).text

        parts.clients.fetch = fetcher(
            lambda sent: asked.append(sent) or serving(json.dumps(DOCUMENT).encode())(sent)
        )
        page = (await http.get("/oauth/authorize", params=app.query)).headers["location"]
        request = {"request": page.removeprefix("/connect/")}
        shown = await base.router.call(USER, "app_request", request)
        back = await base.router.call(USER, "answer_app_request", request | {"allow": True})
        form = {"grant_type": "authorization_code", "client_id": URL, "code_verifier": app.verifier}
        tokens = await http.post("/oauth/token", data=form | {"code": query_of(back["redirect"])["code"]})

    assert (asked[0].url.host, asked[0].headers["host"]) == (PUBLIC, "app.example")
    assert (shown["name"], shown["publisher"], shown["local"]) == ("Described", "app.example", True)
    assert parts.admit[0](tokens.json()["access_token"], f"{origin}/mcp").caller.name == "Described"
    base.db.close()
