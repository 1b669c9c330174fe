"""An agent on a real host, with short ways to make its routines, move time and read what came of it."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from lookout.system.shapes import rfc3339
from tests.support.host import eventually

MINUTE, HOUR, DAY = 60, 3600, 86400


def seconds(moment):
    return datetime.fromisoformat(moment).timestamp()


class Rig:
    def __init__(self, host, name="Scout"):
        self.host = host
        made = host.call("create_agent", name=name)
        self.agent, self.chat, self.home = made["agent"], made["chat"], Path(made["home"])

    def now(self):
        return seconds(self.host.call("advance_clock", seconds=0)["now"])

    def go_to(self, moment):
        self.host.advance(max((seconds(moment) if isinstance(moment, str) else moment) - self.now(), 0))

    def off_for(self, duration):
        """Kill the host, let time pass, and start it."""
        self.host.kill()
        with closing(sqlite3.connect(self.host.home / "lookout.db")) as db, db:
            [(offset,)] = db.execute("SELECT value FROM settings WHERE name = 'test_clock_offset'")
            moved = json.dumps(json.loads(offset) + duration)
            db.execute("UPDATE settings SET value = ? WHERE name = 'test_clock_offset'", [moved])
        self.host.start().advance(0)

    def once_in(self, duration):
        return {"at": rfc3339(self.now() + duration)}

    def create(self, schedule=None, name="Watch", prompt="Look around.", **given):
        schedule = schedule or {"everyMinutes": 60}
        return self.host.call(
            "create_routine", agent=self.agent, name=name, prompt=prompt, schedule=schedule, **given
        )

    def read(self, routine):
        return self.host.call("routine", routine=routine["routine"])

    def change(self, routine, **given):
        return self.host.call("configure_routine", routine=routine["routine"], **given)

    def rested(self, routine):
        """Its detail, once it has no run going."""
        return eventually(lambda: not (read := self.read(routine))["running"] and read, "its run to end")

    def come_due(self, routine):
        self.go_to(self.read(routine)["fires"][0])

    def fire(self, routine):
        """Go to its next time. Gives what became of it."""
        self.come_due(routine)
        return self.rested(routine)["runs"][0]

    def states(self, routine):
        return [run["state"] for run in reversed(self.rested(routine)["runs"])]

    def rows(self, topic, chat=None):
        return [entry for entry in self.host.entries(chat or self.chat, "notice") if entry["topic"] == topic]

    def notified(self):
        own = {
            self.chat,
            *(each["ownChat"] for each in self.host.call("routines", agent=self.agent)["routines"]),
        }
        found = self.host.call("notifications")["notifications"]
        return [each for each in reversed(found) if each["chat"] in own and "outine" in each["title"]]
