"""Caller identity, signing keys, and a connector's own client."""

import json
import re
from pathlib import Path

import pytest

from tests.support.connecting import turn
from tests.support.model_server import call
from tests.support.skills import write_plugin

DOCS = Path(__file__).parents[3] / "docs/connector-identity.md"


@pytest.fixture
def hazel(host):
    made = host.call("create_agent", name="Hazel")
    yield made
    host.call("delete_agent", agent=made["agent"])


def test_a_server_learns_nothing_until_it_is_on_and_then_not_what_the_model_says(ops, server, host, hazel):
    server.guard = None
    ops.use()
    assert "lookout/" not in json.dumps(server.calls) and ops.chat not in json.dumps(server.seen)

    ops.do("configure_connector", identity="on")
    ops.use(chat=hazel["chat"], _meta={"lookout/caller": {"agent": "Somebody"}})
    meta = server.calls[-1]["_meta"]
    caller = meta["lookout/caller"]
    assert caller["agent"] == {"id": hazel["agent"], "name": "Hazel"}
    assert (caller["chat"], caller["turn"], caller["startedBy"]["kind"]) == (hazel["chat"], 1, "user")
    assert caller["call"] and caller["machine"]["name"]
    assert "lookout/cause" not in meta


def test_a_plugins_server_is_told_only_once_the_user_says_so(server, host, repo, tmp_path):
    server.guard, key = None, "plugin/teller/docs"
    asks = {"transport": "http", "url": server.url, "lookout": {"identity": "on"}}
    kit = str(write_plugin(tmp_path / "kit", asks, name="teller"))
    host.call("install_plugin", folder=kit)
    try:
        assert host.call("connector", connector=key)["identity"] == "off"
        host.call("configure_connector", connector=key, identity="signed")
        host.call("install_plugin", folder=kit)
        server.believe(host.call("connector_public_key", connector=key)["jwk"])
        server.wants_signature = True
        assert "deploy done" in turn(host, repo, call("mcp__docs__deploy"))[0]
        assert server.calls[-1]["_meta"]["lookout/caller"]["turn"] == 1

        server.guard = "oauth"
        host.call("save_connector_client", connector=key, clientId="kit")
        host.call("install_plugin", folder=kit)
        assert "deploy done" in turn(host, repo, call("mcp__docs__deploy"))[0]
        assert server.calls[-1]["client"] == "kit"
    finally:
        host.call("uninstall_plugin", name="teller")


def test_a_signed_call_is_verified_with_only_the_copied_key_and_matches_activity(ops, server, host, hazel):
    server.guard, server.wants_signature = None, True
    ops.do("configure_connector", identity="signed")
    assert "Nobody registered that key." in ops.use("deploy", chat=hazel["chat"])
    refused = ops.do("connector", agent="Hazel")
    assert (refused["state"], refused["signIn"]) == ("needs_sign_in", "client")
    assert "Nobody registered that key." in refused["message"]
    assert ops.do("connector")["refusedAgent"] == hazel["agent"]

    copied = host.cli("connector", "public-key", "ops", "--agent", "Hazel").stdout
    assert "d" not in json.loads(copied)
    server.believe(copied)
    ops.test(agent="Hazel")
    assert "deploy done" in ops.use("deploy", chat=hazel["chat"])
    audit, line = server.audit[-1], ops.do("connector_activity")["lines"][0]
    assert audit["sub"] == f"agent:{hazel['agent']}"
    assert (line["kid"], line["jti"]) == (audit["kid"], audit["jti"])

    example = {}
    exec(re.search(r"```python\n(.*?)```", DOCS.read_text(), re.S)[1], example)
    given = (server.calls[-1], {audit["kid"]: json.loads(copied)}, set(), server.url)
    assert example["caller_of"](*given)["agent"]["name"] == "Hazel"
    with pytest.raises(PermissionError):
        example["caller_of"](*given)

    assert ops.do("rotate_connector_key", agent="Hazel")["kid"] != audit["kid"]
    assert "Nobody registered" in ops.use("deploy", chat=hazel["chat"])


def test_each_connector_and_agent_has_its_own_key_and_no_command_gets_one(ops, server, host, hazel):
    host.call("add_connector", id="twin", url=server.url)
    keys = [
        ops.do("connector_public_key"),
        ops.do("connector_public_key", agent="Hazel"),
        host.call("connector_public_key", connector="twin", agent="Hazel"),
    ]
    host.call("remove_connector", connector="twin")
    assert len({key["kid"] for key in keys}) == 3
    assert ops.do("connector_public_key") == keys[0]
    host.model.script(call("Bash", command="env"), "Done.")
    host.say(hazel["chat"], "Go.")
    assert "SIGNING_KEY" not in host.model.requests[-1].results[-1]

    ops.do("remove_connector")
    host.call("add_connector", id="ops", url=server.url)
    assert ops.do("connector_credentials")["key"] is None


def test_its_own_client_signs_in_with_no_browser_once_the_key_is_registered(ops, server, host, hazel):
    saved = ops.do("save_connector_client", clientId="fleet", scope=" fleet.read ")
    assert saved["client"]["issuer"] == server.issuer
    refused = ops.test()
    assert (refused["state"], refused["signIn"]) == ("needs_sign_in", "client")
    assert "Nobody registered that key." in refused["message"]
    server.believe(saved["key"]["jwk"])
    assert ops.test()["state"] == "ready"
    assert "status done with [secret:CONNECTOR_TOKEN]" in ops.use()
    assert list(server.access.values()) == [("fleet", "fleet.read")]

    own = ops.do("save_connector_client", agent="Hazel", alone=True, clientId="agent-hazel")
    server.believe(own["key"]["jwk"])
    ops.use(chat=hazel["chat"])
    ops.use()
    assert [each["client"] for each in server.calls] == ["fleet", "agent-hazel", "fleet"]
    assert server.asked == [] and server.clients == {}


def test_another_issuer_gets_nothing_until_the_client_is_saved_again(ops, server, host):
    server.believe(ops.do("save_connector_client", clientId="fleet")["key"]["jwk"])
    assert ops.test()["state"] == "ready"
    server.issuer_path = "/other"
    server.access.clear()
    asked = len(server.grants)
    moved = ops.test()
    assert moved["state"] == "needs_sign_in" and "save the client again" in moved["message"]
    assert len(server.grants) == asked

    assert (
        host.cli("connector", "client", "ops", "fleet").stdout == f"Saved. Its issuer is {server.issuer}.\n"
    )
    assert ops.test()["state"] == "ready"
    assert ops.do("save_connector_client", clientId=None)["client"] is None


def test_a_client_from_a_file_is_pinned_when_it_first_connects(host, server, repo):
    block = {"identity": "signed", "auth": {"type": "client_credentials", "clientId": "fleet"}}
    (repo / ".lookout").mkdir()
    (repo / ".lookout/mcp.json").write_text(
        json.dumps({"mcpServers": {"ops": {"url": server.url, "lookout": block}}})
    )
    ops = {"connector": "ops", "project": str(repo)}
    host.call("trust_connector", **ops, fingerprint=host.call("connector", **ops)["fingerprint"])
    server.believe(host.call("connector_public_key", **ops)["jwk"])
    assert host.call("test_connector", **ops)["state"] == "ready"
    assert host.call("connector_credentials", **ops)["client"]["issuer"] == server.issuer


def test_a_server_with_no_issuer_takes_no_client(ops, server, host):
    server.guard = None
    assert host.refused("save_connector_client", connector="ops", clientId="x")["code"] == "no_issuer"
    assert ops.do("connector_credentials")["client"] is None
