"""The archive's reader, given what no Lookout would write."""

import json
import os
import random
import shutil
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from lookout.account.keys import derive_from_recovery_key
from lookout.moves import rows
from lookout.moves.archive import FOLDER, ROWS, Unpacking, record
from lookout.moves.files import PURPOSE
from lookout.moves.sealing import FRAME, Opener, sealed
from lookout.store.migrations import known_migrations
from lookout.system.errors import Refusal

KEY = bytes(32)
END = record("end")


@pytest.fixture(scope="module")
def plain(_shared_host, tmp_path_factory):
    """The records of a small, real agent, without the last."""
    host = _shared_host
    agent = host.call("create_agent", name="Specimen", instructions="Hold still.")
    path = host.call("export_agent", agent="Specimen", path=str(tmp_path_factory.mktemp("file")))["path"]
    host.call("delete_agent", agent=agent["agent"])
    key = derive_from_recovery_key(host.call("recovery_key")["recoveryKey"], PURPOSE)
    return b"".join(Opener(lambda _: key).feed(Path(path).read_bytes())).removesuffix(END)


@pytest.fixture
def unpack(tmp_path):
    """Unpacks sealed bytes, and checks that nothing was written beside the stage."""
    stages = (tmp_path / "stages" / str(number) for number in count())

    def unpack(archive, step=1 << 20):
        shutil.rmtree(tmp_path / "stages", ignore_errors=True)
        with closing(Unpacking(stage := next(stages), lambda _: KEY)) as unpacking:
            try:
                for start in range(0, len(archive), step):
                    unpacking.feed(archive[start : start + step])
                unpacking.finish()
            finally:
                assert {*tmp_path.iterdir(), *stage.parent.iterdir()} == {stage.parent, stage}
        return stage

    return unpack


def seal(*records):
    return b"".join(sealed("key", KEY, records))


def file(path, content=b"x"):
    return record("file", path, 0o4755, 0) + len(content).to_bytes(4) + content + bytes(4)


def link(path, target):
    return record("link", path, target)


def split(plain):
    size = int.from_bytes(plain[:4])
    return json.loads(plain[4 : 4 + size])[1], plain[4 + size :]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([file("../escaped")], "leads out"),
        ([file("home/../../../escaped")], "leads out"),
        ([file("/escaped")], "leads out"),
        ([record("folder", "home/..", 0o755)], "leads out"),
        ([link("home/up", "../..")], "leads out"),
        ([link("home/root", "/")], "leads out"),
        ([link("memory", "home")], "leads out"),
        ([link("home/back", f"../../{FOLDER}/home")], "leads out"),
        ([link("home/top", ".."), link("home/above", "top/..")], "leads out"),
        ([link("home/top", ".."), file("home/top/through")], "leads out"),
        ([file("home/AGENTS.md")], "twice"),
        ([record("device", "home/null")], "not part of an agent"),
        ([record("table", "vault", ["slot"])], "doesn't keep"),
        ([record("table", "credentials", ["id"])], "doesn't keep"),
        ([record("table", "drafts", ["chat) VALUES (1); --"])], "doesn't keep"),
        ([record("table", "drafts", ["chat", "text"]), record("row", ["another", "x"])], "not this agent's"),
        (
            [record("table", "timers", ["kind", "key", "due"]), record("row", ["k", "", 0])],
            "not this agent's",
        ),
    ],
)
def test_what_reaches_beyond_the_agent_is_refused(plain, unpack, records, cause):
    with pytest.raises(Refusal, match=cause):
        unpack(seal(plain, *records, END))


def test_links_that_stay_inside_are_kept_and_special_modes_are_not(plain, unpack):
    links = [link("home/top", ".."), link("home/round", "top/home/round"), link("home/gone", "nothing")]
    home = unpack(seal(plain, file("home/run"), *links, END), step=7) / FOLDER / "home"
    assert (home / "top" / "home" / "run").stat().st_mode & 0o7777 == 0o755
    assert (home / "round").is_symlink() and (home / "gone").is_symlink()


def test_an_older_archive_is_migrated_and_a_newer_one_refused(plain, unpack, tmp_path_factory, monkeypatch):
    manifest, rest = split(plain)
    with pytest.raises(Refusal, match="newer Lookout"):
        unpack(seal(record("manifest", manifest | {"migrations": [["agents", 999]]}), rest, END))

    later = tmp_path_factory.mktemp("sql") / "999_moods.sql"
    later.write_text("ALTER TABLE agents ADD COLUMN shout TEXT;\nUPDATE agents SET shout = upper(name);\n")
    monkeypatch.setattr(rows, "known_migrations", lambda: known_migrations() | {("agents", 999): later})
    with closing(sqlite3.connect(unpack(seal(plain, END)) / ROWS)) as db:
        assert db.execute("SELECT shout FROM agents").fetchall() == [("SPECIMEN",)]


def mutated(data, chance):
    at, span = chance.randrange(len(data)), chance.choice([1, 1, 4, 64, 2000])
    return chance.choice(
        [
            data[:at],
            data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :],
            data[:at] + data[at + span :],
            data[:at] + data[at : at + span] + data[at:],
            data[:at] + chance.randbytes(span) + data[at:],
        ]
    )


def test_no_change_to_the_sealed_bytes_goes_unnoticed():
    chance = random.Random(12)
    frames = list(sealed("key", KEY, [chance.randbytes(FRAME), bytes(FRAME), bytes(FRAME), b"the end"]))
    line, first, second, third, last = frames
    small = b"".join(sealed("key", KEY, [chance.randbytes(100)]))
    shuffled = [[line, first, third, second, last], [line, first, second, last], frames[:-1], [*frames, last]]
    for archive in [
        *map(b"".join, shuffled),
        *(mutated(chance.choice([small, b"".join(frames)]), chance) for _ in range(1500)),
    ]:
        opener = Opener(lambda _: KEY)
        with pytest.raises(Refusal):
            list(opener.feed(archive))
            opener.finish()


def test_changed_records_under_a_good_seal_are_refused_or_stay_inside(plain, unpack):
    chance, refused = random.Random(12), 0
    head = plain[: 4 + int.from_bytes(plain[:4])]
    body = (
        plain[len(head) :]
        + record("folder", "home/a", 0o700)
        + file("home/a/b")
        + link("home/a/c", "../a/b")
        + END
    )
    rounds = int(os.environ.get("LOOKOUT_FUZZ_ROUNDS", "60"))
    for number in range(rounds):
        changed = head + mutated(body, chance) if number % 3 else mutated(head, chance) + body
        try:
            root = unpack(seal(changed)) / FOLDER
        except Refusal as refusal:
            assert refusal.code in ("bad_archive", "newer_archive")
            refused += 1
        else:
            assert all(path.resolve().is_relative_to(root) for path in root.rglob("*"))
    assert refused > rounds / 2
