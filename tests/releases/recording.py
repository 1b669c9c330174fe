"""Makes this version's fixture, for scripts/record-release."""

import gzip
import json
import lzma
import shutil
import socket
import sqlite3
import sys
import tarfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import lookout
from tests.releases import stored
from tests.releases.living import Life
from tests.releases.names import promised
from tests.support.google import Google
from tests.support.guarded_server import GuardedServer
from tests.support.host import eventually
from tests.support.machines import Machines

ROOT = Path("/tmp").resolve() / "lookout-release"
"""The same for everyone, since the paths in a sealed archive can't be changed afterwards."""
OF_THE_HOST = """agents fleet projects sections providers runtimes routines memories rules skills plugins connectors
    connector_activity gmail training channels notifications apps app_actions devices usage usage_local time_zone
    team_controls capacity agent_activity tasks worktrees new_chat_draft recovery_key waiting_mail"""
OF_A_PROJECT = "memories skills connectors workflows"
OF_AN_AGENT = "agent secrets logins limits memories memory_switches skills sandbox runtime_mail"
OF_A_CHAT = "check entries checkpoints agent_messages"


class Folders:
    def mktemp(self, name):
        (ROOT / name).mkdir()
        return ROOT / name


def live(host, machines, google):
    life = Life(host, ROOT)
    life.settings()
    life.a_project()
    life.agents()
    with GuardedServer() as guarded:
        life.connectors(guarded, google)
    life.chats()
    life.teamwork()
    life.routines()
    life.access()
    life.another_machine(machines)
    life.unfinished_work()
    return life.kept


def questions(host, kept):
    here = [each for each in host.call("agents")["agents"] if each["machine"] == "laptop"]
    chats = [each for gone in (False, True) for each in host.call("fleet", archived=gone)["chats"]]
    chats = {each["chat"] for each in chats + here if each["machine"] == "laptop"}
    chats |= {each["chat"] for each in host.call("tasks")["tasks"]}
    yield from ((name, {}) for name in OF_THE_HOST.split())
    yield from ((name, {"archived": True}) for name in ("agents", "fleet"))
    yield from ((name, {"project": str(ROOT / "project")}) for name in OF_A_PROJECT.split())
    yield from ((name, {"agent": each["name"]}) for each in here for name in OF_AN_AGENT.split())
    yield from ((name, {"chat": chat}) for chat in sorted(chats) for name in OF_A_CHAT.split())
    yield from (("routine", {"routine": each["routine"]}) for each in host.call("routines")["routines"])
    yield "photo", {"agent": "Wren"}
    yield "search", {"query": "greeting"}
    yield "changes", {"chat": kept["greeting"], "turn": 1}
    yield "changes", {"chat": kept["worktree"], "scope": "branch"}
    yield "connector_credentials", {"connector": "ops", "agent": "Wren"}


def from_state(operation, answer):
    """An answer, less what comes from the program or the machine."""
    fields = {"apps": ["apps"], "capacity": ["projects"], "gmail": ["clientId", "accounts"]}
    own = {
        "runtimes": lambda row: row["added"],
        "skills": lambda row: row["source"] != "built_in",
        "plugins": lambda row: row["state"] != "built_in",
    }
    if operation in own:
        return {operation: list(filter(own[operation], answer[operation]))}
    return {field: answer[field] for field in fields.get(operation, answer)}


def settle(host):
    """Let what waits on a short timer happen, so that nothing changes as the fixture is opened."""

    def none_is_due():
        with closing(sqlite3.connect(host.home / "lookout.db")) as db:
            return db.execute("SELECT min(due) FROM timers").fetchone()[0] > now_at(host)

    for _ in range(2):
        host.advance(400)
        eventually(none_is_due, "the timers to fire")
    host.restart()


def now_at(host):
    return datetime.fromisoformat(host.call("status")["now"]).timestamp()


def pack(host, target):
    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return None if member.name.endswith((".sample", ".log", "host.lock", "/logs", "/pid")) else member

    with closing(sqlite3.connect(host.home / "lookout.db")) as db:
        db.execute("VACUUM")
        empty = [name for name in stored.tables(db) if not db.execute(f'SELECT 1 FROM "{name}"').fetchone()]
        print(f"Of {len(stored.tables(db))} tables, these are empty: {', '.join(empty)}")
    with tarfile.open(target, "w:xz") as tar:
        for name in ("user/.lookout", "project"):
            tar.add(ROOT / name, name, filter=anonymous)


def record(folder):
    google, machines = Google(), Machines(Folders())
    host = stored.host_in(ROOT, google).start()
    try:
        kept = live(host, machines, google)
        settle(host)
        host.call("export_agent", agent="Wren", path=str(folder / stored.ARCHIVE))
        host.call("backup", to=str(folder / stored.BACKUP))
        now = now_at(host)
        answers = [
            [name, given, from_state(name, host.call(name, **given))] for name, given in questions(host, kept)
        ]
    finally:
        host.close()
        machines.close()
    pack(host, folder / stored.STATE)
    planes = [f"127.0.0.1:{port}" for port in (machines.port, host.proxy.port)]
    places = {"root": str(ROOT), "modelServer": host.model.url, "planeAddresses": planes}
    texts = {
        stored.RECORD: json.dumps({"now": now, **places, "kept": kept, "answers": answers}, indent=1),
        stored.NAMES: "\n".join(sorted(promised())) + "\n",
    }
    for name, text in texts.items():
        (folder / name).write_bytes(lzma.compress(text.encode()))


def check_anonymous(folder):
    own = {str(Path(__file__).parents[2]), sys.prefix, f"{Path.home()}/", socket.gethostname()}
    for file in folder.glob("*.[gx]z"):
        data = (lzma if file.suffix == ".xz" else gzip).decompress(file.read_bytes())
        for name in own:
            if len(name) > 5 and (at := data.find(name.encode())) >= 0:
                sys.exit(f"{file.name} names this machine: {data[max(at - 100, 0) : at + 100]}")


def main():
    target = stored.FOLDER / lookout.__version__
    if target.exists() and "--again" not in sys.argv:
        sys.exit(f"{target} exists. Raise the version, or add --again if this one has not been released.")
    ROOT.mkdir()
    try:
        (made := ROOT / "made").mkdir()
        record(made)
        check_anonymous(made)
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(made, target, copy_function=shutil.copyfile)
    finally:
        shutil.rmtree(ROOT)


if __name__ == "__main__":
    main()
