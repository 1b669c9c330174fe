"""A runtime that is missing, signed out, crashes, hangs or babbles; and setting one up."""

import json
import os
import sys
from datetime import UTC, datetime

import pytest

from lookout.acp.catalogue import Registered
from lookout.acp.failures import failure_of
from tests.support.host import eventually, is_alive
from tests.support.runtime import AGENT

NOW = datetime(2027, 1, 5, 12, tzinfo=UTC).timestamp()


def problem(host, chat):
    assert host.settled(chat)["state"] == "failed"
    found = host.entries(chat, "ended")[-1]["problem"]
    assert found["message"] and found["next"]
    return found


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        (["no-such-agent"], "runtime_missing", "no-such-agent"),
        (["sh", "-c", "echo 'usage: agent [options]'; exit 2"], "runtime_crashed", "usage: agent"),
    ],
)
def test_a_program_that_is_no_agent(host, runtime, repo, command, code, words):
    host.call("add_runtime", name=runtime.name, command=command)
    chat = host.delegate(repo, "Keep this.", model=runtime.model)
    found = problem(host, chat)
    assert found["code"] == code and words in found["message"]
    assert not host.call("doctor")["ok"]
    host.call("add_runtime", name=runtime.name, command=runtime.command)
    host.call("retry", chat=chat)
    assert host.settled(chat)["state"] == "done" and runtime.prompts()[0].endswith("Keep this.")


def test_a_crash_ends_the_turn_and_leaves_nothing(host, runtime, repo):
    runtime.script(["run", "sleep 1000 >/dev/null 2>&1 & echo $!"], ["begin", "a", "make"], ["crash"])
    chat = host.delegate(repo, model=runtime.model)
    found = problem(host, chat)
    assert "exit code 3" in found["message"] and "Out of cheese." in found["message"]
    started, cut = host.entries(chat, "result")
    assert cut["interrupted"] and not is_alive(int(started["text"]))
    host.call("retry", chat=chat)
    assert host.settled(chat)["state"] == "done" and "cut off" in runtime.prompts()[1]


@pytest.mark.parametrize(("traits", "method"), [(("mute",), "initialize"), ((), "session/prompt")])
def test_a_hang_ends_the_turn(host, new_runtime, repo, traits, method):
    runtime = new_runtime(*traits)
    runtime.script(["hang"])
    chat = host.delegate(repo, model=runtime.model)
    eventually(lambda: runtime.heard(method))
    host.advance(601)
    assert problem(host, chat)["code"] == "runtime_hung" and not runtime.running()


def test_an_unknown_model_is_never_swapped_for_another(host, runtime, repo):
    found = problem(host, host.delegate(repo, model=f"{runtime.name}/huge"))
    assert "small, large" in found["next"] and not runtime.prompts()


def test_a_helper_job_may_use_no_tools(host, runtime, repo):
    chat = host.run(repo, model=runtime.model)["chat"]
    runtime.script(["write", str(repo / "sly.txt"), "1"], ["say", "A summary."], kind="jobs")
    assert host.refused("compact", chat=chat)["code"] == "job_used_tools"
    assert not (repo / "sly.txt").exists() and len(runtime.running()) == 1


def test_signing_in_from_the_cli_and_on_a_terminal(host, new_runtime, repo):
    runtime = new_runtime("locked")
    chat = host.delegate(repo, model=runtime.model)
    assert f"lookout runtime sign-in {runtime.name}" in problem(host, chat)["next"] and not runtime.running()
    assert "is signed out" in host.cli("runtime", "list").stdout
    assert host.cli("runtime", "sign-in", runtime.name, stdin="0\n").returncode == 1
    assert runtime.model in host.cli("runtime", "sign-in", runtime.name, stdin="1234\n").stdout

    (runtime.folder / "signed-in").unlink()
    host.call("open_runtime_sign_in", name=runtime.name)
    with host.watch("watch_runtime_sign_in", name=runtime.name) as watch:
        watch.until(lambda update: "Code:" in update["text"])
        host.call("type_in_runtime_sign_in", name=runtime.name, text="1234\n")
        assert watch.until(lambda update: update["exitCode"] is not None)[-1]["exitCode"] == 0
    host.call("retry", chat=chat)
    assert host.settled(chat)["state"] == "done"


def test_finding_installing_and_adding(new_host, tmp_path, repo):
    programs, agent = tmp_path / "bin", f'#!/bin/sh\nexec {sys.executable} {AGENT} {tmp_path} "$@"\n'
    programs.mkdir()
    (tmp_path / "agent").write_text(agent)
    npm = f"""#!/bin/sh
        test -e {tmp_path}/online || {{ echo 'npm error ENOTFOUND'; exit 1; }}
        mkdir -p node_modules/.bin; install {tmp_path}/agent node_modules/.bin/codex-acp"""
    for name, text in (("opencode", agent), ("npm", npm)):
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)
    host = new_host(provider=False, PATH=f"{programs}{os.pathsep}{os.defpath}")
    assert {each["name"]: each["state"] for each in host.call("runtimes")["runtimes"]}["opencode"] == "found"
    assert host.call("models")["default"] is None

    assert "ENOTFOUND" in host.refused("install_runtime", name="codex")["message"]
    assert not list((host.home / "runtimes").iterdir())
    (tmp_path / "online").touch()
    assert "codex/default" in host.cli("runtime", "install", "codex").stdout
    listed = host.call("models")
    assert listed["default"] == "codex/default"
    assert [(each["model"], each["billing"]) for each in listed["models"]][-1] == ("codex/large", "plan")
    assert [each["provider"] for each in host.call("usage")["providers"]] == ["codex"]

    secret = "tok-0123456789abcdefghij"
    added = host.cli("runtime", "add", "mine", "--env", f"MY_TOKEN={secret}", "--", "opencode", "acp")
    assert added.returncode == 0 and secret not in json.dumps(host.call("runtimes"))
    (tmp_path / "script").mkdir()
    (tmp_path / "script" / "1").write_text(json.dumps([["run", "echo $MY_TOKEN"]]))
    chat = host.run(repo, model="mine/default")["chat"]
    assert host.entries(chat, "result")[0]["text"] == "[secret:MY_TOKEN]\n"

    assert host.refused("add_provider", name="mine", baseUrl="http://localhost/v1")["code"] == "name_taken"
    for name, command in (
        ("No Good", ["x"]),
        ("other", None),
        ("other", [""]),
        ("other", []),
        ("other", ["\0"]),
    ):
        host.refused("add_runtime", name=name, command=command)
    host.call("configure_models", default="mine/default")
    assert host.cli("runtime", "remove", "mine").returncode == 0
    assert host.call("models")["default"] == "codex/default"
    assert host.say(chat, "Again.")["state"] == "failed"


@pytest.mark.parametrize(
    ("message", "data", "kind", "wait"),
    [
        ("Internal error: You've hit your limit · resets 3pm (Europe/Paris)", None, "spent", 7200),
        ("You've hit your weekly limit · resets Jan 7, 12:30pm (UTC)", None, "spent", 2 * 86400 + 1800),
        ("5-hour limit reached ∙ resets 9am (UTC)", None, "spent", 21 * 3600),
        ("5-hour limit reached ∙ resets 9am (No/Where)", None, "spent", None),
        (f"Claude AI usage limit reached|{NOW + 500:.0f}", None, "spent", 500),
        ("Internal error", {"message": "Try again in 1 day 2 hours", "info": "usageLimitExceeded"}, "spent", 93600),
        ("You have exhausted your capacity on this model. Your quota will reset after 1h2m3s.", None, "spent", 3723),
        ("Internal error: You exceeded your current quota.", {"errorName": "APIError"}, "spent", None),
        ("Internal error: API Error: Request rejected (429)", {"errorKind": "rate_limit"}, "rate_limit", None),
        ("Internal error: Invalid API key · Please run /login", None, "sign_in", None),
        ("Internal error: Overloaded", "text", "overload", None),
        ("Something else", [1], "rejected", None),
    ],
)  # fmt: skip
def test_each_adapters_words_are_read(message, data, kind, wait):
    runtime = Registered(name="claude", account="a", command=None, variables={})
    failure = failure_of(runtime, -32603, message, data, NOW)
    assert (failure.kind, failure.retry_after) == (kind, wait)
