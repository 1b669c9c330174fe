"""The sidebar's watch, and what an agent's row says."""

import sqlite3
from contextlib import closing

import pytest

from lookout.agents.sidebar import RECENT
from lookout.system.plain import first_line
from tests.support.model_server import Hold, call, fail

KINDS = ("agent", "chat", "project", "section")


class Mirror:
    """Applies updates as a window would, and fails on a repeat."""

    def __init__(self, watch):
        self.watch, self.rows, self.changed = watch, {}, set()
        self.opening = [self.step()]
        assert self.opening[0]["reset"]
        while self.opening[-1]["more"]:
            self.opening.append(self.step())

    def step(self):
        update = self.watch.next()
        if update["reset"]:
            self.rows = {}
        for kind in KINDS:
            for row in update[f"{kind}s"]:
                assert self.rows.get(row[kind]) != row
                self.rows[row[kind]] = row
        for id in update["removed"]:
            del self.rows[id]
        self.changed.update(update["changed"])
        return update

    def until(self, id, **fields):
        while id not in self.rows or any(self.rows[id][name] != value for name, value in fields.items()):
            self.step()
        return self.rows[id]

    def agrees_with(self, host):
        """Catch up, then compare with a watch that starts now."""
        self.until(host.call("create_section", name=f"Marker {len(self.rows)}")["section"])
        with host.watch("watch_sidebar") as watch:
            fresh = Mirror(watch).rows
        return {id: self.rows.get(id) for id in fresh} == fresh


def test_an_agents_row_follows_it(host, model):
    agent = host.call("create_agent")
    id, chat = agent["agent"], agent["chat"]
    model.script(
        call("Write", path="AGENTS.md", content="Watch the build."),
        writing := Hold(call("AskUser", question="Which branch?")),
        "## **Main** is `green`. See [the log](https://example.org).\n\nMore below.",
        fail("rejected"),
    )
    with host.watch("watch_sidebar") as watch:
        sidebar = Mirror(watch)
        assert sidebar.until(id)["status"] == "" and chat not in sidebar.rows
        host.call("steer", chat=chat, message="Go.")
        sidebar.until(id, status="Editing files")
        assert writing.reached.wait(60)
        row = sidebar.until(id, instructionsVersion=host.call("agent", agent=id)["instructionsVersion"])
        assert row["instructionsVersion"] != agent["instructionsVersion"] and row["mood"] == "busy"
        assert sidebar.until(id, status="Thinking")["status"] == host.call("check", chat=chat)["doing"]
        writing.release()
        assert sidebar.until(id, status="Waiting for you")["needsYou"]
        host.call("steer", chat=chat, message="main")
        row = sidebar.until(id, state="done", unread=True)
        assert (row["status"], row["said"], row["mood"]) == ("Main is green. See the log.", True, "idle")
        host.call("mark_agent_read", agent=id)
        sidebar.until(id, unread=False)
        failed = host.say(chat, "Again.")
        assert sidebar.until(id, mood="sad")["status"] == failed["error"]["message"]
        host.call("token")
        host.call("delete_agent", agent=id)
        assert sidebar.agrees_with(host) and id not in sidebar.rows and "devices" in sidebar.changed


def test_a_chat_names_the_agent_that_it_is_messaging(host, model):
    chat, _ = (host.call("create_agent", name=name)["chat"] for name in ("Caller", "Callee"))
    model.script(call("Steer", to="callee", message="Hello."), held := Hold(), when="Greet")
    with host.watch("watch_chat", chat=chat, limit=0) as watch:
        watch.next()
        host.call("steer", chat=chat, message="Greet them.")
        watch.until(lambda update: update["chat"] and update["chat"]["doing"] == "Messaging Callee")
    assert held.reached.wait(60)
    held.release()
    assert host.settled(chat)["doing"] is None
    for name in ("Caller", "Callee"):
        host.call("delete_agent", agent=name)


def test_thousands_of_chats_make_a_short_sidebar_that_stays_in_step(new_host, repo):
    host = new_host()
    first = host.run(repo)
    host.kill()
    with closing(sqlite3.connect(host.home / "lookout.db")) as db, db:
        db.row_factory = sqlite3.Row
        row = dict(db.execute("SELECT * FROM chats").fetchone())
        copies = [row | {"chat": f"old{n}", "updated": n, "unread": n == 7, "turn": 0} for n in range(2500)]
        db.executemany(f"INSERT INTO chats VALUES ({', '.join(':' + name for name in row)})", copies)
    with host.start().watch("watch_sidebar") as watch:
        sidebar = Mirror(watch)
        assert len(sidebar.rows) == 1 + RECENT + 1 and "old7" in sidebar.rows
        assert sidebar.rows[first["project"]]["chats"] == 2501
        host.call("archive", chats=[first["chat"], "old2499"])
        assert sidebar.agrees_with(host) and first["chat"] not in sidebar.rows
        host.say("old3", "Wake up.")
        host.call("delete_thread", chat="old100")
        host.call("configure_project", project=first["project"], name="Renamed")
        assert sidebar.agrees_with(host) and sidebar.rows["old3"]["state"] == "done"
        host.call("delete_project", project=first["project"])
        assert sidebar.agrees_with(host) and all("position" in row for row in sidebar.rows.values())


@pytest.mark.parametrize(
    ("markdown", "line"),
    [
        ("\n\n- *One* item\n- two", "One item"),
        ("```sh\nls\n```\nThat lists them.", "That lists them."),
        ("```sh\nls -l\n```", "ls -l"),
        ("snake_case_name & <b>2 * 3</b>\nnext", "snake_case_name & <b>2 * 3</b>"),
        ("word " * 200, ("word " * 80).strip()),
    ],
)
def test_the_first_line_is_plain_text(markdown, line):
    assert first_line(markdown) == line
