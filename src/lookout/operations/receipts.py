"""The answers to changes that carried a `requestId`, so that a repeat is harmless."""

import hashlib
import json

from lookout.operations.definition import Input
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

KEPT_FOR = 7 * 24 * 3600


class Receipts:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db = db
        self._clock = clock

    def find(self, request: str, given: Input) -> Json | None:
        row = self._db.one("SELECT digest, answer FROM receipts WHERE request = ?", request)
        if row and row["digest"] != _digest(given):
            raise Refusal(
                "request_id_reused",
                f"The requestId {given.request_id!r} was used before, with other input.",
                "Give each different call its own requestId.",
            )
        return json.loads(row["answer"]) if row else None

    def keep(self, request: str, given: Input, answer: Json) -> None:
        now = self._clock.now()
        self._db.run("DELETE FROM receipts WHERE at < ?", now - KEPT_FOR)
        self._db.insert(
            "receipts", {"request": request, "digest": _digest(given), "answer": answer, "at": now}
        )


def _digest(given: Input) -> str:
    return hashlib.sha256(given.model_dump_json(exclude={"machine"}, exclude_unset=True).encode()).hexdigest()
