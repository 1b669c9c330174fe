"""Start-up and the sidebar with much stored, against a tenth of it: `python -m bench.size`."""

import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from lookout.system.ids import new_id
from tests.support.host import Host, make_repository
from tests.support.model_server import ModelServer, call

SIZES = ((1_000, 50), (10_000, 500))
"""Chats and agents."""
PROJECTS = 5
ROUNDS = 7


def fill(host: Host, folder: Path, chats: int, agents: int) -> None:
    """One real chat in each project, copied row by row."""
    models = []
    for number in range(PROJECTS):
        host.model.script(call("Bash", command="seq 200"), "It counts to 200.")
        models.append(host.run(make_repository(folder / f"project{number}"))["chat"])
    for number in range(agents):
        host.call("create_agent", name=f"Agent {number}")
    host.kill()
    copies = [(new_id(), models[number % PROJECTS]) for number in range(chats - PROJECTS)]
    with closing(sqlite3.connect(host.home / "lookout.db")) as db, db:
        db.execute("UPDATE chats SET unread = 0")
        for table in ("chats", "turns", "entries", "inbox"):
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            rest = ", ".join(name for name in names if name != "chat" and (table, name) != ("entries", "id"))
            db.executemany(
                f"INSERT INTO {table} (chat, {rest}) SELECT ?, {rest} FROM {table} WHERE chat = ?",
                copies,
            )


def measure(host: Host, agents: int) -> dict[str, float]:
    began = time.monotonic()
    host.start()
    figures = {"start-up": time.monotonic() - began}
    time.sleep(3)  # The web server loads after the host answers.
    began = time.monotonic()
    with host.watch("watch_sidebar") as watch:
        seen = len(watch.next()["agents"])
        figures["the sidebar's first rows"] = time.monotonic() - began
        while seen < agents:
            seen += len(watch.next()["agents"])
        figures["all its rows"] = time.monotonic() - began
    host.kill()
    return figures


def main() -> None:
    medians = []
    for chats, agents in SIZES:
        with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
            host = Host(Path(folder), server).start()
            try:
                fill(host, Path(folder), chats, agents)
                runs = [measure(host, agents) for _ in range(ROUNDS)]
            finally:
                host.close()
        medians.append({key: statistics.median(run[key] for run in runs) * 1000 for key in runs[0]})
    small, large = medians
    for key in small:
        print(f"{key}: {small[key]:.0f} ms, then {large[key]:.0f} ms ({large[key] / small[key]:.2f} times)")


if __name__ == "__main__":
    main()
