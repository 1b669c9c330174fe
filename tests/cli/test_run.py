"""`lookout run`, from a cold start to a host that dies under it."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest

from tests.cli.shell import LOOKOUT, Running, as_json, ok, refused
from tests.support.host import KEY
from tests.support.model_server import Hold, ModelServer, call, fail, say

TITLE = ("--title", "A test")


def chat_of(printed):
    return re.search(r"Chat (\w+)", printed)[1]


def test_from_cold_it_fixes_a_failing_test(new_host, repo):
    host = new_host(start=False)
    (repo / "sums.py").write_text("def add(a, b):\n    return a - b\n")
    (repo / "check.py").write_text("from sums import add\nassert add(2, 2) == 4\n")
    check = call("Bash", command=f"{sys.executable} -B check.py")
    host.model.script(
        say("First I run the test.", check, call("Todo", items=[{"text": "Mend add", "status": "doing"}])),
        call("Read", path="sums.py"),
        call("Edit", path="sums.py", edits=[{"old": "a - b", "new": "a + b"}]),
        check,
        say("It \x1b]0;title\x07passes\x1b[2J now.", usage=(1000, 0, 0, 50)),
    )
    ran = host.cli("run", "fix the failing test", cwd=repo)
    assert (ran.returncode, ran.stdout) == (0, "First I run the test.\nIt passes now.\n"), ran.stderr
    assert "a + b" in (repo / "sums.py").read_text()
    for step in (
        "exit 1",
        "AssertionError",
        "◐ Mend add",
        "✓ Edit sums.py · +1 -1",
        "+    return a + b",
        "tokens in",
    ):
        assert step in ran.stderr
    assert "\x1b" not in ran.stderr
    assert host.call("check", chat=chat_of(ran.stderr))["unread"] is False


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL])
def test_the_turn_outlives_the_command(host, repo, number):
    host.model.script(hold := Hold("All done.", text="Working. "))
    with Running(host, "run", "Go.", *TITLE, cwd=repo) as run:
        run.expect("Working.")
        run.process.send_signal(number)
        assert run.exit_code() == -number
    hold.release()
    checked = host.settled(chat_of(run.text))
    assert (checked["state"], checked["unread"]) == ("done", True)


def test_it_rejoins_a_killed_host_and_gives_up_on_a_stopped_one(new_host, repo):
    host = new_host(start=False)
    host.model.script(call("Bash", command="echo once"), Hold(text="Half of "), "Half of the answer.")
    with Running(host, "run", "Go.", *TITLE, cwd=repo) as run:
        run.expect("Half of")
        os.kill(host.call("status")["pid"], signal.SIGKILL)
        run.expect("The host went away")
        ok(host, "up")
        assert run.exit_code() == 0
    assert [run.text.count(words) for words in ("✓ Bash", "Half of", "the answer.")] == [1, 1, 1]

    host.model.script(Hold(text="One way"), "Another way.")
    with Running(host, "run", "Go.", *TITLE, cwd=repo, LOOKOUT_RECONNECT_SECONDS="1") as run:
        run.expect("One way")
        ok(host, "down")
        assert run.exit_code() == 1
    assert "didn't come back" in run.text
    assert refused(host, "status")["code"] == "lookout_unreachable"
    assert "Another way." in ok(host, "show", chat_of(run.text), "--follow")


def test_ctrl_c_stops_the_turn_and_retry_finishes_it(host, repo):
    host.model.script(Hold(text="Thinking aloud. "), "Finished.")
    with Running(host, "run", "Go.", *TITLE, cwd=repo, terminal=True) as run:
        run.expect("Thinking aloud.")
        run.type("\x03")
        assert run.exit_code() == 130
    chat = chat_of(run.text)
    assert f"lookout retry {chat}" in run.text
    assert host.call("check", chat=chat)["state"] == "stopped"
    assert ok(host, "retry", chat[:6]) == "Finished.\n"


def test_a_wait_and_a_failure_are_explained(host, repo):
    host.model.script(fail("overload", retry_after=600), fail("sign_in"))
    with Running(host, "run", "Go.", *TITLE, cwd=repo) as run:
        run.expect("Trying again at")
        host.call("retry", chat=chat_of(run.text))
        assert run.exit_code() == 1
    error = host.call("check", chat=chat_of(run.text))["error"]
    for words in (error["message"], error["words"], error["next"], "lookout retry"):
        assert words in run.text


def test_json_is_one_check_result_with_a_typed_answer(host, repo, tmp_path):
    schema = '// Counts\r\n{"type": "object", "$comment": "a//b,}", "properties": {"n": {"type": "integer"},},}\r\n'
    (tmp_path / "schema.json").write_text(schema, encoding="utf-16")
    (tmp_path / "notes.txt").write_text("seven")
    host.model.script(say("Here.", call("Submit", n=7)))
    files = ("--schema", tmp_path / "schema.json", "--attach", tmp_path / "notes.txt")
    checked = as_json(host, "run", "-", "--project", repo, *files, *TITLE, stdin="\ufeffCount.\r\n")
    assert checked["result"] == {"n": 7}
    assert checked["transcript"][0]["text"].split() == ["Count.", "[attached:", "notes.txt]"]
    detached = ok(host, "run", "Go.", "--detach", *TITLE, cwd=repo)
    assert host.settled(detached.strip())["state"] == "done"


def test_without_a_terminal_a_question_is_left_waiting(host, repo):
    host.model.script(call("AskUser", question="Which?", options=["Red", "Blue"]), "Blue it is.")
    ran = host.cli("run", "Go.", *TITLE, cwd=repo)
    chat = chat_of(ran.stderr)
    assert ran.returncode == 1 and "2. Blue" in ran.stderr and f"lookout answer {chat}" in ran.stderr
    assert ok(host, "answer", chat, "2", "--wait") == "Blue it is.\n"
    assert host.entries(chat, "result")[0]["text"] == "Blue"


def test_approvals_are_asked_in_full_at_a_terminal(host, repo):
    long = f"touch one # {'x ' * 150}\x1b[8m the end"
    host.model.script(*(call("Bash", command=each) for each in (long, "touch two", "touch three")), "Over.")
    with Running(host, "run", "Go.", "--mode", "ask", *TITLE, cwd=repo, terminal=True) as run:
        for words in (r"\u001b[8m the end", "y to allow"):
            run.expect(words)
        run.type("y\n")
        for words in ("touch two", "y to allow"):
            run.expect(words)
        run.type("use make\n")
        for words in ("touch three", "y to allow"):
            run.expect(words)
        host.call("answer", chat=chat_of(run.text), answer="allow")
        assert run.exit_code() == 0
    assert "answered elsewhere" in run.text
    assert [(repo / name).exists() for name in ("one", "two", "three")] == [True, False, True]
    assert "use make" in host.entries(chat_of(run.text), "result")[1]["text"]


def test_a_key_that_the_host_started_without(new_host, repo):
    host = new_host(provider=False)
    with ModelServer() as model:
        model.key = KEY
        host.env |= {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": model.base_url("chat")}
        ran = host.cli("run", "Go.", *TITLE, cwd=repo)
        assert ran.returncode == 1
        assert "keys are read when the host starts" in ran.stderr and "provider add openai" in ran.stderr
        ok(host, "provider", "add", "openai")
        assert ok(host, "retry", chat_of(ran.stderr)) == "Done.\n"


def test_bad_input_is_refused_and_starts_no_chat(host, repo):
    before = len(host.call("fleet", limit=2000)["chats"])
    (repo / "list.json").write_text("[1]")
    with (repo / "huge").open("wb") as huge:
        huge.truncate(21 << 20)
    for arguments, code in [
        (["  "], "empty_message"),
        (["caf\udce9"], "invalid_input"),
        (["Go.", "--mode", "wild"], "invalid_input"),
        (["Go.", "--project", "./missing"], "missing_folder"),
        (["Go.", "--attach", "missing"], "file_error"),
        (["Go.", "--attach", "huge"], "too_large"),
        (["Go.", "--schema", "README.md"], "invalid_schema"),
        (["Go.", "--schema", "list.json"], "invalid_schema"),
    ]:
        assert refused(host, "run", *arguments, cwd=repo)["code"] == code
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" run Go. --json'
    ran = subprocess.run(["sh", "-c", script, LOOKOUT], env=host.env, cwd=repo, capture_output=True)
    assert json.loads(ran.stdout)["error"]["code"] == "missing_folder"
    assert len(host.call("fleet", limit=2000)["chats"]) == before


@pytest.mark.parametrize(
    "command", [["run", "Go.", *TITLE], ["ls"], ["search", "two", "words"]], ids=["run", "ls", "search"]
)
def test_it_loads_nothing_heavy(host, repo, command):
    env = host.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    ran = subprocess.run([LOOKOUT, *command], env=env, cwd=repo, capture_output=True, text=True)
    loaded = set(re.findall(r"\| +(\w+)", ran.stderr))
    assert ran.returncode == 0 and "typer" in loaded
    assert not loaded & {"pydantic", "asyncio", "rich", "prompt_toolkit", "psutil", "sqlite3"}
