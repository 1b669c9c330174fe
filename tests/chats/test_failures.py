"""What a turn does when its model, its provider or its folder lets it down."""

import os
import socket
from contextlib import aclosing

import pytest

from lookout.host.base import Base
from lookout.host.host import Host
from lookout.models.model import ModelFailure
from lookout.models.served import ServedModel
from lookout.operations.caller import USER
from lookout.system.redactor import Redactor
from tests.support.files import bytes_in
from tests.support.host import KEY, MODEL
from tests.support.model_server import APIS, ModelServer, fail, say


def wait_out(host, chat):
    """Move the clock past each of the chat's waits, until its turn is over."""
    while (state := host.until(chat, lambda now: now["until"] or now["state"] != "running"))["until"]:
        host.advance(130)
    return state


@pytest.mark.parametrize("api", APIS)
def test_passing_failures_are_retried_until_the_turn_finishes(host, model, repo, api):
    model.script(
        fail("overload"),
        fail("drop"),
        fail("rate_limit", retry_after=90),
        fail("overload", in_stream=True),
        "Through.",
    )
    chat = host.delegate(repo, model=host.add_provider(api))

    ended = wait_out(host, chat)

    assert (ended["state"], ended["turn"], ended["reply"], ended["error"]) == ("done", 1, "Through.", None)
    assert [entry["problem"]["code"] for entry in host.entries(chat, "pause")] == [
        "overload",
        "network",
        "rate_limit",
        "overload",
    ]
    assert model.breaks() == []


def test_a_failure_that_goes_on_ends_the_turn_and_is_one_row(host, model, repo):
    model.script(*[fail("overload")] * 10)
    chat = host.delegate(repo)

    ended = wait_out(host, chat)

    assert (ended["state"], ended["error"]["code"], ended["error"]["model"]) == ("failed", "overload", MODEL)
    assert len(model.requests) == 10 and len(host.entries(chat, "pause")) == 1


@pytest.mark.parametrize(
    ("step", "state"),
    [(fail("sign_in"), "failed"), (fail("rejected"), "failed"), (say("", stop="refusal"), "failed")],
)
def test_a_failure_that_will_not_pass_stops_at_once_and_retry_keeps_the_message(
    host, model, repo, step, state
):
    model.script(step, "Second time.")
    checked = host.run(repo, "My words.")
    assert checked["state"] == state and checked["error"]["message"] and checked["next"]
    assert len(model.requests) == 1

    host.call("retry", chat=checked["chat"], model=host.add_provider("anthropic"))

    assert host.settled(checked["chat"])["reply"] == "Second time."
    assert model.requests[-1].api == "anthropic" and model.requests[-1].text.count("My words.") == 1


def test_with_no_model_a_wrong_key_or_no_server_the_message_is_kept(new_host, repo):
    host = new_host(provider=False)
    checked = host.run(repo, "My only copy.")
    chat = checked["chat"]
    assert checked["error"]["code"] == "no_model" and "lookout provider add" in checked["next"]

    with socket.socket() as unused, ModelServer() as server:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        host.call("add_provider", name="nobody", api="chat", baseUrl=address, test=False)
        host.call("retry", chat=chat, model="nobody/x")
        error = wait_out(host, chat)["error"]
        assert error["code"] == "network" and "127.0.0.1" in error["message"]

        server.key = KEY
        host.call(
            "add_provider",
            name="mine",
            api="chat",
            baseUrl=server.base_url("chat"),
            key="wrong-key",
            test=False,
        )
        host.call("retry", chat=chat, model="mine/scripted")
        assert host.settled(chat)["error"]["code"] == "sign_in"

        host.call("add_provider", name="mine", api="chat", baseUrl=server.base_url("chat"), key=KEY)
        host.restart().call("retry", chat=chat)
        assert host.settled(chat)["state"] == "done" and "My only copy." in server.requests[-1].text
    assert "Traceback" not in host.log()
    assert KEY.encode() not in bytes_in(host.home)


def test_a_missing_folder_fails_the_turn_and_keeps_the_message(host, model, repo):
    chat = host.run(repo)["chat"]
    moved = repo.rename(repo.with_name("moved"))

    error = host.say(chat, "Still here?")["error"]
    assert error["code"] == "missing_folder" and str(repo) in error["message"]

    moved.rename(repo)
    host.call("retry", chat=chat)
    assert host.settled(chat)["state"] == "done" and "Still here?" in model.requests[-1].last


async def test_an_offline_turn_outwaits_any_outage_and_then_finishes(tmp_path, repo, monkeypatch):
    """In process, since a test can't take the machine's network away: the outage is the model's own word."""
    with ModelServer() as server:
        host = Host(
            Base(tmp_path, {"OPENAI_BASE_URL": server.base_url("chat")}, Redactor(), os.getpid(), None)
        )
        await host.start()
        base, tries, respond = host.base, [], ServedModel.respond

        async def offline(*arguments, **options):
            tries.append(base.clock.now())
            if len(tries) <= 30:
                raise ModelFailure("offline", "This machine has no network.", "Connect it.")
            return await respond(*arguments, **options)

        monkeypatch.setattr(ServedModel, "respond", offline)
        given = {"project": str(repo), "prompt": "Go.", "model": MODEL, "title": "A test"}
        chat = (await base.router.call(USER, "delegate", given))["chat"]
        async with aclosing(base.router.watch(USER, "watch_chat", {"chat": chat})) as updates:
            async for update in updates:
                if (now := update["chat"]) and now["state"] != "running":
                    break
                if now and now["until"]:
                    assert now["error"]["code"] == "offline"
                    base.clock.advance(31)
        await host.close()

    assert (now["state"], now["turn"], len(tries)) == ("done", 1, 31)
