"""What a machine shows of the others."""

import json
import sqlite3
from contextlib import closing, contextmanager

from tests.support.host import eventually

KINDS = ("agent", "chat", "project", "section")


class Sidebar:
    """Applies updates as a window would."""

    def __init__(self, watch):
        self.watch, self.rows, self.changed, self.machines = watch, {}, set(), {}
        while self.step()["more"]:
            pass

    def step(self):
        update = self.watch.next()
        self.rows = {} if update["reset"] else self.rows
        self.rows |= {row[kind]: row for kind in KINDS for row in update[f"{kind}s"]}
        for id in update["removed"]:
            self.rows.pop(id, None)
        self.changed.update(update["changed"])
        self.machines = {each["name"]: each for each in update["machines"] or self.machines.values()}
        return update

    def until(self, wanted):
        while not wanted():
            self.step()

    def row(self, id, **fields):
        self.until(lambda: id in self.rows and fields.items() <= self.rows[id].items())
        return self.rows[id]


@contextmanager
def sidebar_of(host):
    with host.watch("watch_sidebar") as watch:
        yield Sidebar(watch)


def listed(host, id, **fields):
    """A row of the host's sidebar, once it has these fields."""
    with sidebar_of(host) as sidebar:
        return sidebar.row(id, **fields)


def saved(host, id, *, of=None, **fields):
    """Wait until the host's own database has another machine's row, with these fields."""

    def has():
        with closing(sqlite3.connect(f"file:{host.home}/lookout.db?mode=ro", uri=True)) as db:
            found = db.execute("SELECT machine, row FROM directory WHERE id = ?", [id]).fetchall()
        rows = [json.loads(row) for machine, row in found if of is None or machine == of.id]
        return any(fields.items() <= row.items() for row in rows)

    eventually(has, "the directory to be saved")
