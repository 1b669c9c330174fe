"""Agents on several machines, each answered from a script of its own wherever it runs."""

import sqlite3
from contextlib import closing, contextmanager
from itertools import count

from lookout.plane.post import MOST_WAITING
from tests.support.host import eventually
from tests.support.model_server import call


def ask(to, message):
    return call("Steer", to=to, message=message, ask=True)


def tell(to, message):
    return call("Steer", to=to, message=message)


class Crew:
    def __init__(self, machines, hosts):
        self.machines, self.hosts = machines, hosts
        self.scripts, self.chats, self.ids = {}, {}, {}
        self._orders, self._numbers = {}, count()
        for host in hosts:
            host.model.reset()
            host.model.script(*[self._answer] * 2000)

    def _answer(self, seen):
        ordered = (steps for words, steps in list(self._orders.items()) if steps and words in seen.text)
        steps = next(ordered, None) or self.scripts.get(_name_in(seen))
        step = steps.pop(0) if steps else "Done."
        return step(seen) if callable(step) else step

    def add(self, host, name, *steps, **profile):
        agent = host.call("create_agent", name=name, **profile)
        self.scripts[name], self.chats[name], self.ids[name] = list(steps), agent["chat"], agent["agent"]
        for other in self.hosts:
            with other.watch("watch_sidebar") as sidebar:
                sidebar.until(lambda update: agent["agent"] in str(update["agents"]))
        return agent["chat"]

    def do(self, host, name, *steps):
        """Have an agent take these steps in a turn of the user's. Returns what the last one's tools said.
        The steps go with the message, so a turn that news starts meanwhile doesn't take them."""
        results, words = [], f"Go on, order {next(self._numbers)}."
        self._orders[words] = [*steps, lambda seen: results.append(seen.last) or ""]
        host.call("steer", chat=self.chats[name], message=words, queue=True)
        eventually(lambda: results, f"{name} to take its steps")
        host.settled(self.chats[name])
        return results[0]

    def seen(self, name):
        return [seen for host in self.hosts for seen in host.model.requests if _name_in(seen) == name]

    def heard(self, name, words):
        """The agent's first request whose newest part has these words."""
        return eventually(lambda: next((each for each in self.seen(name) if words in each.last), None), words)

    def read(self, host, name):
        """The messages that other agents got to it, in order."""
        messages = host.entries(self.chats[name], "message")
        return [each["text"] for each in messages if each["sender"]["kind"] == "agent"]

    def at_rest(self):
        """No mail is on its way, and nothing runs."""

        def quiet():
            return not any(
                host.call("waiting_mail")["machines"]
                or any(
                    row["state"] in ("running", "queued")
                    for row in host.call("fleet", machine=host.name)["chats"]
                )
                for host in self.hosts * 2
            )

        eventually(quiet, "every machine to come to rest")

    def posted(self, host):
        """Wait until the plane has all of its mail, so that it can go away."""

        def unposted():
            with closing(sqlite3.connect(f"file:{host.home}/lookout.db?mode=ro", uri=True)) as db:
                return db.execute("SELECT 1 FROM outgoing_post WHERE NOT posted").fetchone()

        eventually(lambda: not unposted(), f"{host.name} to post its mail")

    def offline(self, host, *seen_from):
        eventually(lambda: not any(is_online(each, host) for each in seen_from), f"{host.name} to go offline")

    def disband(self):
        for host in self.hosts:
            host.proxy.mend()
            if host.process.poll() is not None:
                host.start()
        self.machines.settle(*self.hosts)
        for host in self.hosts:
            host.call("configure_machine", drain=False)
            for archived in (False, True):
                for agent in host.call("agents", archived=archived, machine=host.name)["agents"]:
                    host.call("delete_agent", agent=agent["agent"])
        self.hosts[0].call("resume")
        eventually(lambda: not any(map(_has_leftovers, self.hosts)))


@contextmanager
def full_of_mail(host, receiver):
    """As if all the mail that may wait for a machine, to which some has been sent, did."""

    def pile_up(size):
        with closing(sqlite3.connect(host.home / "lookout.db", timeout=60)) as db, db:
            db.execute("UPDATE post_numbers SET bytes = bytes + ? WHERE machine = ?", (size, receiver.id))

    pile_up(MOST_WAITING)
    try:
        yield
    finally:
        pile_up(-MOST_WAITING)


def _has_leftovers(host):
    return host.call("agents")["agents"] or host.call("team_controls")["allPaused"]


def is_online(host, other):
    return any(each["online"] for each in host.call("plane")["members"] if each["machine"] == other.id)


def _name_in(seen):
    return seen.system.partition("Your name is ")[2].partition(".")[0]
