"""An agent that has been used for a while, and ways to look at what it has."""

import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil

from lookout.moves.rows import owned
from lookout.store.database import Database
from tests.support.host import eventually
from tests.support.model_server import call

TOKEN, PASSWORD = "tok_0f1e2d3c4b5a6978", "correct horse battery"
PHOTO = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"


def live_in(host, name, **profile):
    """With a turn that changed files, a subagent, a memory, a routine in its own chat, a secret and a login."""
    agent = host.call("create_agent", name=name, instructions="Keep the lighthouse.", **profile)
    id, home = agent["agent"], Path(agent["home"])
    host.call("set_secret", agent=id, name="TOKEN", value=TOKEN)
    host.call("save_login", agent=id, site="https://example.org", username="keeper", password=PASSWORD)
    host.call("set_photo", agent=id, data=PHOTO)
    host.call("save_memory", agent=id, text="The lamp is lit at dusk.")
    host.call("set_limits", agent=id, dayTokens=5_000_000)
    (home / "log.txt").write_text("before\n")
    host.model.script(
        call("Write", path="log.txt", content="after\n"),
        call("Task", prompt=f"count the gulls for {name}"),
        "The zeppelin passed.",
        when=f"begin, {name}",
    )
    assert host.say(agent["chat"], f"begin, {name}")["reply"] == "The zeppelin passed."
    hourly = {"schedule": {"everyMinutes": 60}, "runsIn": "own"}
    routine = host.call("create_routine", agent=id, name="Rounds", prompt="Do the rounds.", **hourly)[
        "routine"
    ]
    host.call("run_routine", routine=routine)
    host.settled(host.call("routine", routine=routine)["ownChat"])
    (home / "bin" / "empty").mkdir(parents=True)
    (home / "bin" / "run").write_bytes(os.urandom(600_000))
    (home / "bin" / "run").chmod(0o751)
    (home / os.fsdecode(b"caf\xe9 \n.txt")).touch()
    (home / "latest").symlink_to("bin/run")
    (home / "bin").chmod(0o555)
    return agent | {"routine": routine}


def tree(folder):
    def about(path):
        if path.is_symlink():
            return path.readlink()
        found = path.stat()
        return found.st_mode, path.is_file() and (found.st_mtime_ns, path.read_bytes())

    return {str(path.relative_to(folder)): about(path) for path in Path(folder).rglob("*")}


def rows(host, agent):
    """How many rows the agent has in each table that travels."""
    with closing(Database(host.home / "lookout.db")) as db:
        counts = {
            table: db.value(f"SELECT count(*) FROM {table} WHERE {condition}", agent)
            for table, condition in owned(db, local=False).items()
        }
    return {table: count for table, count in counts.items() if count}


def query(host, sql, *values):
    with closing(sqlite3.connect(host.home / "lookout.db")) as db:
        return db.execute(sql, values).fetchall()


def leftovers(host):
    return list((host.home / "moves").glob("*"))


def end_of_move(source, agent):
    with source.watch("watch_move", agent=agent, machine=source.name) as watch:
        return watch.until(lambda state: state["phase"] in ("landed", "cancelled", "failed"))[-1]


def move(source, agent, target):
    source.call("move_agent", agent=agent, to=target.name)
    assert (state := end_of_move(source, agent))["phase"] == "landed", state
    eventually(lambda: not target.call("agent", agent=agent, machine=target.name)["move"], "it to settle in")


def arm(host, step):
    (host.user_home / "tripwire").write_text(step)


def tripped(host):
    eventually(lambda: psutil.Process(host.pid).status() == psutil.STATUS_STOPPED, "the step to be reached")


def go_on(host):
    os.kill(host.pid, signal.SIGCONT)


def write_to(host, sender, to, text):
    """Has an agent send a message."""
    host.model.script(call("Steer", to=to, message=text), when=f"send {text}")
    host.say(sender["chat"], f"send {text}")
