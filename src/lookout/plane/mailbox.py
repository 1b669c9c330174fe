"""The records of mail between machines, which make each item count once and in order.

Each item has a rising number, and names the one that it follows. So a receiver needs one number for each sender to
know a repeat, however old, and to notice a gap.
"""

import logging
import struct
import time
from collections.abc import Callable
from typing import NamedTuple

from pydantic_core import from_json, to_json

from lookout.store.database import Database, Row
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

logger = logging.getLogger(__name__)

Handler = Callable[[str, Json], object]
"""Given the other machine's id, and the body."""
PIECE = 256 * 1024
_HEAD = struct.Struct("!QQII")


class Piece(NamedTuple):
    number: int
    follows: int
    """Zero when nothing before it is outstanding."""
    part: int
    parts: int
    data: bytes

    def packed(self) -> bytes:
        return _HEAD.pack(*self[:4]) + self.data

    @classmethod
    def unpacked(cls, packed: bytes) -> "Piece":
        number, follows, part, parts = _HEAD.unpack_from(packed)
        return cls(number, follows, part, parts, packed[_HEAD.size :])


class Mailbox:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.handlers: dict[str, Handler] = {}
        self.returned: dict[str, Handler] = {}

    def add(self, machine: str, kind: str, body: Json) -> None:
        # Numbers follow the real time, so that they go on rising after a backup is restored.
        number = max(self.sent(machine) + 1, time.time_ns() // 1000)
        packed = to_json([kind, body])
        row = {"machine": machine, "number": number, "kind": kind, "body": packed, "posted": False}
        with self._db.transaction():
            self._db.insert("outgoing_post", row)
            self._note(machine, sent=number, bytes=self.size(machine) + len(packed))

    def size(self, machine: str) -> int:
        """How many bytes wait for it."""
        return self._db.value("SELECT bytes FROM post_numbers WHERE machine = ?", machine) or 0

    def sent(self, machine: str) -> int:
        return self._db.value("SELECT sent FROM post_numbers WHERE machine = ?", machine) or 0

    def taken(self, machine: str) -> int:
        return self._db.value("SELECT taken FROM post_numbers WHERE machine = ?", machine) or 0

    def outstanding(self) -> dict[str, int]:
        return dict(map(tuple, self._db.all("SELECT machine, count(*) FROM outgoing_post GROUP BY machine")))

    def last_outstanding(self, machine: str, before: int = 2**62) -> int:
        sql = "SELECT max(number) FROM outgoing_post WHERE machine = ? AND number < ?"
        return self._db.value(sql, machine, before) or 0

    def next_to_post(self) -> Row | None:
        """In the order written, whoever it is for: then an answer can't overtake what it answers."""
        return self._db.one("SELECT * FROM outgoing_post WHERE NOT posted ORDER BY rowid LIMIT 1")

    def pieces(self, item: Row) -> list[Piece]:
        body, follows = item["body"], self.last_outstanding(item["machine"], item["number"])
        starts = range(0, len(body), PIECE)
        return [
            Piece(item["number"], follows, part, len(starts), body[start : start + PIECE])
            for part, start in enumerate(starts)
        ]

    def posted(self, item: Row) -> None:
        self._db.update(
            "outgoing_post", {"machine": item["machine"], "number": item["number"]}, {"posted": True}
        )

    def post_again(self, machine: str) -> None:
        self._db.run("UPDATE outgoing_post SET posted = 0 WHERE machine = ? AND posted", machine)

    def acknowledged(self, machine: str, number: int) -> None:
        taken = "FROM outgoing_post WHERE machine = ? AND number <= ?"
        with self._db.transaction():
            if freed := self._db.value(f"SELECT sum(length(body)) {taken}", machine, number):
                self._db.run(f"DELETE {taken}", machine, number)
                self._note(machine, bytes=self.size(machine) - freed)

    def receive(self, machine: str, piece: Piece) -> bool:
        """Keep a piece, and act on whatever is now whole and next. False if something before it is missing."""
        with self._db.transaction():
            if piece.number > self.taken(machine):
                self._db.insert("incoming_post", {"machine": machine, **piece._asdict()}, replace=True)
            while first := self._first(machine):
                if first["follows"] > self.taken(machine) or first["have"] < first["parts"]:
                    return bool(
                        first["number"] == piece.number and first["have"] == piece.part + 1 < first["parts"]
                    )
                sql = "SELECT data FROM incoming_post WHERE machine = ? AND number = ? ORDER BY part"
                whole = b"".join(row[0] for row in self._db.all(sql, machine, first["number"]))
                self._db.run(
                    "DELETE FROM incoming_post WHERE machine = ? AND number = ?", machine, first["number"]
                )
                self._note(machine, taken=first["number"])
                self._act(self.handlers, machine, whole)
        return True

    def correspondents(self) -> set[str]:
        sql = "SELECT machine FROM post_numbers UNION SELECT machine FROM incoming_post"
        return {row[0] for row in self._db.all(sql)}

    def forget(self, machine: str) -> None:
        """It has left the account. What it never got goes back to whoever sent it."""
        with self._db.transaction():
            lost = self._db.all("SELECT body FROM outgoing_post WHERE machine = ? ORDER BY number", machine)
            for table in ("outgoing_post", "incoming_post", "post_numbers"):
                self._db.run(f"DELETE FROM {table} WHERE machine = ?", machine)
            for row in lost:
                self._act(self.returned, machine, row[0])

    def _first(self, machine: str) -> Row | None:
        return self._db.one(
            "SELECT number, min(follows) AS follows, parts, count(*) AS have FROM incoming_post WHERE machine = ?"
            " GROUP BY number ORDER BY number LIMIT 1",
            machine,
        )

    def _act(self, handlers: dict[str, Handler], machine: str, whole: bytes) -> None:
        """An item that can't be acted on must not hold up those behind it. Only a full disk makes it wait."""
        kind, body = from_json(whole)
        try:
            with self._db.transaction():
                if kind in handlers:  # A newer Lookout may send kinds that this one doesn't know.
                    handlers[kind](machine, body)
        except Exception as error:
            if isinstance(error, Refusal) and error.code == "disk_full":
                raise
            logger.exception("Mail of the kind %s could not be acted on", kind)

    def _note(self, machine: str, **numbers: int) -> None:
        self._db.run("INSERT OR IGNORE INTO post_numbers (machine) VALUES (?)", machine)
        self._db.update("post_numbers", {"machine": machine}, numbers)
