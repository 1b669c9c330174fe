"""An agent's archive, as a list of its records under a good seal."""

import json
import os
import tempfile
from contextlib import closing
from pathlib import Path

from lookout.agents.roster import Agent
from lookout.chats.cause import LOOKOUT
from lookout.chats.records import Chat
from lookout.moves.archive import FOLDER, Unpacking, record
from lookout.moves.sealing import sealed
from lookout.store.database import _stored
from lookout.store.migrations import known_migrations
from tests.fuzz.harness import parser, storable

KEY, AGENT, CHAT = bytes(32), "a" * 20, "c" * 20
MANIFEST = {
    **dict.fromkeys(("name", "machine", "home", "version", "section"), "x"),
    "agent": AGENT,
    "made": "2027-01-31T09:00:00Z",
    "generation": 1,
    "size": 10,
    "projects": [{"project": "p", "name": "P"}],
    "secrets": {"slot": "NAME"},
    "outwardLinks": {"home/out": "/"},
    "commands": ["make"],
}


def table(name, row):
    return [["table", name, list(row)], ["row", [_stored(value) for value in row.values()]]]


RECORDS = [
    ["manifest", MANIFEST],
    *table("agents", dict(Agent(agent=AGENT, name="Hazel", chat=CHAT), name_key="hazel")),
    *table("chats", dict(Chat(chat=CHAT, agent=AGENT, folder="x", title="Hazel", started_by=LOOKOUT))),
    ["folder", "home", 0o700],
    ["folder", "home/a", 0o700],
    ["file", "home/a/b", 0o644, 0],
    ["link", "home/a/c", "../a/b"],
    ["end"],
]


def pieces_of(data):
    """What is no list of records is taken as raw bytes."""
    try:
        heads = [list(head) for head in json.loads(data)]
        heads[0][1].setdefault("migrations", list(known_migrations()))
        return [record(*head) + (b"\0\0\0\1x\0\0\0\0" if head[:1] == ["file"] else b"") for head in heads]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return [data]


@parser(json.dumps(RECORDS))
def exports(data):
    """Nothing is written outside the stage, no link leads out, and the manifest can be shown."""
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder).resolve() / "stage"
        with closing(Unpacking(stage, lambda _: KEY)) as unpacking:
            try:
                unpacking.feed(b"".join(sealed("key", KEY, pieces_of(data))))
                storable(unpacking.finish())
            finally:
                assert list(stage.parent.iterdir()) == [stage]
        for path in (stage / FOLDER).rglob("*"):
            assert Path(os.path.realpath(path)).is_relative_to(stage / FOLDER)
