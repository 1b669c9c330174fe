"""Who gets in over HTTP, and what a request with no right to gets."""

import base64
import io
import json

import pytest
from PIL import Image
from websockets.exceptions import ConnectionClosed, InvalidStatus

from lookout.web import pages
from lookout.web.address import checked_address
from tests.support.files import bytes_in
from tests.support.model_server import call
from tests.web.client import ask, code_of, error_of, hear, open_socket, sign_in, visitor


def test_without_a_credential_no_route_gives_data(host):
    agent = host.call("create_agent", name="Hidden")
    with visitor(host) as client:
        for each in host.call("operations")["operations"]:
            assert error_of(client.post(f"/api/{each['name']}", json={})) == (401, "unauthorized")
        for path in (f"/photo/{agent['agent']}", f"/blob/{agent['chat']}/x"):
            assert error_of(client.get(path)) == (401, "unauthorized")
        for path in ("/", "/api/status", "/sign-in", "/reach/x", "/..%2f__init__.py", "/assets/%00"):
            answer = client.get(path)
            assert "set-cookie" not in answer.headers and "Hidden" not in answer.text
            assert "HTTP face" not in answer.text and answer.status_code != 500
            assert "default-src 'none'" in answer.headers["content-security-policy"]
            assert answer.headers["x-content-type-options"] == "nosniff"
        assert client.post("/api/status", headers={"Authorization": "Bearer"}).status_code == 401
        for body in ({}, {"code": ""}, {"code": 1}, [], {"code": "x" * 5000}):
            assert error_of(client.post("/sign-in", json=body)) == (401, "invalid_code")
    with pytest.raises(InvalidStatus, match="401"), open_socket(host, {}):
        pass
    host.call("delete_agent", agent="Hidden")


@pytest.mark.parametrize(
    ("headers", "refusal"),
    [
        ({"Origin": "https://other.example", "Content-Type": "text/plain"}, (403, "wrong_origin")),
        ({"Origin": "https://other.example"}, (403, "wrong_origin")),
        ({"Origin": "null"}, (403, "wrong_origin")),
        ({"Origin": "http://127.0.0.1:3000"}, (403, "wrong_origin")),
        ({"Sec-Fetch-Site": "same-site"}, (403, "wrong_origin")),
        ({"Content-Type": "text/plain"}, (415, "not_json")),
        ({"Host": "other.example", "Origin": "http://other.example"}, (403, "wrong_host")),
        ({"Host": "127.0.0.1.other.example"}, (403, "wrong_host")),
    ],
)
def test_a_cookie_is_no_use_to_another_page(host, headers, refusal):
    before = host.call("agents")
    with visitor(host, Cookie=sign_in(host)) as client:
        answer = client.post("/api/create_agent", json={}, headers=headers)
    assert error_of(answer) == refusal and host.call("agents") == before
    if "Host" in headers:
        assert "lookout phone https://" in answer.json()["error"]["next"]
    elif "Origin" in headers:
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(host, {"Cookie": sign_in(host)}, origin=headers["Origin"]).close()


def test_a_link_signs_one_browser_in_once_and_nothing_secret_is_stored(new_host):
    host = new_host()
    link, late = host.call("sign_in_link", requestId="a", path="/chat/1"), host.call("sign_in_link")
    assert (
        link["url"].startswith(f"{host.url}/chat/1#sign-in=") and len(link["qr"]) == len(link["qr"][0]) >= 21
    )
    assert host.refused("sign_in_link", path="//other.example")["code"] == "invalid_input"
    code, phone = code_of(link["url"]), "Mozilla/5.0 (iPhone; like Mac OS X) Version/18.0 Safari/604.1"
    with visitor(host, **{"User-Agent": phone, "Origin": host.url}) as client, visitor(host) as other:
        given = client.post("/sign-in", json={"code": code}).headers["set-cookie"]
        assert "HttpOnly" in given and "SameSite=strict" in given and "Secure" not in given
        assert error_of(other.post("/sign-in", json={"code": code})) == (401, "invalid_code")
        client.post("/sign-in", json={"code": code_of(host.call("sign_in_link")["url"])}).raise_for_status()
        [device] = client.post("/api/devices", json={}).json()["devices"]
        assert (device["name"], device["current"]) == ("Safari on iPhone", True)

        host.advance(7200)
        assert error_of(other.post("/sign-in", json={"code": code_of(late["url"])})) == (401, "invalid_code")
        assert "set-cookie" in client.post("/api/status", json={}).headers

    cookie, token = given.partition(";")[0], host.call("token", requestId="b")["token"]
    stored = bytes_in(host.home)
    assert not any(secret.encode() in stored for secret in (code, cookie.partition("=")[2], token))
    with visitor(host.restart(), Cookie=cookie) as client:
        assert client.post("/api/status", json={}).json()["pid"] == host.pid
    assert sign_in(new_host()).partition("=")[0] != cookie.partition("=")[0]


def test_a_chats_shell_gets_no_link(host, model, repo):
    model.script(call("Bash", command="lookout; lookout call sign_in_link; lookout devices"))
    host.run(repo)
    [printed] = model.requests[-1].results
    assert printed.count("Only the user can call") == 3 and "#sign-in" not in printed


@pytest.mark.parametrize("kind", ["browser", "token"])
def test_revoking_closes_sockets_at_once(host, kind):
    browser = kind == "browser"
    headers = (
        {"Cookie": sign_in(host)} if browser else {"Authorization": f"Bearer {host.call('token')['token']}"}
    )
    id = host.call("devices")["devices"][-1]["id"][:8]
    with open_socket(host, headers) as socket, visitor(host, **headers) as client:
        ask(socket, 1, "watch_sidebar")
        assert hear(socket)["event"]["reset"] and id in host.cli("devices").stdout
        assert host.cli("devices", "revoke", id).returncode == 0
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                hear(socket)
        assert closed.value.rcvd.code == 4401
        assert client.post("/api/status", json={}).status_code == 401
    assert host.refused("revoke_device", device=id)["code"] == "unknown_device"
    assert host.refused("revoke_device", device="")["code"] == "unknown_device"


def test_one_socket_carries_many_watches_and_survives_nonsense(host, repo):
    chat = host.run(repo)["chat"]
    with open_socket(host, {"Cookie": sign_in(host)}, origin=host.url) as socket:
        for nonsense in ("{", "[]", b"\xff", '{"id": {}}'):
            socket.send(nonsense)
            assert hear(socket)["error"]["code"] == "invalid_input"
        ask(socket, 1, "watch_nothing")
        assert hear(socket)["error"]["code"] == "unknown_operation"
        for id in (2, 3):
            ask(socket, id, "watch_chat", chat=chat)
            assert hear(socket)["id"] == id
        socket.send(json.dumps({"id": 2, "cancel": True}))
        ask(socket, 4, "status")
        assert hear(socket)["event"]["pid"] == host.pid and hear(socket) == {"id": 4, "done": True}
        host.call("delete_thread", chat=chat)
        heard = [hear(socket)]
        while "done" not in heard[-1]:
            heard.append(hear(socket))
        assert {each["id"] for each in heard} == {3} and heard[-2]["event"]["gone"]


def test_a_reader_that_stalls_holds_nobody_up(host, repo):
    chat, headers = host.run(repo)["chat"], {"Cookie": sign_in(host)}
    stalled = open_socket(host, headers, max_queue=1, compression=None, close_timeout=0)
    with stalled, open_socket(host, headers) as reading:
        for id in range(10):
            ask(stalled, id, "watch_chat", chat=chat)
        ask(reading, 1, "watch_chat", chat=chat)
        for letter in "abcdefghij":
            host.call("save_draft", chat=chat, text=letter * 390_000)
            while not (hear(reading)["event"]["chat"] or {"draft": ""})["draft"].startswith(letter):
                pass
        assert host.say(chat, "Still there?")["state"] == "done"


def test_stored_files_never_run_as_a_page(host, repo):
    Image.new("RGB", (4, 4), "red").save(picture := io.BytesIO(), "PNG")
    files = {"a.png": picture.getvalue(), "b.html": b"<script>1</script>", "c.svg": b"<svg onload='1'/>"}
    uploads = [{"name": name, "data": base64.b64encode(data).decode()} for name, data in files.items()]
    chat = host.run(repo, attachments=uploads)["chat"]
    with visitor(host, Cookie=sign_in(host)) as client:
        for each in host.entries(chat, "message")[0]["attachments"]:
            answer = client.get(f"/blob/{chat}/{each['blob']}")
            shown = (
                ("image/png", "inline")
                if each["name"] == "a.png"
                else ("application/octet-stream", "attachment")
            )
            assert answer.content == files.pop(each["name"])
            assert (answer.headers["content-type"], answer.headers["content-disposition"]) == shown
            assert answer.headers["content-security-policy"].startswith("sandbox;")
        assert not files and client.get(f"/blob/{chat}/nothing").status_code == 404


def test_the_windows_files_are_compressed_and_cached(tmp_path, monkeypatch):
    from starlette.applications import Starlette
    from starlette.routing import Route
    from starlette.testclient import TestClient

    monkeypatch.setattr(pages, "STATIC", tmp_path)
    client = TestClient(Starlette(routes=[Route("/{path:path}", pages.page)]))
    assert client.get("/").status_code == 503 and "scripts/setup" in client.get("/").text

    (tmp_path / "assets").mkdir()
    (tmp_path / "index.html").write_text("<p>The window")
    (tmp_path / "assets/app-1a.js").write_text("go();" * 500)
    script, page = client.get("/assets/app-1a.js"), client.get("/chat/abc")
    assert script.text == "go();" * 500 and int(script.headers["content-length"]) < 100
    assert "immutable" in script.headers["cache-control"]
    assert (page.text, page.headers["cache-control"]) == ("<p>The window", "no-cache")
    assert client.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304
    assert "content-encoding" not in client.get("/", headers={"Accept-Encoding": "identity"}).headers
    with pytest.raises(pages.Refusal):
        client.get("/assets/app-old.js")


def test_an_address_is_read_as_a_browser_would_name_it():
    assert checked_address(" Box.Example.org ") == "https://box.example.org"
    assert checked_address("https://box.example:443/") == "https://box.example"
    assert checked_address("https://bücher.example:8443") == "https://xn--bcher-kva.example:8443"
    for wrong in (
        "",
        "http://a.example",
        "https://a.example/b",
        "https://u:p@a.example",
        "a b",
        "a:99999",
        "https://[",
    ):
        with pytest.raises(pages.Refusal):
            checked_address(wrong)
