"""A real shell on a real pseudo-terminal."""

import asyncio
import re
import sys
from pathlib import Path

import pytest

from lookout.system.redactor import Redactor
from lookout.terminals.scrollback import LONGEST, Scrollback
from tests.support.host import KEY, eventually, is_alive
from tests.support.model_server import call
from tests.web.client import ask, open_socket, sign_in


def shown(host, chat, pattern):
    """The first match in what a newly attached window would show."""
    text = ""
    with host.watch("watch_terminal", chat=chat) as watch:
        while not (found := re.search(pattern, text)):
            update = watch.next()
            text = ("" if update["reset"] else text) + update["text"]
    return found


def enter(host, chat, line, pattern):
    host.call("type_in_terminal", chat=chat, text=line + "\r")
    return shown(host, chat, pattern)


def test_a_terminal_is_the_users_own_shell(host, model, repo):
    (repo / "key.txt").write_text(KEY)
    chat = host.run(repo)["chat"]
    assert host.refused("type_in_terminal", chat=chat, text="x")["code"] == "no_terminal"
    host.call("open_terminal", chat=chat, columns=200, rows=30)
    assert enter(host, chat, 'echo "at=$PWD:${OPENAI_API_KEY-none}"', r"at=(/\S+)\r")[1] == f"{repo}:none"
    assert KEY not in enter(host, chat, "cat key.txt", r"\[secret:\w+\]").string
    host.call("resize_terminal", chat=chat, columns=190, rows=40)
    enter(host, chat, "stty size", "40 190")
    enter(host, chat, "sh -c 'echo waiting$((1+1)); exec sleep 600'", "waiting2")
    enter(host, chat, "\x03echo free$((1+2))", "free3")
    enter(host, chat, f"{Path(sys.executable).with_name('lookout')} token", r"lookout_[\w-]{40}")

    # Its answers go unread, and a client whose queue is full waits ten seconds to close.
    with open_socket(host, {"Cookie": sign_in(host)}, max_queue=None) as socket:
        for id, key in enumerate("echo abcdefghijklmnopqrstuvwxyz | tr a-z A-Z\r"):
            ask(socket, id, "type_in_terminal", chat=chat, text=key)
        shown(host, chat, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")

    typing = f"""lookout call type_in_terminal '{{"chat": "{chat}", "text": "x"}}'"""
    model.script(
        call("Bash", command=f"{typing}; env -u LOOKOUT_MARK LOOKOUT_HOME={host.home} lookout token")
    )
    host.say(chat, "Use the terminal.")
    assert model.requests[-1].results[0].count("Only the user can call") == 2

    host.call("stop", chat=chat)
    assert len(enter(host, chat, "seq 100000; echo end$((2+2))", "end4").string) < 700_000
    with host.watch("watch_terminal", chat=chat) as watch:
        assert 1000 < len(watch.next()["text"]) <= LONGEST
        host.call("type_in_terminal", chat=chat, text="exit 3\r")
        assert watch.until(lambda update: update["exitCode"] is not None)[-1]["exitCode"] == 3


@pytest.mark.parametrize("ending", ["close_terminal", "archive", "delete_thread", "shut_down", "kill"])
def test_a_terminal_takes_its_programs_with_it(host, new_host, repo, ending):
    host = new_host() if ending in ("shut_down", "kill") else host
    chat = host.run(repo)["chat"]
    host.call("open_terminal", chat=chat)
    pids = enter(host, chat, "sleep 600 & echo pids=$$,$!", r"pids=(\d+),(\d+)\r").groups()
    if ending == "kill":
        host.kill()
    else:
        host.call(ending, **{"archive": {"chats": [chat]}, "shut_down": {}}.get(ending, {"chat": chat}))
    eventually(lambda: not any(is_alive(int(pid)) for pid in pids), "the terminal's programs to end")


async def test_typing_shows_even_when_it_starts_like_a_secret():
    redactor = Redactor()
    redactor.add({"sk-0123456789abcdef": "KEY"})
    output = Scrollback(redactor)
    for key, expected in ((b"s", "s"), (b"k", "sk"), (b"i", "ski"), (b" sk-01234567", "ski sk-0123")):
        output.feed(key)
        while output.since(0)[0] != expected:
            await asyncio.wait_for(output.grown(), 30)
    output.feed(b"89abcdef \xc3")
    output.feed(b"\xa9")
    assert output.since(0) == ("ski sk-0123[secret:KEY] é", True)
