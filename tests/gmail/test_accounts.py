"""The OAuth client, and linking and unlinking accounts."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support.google import CLIENT_FILE, CLIENT_ID, CLIENT_SECRET, Failure, letter, visit
from tests.support.model_server import call, say


def states(host):
    return {each["id"]: each["state"] for each in host.call("gmail")["accounts"]}


def test_set_up_from_the_terminal_takes_the_file_however_it_was_saved(host, google, tmp_path):
    assert host.cli("gmail", "setup", "--remove").returncode == 0
    assert host.refused("link_gmail")["code"] == "gmail_not_set_up"
    assert "Desktop app" in host.cli("gmail", "setup").stdout
    (saved := tmp_path / "client.json").write_bytes(CLIENT_FILE.replace("\n", "\r\n").encode("utf-16"))
    assert host.cli("gmail", "setup", saved).returncode == 0
    assert host.call("gmail")["clientId"] == CLIENT_ID
    assert host.cli("gmail", "setup", "--client-id", CLIENT_ID, stdin=f"{CLIENT_SECRET}\n").returncode == 0
    assert visit(google.consent(host.call("link_gmail")["url"], "me@example.com"))[0] == 200
    assert "Connected" in host.cli("gmail", "list").stdout
    stored = b"".join(path.read_bytes() for path in host.home.glob("lookout.db*")) + host.log().encode()
    for secret in (CLIENT_SECRET, *google.refresh_tokens, *google.access_tokens):
        assert secret.encode() not in stored


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"file": CLIENT_FILE[:-5]}, "isn't JSON"),
        ({"file": CLIENT_FILE.replace("installed", "web")}, "Web application"),
        ({"file": json.dumps({"type": "service_account"})}, "service account"),
        ({"file": "[]"}, "holds no OAuth client"),
        ({"clientId": "my-project", "clientSecret": CLIENT_SECRET}, "ends in .apps"),
        ({"clientId": CLIENT_ID, "clientSecret": "****6789"}, "asterisks"),
    ],
)
def test_a_wrong_client_is_named_and_the_saved_one_stays(host, google, given, cause):
    host.call("set_gmail_client", file="\ufeff" + CLIENT_FILE)
    assert cause in host.refused("set_gmail_client", **given)["message"]
    assert host.call("gmail")["clientId"] == CLIENT_ID


def test_a_browser_on_another_machine_finishes_by_a_paste(host, google):
    host.call("set_gmail_client", file=CLIENT_FILE)
    started = host.call("link_gmail", origin="https://lookout.example.org")
    assert started["returnsTo"].startswith("http://127.0.0.1:")
    done = host.call("finish_sign_in", address=google.consent(started["url"], "Me@Example.com"))
    assert done["message"] == "me@example.com is connected."


def test_a_sign_in_that_goes_wrong_says_why_and_links_nothing(host, google):
    def page(**given):
        return visit(google.consent(host.call("link_gmail")["url"], "me@example.com", **given))[1]

    host.call("set_gmail_client", clientId=CLIENT_ID, clientSecret="another-secret-0123456789")
    assert "ID and secret" in page()
    host.call("set_gmail_client", file=CLIENT_FILE)
    assert "tick its box" in page(scope="openid")
    google.failures["getProfile"] = [Failure(403, "accessNotConfigured")]
    assert "Gmail API is not enabled" in page()
    started = host.call("link_gmail")
    state = parse_qs(urlsplit(started["url"]).query)["state"][0]
    assert "test users" in visit(f"{started['returnsTo']}?error=access_denied&state={state}")[1]
    started = host.call("link_gmail")
    host.call("cancel_sign_in", signIn=started["signIn"])
    assert "cancelled" in visit(google.consent(started["url"], "me@example.com"))[1]
    assert states(host) == {}


def test_each_account_is_a_connector_with_its_own_tools(host, model, google, mailbox, repo):
    mailbox.add(letter(subject="At home"))
    google.link(host, "me@work.example").add(letter(subject="At work"))
    assert list(states(host)) == ["gmail_me", "gmail_me_work_example"]
    model.script(*(call(f"mcp__{id}__search") for id in states(host)))
    host.run(repo)
    home, work = model.requests[-1].results
    assert "At home" in home and "At work" not in home and "At work" in work


def test_a_token_is_renewed_once_and_a_withdrawn_one_needs_sign_in(host, model, google, mailbox, repo):
    host.advance(3600)
    google.calls.clear()
    model.script(say("", *[call("mcp__gmail_me__labels")] * 2))
    chat = host.run(repo)["chat"]
    assert google.calls == ["token", "labels_list", "labels_list"]

    google.access_tokens.clear()
    google.failures["token"] = [Failure(503, "backendError")] * 2
    assert host.refused("test_connector", connector="gmail_me")["code"] == "google_failed"
    assert states(host) == {"gmail_me": "connected"}  # An outage is no reason to sign in.

    google.withdraw("me@example.com")
    model.script(call("mcp__gmail_me__labels"))
    host.say(chat, "Again.")
    assert "me@example.com needs sign-in" in model.requests[-1].results[-1]
    assert states(host) == {"gmail_me": "needs_sign_in"}

    url = host.call("link_gmail", account="me@example.com")["url"]
    assert "login_hint=me%40example.com" in url
    visit(google.consent(url, "me@example.com"))
    model.script(call("mcp__gmail_me__labels"))
    host.say(chat, "Once more.")
    assert "INBOX" in model.requests[-1].results[-1]


def test_unlink_revokes_and_never_pretends_to(host, model, google, mailbox, repo):
    google.failures["revoke"] = [None]
    assert host.refused("unlink_gmail", account="gmail_me")["code"] == "not_revoked"
    assert states(host) == {"gmail_me": "connected"}
    assert host.cli("gmail", "unlink", "me@example.com").stdout == "Unlinked me@example.com.\n"
    assert "me@example.com" not in [owner for owner, _ in google.refresh_tokens.values()]
    host.run(repo)
    assert not [name for name in model.requests[-1].tools if "gmail" in name]

    google.link(host, "me@example.com")
    google.failures["revoke"] = [None]
    assert host.call("unlink_gmail", account="gmail_me", force=True)["revoked"] is False
    assert states(host) == {}
