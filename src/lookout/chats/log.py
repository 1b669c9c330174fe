"""A chat is an append-only log. The model's context and every view are derived from it."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import TypeVar

from lookout.chats.entries import (
    ENTRY,
    Attachment,
    Entry,
    Logged,
    MessageEntry,
    ReplyEntry,
    RewindEntry,
    SummaryEntry,
)
from lookout.operations.caller import Caller
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal

Kind = TypeVar("Kind", bound=Logged)
_END = 1 << 62
_PAGE = 200


class Log:
    def __init__(self, db: Database, events: Events, clock: Clock) -> None:
        self._db = db
        self._events = events
        self._clock = clock

    def append(self, chat: str, turn: int, entry: Entry) -> None:
        """Number, date and store an entry.

        While a turn runs, only that turn may append what the model reads: anything else would land
        inside a request that is already on its way. Send an envelope instead.
        """
        entry.seq, entry.turn, entry.at = self.length(chat) + 1, turn, self._clock.now()
        words = (entry.text or None) if isinstance(entry, MessageEntry | ReplyEntry) else None
        self._db.insert(
            "entries", {"chat": chat, "seq": entry.seq, "kind": entry.kind, "words": words, "entry": entry}
        )
        self.mark(chat, entry.labels)
        self._events.publish(chat, entry)

    def mark(self, chat: str, labels: Iterable[str], *, read: bool = True) -> None:
        """For good. With `read` off, they are on a row that people see and the chat's own model doesn't."""
        sql = "INSERT INTO chat_labels VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET read = 1 WHERE ?3 > read"
        for label in labels:
            self._db.run(sql, chat, label, read)

    def labels(self, chat: str) -> frozenset[str]:
        """What a chat has read marks whatever it hands on."""
        return frozenset(
            row[0] for row in self._db.kept.all("SELECT label FROM chat_labels WHERE chat = ? AND read", chat)
        )

    def labels_of(self, caller: Caller) -> frozenset[str]:
        return self.labels(caller.chat or "").union(caller.labels)

    def shows(self, chat: str, label: str) -> bool:
        return bool(self._db.kept.one("SELECT 1 FROM chat_labels WHERE chat = ? AND label = ?", chat, label))

    def showing(self, label: str) -> set[str]:
        """The chats in which a reader would find it."""
        return {row[0] for row in self._db.all("SELECT chat FROM chat_labels WHERE label = ?", label)}

    def length(self, chat: str) -> int:
        return self._db.value("SELECT max(seq) FROM entries WHERE chat = ?", chat) or 0

    def after(self, chat: str, seq: int, limit: int = -1) -> list[Entry]:
        return self._select("chat = ? AND seq > ? ORDER BY seq LIMIT ?", chat, seq, limit)

    def before(self, chat: str, seq: int | None, limit: int) -> list[Entry]:
        """The `limit` entries before `seq`, or the last ones; oldest first."""
        return self._select("chat = ? AND seq < ? ORDER BY seq DESC LIMIT ?", chat, seq or _END, limit)[::-1]

    def first(self, chat: str, kind: type[Kind]) -> Kind | None:
        return self._one(chat, kind, "ASC")

    def last(self, chat: str, kind: type[Kind]) -> Kind | None:
        return self._one(chat, kind, "DESC")

    def since_last_reply(self, chat: str) -> list[Entry]:
        """The last reply and all that follows it."""
        reply = self.last(chat, ReplyEntry)
        return [reply, *self.after(chat, reply.seq)] if reply else []

    def standing(self, chat: str, before: int | None = None) -> Iterator[Entry]:
        """Newest first, leaving out what a rewind took back."""
        while page := self.before(chat, before, _PAGE):
            for entry in reversed(page):
                before = entry.to if isinstance(entry, RewindEntry) else entry.seq
                yield entry
                if isinstance(entry, RewindEntry):
                    break

    def in_context(self, chat: str) -> list[Entry]:
        """The entries that the model's next request is made from, oldest first."""
        entries: list[Entry] = []
        floor = 0
        for entry in self.standing(chat):
            if entry.seq < floor:
                break
            if isinstance(entry, SummaryEntry) and not floor:
                floor = entry.keeps_from
            entries.append(entry)
        return entries[::-1]

    def keep(self, chat: str, name: str, media_type: str, data: bytes) -> Attachment:
        """Store bytes beside the log, so that entries stay small."""
        blob = hashlib.sha256(data).hexdigest()[:32]
        self._db.run("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?, ?)", chat, blob, media_type, data)
        return Attachment(blob=blob, name=name, media_type=media_type, size=len(data))

    def blob(self, chat: str, blob: str) -> tuple[str, bytes]:
        row = self._db.one("SELECT media_type, data FROM blobs WHERE chat = ? AND blob = ?", chat, blob)
        if not row:
            raise Refusal(
                "unknown_attachment", "That chat has no such attachment.", "Take `blob` from an entry."
            )
        return row[0], row[1]

    def _one(self, chat: str, kind: type[Kind], order: str) -> Kind | None:
        name = kind.model_fields["kind"].default
        found = self._select(f"chat = ? AND kind = ? ORDER BY seq {order} LIMIT 1", chat, name)
        return found[0] if found and isinstance(found[0], kind) else None

    def _select(self, condition: str, *values: object) -> list[Entry]:
        rows = self._db.all(f"SELECT entry FROM entries WHERE {condition}", *values)
        return [ENTRY.validate_json(row[0]) for row in rows]
