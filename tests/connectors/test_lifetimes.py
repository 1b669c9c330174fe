"""Starting, sharing and ending servers, and servers that misbehave."""

import json
import shutil
import socket
import sys
from pathlib import Path

from tests.support import connector
from tests.support.connecting import offered, rows, turn, until_gone
from tests.support.host import eventually, is_alive
from tests.support.model_server import call

ECHO, ABOUT = call("mcp__toy__echo", text="hi"), call("mcp__toy__about")


def test_a_command_is_shared_in_a_folder_stopped_when_idle_and_started_on_demand(host, model, repo, local):
    server = local("child", "noisy")
    host.call("add_connector", id="toy", project=str(repo), **server.entry)
    assert server.pids == []
    first, second, apart = (
        json.loads(turn(host, repo, ABOUT, worktree=own)[0]) for own in (False, False, True)
    )
    assert first["pid"] == second["pid"] != apart["pid"] and apart["cwd"] != first["cwd"]

    host.advance(901)
    until_gone(server)
    turn(host, repo)
    assert len(server.noted("starts")) == 2 and "mcp__toy__echo" in offered(host)
    assert turn(host, repo, ECHO) == ["echo: hi"] and len(server.noted("starts")) == 3
    host.call("remove_connector", connector="toy", project=str(repo))
    until_gone(server)


def test_a_restart_leaves_no_process_and_keeps_the_epoch(new_host, repo, local):
    host, server = new_host(), local("child")
    host.call("add_connector", id="toy", **server.entry)
    host.model.script(call("mcp__toy__hang"), ECHO, "Done.")
    chat = host.delegate(repo)
    eventually(lambda: server.noted("calls"))
    before = server.pids
    host.restart()
    assert host.settled(chat)["state"] == "done" and not any(map(is_alive, before))
    assert server.noted("calls") == ["hang", "echo"] and host.model.breaks() == []
    assert [each["outcome"] for each in host.call("connector_activity")["lines"]] == ["stopped"]
    assert host.cli("down").returncode == 0
    until_gone(server)
    assert "Traceback" not in host.log()


def test_a_server_that_never_starts_times_out_and_holds_up_no_turn(host, model, repo, local):
    server = local("deaf", "child")
    host.call("add_connector", id="toy", **server.entry)
    stopped = host.delegate(repo)
    eventually(lambda: server.noted("starts"))
    host.call("stop", chat=stopped)
    assert host.settled(stopped)["state"] == "stopped" and rows(host)["toy"]["state"] == "connecting"
    host.advance(21)
    turn(host, repo)
    assert not offered(host)
    host.advance(70)
    assert "timed out" in eventually(lambda: rows(host)["toy"]["message"])
    until_gone(server)


def test_a_call_that_is_never_answered_is_stopped_or_times_out(host, model, repo, local):
    server = local("child")
    host.call("add_connector", id="toy", **server.entry)
    for where in ({}, {"worktree": True}):
        made = len(server.noted("calls"))
        model.script(call("mcp__toy__hang"))
        chat = host.delegate(repo, **where)
        eventually(lambda: len(server.noted("calls")) > made)  # noqa: B023
        host.call("stop", chat=chat)
        assert host.settled(chat)["state"] == "stopped"
        until_gone(server)
        assert rows(host)["toy"]["state"] == "ready"

    model.script(call("mcp__toy__hang"), ECHO, "Done.")
    chat = host.delegate(repo)
    eventually(lambda: len(server.noted("calls")) == 3)
    host.advance(301)
    assert host.settled(chat)["state"] == "done"
    timed_out, after = model.requests[-1].results
    assert "timed out" in timed_out and after == "echo: hi"
    lines = host.call("connector_activity", connector="toy", limit=3)["lines"]
    assert [each["outcome"] for each in lines] == ["failed", "stopped", "stopped"]


def test_an_exit_in_mid_call_is_an_error_at_once_and_the_next_call_works(host, repo, local):
    server = local()
    host.call("add_connector", id="toy", **server.entry)
    died, after = turn(host, repo, call("mcp__toy__exit"), ECHO)
    assert "exited with code 1. It said: Out of memory" in died and after == "echo: hi"
    assert server.noted("calls") == ["exit", "echo"]


def test_a_server_that_keeps_dying_is_tried_less_and_less_often(host, repo, local):
    server = local("dies", "child")
    host.call("add_connector", id="toy", **server.entry)

    def tried_after(seconds):
        host.advance(seconds)
        before = len(server.pids)
        turn(host, repo)
        until_gone(server)
        return len(server.pids) > before

    waits = (0, 0, 11, 31, 31, 60, 91, 210)
    assert [tried_after(each) for each in waits] == [True, True, True, True, False, True, False, True]
    row = rows(host)["toy"]
    assert (row["status"], row["attention"]) == ("Can't connect", True) and "DATABASE_URL is not set" in row[
        "message"
    ]
    assert any("toy: Can't connect" in each["message"] for each in host.call("doctor")["findings"])


def test_each_way_of_failing_to_connect_is_named(host, local, remote):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        failures = {
            "no-such-program: No such file": {"command": "no-such-program"},
            "only the older SSE transport": {"url": remote(sse_only=True).url},
            "can't be reached": {"url": f"http://127.0.0.1:{unanswered.getsockname()[1]}/mcp"},
        }
        for number, (words, entry) in enumerate(failures.items()):
            host.call("add_connector", id=f"n{number}", **entry)
            found = host.call("test_connector", connector=f"n{number}")
            assert found["state"] == "cant_connect" and words in found["message"]


def test_an_old_program_that_dies_of_the_newer_first_request_still_connects(host, local):
    host.call("add_connector", id="toy", **local("strict").entry)
    found = host.call("test_connector", connector="toy")
    assert (found["state"], found["protocol"], found["toolCount"]) == ("ready", "2025-06-18", 7)


def test_a_server_may_change_its_tools_or_forget_its_session(host, repo, local, remote):
    server = remote()
    host.call("add_connector", id="toy", **local().entry)
    host.call("add_connector", id="far", url=server.url)
    turn(host, repo, call("mcp__toy__grow"))
    eventually(lambda: rows(host)["toy"]["toolCount"] == 8)
    server.session = "second"
    assert turn(host, repo, call("mcp__toy__grown"), call("mcp__far__echo")) == ["grown: ", "echo: "]


def test_in_a_sandbox_a_command_is_confined_and_no_network_means_no_remote_server(host, repo, remote):
    shutil.copy(connector.__file__, repo / "server.py")
    command = {"command": str(Path(sys.executable).resolve()), "args": ["-I", "-S", "server.py", "."]}
    host.call("add_connector", id="toy", project=str(repo), **command)
    host.call("add_connector", id="far", url=remote().url)
    look = call("mcp__toy__about", run=f"ls {host.home}")
    assert "lookout.db" in turn(host, repo, look)[0]
    host.call("set_sandbox", project=str(repo), on=True, network=False)
    assert json.loads(turn(host, repo, look)[0])["printed"].split() in ([], ["chats"])
    assert not any("far" in name for name in offered(host))
