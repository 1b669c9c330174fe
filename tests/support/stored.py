"""Fills a stopped host's database with copies of the chats and agents that it has."""

import sqlite3
from contextlib import closing

from lookout.system.ids import new_id

_OF_A_CHAT = ("chats", "turns", "entries", "inbox", "worktrees")


def grow(home, chats, agents):
    """Up to this many projects' chats and agents, all read. Each copy has its original's turns and log."""
    with closing(sqlite3.connect(home / "lookout.db")) as db, db:
        db.execute("UPDATE chats SET unread = 0")
        originals = [row[0] for row in db.execute("SELECT chat FROM chats WHERE project NOT NULL")]
        for number in range(len(originals), chats):
            _copy_chat(db, originals[number % len(originals)], new_id())
        originals = db.execute("SELECT agent, chat FROM agents").fetchall()
        for number in range(len(originals), agents):
            (original, its_chat), agent, chat = originals[number % len(originals)], new_id(), new_id()
            names = {"name": f"Agent {number}", "name_key": f"agent {number}"}
            _copy(db, "agents", "agent", original, agent=agent, chat=chat, position=number + 1, **names)
            _copy_chat(db, its_chat, chat)
            folder = f"agents/{agent}/home"
            (home / folder).mkdir(parents=True)
            sql = "UPDATE chats SET agent = ?1, payer = ?1, title = ?2, folder = ?3 WHERE chat = ?4"
            db.execute(sql, [agent, names["name"], folder, chat])
            db.execute("UPDATE turns SET reply = ? || ' ' || reply WHERE chat = ?", [f"{number}:", chat])


def _copy_chat(db, original, chat):
    for table in _OF_A_CHAT:
        _copy(db, table, "chat", original, chat=chat, **({"id": None} if table == "entries" else {}))


def _copy(db, table, key, original, /, **changes):
    columns = [each[0] for each in db.execute(f"SELECT * FROM {table} LIMIT 0").description]
    values = ", ".join(f":{name}" if name in changes else name for name in columns)
    db.execute(
        f"INSERT INTO {table} SELECT {values} FROM {table} WHERE {key} = :original",
        changes | {"original": original},
    )
