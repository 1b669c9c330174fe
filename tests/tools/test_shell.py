"""Bash, background commands and watches, through a host."""

import psutil
import pytest

from lookout.tools.harmless import only_looks
from tests.support.files import bytes_in
from tests.support.host import KEY, eventually, is_alive
from tests.support.model_server import call, say


def results(host, repo, *calls):
    host.model.script(*calls)
    assert host.run(repo)["state"] == "done"
    return host.model.requests[-1].results


def test_a_command_has_no_input_a_time_limit_and_clean_output(host, repo):
    closed, slow, coloured, killed, left = results(
        host,
        repo,
        call("Bash", command="cat; echo oops >&2; exit 3"),
        call("Bash", command="echo $$ > pid; echo so-far; sleep 600", timeout=1),
        call("Bash", command=r"printf '\033[31mred\033[0m 10%%\r100%%\n\xff\n'"),
        call("Bash", command="kill -KILL $$"),
        call("Bash", command="sleep 5 & echo returned"),
    )

    assert closed == "oops\n[Ended with exit code 3]"
    assert "so-far" in slow and "after 1 seconds" in slow and not is_alive(int((repo / "pid").read_text()))
    assert coloured == "100%\n\ufffd\n" and "signal 9" in killed and left == "returned\n"


def test_commands_get_the_login_path_and_neither_keys_nor_settings(new_host, repo):
    host = new_host(
        start=False, ANTHROPIC_API_KEY="sk-ant-another-key", LOOKOUT_CONTEXT_TOKENS="99999", MINE="kept"
    )
    (host.user_home / ".profile").write_text('echo Welcome\nexport PATH="$HOME/tools:$PATH"\n')
    (repo / ".env").write_text(f"KEY={KEY}\n")
    host.start().call("configure_models", default="openai/scripted")

    env, printed, _ = results(
        host,
        repo,
        call("Bash", command="env"),
        call("Bash", command="head -c 12 .env; sleep 0.1; tail -c +13 .env; seq 20000"),
        call("Write", path=".env", content="KEY=[secret:OPENAI_API_KEY]\nMORE=1\n"),
    )

    variables = dict(line.split("=", 1) for line in env.splitlines())
    assert str(host.user_home / "tools") in variables["PATH"].split(":") and variables["MINE"] == "kept"
    assert [name for name in variables if name.startswith(("LOOKOUT", "OPENAI", "ANTHROPIC"))] == [
        "LOOKOUT_MARK"
    ]
    assert printed.startswith("KEY=[secret:OPENAI_API_KEY]\n")
    assert (repo / ".env").read_text() == f"KEY={KEY}\nMORE=1\n"
    assert KEY.encode() not in bytes_in(host.home, without="checkpoints")


def test_200_mb_with_no_newline_leaves_memory_flat_and_other_chats_going(host, model, repo):
    flood = "echo first; cat gate; head -c 200000000 /dev/zero | tr '\\0' x; echo last"
    model.script(call("Bash", command="mkfifo gate"), call("Bash", command=flood), when="flood")
    chat = host.delegate(repo, "flood")
    with host.watch("watch_chat", chat=chat):  # It never reads.
        model.wait_for(2)
        before = psutil.Process(host.pid).memory_info().rss
        (repo / "gate").write_text("")
        assert host.run(repo, "meanwhile")["state"] == host.settled(chat)["state"] == "done"
        assert psutil.Process(host.pid).memory_info().rss - before < 30 * 2**20

    text = host.entries(chat, "result")[-1]["text"]
    [saved] = (host.home / "chats" / chat / "output").iterdir()
    assert (
        text.startswith("first\n") and text.endswith("xlast\n") and len(text) < 31_000 and str(saved) in text
    )
    assert saved.stat().st_size < 11 * 2**20 and saved.read_bytes().endswith(b"xlast\n")


def test_a_background_command_wakes_its_chat_when_it_ends(host, model, repo):
    model.script(
        call("Bash", command="mkfifo gate"),
        call("Bash", command="cat gate; exit 2", background=True),
        "Waiting.",
        "It failed.",
    )

    checked = host.run(repo)
    [shell] = checked["shells"]
    assert (checked["state"], shell["command"]) == ("done", "cat gate; exit 2") and "wakes" in checked["next"]
    assert shell["runningFor"] >= 0
    (repo / "gate").write_text("build broke")

    checked = host.until(checked["chat"], lambda chat: chat["reply"] == "It failed.")
    assert (checked["turn"], checked["shells"]) == (2, [])
    assert "exit code 2" in model.requests[-1].last and "build broke" in model.requests[-1].last


def test_a_watch_wakes_on_a_match_and_jobs_reads_and_stops_the_command(host, model, repo):
    def job(action):
        return lambda _: call("Jobs", action=action, id=shell["id"])

    server = "echo $$ > pid; echo booting; printf 'rea'; cat gate; sleep 600"
    model.script(
        say("", call("Bash", command="mkfifo gate"), call("Watch", command="true", pattern="(")),
        call("Watch", command=server, pattern=r"^ready on \d+"),
        "Watching.",
        job("read"),
        job("stop"),
        job("read"),
        "Stopped it.",
    )
    checked = host.run(repo)
    [shell] = checked["shells"]
    assert checked["state"] == "background" and "not a regular expression" in model.requests[1].results[1]
    (repo / "gate").write_text("dy on 8080\n")

    checked = host.until(checked["chat"], lambda chat: chat["reply"] == "Stopped it.")
    assert (checked["state"], checked["turn"], checked["shells"]) == ("done", 2, [])
    assert "ready on 8080" in model.requests[3].last
    read, _, gone = model.requests[-1].results[-3:]
    assert read == "booting\nready on 8080\n" and "No running background command" in gone
    assert not is_alive(int((repo / "pid").read_text()))


def test_stop_ends_background_commands_and_wakes_nobody(host, model, repo):
    model.script(
        call("Bash", command="echo $$ > a; sleep 600", background=True),
        call("Bash", command="sleep 600 & echo $! > b"),
    )
    chat = host.run(repo)["chat"]
    eventually(lambda: (repo / "a").exists() and (repo / "a").read_text())

    host.call("stop", chat=chat)

    assert not any(is_alive(int((repo / name).read_text())) for name in "ab")
    checked = host.call("check", chat=chat)
    assert (checked["state"], checked["turn"], checked["shells"]) == ("done", 1, [])
    host.say(chat, "What happened?")
    assert "ended when this chat was stopped" in model.requests[-1].last


@pytest.mark.parametrize(
    ("command", "looks"),
    [
        ("git status && ls -la | head 2>/dev/null", True),
        ("cat a > b", False),
        ("ls; rm x", False),
        ("echo $(touch x)", False),
        ("find . -delete", False),
        ("git commit", False),
    ],
)
def test_only_commands_known_to_look_run_side_by_side(command, looks):
    assert only_looks(command) == looks
