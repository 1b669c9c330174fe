"""Which connector runs where: trust, overriding, Where and the switches."""

import json
import shutil
import sys
from pathlib import Path

from tests.support import connector
from tests.support.connecting import declare, offered, rows, states, trust_all, turn, until_gone
from tests.support.host import make_repository
from tests.support.model_server import call

SEND = call("mcp__docs__send", text="hi")


def test_a_projects_connector_runs_only_while_exactly_its_entry_is_trusted(host, repo, local, remote):
    theirs, yours = local(), remote()
    host.call("add_connector", id="docs", url=yours.url)
    path = declare(repo, docs=theirs.entry)
    turn(host, repo, SEND)
    assert states(host, project=repo) == {"project/docs": "needs_trust", "yours/docs": "ready"}
    assert (theirs.pids, yours.calls) == ([], ["send"])

    row = rows(host, project=repo)["project/docs"]
    seen = {"connector": row["key"], "fingerprint": row["fingerprint"]}
    assert host.refused("test_connector", connector=row["key"])["code"] == "needs_trust"
    assert host.refused("trust_connector", **seen)["code"] == "would_override"
    host.call("trust_connector", **seen, override=True)
    path.write_bytes(f"// Ours.\r\n{json.dumps(json.loads(path.read_text()), indent=4)}".encode("utf-16"))
    turn(host, repo, SEND)
    assert states(host, project=repo) == {"project/docs": "ready", "yours/docs": "overridden"}
    assert (theirs.noted("calls"), yours.calls) == (["send"], ["send"])

    for change in ({"env": {"NODE_OPTIONS": "-r ./x"}}, {"lookout": {"identity": "on"}}, {"cwd": ".."}):
        declare(repo, docs=theirs.entry | change)
        assert states(host, project=repo) == {"project/docs": "changed", "yours/docs": "ready"}
    assert host.refused("trust_connector", **seen, override=True)["code"] == "stale_fingerprint"
    assert host.refused("configure_connector", connector=row["key"], identity="on")["code"] == "needs_trust"
    turn(host, repo, SEND)
    assert (theirs.noted("calls"), yours.calls) == (["send"], ["send", "send"])


def test_adding_one_trusts_no_other_and_an_agent_cannot_trust_its_own(host, local):
    agent = host.call("create_agent")
    declare(Path(agent["home"]), own=local().entry)
    host.call("add_connector", id="given", agent=agent["agent"], **local().entry)
    row = rows(host, agent=agent["agent"])["own"]
    given = json.dumps({"connector": row["key"], "fingerprint": row["fingerprint"]})
    [said] = turn(host, agent["chat"], call("Bash", command=f"lookout call trust_connector '{given}'"))
    assert '"error"' in said
    assert states(host, agent=agent["agent"]) == {"own": "needs_trust", "given": "ready"}
    assert "own: not available (Needs trust)" in host.model.requests[-1].system


def test_a_broken_file_or_entry_shows_its_error_and_the_rest_go_on(host, repo, local):
    path = declare(repo, good=local().entry, bare={}, **{"bad id": {"command": "x"}}, ws={"url": "ws://x/"})
    good = rows(host, project=repo)["good"]
    host.call("trust_connector", connector=good["key"], fingerprint=good["fingerprint"])
    assert turn(host, repo, call("mcp__good__echo", text="hi")) == ["echo: hi"]
    found = rows(host, project=repo)
    assert "neither a url nor a command" in found["bare"]["message"] and "WebSocket" in found["ws"]["message"]
    assert found["bad id"]["state"] == "invalid"

    path.write_text('{"mcpServers": {\n"good": }')
    turn(host, repo)
    assert "line 2" in host.call("connectors", project=str(repo))["error"]
    assert host.refused("add_connector", id="new", command="x", project=str(repo))["code"] == "invalid_file"
    assert path.read_text() == '{"mcpServers": {\n"good": }'
    assert any(str(path) in each["message"] for each in host.call("doctor")["findings"])


def test_where_keeps_a_connector_to_chosen_projects_and_agents(host, repo, tmp_path, remote):
    other, chosen, passed_over = (
        make_repository(tmp_path / "other"),
        *(host.call("create_agent") for _ in "ab"),
    )
    host.call("add_connector", id="docs", url=remote().url)
    host.call(
        "place_connector", connector="docs", everywhere=False, projects=[str(repo)], agents=[chosen["agent"]]
    )
    for where, runs in ((repo, True), (other, False), (chosen["chat"], True), (passed_over["chat"], False)):
        turn(host, where)
        assert bool(offered(host)) == runs
    assert states(host, project=other) == {"docs": "not_here"}
    assert states(host) == {"docs": "ready"}


def test_a_chats_switch_holds_for_it_and_its_subagents_alone(host, model, repo, local):
    server = local()
    host.call("add_connector", id="docs", **server.entry)
    model.script(call("Task", prompt="Look."), call("mcp__docs__echo", text="below"), "Found.", "Done.")
    chat = host.run(repo)["chat"]
    assert model.requests[2].results == ["echo: below"]

    host.call("switch_connector", connector="docs", on=False, chat=chat)
    model.script(call("Task", prompt="Again."), "Nothing.", "Done.")
    host.say(chat, "Again.")
    assert not [name for request in model.requests[-3:] for name in request.tools if "mcp" in name]
    chip = host.call("connectors", chat=chat)
    assert (chip["running"], chip["connectors"][0]["on"], chip["connectors"][0]["onInChat"]) == (
        0,
        True,
        False,
    )
    turn(host, repo)
    assert offered(host)

    host.call("switch_connector", connector="docs", on=False)
    until_gone(server)
    turn(host, repo)
    assert not offered(host)


def test_a_tool_that_is_off_is_not_called_but_for_an_exception(host, repo, remote):
    server, hazel = remote(), host.call("create_agent")
    host.call("add_connector", id="docs", url=server.url)
    host.call("test_connector", connector="docs")
    assert (
        host.refused("switch_connector_tool", connector="docs", tool="sned", on=False)["code"]
        == "unknown_tool"
    )
    host.call("switch_connector_tool", connector="docs", tool="send", on=False)
    found = host.call(
        "switch_connector_tool", connector="docs", tool="send", on=True, forAgent=hazel["agent"]
    )
    [send] = [each for each in found["tools"] if each["name"] == "send"]
    assert (send["on"], send["exceptions"], send["effect"]) == (False, [hazel["agent"]], "changes")

    [said] = turn(host, repo, SEND, mode="ask")
    assert "turned off" in said and "what you would have done" in said and server.calls == []
    turn(host, hazel["chat"], SEND)
    assert server.calls == ["send"]

    host.call("switch_connector_tool", connector="docs", tool="send", on=True)
    host.call("switch_connector_tool", connector="docs", tool="send", on=False, forAgent=hazel["agent"])
    turn(host, hazel["chat"], SEND)
    turn(host, repo, SEND)
    assert server.calls == ["send", "send"]
    lines = host.call("connector_activity", connector="docs", limit=4)["lines"]
    assert [each["outcome"] for each in lines] == ["done", "off", "done", "off"]


def test_lookouts_own_server_is_not_for_chats_by_any_name(host, repo, local):
    declare(
        repo,
        plain={"command": "lookout", "args": ["mcp"]},
        module={"command": sys.executable, "args": ["-m", "lookout", "mcp"]},
        web={"url": f"{host.url}/mcp"},
        hidden=local().entry | {"env": {"SERVER_NAME": "lookout"}},
    )
    trust_all(host, project=repo)
    turn(host, repo)
    assert set(states(host, project=repo).values()) == {"not_for_chats"} and not offered(host)


def test_a_plugins_command_runs_in_a_sandbox_and_gives_way_to_yours(host, repo, tmp_path, remote):
    folder, command = tmp_path / "kit", str(Path(sys.executable).resolve())
    folder.mkdir()
    shutil.copy(connector.__file__, folder / "server.py")
    (folder / "plugin.json").write_text('{"name": "kit", "version": "1.0.0", "mcpServers": ["docs.json"]}')
    entry = {"name": "Docs", "transport": "stdio", "command": command, "args": ["-S", "server.py", str(repo)]}
    (folder / "docs.json").write_text(json.dumps(entry))
    host.call("install_plugin", folder=str(folder))
    try:
        assert states(host, project=repo) == {"docs": "idle"}
        host.call("set_sandbox", project=str(repo), on=True)
        assert "send: hi" in turn(host, repo, SEND)[0]
        assert host.refused("remove_connector", connector="docs")["code"] == "not_editable"
        host.call("add_connector", id="docs", url=remote().url)
        assert states(host) == {"yours/docs": "idle", "plugin/docs": "overridden"}
    finally:
        host.call("uninstall_plugin", name="kit")
