"""Signing an app in, and what its tokens are good for."""

import pytest

from tests.mcp_server.rig import REDIRECT, SignIn, ping, query_of
from tests.web.client import visitor

PUBLIC = "https://lookout.example.org"


def fault(answer):
    return answer.status_code, answer.json()["error"]


def test_a_request_with_no_token_is_told_where_to_sign_in(host):
    with visitor(host) as http:
        refused = http.post("/mcp", json={})
        resource = http.get(refused.headers["www-authenticate"].split('"')[1]).json()
        server = http.get("/.well-known/oauth-authorization-server").json()
    assert refused.status_code == 401
    assert (resource["resource"], resource["authorization_servers"]) == (f"{host.url}/mcp", [host.url])
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (host.url, ["S256"])


def test_a_faulty_request_is_shown_and_never_sent_on(host):
    app = SignIn(host)
    for changes in (
        {"client_id": "stranger"},
        {"client_id": "http://example.invalid/client.json"},
        {"redirect_uri": "https://example.org/back"},
        {"redirect_uri": "http://127.0.0.1:9/elsewhere"},
        {"code_challenge_method": "plain"},
        {"code_challenge": ""},
        {"response_type": "token"},
        {"resource": "https://example.org/mcp"},
    ):
        answer = app.authorize(**changes)
        assert answer.status_code == 400 and "location" not in answer.headers, changes
    assert (
        app.authorize(redirect_uri="http://127.0.0.1:10/back", resource=f"{host.url}/mcp").status_code == 302
    )


@pytest.mark.parametrize(
    "uri",
    [
        "javascript://%0aalert(1)",
        "JavaScript:alert(1)",
        " https://example.org/",
        "data:/text/html,hi",
        "http://example.org/back",
        "http://localhost@example.org/",
        "https://example.org\\@other.example/",
        "https://example.org/#fragment",
        "https:/example.org",
        "https://example.org:x/",
    ],
)
def test_a_code_is_never_sent_somewhere_unsafe(host, uri):
    with visitor(host) as http:
        assert fault(http.post("/oauth/register", json={"redirect_uris": [uri]})) == (
            400,
            "invalid_redirect_uri",
        )


def test_a_registration_is_small_and_its_name_is_plain_and_its_own(host):
    with visitor(host) as http:
        assert fault(http.post("/oauth/register", content=b"[" * 99)) == (400, "invalid_client_metadata")
        assert fault(http.post("/oauth/register", content=b" " * 20000)) == (413, "too_large")
    first, copy = (
        SignIn(host, "Twin\u202e\n"),
        SignIn(host, "twin", "cursor://anysphere.cursor-mcp/oauth/callback"),
    )
    assert host.call("app_request", request=copy.request())["returnsTo"] == "cursor://"
    first.tokens(addsProjects=True), copy.tokens(), first.tokens(addsProjects=True)
    twins = [(each["name"], each["addsProjects"]) for each in host.call("apps")["apps"][-2:]]
    assert twins == [("Twin", True), ("twin 2", False)]


def test_the_user_answers_once_and_a_code_works_once_for_the_app_that_asked(host):
    app, other = SignIn(host, "Asker"), SignIn(host)
    request = app.request()
    back = host.call("answer_app_request", request=request, allow=False)["redirect"]
    assert back.startswith(f"{REDIRECT}?")
    assert query_of(back) == {"error": "access_denied", "state": "a&b c", "iss": host.url}
    assert host.refused("answer_app_request", request=request, allow=True)["code"] == "unknown_request"
    assert "Asker" not in [each["name"] for each in host.call("apps")["apps"]]

    for changes in (
        {"code_verifier": "x" * 43},
        {"client_id": other.client},
        {"redirect_uri": REDIRECT + "/"},
    ):
        assert fault(app.exchange(code := app.code(), **changes)) == (400, "invalid_grant")
        assert fault(app.exchange(code)) == (400, "invalid_grant")
    assert fault(app.exchange(app.code(), resource="https://example.org/mcp")) == (400, "invalid_target")
    assert app.exchange(code := app.code()).status_code == 200
    assert fault(app.exchange(code)) == (400, "invalid_grant")

    code = app.code()
    host.call("revoke_app", app="Asker")
    assert fault(app.exchange(code)) == (400, "invalid_grant")


def test_tokens_expire_rotate_and_are_good_for_one_address(new_host):
    host = new_host()
    app = SignIn(host)
    first, request, code = app.tokens(), app.request(), app.code()
    assert ping(host, first["access_token"]).status_code == 200
    assert ping(host, first["refresh_token"]).status_code == 401
    with visitor(host, Authorization=f"Bearer {first['access_token']}") as http:
        assert http.post("/api/status").status_code == 401
    stored = b"".join(path.read_bytes() for path in host.home.glob("lookout.db*"))
    assert first["access_token"].encode() not in stored and first["refresh_token"].encode() not in stored

    host.call("set_public_address", address=PUBLIC, check=False)
    remote = SignIn(host, Host="lookout.example.org").tokens()["access_token"]
    assert ping(host, remote, Host="lookout.example.org").status_code == 200
    assert ping(host, remote, **{"X-Forwarded-For": "192.0.2.1"}).status_code == 200
    assert ping(host, remote).status_code == 401
    assert ping(host, first["access_token"], Host="lookout.example.org").status_code == 401

    host.advance(3601)
    assert 'error="invalid_token"' in ping(host, first["access_token"]).headers["www-authenticate"]
    assert host.refused("app_request", request=request)["code"] == "unknown_request"
    assert fault(app.exchange(code)) == (400, "invalid_grant")
    assert fault(SignIn(host).renew(first["refresh_token"])) == (400, "invalid_grant")
    second = app.renew(first["refresh_token"]).json()

    # At once, a second use is a race between two copies of the app. Later, it is a stolen token.
    assert fault(app.renew(first["refresh_token"])) == (400, "invalid_grant")
    assert ping(host, second["access_token"]).status_code == 200
    host.advance(61)
    assert fault(app.renew(first["refresh_token"])) == (400, "invalid_grant")
    assert ping(host, second["access_token"]).status_code == 401
    assert fault(app.renew(second["refresh_token"])) == (400, "invalid_grant")

    third, fourth = app.tokens(), app.tokens()
    app.send("POST", "/oauth/revoke", data={"token": third["refresh_token"]})
    assert ping(host, third["access_token"]).status_code == 401
    host.env["LOOKOUT_PORT"] = host.url.rpartition(":")[2]
    host.restart()
    assert ping(host, fourth["access_token"]).status_code == 200
