"""The records of mail, with the plane played by hand: it loses, repeats and reorders."""

from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.plane import mailbox
from lookout.plane.mailbox import Mailbox, Piece
from lookout.store.migrations import open_database

TEXTS = st.lists(st.text(max_size=90), min_size=1, max_size=4)


class Pair:
    def __init__(self, folder):
        self.dbs = [open_database(folder / name) for name in ("one.db", "other.db")]
        for db in self.dbs:
            db.run("PRAGMA synchronous = OFF")
        self.sender, self.receiver = map(Mailbox, self.dbs)
        self.got = []
        self.receiver.handlers["note"] = lambda machine, body: self.got.append(body["text"])

    def send(self, *texts):
        for text in texts:
            self.sender.add("other", "note", {"text": text})

    def posted(self):
        self.sender.post_again("other")
        pieces = []
        while item := self.sender.next_to_post():
            pieces += [Piece.unpacked(each.packed()) for each in self.sender.pieces(item)]
            self.sender.posted(item)
        return pieces

    def carry(self, pieces):
        whole = [self.receiver.receive("one", piece) for piece in pieces]
        self.sender.acknowledged("other", self.receiver.taken("one"))
        return whole

    def rows(self):
        tables = ("outgoing_post", "incoming_post", "post_numbers")
        return [sum(db.value(f"SELECT count(*) FROM {table}") for db in self.dbs) for table in tables]

    def close(self):
        for db in self.dbs:
            db.close()


def test_whatever_the_plane_does_each_item_counts_once_and_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(mailbox, "PIECE", 40)
    pair = Pair(tmp_path)

    @settings(max_examples=60, deadline=None, database=None)
    @given(st.lists(st.tuples(TEXTS, st.lists(st.integers(0, 99), max_size=12)), max_size=3))
    def exchange(batches):
        pair.got.clear()
        for texts, arriving in batches:
            pair.send(*texts)
            pieces = pair.posted()
            pair.carry([pieces[n % len(pieces)] for n in arriving])
        pair.carry(pair.posted())
        assert pair.got == [text for texts, _ in batches for text in texts]
        assert pair.rows()[:2] == [0, 0]

    exchange()
    assert pair.rows() == [0, 0, 2]
    pair.close()


def test_a_gap_is_noticed_and_a_faulty_item_holds_up_nothing(tmp_path):
    pair = Pair(tmp_path)
    pair.send("first")
    pair.sender.add("other", "note", {})
    pair.sender.add("other", "of a newer version", {})
    pair.send("last")
    first, *rest = pair.posted()

    assert pair.carry(rest) == [False] * 3 and pair.got == []
    assert pair.carry([first]) == [True] and pair.got == ["first", "last"]
    pair.close()


def test_the_size_of_what_waits_follows_it(tmp_path):
    pair = Pair(tmp_path)
    pair.send("é" * 500, "short")
    first, second = pair.posted()
    assert pair.sender.size("other") == len(first.data) + len(second.data)
    pair.carry([first, first])
    assert pair.sender.size("other") == len(second.data)
    pair.carry([second])
    assert pair.sender.size("other") == 0
    pair.close()


def test_mail_that_is_undone_is_never_sent(tmp_path):
    pair = Pair(tmp_path)
    try:
        with pair.dbs[0].transaction():
            pair.send("never")
            raise KeyError
    except KeyError:
        assert pair.posted() == []
    pair.close()
