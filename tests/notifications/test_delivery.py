"""Each channel, against a stand-in for what is at its other end."""

import json
import os
import sqlite3
from contextlib import closing

import httpx2
import pytest
from py_vapid import Vapid02

from lookout.notifications.desktop import find_notifier
from tests.notifications.rig import GRACE, Program, Service, Subscriber
from tests.support.host import eventually
from tests.support.model_server import call

AWKWARD = '--help <b>"& \\n $(touch x)'


def is_drained(host):
    with closing(sqlite3.connect(host.home / "lookout.db")) as db:
        return not db.execute("SELECT 1 FROM deliveries").fetchall()


def test_only_a_machine_with_a_desktop_has_a_notifier_and_no_tests_host_does(tmp_path, host):
    paths = {name: str(Program(tmp_path, name).path) for name in ("notify-send", "osascript")}
    env = {"PATH": str(tmp_path)}
    assert find_notifier(None, env, "linux") is None
    assert find_notifier(None, env | {"WAYLAND_DISPLAY": "w"}, "linux") == paths["notify-send"]
    assert find_notifier(None, env, "darwin") == paths["osascript"]
    assert find_notifier("none", env, "darwin") is None
    assert host.env["LOOKOUT_NOTIFIER"] == os.environ["LOOKOUT_NOTIFIER"] == "none"
    assert host.refused("send_test_notification", channel="desktop")["code"] == "no_channels"


def test_the_desktop_shows_text_as_text_and_a_click_opens_the_chat(new_host, repo, tmp_path):
    closed, opener = tmp_path / "closed", Program(tmp_path, "xdg-open")
    waiting = tmp_path / "waiting"
    script = [
        "if 'port' not in sys.argv[-1]: print('default'); sys.exit()",
        f"try: open({str(waiting)!r}, 'w'); time.sleep(60)",
        f"except KeyboardInterrupt: open({str(closed)!r}, 'w')",
    ]
    notifier = Program(tmp_path, "notify-send", "\n".join(script))
    host = new_host(LOOKOUT_NOTIFIER=str(notifier.path), PATH=f"{tmp_path}:{os.environ['PATH']}")
    host.model.script(AWKWARD, call("AskUser", question="Which port?"))
    chat = host.run(repo)["chat"]
    host.advance(GRACE)

    assert eventually(opener.calls) == [[f"{host.url}/chat/{chat}"]]
    assert notifier.calls()[0][-3:] == ["--", "A test", '--help &lt;b&gt;"&amp; \\\\n $(touch x)']
    host.say(chat, "Ask me.")
    host.advance(GRACE)
    eventually(waiting.exists)
    host.call("stop", chat=chat)
    eventually(closed.exists)

    host.call("configure_channel", channel="desktop", enabled=False)
    host.say(chat, "Once more.")
    host.advance(GRACE)
    eventually(lambda: is_drained(host))
    assert len(notifier.calls()) == 2


@pytest.mark.parametrize("name", ["osascript", "terminal-notifier"])
def test_a_mac_gets_the_text_as_arguments(new_host, repo, tmp_path, name):
    notifier = Program(tmp_path, name)
    host = new_host(LOOKOUT_NOTIFIER=str(notifier.path))
    host.model.script(AWKWARD)
    chat = host.run(repo)["chat"]
    host.advance(GRACE)
    [arguments] = eventually(notifier.calls)
    if name == "osascript":
        assert arguments[-3:] == ["--", "A test", AWKWARD] and "help" not in str(arguments[:-1])
    else:
        assert arguments[1:6:2] == ["A test", f"\u200b{AWKWARD}", f"{host.url}/chat/{chat}"]


def test_a_service_gets_it_once_through_a_failure_and_crashes_and_its_url_stays_secret(new_host, repo):
    host = new_host()
    with Service() as service:
        url = f"json://{service.address}/hook-abcdef"
        assert "Added Pager" in host.cli("notify", "add", "--name", "Pager", stdin=f"{url}\r\n").stdout
        assert host.refused("add_channel", url="nothing://hook-abcdef")["code"] == "invalid_url"
        host.call("set_public_address", address="https://box.example.org", check=False)
        host.model.script(call("Bash", command="lookout notify remove Pager"), AWKWARD)
        service.statuses.append(500)
        chat = host.run(repo)["chat"]
        assert "Only the user" in host.model.requests[1].results[0]

        host.restart().advance(GRACE)
        assert "500" in eventually(lambda: host.call("channels")["channels"][0]["problem"])
        host.restart().advance(31)
        eventually(lambda: is_drained(host))
        host.advance(86400)
        assert len(service.posts) == 2 and host.call("channels")["channels"][0]["problem"] is None
        sent = json.loads(service.posts[1][1])
        assert (sent["title"], sent["message"]) == (
            "A test",
            f"{AWKWARD}\nhttps://box.example.org/chat/{chat}",
        )

        assert host.cli("notify", "test").stdout == "Pager: Sent.\n"
        service.statuses.append(403)
        assert (failed := host.cli("notify", "test", "pager")).returncode == 1 and "403" in failed.stdout
    shown = host.cli("notify", "list").stdout + host.cli("notify", "recent").stdout
    assert "json://••••" in shown and "sent" in shown and "hook-abcdef" not in shown + host.log()
    assert not any(b"hook-abcdef" in file.read_bytes() for file in host.home.glob("lookout.db*"))


def test_web_push_is_signed_sealed_withdrawn_and_ends_with_its_device(new_host, repo):
    host = new_host()
    with (
        Service() as service,
        httpx2.Client(base_url=host.url, headers={"Origin": host.url}, timeout=60) as browser,
    ):
        phone = Subscriber(service)
        browser.post("/sign-in", json={"code": host.call("sign_in_link")["url"].rpartition("=")[2]})

        def subscribe(**changes):
            return browser.post("/api/subscribe_push", json=phone.subscription | changes).json()

        assert host.refused("subscribe_push", **phone.subscription)["code"] == "not_a_device"
        assert subscribe(p256dh="AAAA")["error"]["code"] == "invalid_subscription"
        subscribe(), subscribe()
        host.model.script(call("AskUser", question="Which café?"))
        chat = host.run(repo)["chat"]
        host.advance(GRACE)

        [(headers, body)] = eventually(lambda: service.posts)
        shown = phone.read(body)
        assert (shown["title"], shown["body"], shown["path"]) == (
            "A test has a question",
            "Which café?",
            f"/chat/{chat}",
        )
        assert Vapid02.verify(headers["Authorization"]) and b"Which" not in body
        assert headers["Authorization"].endswith(f"k={host.call('push_key')['key']}")
        host.call("answer", chat=chat, answer="That one.")
        eventually(lambda: len(service.posts) == 2)
        taken_back = phone.read(service.posts[1][1])
        assert (taken_back["id"], taken_back["withdraws"]) == (shown["id"], True)

        service.statuses.append(410)
        assert "dropped" in host.call("send_test_notification")["results"][0]["problem"]
        assert host.call("channels")["channels"] == []

        host.call("revoke_device", device=subscribe()["device"])
        host.say(chat, "More.")
        host.advance(GRACE)
        eventually(lambda: is_drained(host))
        assert len(service.posts) == 3 and host.call("channels")["channels"] == []
