"""The host dies, and nothing that it acknowledged is lost or done twice."""

import resource
import signal
import sqlite3
from contextlib import closing, contextmanager

import psutil
import pytest

from tests.support.host import Refused, eventually, is_alive
from tests.support.model_server import Hold, call, fail, say

linux_only = pytest.mark.skipif(not psutil.LINUX, reason="needs a subreaper, or prlimit")


def pid_in(path):
    return int(eventually(lambda: path.exists() and path.read_text().strip()))


@contextmanager
def full_disk(host):
    resource.prlimit(host.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    yield
    resource.prlimit(host.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


@linux_only
def test_of_three_calls_one_finished_and_after_a_kill_none_is_repeated(new_host, repo):
    host = new_host()
    model = host.model
    model.script(
        say(
            "",
            call("Bash", command="echo one >> ran; echo first-result"),
            call("Bash", command="echo two >> ran; (setsid env -i sleep 600 & echo $! > orphan); sleep 600"),
            call("Bash", command="echo three >> ran"),
            thinking="Three things.",
        ),
        say("Finished.", thinking="Checked."),
    )
    chat = host.delegate(repo, model=host.add_provider("anthropic"))
    orphan = pid_in(repo / "orphan")
    host.call("steer", chat=chat, message="Queued before the crash.")
    host.call("save_draft", chat=chat, text="half typed")

    host.kill()
    assert not is_alive(orphan)
    checked = host.start().settled(chat)

    assert (checked["state"], checked["turn"], checked["reply"]) == ("done", 1, "Finished.")
    assert (repo / "ran").read_text().split() == ["one", "two"]
    first, second, third = model.requests[1].results
    assert "first-result" in first and "may have partly run" in second and "did not run" in third
    assert (
        "cut your turn off" in model.requests[1].last and "Queued before the crash." in model.requests[1].last
    )
    assert "thinking" in [item.kind for item in model.requests[1].items] and model.breaks() == []
    assert "Stopped because Lookout did." in [line["text"] for line in checked["transcript"]]
    assert checked["draft"] == "half typed"

    model.script_helper(fail("overload"), fail("overload"))
    before = host.entries(chat)
    assert host.refused("compact", chat=chat)["code"] == "compaction_failed"
    assert host.entries(chat) == before and len(model.helper_requests) == 2


def test_a_command_that_kills_the_host_every_time_ends_with_the_chat_held(new_host, repo):
    host = new_host()
    kills = [call("Bash", command=f"echo {n} >> ran; kill -9 $PPID; sleep 60") for n in range(4)]
    host.model.script(first := Hold(kills[0]), *kills[1:])
    chat = host.delegate(repo)
    first.release()
    for _ in range(4):
        assert host.process.wait(60) in (128 + signal.SIGKILL, -signal.SIGKILL)
        host.start()

    checked = host.call("check", chat=chat)
    assert (checked["state"], checked["error"]["code"]) == ("held", "restart_loop")
    assert (repo / "ran").read_text().split() == ["0", "1", "2", "3"] and len(host.model.requests) == 4
    assert host.say(chat, "Don't do that.")["state"] == "done"


def test_each_kind_of_wait_comes_through_a_restart(new_host, repo):
    host = new_host()
    model = host.model
    model.script(Hold("lost"), "Streamed again.", when="streaming")
    model.script(call("AskUser", question="Which?", options=["a", "b"]), "Took b.", when="asking")
    model.script(call("Bash", command="echo x >> approved"), "Ran it.", when="approving")
    model.script(fail("overload", retry_after=1000), "After the wait.", when="overloaded")
    model.script(
        call("Bash", command="echo $$ > server; echo server-said-this; sleep 600", background=True),
        "Started it.",
        "Heard.",
        when="serving",
    )
    chats = {name: host.delegate(repo, name) for name in ("streaming", "asking", "overloaded", "serving")}
    chats["approving"] = host.delegate(repo, "approving", mode="ask")
    [question] = host.settled(chats["asking"])["questions"]
    assert host.settled(chats["approving"])["state"] == "question"
    host.until(chats["overloaded"], lambda chat: chat["until"])
    [shell] = host.settled(chats["serving"])["shells"]
    output = host.home / "chats" / chats["serving"] / "output" / f"{shell['id']}.log"
    eventually(lambda: output.read_text() and len(model.requests) == 6)

    host.call("configure", chat=chats["approving"], mode="auto")  # It doesn't answer what was asked already.

    host.call("shut_down")
    assert host.process.wait(60) == 0 and not is_alive(pid_in(repo / "server"))
    host.start()

    assert host.settled(chats["streaming"])["reply"] == "Streamed again."
    assert host.settled(chats["serving"])["reply"] == "Heard."
    [woken] = [seen for seen in model.requests if "restart of Lookout stopped" in seen.last]
    assert "with:\nserver-said-this" in woken.last
    host.restart()

    assert host.call("check", chat=chats["serving"])["turn"] == 2
    assert host.call("check", chat=chats["asking"])["questions"] == [question]
    assert host.call("check", chat=chats["overloaded"])["until"]
    assert not (repo / "approved").exists()
    host.call("answer", chat=chats["asking"], answer="b")
    host.call("answer", chat=chats["approving"], answer="allow")
    host.advance(1001)
    replies = [host.settled(chats[name])["reply"] for name in ("asking", "approving", "overloaded")]
    assert replies == ["Took b.", "Ran it.", "After the wait."]
    assert (repo / "approved").read_text() == "x\n"
    assert all(model.breaks(name) == [] for name in chats)
    assert "Traceback" not in host.log()


def test_commands_that_outlive_the_reaper_too_are_swept_at_the_next_start(new_host, repo):
    host = new_host()
    host.model.script(call("Bash", command="echo $$ > pid; sleep 600"))
    host.delegate(repo)
    command = pid_in(repo / "pid")

    host.process.kill()
    host.kill()
    eventually(lambda: not is_alive(host.pid))
    assert is_alive(command)

    host.start()
    assert not is_alive(command)


def test_a_second_host_says_so_and_exits(new_host):
    host = new_host(provider=False)
    first, process = host.pid, host.process

    with pytest.raises(Refused, match=f"already running .*pid {first}"):
        host.start()

    assert host.process.returncode == 1
    host.process = process
    assert host.call("status")["pid"] == first
    assert host.home.stat().st_mode & 0o777 == 0o700


def test_a_database_from_a_newer_version_is_refused_untouched(new_host):
    host = new_host(provider=False)
    host.kill()
    with closing(sqlite3.connect(host.home / "lookout.db")) as db, db:
        db.execute("INSERT INTO migrations VALUES ('chats', 999)")
    before = (host.home / "lookout.db").read_bytes()

    with pytest.raises(Refused, match="newer Lookout"):
        host.start()

    assert (host.home / "lookout.db").read_bytes() == before


@linux_only
def test_a_full_disk_is_named_and_the_turn_goes_on_once_there_is_room(new_host, repo):
    host = new_host()
    host.model.script(held := Hold(call("Bash", command="echo lost >> ran")), "Back again.")
    chat = host.delegate(repo, "Keep these words.")
    held.reached.wait()

    with full_disk(host):
        assert host.refused("steer", chat=chat, message="Not acknowledged.")["code"] == "disk_full"
        held.release()
        checked = host.settled(chat)
    assert (checked["state"], checked["error"]["code"]) == ("failed", "disk_full")
    assert not (repo / "ran").exists()

    eventually(lambda: host.entries(chat, "ended"))
    host.call("retry", chat=chat)

    assert host.settled(chat)["reply"] == "Back again."
    assert "Keep these words." in host.model.requests[-1].text
    assert "Not acknowledged." not in host.model.requests[-1].text


@linux_only
def test_a_command_that_ends_on_a_full_disk_wakes_its_chat_once_there_is_room(new_host, repo):
    host = new_host()
    command = "echo $$ > pid; until [ -e go ]; do sleep 0.02; done; echo built-it"
    host.model.script(call("Bash", command=command, background=True), "Started.", "Heard.")
    chat = host.run(repo)["chat"]
    pid = pid_in(repo / "pid")

    with full_disk(host):
        (repo / "go").touch()
        eventually(lambda: not psutil.pid_exists(pid))
        for _ in range(3):  # Each answer takes the host round its loop.
            assert host.call("check", chat=chat)["turn"] == 1

    assert host.until(chat, lambda detail: detail["reply"] == "Heard.")["shells"] == []
    assert "ends with:\nbuilt-it" in host.model.requests[-1].last


@linux_only
def test_a_stop_on_a_full_disk_ends_every_command_and_is_saved_once_there_is_room(new_host, repo):
    host = new_host()
    host.model.script(
        call("Bash", command="echo $$ > behind; sleep 600", background=True),
        call("Bash", command="echo $$ > ahead; sleep 600"),
    )
    chat = host.delegate(repo)
    pids = [pid_in(repo / "behind"), pid_in(repo / "ahead")]
    host.call("steer", chat=chat, message="Queued words.")

    with full_disk(host):
        error = host.refused("stop", chat=chat)
        assert error["code"] == "disk_full" and "work was ended" in error["message"]
        assert not any(map(is_alive, pids))

    assert [each["kept"] for each in host.until(chat, lambda row: row["state"] == "stopped")["queued"]] == [
        True
    ]
    assert host.say(chat, "Carry on.")["state"] == "done"
