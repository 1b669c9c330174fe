"""What each release promised: its state still opens, and its names still work. See docs/compatibility.md."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest

from lookout.upkeep.archive import restore_backup
from tests.mcp_server.rig import SignIn, ping
from tests.releases import stored
from tests.releases.living import MAILBOX, at_rest, send_event
from tests.releases.names import broken, offered
from tests.support.google import Google, Mailbox
from tests.support.host import eventually, git
from tests.support.machines import several_machines
from tests.support.model_server import call
from tests.web.client import visitor

UNSTEADY = {"now", "url", "instructionsVersion"}
"""Fields that differ with each start of a host, or each copy of a file."""
WORDING = {"status", "next", "words", "modes"}
"""Fields in Lookout's own words, which a later release may better."""


@pytest.fixture(params=stored.releases(), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def opened(release, tmp_path_factory):
    """Today's host on that release's state folder."""
    root, google = tmp_path_factory.mktemp("old").resolve(), Google()
    host = stored.host_in(root, google)
    with socket.socket() as port, several_machines(tmp_path_factory) as machines, closing(google):
        port.bind(("127.0.0.1", 0))
        machines.hosts.append(host)
        record = stored.unpack(release, root, host, f"127.0.0.1:{port.getsockname()[1]}")
        google.refresh_tokens, google.mailboxes[MAILBOX] = record["kept"]["google"], Mailbox(MAILBOX)
        host.repo = root / "project"

        def start_plane():
            port.close()  # Until now it kept the port for the plane, which was stored switched off.
            machines.found(host)

        yield host.start(), record, start_plane
        assert "Traceback" not in host.log()


def lost(then, now, at=""):
    """Where today's answer doesn't hold all that the release's did."""
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{at}.{key} is gone" for key in then if key not in now]
        compared = (then.keys() & now.keys()) - UNSTEADY - WORDING
        return gone + [each for key in compared for each in lost(then[key], now[key], f"{at}.{key}")]
    if isinstance(then, list) and isinstance(now, list):
        nearest = [
            min((lost(old, new, at) for new in now), key=len, default=[f"{at} is empty"])
            for old in then
            if old not in now
        ]
        return [each for faults in nearest for each in faults]
    return [] if then == now else [f"{at} was {then!r:.200}, and is {now!r:.200}"]


def test_a_state_folder_opens_whole_and_goes_on(opened):
    host, record, start_plane = opened
    answers = [
        (f"{name}({given})", then, host.call(name, **given)) for name, given, then in record["answers"]
    ]
    faults = [fault for at, then, now in answers for fault in lost(then, now, at)]
    assert not faults, "\n".join(faults)

    start_plane()
    assert {each["name"] for each in host.call("plane")["members"]} == {"laptop", "server"}
    for check in (keys_still_open, sign_ins_still_work, chats_go_on, timers_still_fire, git_work_goes_on):
        check(host, record["kept"])


def keys_still_open(host, kept):
    host.model.script(
        call("Bash", command="echo $DEPLOY_TOKEN | tr - ' '"),
        call("mcp__toy__about", run="echo $TOY_KEY | tr - ' '"),
        call("mcp__gmail_wren__labels"),
        when="Try your keys.",
    )
    assert host.say(kept["Wren"], "Try your keys.")["state"] == "done"
    seen = host.model.conversation("Try your keys.")[-1]
    assert seen.headers["authorization"] == f"Bearer {kept['provider']}" and "Check the site." in seen.text
    secret, connector, mail = seen.results[-3:]
    assert secret.split() == kept["secret"].split("-")
    assert kept["connector"].replace("-", " ") in connector and "INBOX" in mail


def sign_ins_still_work(host, kept):
    for headers in ({"Authorization": f"Bearer {kept['token']}"}, {"Cookie": kept["cookie"]}):
        with visitor(host, **headers) as http:
            assert http.post("/api/fleet", json={}).status_code == 200
    app = kept[
        "app"
    ]  # Its tokens hold for the port that they were issued on, which it names as a tunnel would.
    renewed = SignIn(host, client=app["client"], Host=app["host"]).renew(app["refresh_token"]).json()
    for token in (app["access_token"], renewed["access_token"]):
        assert ping(host, token, Host=app["host"]).status_code == 200


def chats_go_on(host, kept):
    host.call("answer", chat=kept["question"], answer="Blue")
    assert host.until(kept["question"], lambda chat: chat["state"] == "done")["turn"] == 1
    assert host.model.conversation("Paint it.")[-1].results == ["Blue"]
    assert host.say(kept["greeting"], "What did you write?")["turn"] == 3
    assert "I wrote the greeting." in host.model.conversation("What did you write?")[-1].text


def git_work_goes_on(host, kept):
    host.call("restore", chat=kept["greeting"], turn=1)
    assert not (host.repo / "greeting.txt").exists()
    host.call("merge_worktree", chat=kept["worktree"])
    assert "feature.txt" in git(host.repo, "ls-files")


def timers_still_fire(host, kept):
    assert [send_event(host, kept["hook"], id) for id in ("first", "second")] == [200, 202]
    host.advance(86_400)
    host.until(kept["parked"], lambda chat: chat["state"] == "done")
    eventually(lambda: host.call("routine", routine="Morning")["runs"], "the routine's time")
    at_rest(host)


def test_an_exported_agent_imports_with_its_recovery_key(release, host):
    record = json.loads(stored.read(release / stored.RECORD))
    then = {(name, *given.values()): answer for name, given, answer in record["answers"]}
    key, chat = then["recovery_key",]["recoveryKey"], record["kept"]["Wren"]
    agent = host.call("import_agent", path=str(release / stored.ARCHIVE), recoveryKey=key)["agent"]
    try:
        assert lost(then["entries", chat], host.call("entries", chat=chat)) == []
        assert lost(then["photo", "Wren"], host.call("photo", agent=agent)) == []
        assert host.call("file", chat=chat, path="notes.md")["text"] == "To do\n"
        assert len(host.call("routines", agent=agent)["routines"]) == 4
    finally:
        host.call("delete_agent", agent=agent)


def test_a_backup_restores(release, tmp_path):
    assert restore_backup(tmp_path, release / stored.BACKUP)["version"] == release.name
    with closing(sqlite3.connect(tmp_path / "lookout.db")) as db:
        assert ("Wren",) in db.execute("SELECT name FROM agents").fetchall()


def test_every_released_name_is_still_offered_and_no_migration_has_changed():
    today = offered()
    assert stored.releases()
    for folder in stored.releases():
        faults = broken(set(stored.read(folder / stored.NAMES).splitlines()), today)
        assert not faults, "\n".join([f"Since {folder.name}:", *faults])


def test_what_counts_as_a_break():
    released = {"run", "run --mode", "run #1", "run #1 !required"}
    assert (
        broken(released, {"run", "run --mode", "run #1", "run --new", "ls", "ls #1", "ls #1 !required"}) == []
    )
    assert broken(released, released - {"run --mode"} | {"run #2", "run #2 !required"}) == [
        "gone or changed: run --mode",
        "now required: run #2",
    ]
    assert lost({"a": [{"b": 1}]}, {"a": [{"b": 2}, {"b": 1, "c": 3}], "d": 4}) == []
    assert lost({"a": [{"b": 1}], "c": 3}, {"a": [{"b": 2}]}) == [".c is gone", ".a.b was 1, and is 2"]
