"""Sign-ins that several machines hold. The server takes each refresh token once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import httpx2
import pytest

from tests.support.guarded_server import GuardedServer
from tests.support.host import eventually
from tests.support.model_server import call


def sign_in(host, **whose):
    started = host.call("sign_in_connector", connector="ops", **whose)
    assert httpx2.get(httpx2.get(started["url"]).headers["location"], timeout=60).status_code == 200


def is_signed_in(host, **whose):
    return bool(host.call("connector_credentials", connector="ops", **whose)["signIn"])


def check(host, **whose):
    return host.call("test_connector", connector="ops", **whose)


def spent(server):
    forms = (dict(parse_qsl(body)) for path, _, body in server.seen if path == "/token")
    return [form["refresh_token"] for form in forms if "refresh_token" in form]


def sync(*hosts):
    for host in hosts:
        host.call("sync_now")


@pytest.fixture
def server():
    with GuardedServer() as server:
        yield server
    assert len(set(spent(server))) == len(spent(server))


@pytest.fixture
def ops(server, hub, laptop):
    """The connector `ops`, signed in to on the laptop."""
    laptop.call("add_connector", id="ops", url=server.url)
    sign_in(laptop)
    sync(laptop, hub)
    yield
    hub.call("remove_connector", connector="ops")
    sync(hub)


def test_one_sign_in_serves_all_is_masked_and_is_signed_out_everywhere(ops, hub, laptop, server, repo):
    hub.model.script(call("mcp__ops__status"), "Done.")
    hub.run(repo)
    assert "status done with [secret:CONNECTOR_TOKEN]" in hub.model.requests[-1].results[-1]
    hub.call("sign_out_connector", connector="ops")
    eventually(lambda: not is_signed_in(laptop))
    assert check(laptop)["state"] == "needs_sign_in"
    assert server.grants == ["authorization_code"]


def test_machines_that_need_a_renewal_together_share_one(ops, hub, laptop, server):
    for count in range(1, 5):
        server.access.clear()
        with ThreadPoolExecutor() as pool:
            assert [each["state"] for each in pool.map(check, (hub, laptop))] == ["ready", "ready"]
        assert len(spent(server)) == count
        if count == 2:  # The SDK gives up on a server that keeps refusing new tokens.
            sign_in(hub)
            sync(hub, laptop)


def test_another_renews_when_one_is_away_and_that_one_waits(ops, account, hub, laptop, server):
    account.cut(laptop)
    assert check(laptop)["state"] == "ready"
    server.access.clear()
    assert check(hub)["state"] == "ready"
    waiting = check(laptop)
    assert waiting["state"] == "cant_connect" and "control plane is out of reach" in waiting["message"]
    account.mend(laptop)
    assert check(laptop)["state"] == "ready"
    assert len(spent(server)) == 1


def test_a_link_cut_in_the_middle_of_a_renewal_spends_nothing_twice(ops, account, hub, server, tmp_path):
    # The SDK times its locks by the real clock. This machine's have run out as soon as they are taken.
    (tmp_path / "sitecustomize.py").write_text(
        "from mcp.client.oauth import _records\n_records._lock_seconds = lambda _: 0\n"
    )
    [vps] = account.start("vps", PYTHONPATH=str(tmp_path))
    sync(vps)
    answer, cut = server.answer, threading.Event()

    def cutting(path, *rest):
        if path == "/token" and not cut.is_set():
            cut.set()
            account.cut(vps)
        return answer(path, *rest)

    server.answer = cutting
    server.access.clear()
    assert check(vps)["state"] == "ready"
    eventually(
        lambda: not next(each for each in hub.call("plane")["members"] if each["name"] == "vps")["online"]
    )
    assert "vps went away while it renewed" in check(hub)["message"]
    account.mend(vps)
    assert check(hub)["state"] == "ready"
    assert len(spent(server)) == 1


def test_signing_out_wins_over_a_renewal_and_two_new_sign_ins_are_asked_about(
    ops, account, hub, laptop, server
):
    account.cut(laptop)
    server.access.clear()
    assert check(hub)["state"] == "ready"
    laptop.call("sign_out_connector", connector="ops")
    account.mend(laptop)
    eventually(lambda: not is_signed_in(hub))

    account.cut(laptop)
    sign_in(laptop)
    sign_in(hub)
    sync(hub)
    account.mend(laptop)
    [seen] = laptop.call("sync_now")["conflicts"]
    assert seen["title"] == "The sign-in to ops" and "Allowed: fleet.read" in seen["mine"]
    assert not any(token in str(seen) for token in (*server.access, *server.refresh))
    laptop.call("resolve_sync_conflict", conflict=seen["conflict"], keep="theirs")
    assert check(laptop)["state"] == "ready"


def test_an_agents_own_sign_in_follows_it(hub, laptop, server):
    rover = laptop.call("create_agent", name="Rover")["agent"]
    laptop.call("add_connector", id="ops", url=server.url, agent=rover)
    sign_in(laptop, agent=rover)
    sync(laptop, hub)
    laptop.call("move_agent", agent=rover, to="hub")
    eventually(lambda: all(each.call("agent", agent=rover)["machine"] == "hub" for each in (hub, laptop)))
    eventually(lambda: not hub.call("agent", agent=rover)["move"])
    sync(laptop)
    there = hub.call("connector", connector="ops", agent=rover)
    hub.call("trust_connector", connector="ops", agent=rover, fingerprint=there["fingerprint"])
    eventually(lambda: is_signed_in(hub, agent=rover))
    assert check(hub, agent=rover)["state"] == "ready"


def linked(host):
    return {each["email"]: each["id"] for each in host.call("gmail")["accounts"]}


def test_gmail_is_linked_and_unlinked_everywhere(account, hub, laptop, google):
    account.cut(laptop)
    google.link(hub, "me@example.com")
    google.link(laptop, "me@example.org")
    assert [*linked(hub).values()] == [*linked(laptop).values()]
    sync(hub)
    account.mend(laptop)
    eventually(lambda: len(linked(hub)) == 2 and linked(hub) == linked(laptop))
    for id in linked(hub).values():
        assert [each.call("test_connector", connector=id)["state"] for each in (hub, laptop)] == ["ready"] * 2

    token = next(token for token, (owner, _) in google.refresh_tokens.items() if owner == "me@example.org")
    assert token not in hub.call("save_memory", text=f"It is {token}")["text"]
    hub.call("unlink_gmail", account="me@example.org")
    eventually(lambda: [*linked(laptop)] == ["me@example.com"])


def test_a_machine_that_is_removed_gives_up_the_shared_sign_ins(ops, account, hub):
    old = account.join(account.make("old"))
    sync(old)
    assert is_signed_in(old)
    hub.call("remove_machine", name="old")
    eventually(lambda: not is_signed_in(old))
    assert check(hub)["state"] == "ready"
