"""A release's fixture on disk, and how to open it somewhere else and at another time than it was made."""

import json
import lzma
import re
import sqlite3
import sys
import tarfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.connector import __file__ as CONNECTOR
from tests.support.host import Host
from tests.support.model_server import ModelServer
from tests.support.runtime import AGENT

FOLDER = Path(__file__).parent
STATE, RECORD, NAMES = "state.tar.xz", "record.json.xz", "names.txt.xz"
ARCHIVE, BACKUP = "Wren.lookout-agent", "backup.tar.gz"


def releases():
    return sorted(path.parent for path in FOLDER.glob(f"*/{STATE}"))


def read(file):
    return lzma.decompress(file.read_bytes()).decode()


def host_in(root, google):
    """A host whose stored connector and runtime are found on its PATH, so that no record names a checkout."""
    host = Host(root, LOOKOUT_GOOGLE_URL=google.url)
    host.model, host.name, host.proxy, host.arguments = ModelServer(), "laptop", None, ["--name=laptop"]
    tools = root / "tools"
    for folder in ("connector", "agent/script", "agent/jobs"):
        (tools / folder).mkdir(parents=True)
    for name, program in {"connector": CONNECTOR, "agent": AGENT}.items():
        (tools / f"toy-{name}").write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -I -S "{program}" "{tools / name}"\n'
        )
        (tools / f"toy-{name}").chmod(0o755)
    host.env["PATH"] = f"{tools}:{host.env['PATH']}"
    return host


def unpack(release, root, host, plane):
    """Returns the release's record. Its folders, its model server and its plane's addresses are replaced with those
    of today, there and in the state, and the host's clock is set back to the moment of the answers."""
    then = json.loads(read(release / RECORD))
    places = {then["root"]: str(root), then["modelServer"]: host.model.url}
    places |= dict.fromkeys(then["planeAddresses"], plane)
    pattern = re.compile("|".join(map(re.escape, places)))

    def moved(text):
        return pattern.sub(lambda found: places[found[0]], text)

    with tarfile.open(release / STATE) as tar:
        tar.extraction_filter = lambda member, _: member
        tar.extractall(root)
    for link in [*root.glob("*/.git/worktrees/*/gitdir"), *host.home.glob("worktrees/**/.git")]:
        link.write_text(moved(link.read_text()))
    with closing(sqlite3.connect(host.home / "lookout.db")) as db, db:
        db.create_function("moved", 1, moved)
        for table, column in _columns(db):
            db.execute(
                f'UPDATE "{table}" SET "{column}" = moved("{column}") WHERE typeof("{column}") = \'text\''
            )
        db.execute(
            "UPDATE settings SET value = ? WHERE name = 'test_clock_offset'", [then["now"] - time.time()]
        )
    return json.loads(moved(read(release / RECORD)))


def tables(db):
    """But for the search index, which SQLite keeps."""
    return [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%-- scope:%'")]


def _columns(db):
    every = [(table, row[1]) for table in tables(db) for row in db.execute(f'PRAGMA table_info("{table}")')]
    return [each for each in every if each != ("entries", "words")]
