"""Real Chromium signs in to a local site, and the model never sees the password."""

import json
from pathlib import Path

import psutil
import pytest

from lookout.browser.origins import login_origin
from lookout.system.errors import Refusal
from tests.browser.site import Site, on, visit
from tests.support.files import bytes_in
from tests.support.host import eventually
from tests.support.model_server import call

USER, PASSWORD = "me@example.org", "c0rrect  h<rse"


def card_of(host, chat):
    assert host.settled(chat)["state"] == "question"
    [card] = host.call("login_cards", chat=chat)["cards"]
    return card


def test_save_then_each_fill_asks_until_auto_fill_and_only_that_origin_gets_it(browsing, site):
    host, model = browsing, browsing.model
    chat = host.call("create_agent", name="Jarvis")["chat"]
    sign_in = [visit(f"{site.url}/login"), on("Password", "login", submit=True), "Done."]
    model.script(
        visit(f"{site.url}/login"),
        on("Email", "type", text=USER),
        on("Code", "login"),
        on("Password", "login"),
        on("Code", "code"),
        on("Reveal", "click"),
        call("Browser", action="console"),
        on("Sign in", "click"),
        "Done.",
    )

    host.call("steer", chat=chat, message="Sign in.")
    card = card_of(host, chat)
    assert (card["title"], card["username"]) == (f"Save credential for {site.url} with Jarvis", USER)
    host.call("answer_login", card=card["card"], action="save", password=PASSWORD)
    assert (
        host.refused("answer_login", card=card_of(host, chat)["card"], action="save", password="1")["code"]
        == "invalid_input"
    )
    assert host.cli("login", "answer", "once", stdin="481516\n").returncode == 0
    host.settled(chat)
    assert site.posts == [{"user": USER, "password": PASSWORD, "code": "481516"}]
    assert (
        "not a password field" in model.requests[-1].results[2]
        and "[secret:PASSWORD]" in model.requests[-1].results[-1]
    )

    for answer, posts in (
        ({"action": "skip"}, 1),
        ("edited", 1),
        ({"action": "once", "autoFill": True}, 2),
        (None, 3),
    ):
        model.script(*sign_in)
        host.call("steer", chat=chat, message="Again.")
        if answer:
            card = card_of(host, chat)
            assert card["title"] == f"Fill login for {site.url} as {USER}?"
            if answer == "edited":
                host.call("save_login", agent="Jarvis", site=site.url, username=USER, password=PASSWORD)
            host.call(
                "answer_login", card=card["card"], **answer if answer != "edited" else {"action": "once"}
            )
        assert host.settled(chat)["state"] == "done" and len(site.posts) == posts
    assert site.posts[-1] == {"user": USER, "password": PASSWORD}

    with Site() as other:
        model.script(
            *(visit(f"{other.url}/frame?{site.url}/login"), on("Password", "login")),
            *(visit(f"{site.url}/frame?{other.url}/login"), on("Password", "login")),
            *(visit(site.url.replace("localhost", "127.0.0.1") + "/login"), on("Password", "login")),
            *(visit(f"{site.url}/away?{other.url}/login"), on("Password", "login", submit=True)),
        )
        host.call("steer", chat=chat, message="Elsewhere.")
        card = card_of(host, chat)
        assert (card["kind"], card["origin"]) == ("save", other.url)
        host.call("answer_login", card=card["card"], action="skip")
        host.settled(chat)
        assert other.posts == []
    _, framed, _, framing, _, insecure, _, skipped = model.requests[-1].results[-8:]
    assert "framed by another site" in framed and "framed by another site" in framing
    assert "only for an https" in insecure and "said no" in skipped

    host.call("stop", chat=chat)
    model.script(visit(f"{site.url}/me"), "Done.", visit(f"{site.url}/me"))
    host.say(chat, "Still signed in?")
    assert "signed=in" in model.requests[-1].results[-1]
    host.say(host.call("create_agent")["chat"], "And you?")
    assert "Cookie: None" in model.requests[-1].results[-1]
    for row in host.call("fleet")["chats"]:
        host.call("stop", chat=row["chat"])  # A browser writes its profile as it closes.
    seen = json.dumps([each.body for each in model.requests]).encode()
    assert b"c0rrect" not in seen + bytes_in(host.home)
    assert b"481516" not in seen


def test_with_nobody_there_a_card_waits_a_day_and_the_next_try_fills(browsing, site):
    host = browsing
    chat = host.call("create_agent")["chat"]

    def run_a_subagent():
        host.model.script(call("Task", prompt="a side job"), when="go on")
        host.model.script(
            visit(f"{site.url}/login"),
            on("Password", "login", text=USER, submit=True),
            "Tried.",
            when="a side job",
        )
        assert host.say(chat, "go on")["state"] == "done"
        return host.call("login_cards")["cards"]

    assert run_a_subagent() and "Nobody is here" in host.model.conversation("a side job")[-1].results[-1]
    host.advance(86401)
    assert host.call("login_cards")["cards"] == []

    [card] = run_a_subagent()
    host.call("answer_login", card=card["card"], action="once", password="pw1")
    assert run_a_subagent() == [] and site.posts == [{"user": USER, "password": "pw1"}]
    assert "pw1" not in host.model.conversation("a side job")[-1].text
    assert host.call("logins", agent=card["agent"])["logins"] == []


def test_a_card_shows_where_the_user_is_and_a_restart_leaves_nothing_waiting(browsing, site):
    host = browsing
    agent = host.call("create_agent")
    chat = host.call(
        "create_routine",
        agent=agent["agent"],
        name="Look",
        prompt="Look.",
        schedule={"everyMinutes": 60},
        runsIn="own",
    )["ownChat"]
    sign_in = [visit(f"{site.url}/login"), on("Password", "login", text=USER, submit=True), "Done."]
    host.model.script(*sign_in)
    host.call("steer", chat=chat, message="Sign in.")
    card_of(host, chat)

    host.restart()

    eventually(lambda: host.settled(chat)["state"] == "done")
    assert host.call("login_cards")["cards"] == [] and not host.call("check", chat=chat).get("question")
    lock = Path(agent["home"]).with_name("browser") / "SingletonLock"
    eventually(
        lambda: (
            not any(
                str(lock.parent) in " ".join(each.info["cmdline"] or ())
                for each in psutil.process_iter(["cmdline"])
            )
        )
    )
    lock.unlink(missing_ok=True)
    lock.symlink_to("another-machine-1")
    host.model.script(*sign_in)
    host.call("steer", chat=chat, message="Again.")
    host.call("answer_login", card=card_of(host, chat)["card"], action="once", password=PASSWORD)
    assert host.settled(chat)["state"] == "done" and site.posts == [{"user": USER, "password": PASSWORD}]


def test_an_agent_holds_fifty_logins(host):
    agent = host.call("create_agent")["agent"]
    for number in range(50):
        saved = host.call(
            "save_login", agent=agent, site=f"Site{number}.example.org/path", username="me", password="pw"
        )

    assert saved["origin"] == "https://site49.example.org"
    assert (
        host.refused("save_login", agent=agent, site="more.example.org", username="me", password="pw")["code"]
        == "too_many_logins"
    )
    host.call("remove_login", login=saved["login"])
    assert len(host.call("logins", agent=agent)["logins"]) == 49
    host.call("delete_agent", agent=agent)


def test_an_origin_is_exact():
    assert login_origin("https://Example.org:443/a?b") == login_origin("example.org") == "https://example.org"
    assert login_origin("https://example.org@evil.example:8443") == "https://evil.example:8443"
    assert login_origin("https://ex\u0430mple.org") == "https://xn--exmple-4nf.org"
    for url in (
        "http://example.org",
        "http://localhost.evil.example",
        "about:blank",
        "https://a.org\\@b.org",
        "file:///x",
        "",
    ):
        with pytest.raises(Refusal):
            login_origin(url)
