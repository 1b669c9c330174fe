"""A machine that is on takes in webhook events for one that is off."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import httpx2
import pytest
from standardwebhooks import Webhook

from tests.post.crew import full_of_mail
from tests.support.host import eventually
from tests.support.model_server import call


class Hook:
    def __init__(self, host, client):
        self.client = client
        made = host.call(
            "create_routine", agent="Ada", name="Alerts", prompt="Triage.", schedule={"webhook": {}}
        )
        self.routine, self.secret, self.url = (
            made["routine"],
            made["webhook"]["secret"],
            made["webhook"]["url"],
        )

    def post(self, host, id, body=None, secret=None):
        body = body or f'{{"event": "<{id}>"}}'
        at = datetime.fromisoformat(host.call("advance_clock", seconds=0)["now"]).astimezone(UTC)
        headers = {
            "webhook-id": id,
            "webhook-timestamp": str(int(at.timestamp())),
            "webhook-signature": Webhook(secret or self.secret).sign(id, at, body),
        }
        return self.client.post(f"{host.url}/hooks/{self.routine}", content=body, headers=headers)

    def send(self, host, id, **given):
        return self.post(host, id, **given).status_code


@pytest.fixture
def client():
    with httpx2.Client(trust_env=False, timeout=60) as client:
        yield client


def test_events_wait_at_a_machine_that_is_on_with_the_same_answers(crew, client, hub, server, laptop):
    hub.call("set_public_address", address="https://hub.example.org", check=False)
    chat = crew.add(laptop, "Ada")
    hook = Hook(laptop, client)
    eventually(
        lambda: laptop.call("routine", routine=hook.routine)["webhook"]["url"].startswith(
            "https://hub.example.org/"
        )
    )
    eventually(lambda: hook.send(hub, "first") != 404)
    crew.heard("Ada", "<first>")
    assert (hook.send(hub, "first"), hook.send(hub, "x", secret="whsec_" + "A" * 44)) == (200, 401)

    laptop.kill()
    crew.offline(laptop, hub, server)
    assert [hook.send(hub, id) for id in ("first", "second", "second")] == [200, 202, 200]
    assert hook.send(server, "second") == 202  # It can't know, and the event still runs once.
    assert hook.send(hub, "x", secret="whsec_" + "A" * 44) == 401
    assert hook.send(hub, "x", body="x" * 70_000) == 413
    assert client.post(f"{hub.url}/hooks/{hook.routine}", content="{}").status_code == 400
    assert client.post(f"{hub.url}/hooks/nothing", content="{}").status_code == 404
    with full_of_mail(hub, laptop):
        full = hook.post(hub, "x")
        assert (full.status_code, full.headers["retry-after"]) == (429, "300")
        assert hook.send(hub, "second") == 200
    hub.call("pause")
    paused = hook.post(hub, "x")
    assert (paused.status_code, paused.headers["retry-after"]) == (503, "300")
    hub.call("resume")
    hub.kill()
    assert not any(hook.secret.encode() in file.read_bytes() for file in hub.home.glob("lookout.db*"))
    with closing(sqlite3.connect(hub.home / "lookout.db")) as db, db:
        db.executemany(
            "INSERT INTO relayed_events VALUES (?, ?, 1e12, 1)", [(hook.routine, n) for n in range(999)]
        )
    hub.start()
    assert hook.send(hub, "x") == 429

    laptop.start()
    crew.heard("Ada", "<second>")
    crew.at_rest()
    assert str(laptop.entries(chat)).count("<second>") == 1
    assert hook.send(hub, "third") == 202

    laptop.call("delete_routine", routine=hook.routine)
    assert eventually(lambda: hook.send(hub, "fourth") == 404)
    hub.call("set_public_address", address=None)


def test_a_routine_is_found_by_its_id_or_name_on_whichever_machine_has_it(crew, hub, server, laptop):
    def make(agent, name):
        given = {"prompt": "Look.", "schedule": {"everyMinutes": 60}, "paused": True}
        return hub.call("create_routine", agent=agent, name=name, **given)["routine"]

    crew.add(laptop, "Ada")
    crew.add(server, "Bo")
    ids = [make("Ada", "Morning"), make("Bo", "Morning"), make("Bo", "Evening")]

    assert {each["routine"] for each in hub.call("routines")["routines"]} == set(ids)
    assert hub.call("routine", routine="evening")["routine"] == ids[2]
    assert hub.call("configure_routine", routine=ids[0], prompt="Look again.")["prompt"] == "Look again."
    for host in (hub, laptop):
        assert "More than one machine" in host.refused("delete_routine", routine="Morning")["message"]
    assert "There is no routine" in crew.do(laptop, "Ada", call("Routine", action="delete", name="Evening"))
    assert "Evening" not in crew.do(laptop, "Ada", call("Routine", action="list"))
    laptop.call("delete_routine", routine=ids[1])
    assert [each["name"] for each in server.call("routines", agent="Bo")["routines"]] == ["Evening"]
    server.kill()
    crew.offline(server, hub)
    assert "Offline: server." in hub.refused("routine", routine="Evening")["message"]
