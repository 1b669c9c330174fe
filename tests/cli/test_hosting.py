"""The host's life, and the commands that scripts use."""

import json
import os
import shlex
import subprocess

import httpx2

import lookout
from tests.cli.shell import LOOKOUT, Running, as_json, ok, refused
from tests.support.host import is_alive
from tests.support.model_server import call


def test_up_and_down_in_a_long_home(new_host):
    host = new_host(start=False)
    host.home = host.user_home / ("long " * 30) / "home"
    host.env["LOOKOUT_HOME"] = str(host.home)
    assert refused(host, "status")["code"] == refused(host, "call", "status")["code"] == "lookout_unreachable"
    assert as_json(host, "down") == {"stopped": False}
    assert as_json(host, "logs")["lines"] == []
    assert not host.home.exists()

    up = ("up", "--no-service", "--name", "attic")
    with Running(host, *up) as one, Running(host, *up) as other:
        assert (one.exit_code(), other.exit_code()) == (0, 0)
    assert sorted("already up" in each.text for each in (one, other)) == [False, True]
    status = as_json(host, "status")
    assert status["machine"] == "attic" and status["url"] in one.text and status["url"] in other.text
    assert os.getsid(status["pid"]) != os.getsid(0)
    second = host.cli("up", "--foreground")
    assert second.returncode == 1 and "already running" in second.stderr

    with Running(host, "logs", "-f") as logs:
        logs.expect("is up at")
        ok(host, "down")
        assert not is_alive(status["pid"])
        (host.home / "logs/host.log").rename(host.home / "logs/host.log.1")
        (host.home / "logs/host.log").write_text("After rotation\n")
        logs.expect("has stopped")
        logs.expect("After rotation")
    assert ok(host, "logs", "-n", "2").endswith("Lookout has stopped\nAfter rotation\n")


def test_a_host_that_cannot_start_says_why(new_host):
    host = new_host(start=False, provider=False)
    host.env["LOOKOUT_MARK"] = f"command:chat:{host.home.resolve()}"
    assert "chat's shell" in refused(host, "ls")["message"]
    del host.env["LOOKOUT_MARK"]
    host.home.write_text("a file in the way")
    assert str(host.home) in refused(host, "up")["message"]


def test_doctor_exits_1_without_a_model(new_host):
    ran = new_host(start=False, provider=False).cli("doctor")
    assert ran.returncode == 1 and "✗ Models" in ran.stdout and "lookout provider add" in ran.stdout


def test_call(host, repo):
    given = json.dumps({"project": ".", "prompt": "Go.", "title": "A test"})
    chat = json.loads(ok(host, "call", "delegate", "-", stdin=f"\ufeff{given}", cwd=repo))["chat"]
    assert host.settled(chat)["folder"] == str(repo)
    with Running(host, "call", "watch_chat", json.dumps({"chat": chat})) as watch:
        watch.expect("\n")
        host.call("delete_thread", chat=chat)
        assert watch.exit_code() == 0
    assert json.loads(watch.text.splitlines()[-1])["gone"]
    for arguments, code in [(["nope"], "unknown_operation"), (["check", "{"], "invalid_input")]:
        ran = host.cli("call", *arguments)
        assert (ran.returncode, json.loads(ran.stdout)["error"]["code"]) == (1, code)


def test_a_token_is_for_the_user_alone(host, repo):
    headers = {"Authorization": f"Bearer {ok(host, 'token').strip()}"}
    assert (
        httpx2.post(f"{host.url}/api/status", json={}, headers=headers, trust_env=False).json()["pid"]
        == host.pid
    )
    host.model.script(call("Bash", command=f"{shlex.quote(LOOKOUT)} token --json"))
    [result] = host.entries(host.run(repo)["chat"], "result")
    assert result["failed"] and "not_allowed" in result["text"]


def test_help_version_and_mistakes(host):
    assert ok(host, "--version") == f"lookout {lookout.__version__}\n"
    assert {"run", "agent", "completion"} <= set(ok(host, "--help").split())
    ran = host.cli("stauts")
    assert ran.returncode == 2 and "Did you mean 'status'" in ran.stderr


def test_a_closed_pipe_is_quiet(host):
    read, write = os.pipe()
    os.close(read)
    ran = subprocess.run([LOOKOUT, "call", "operations"], env=host.env, stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert ran.returncode != 0 and ran.stderr == b""


def test_colour_needs_a_terminal_that_wants_it(host):
    for env, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
        with Running(host, "show", "nobody", terminal=True, **env) as show:
            assert show.exit_code() == 1
        assert (b"\x1b[" in show.output) == coloured


def offered(host, line):
    script = 'eval "$(lookout completion bash)"; COMP_LINE=$0 COMP_POINT=${#0} _lookout; printf "%s\\n" "${COMPREPLY[@]}"'
    ran = subprocess.run(
        ["bash", "-c", script, line], env=host.env, capture_output=True, text=True, check=True
    )
    return ran.stdout.strip().splitlines()


def test_completion(host, new_host, repo):
    chat = host.run(repo)["chat"]
    agent = host.call("create_agent", name="Tab Test")["agent"]
    assert offered(host, f"lookout show {chat[:6]}") == [chat]
    assert offered(host, "lookout agent show Tab") == [r"Tab\ Test"]
    assert offered(host, "lookout comple") == ["completion"]
    host.call("delete_agent", agent=agent)
    cold = new_host(start=False, provider=False)
    assert offered(cold, "lookout chat ") == [] and not cold.home.exists()
