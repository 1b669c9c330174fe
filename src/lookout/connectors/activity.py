"""The log of what connectors' tools changed. It holds what each change touched, never the text of a message."""

import re
from typing import Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.entries import MessageEntry
from lookout.chats.log import Log
from lookout.connectors.connector import ToolCall
from lookout.connectors.seams import Stamp
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json, Shape, Time

KEPT_SECONDS = 90 * 86400
CHANGED = "connector_activity"
Ending = Literal["running", "done", "off", "stopped", "failed"]

_SWEEP = "connector_activity"
_NAMES_A_THING = re.compile(
    r"(?:^|_)(?:ids?|number|path|file|name|owner|repo|repository|branch|channel|table|to|project)$",
    re.IGNORECASE,
)


class ActivityLine(Shape):
    line: int
    key: str
    account: str = Field(description="The connector's name at the time.")
    tool: str
    touched: str | None
    outcome: Ending = Field(description="`stopped` is also a call that was denied, or that a mode held back.")
    at: Time
    chat: str
    title: str = Field(description="The chat's, at the time.")
    agent: str | None
    turn: int
    seq: int = Field(description="The entry to open the chat at: the message that led to the call.")
    call: str
    started_by: str = Field(description="Who started the turn.")
    kid: str | None
    jti: str | None


class Activity:
    def __init__(
        self,
        db: Database,
        events: Events,
        clock: Clock,
        timers: Timers,
        redactor: Redactor,
        chats: Chats,
        log: Log,
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._timers = timers
        self._redactor = redactor
        self._chats = chats
        self._log = log
        timers.on(_SWEEP, self._sweep)

    def add(self, call: ToolCall, outcome: Ending, stamp: Stamp | None = None) -> int:
        turn = self._chats.turn(call.chat.chat, call.use.turn)
        asked = self._log.last(call.chat.chat, MessageEntry)
        row = {
            "key": call.connector.key,
            "account": call.connector.name,
            "tool": call.tool,
            "touched": self._short(_touched(call.arguments)),
            "outcome": outcome,
            "at": self._clock.now(),
            "chat": call.chat.chat,
            "title": call.chat.title,
            "agent": call.chat.agent,
            "turn": call.use.turn,
            "seq": asked.seq if asked and asked.turn == call.use.turn else self._log.length(call.chat.chat),
            "call": call.use.call,
            "started_by": turn.sender.name if turn else "",
            "kid": stamp and stamp.kid,
            "jti": stamp and stamp.jti,
        }
        with self._db.transaction():
            self._db.insert("connector_activity", row)
            line: int = self._db.value("SELECT last_insert_rowid()")
            if self._timers.due(_SWEEP, "") is None:
                self._sweep("")
            self._events.changed(CHANGED)
        return line

    def finish(self, line: int, outcome: Ending, touched: str | None = None) -> None:
        sql = "UPDATE connector_activity SET outcome = ?, touched = coalesce(?, touched) WHERE line = ?"
        self._db.run(sql, outcome, self._short(touched), line)
        self._events.changed(CHANGED)

    def recover(self) -> None:
        if self._timers.due(_SWEEP, "") is not None:
            self._db.run("UPDATE connector_activity SET outcome = 'stopped' WHERE outcome = 'running'")

    def lines(self, key: str | None, agent: str | None, before: int | None, limit: int) -> list[ActivityLine]:
        """A key that ends in a slash stands for all that begin with it."""
        sql = """SELECT * FROM connector_activity
            WHERE (?1 IS NULL OR key = ?1 OR (?1 LIKE '%/' AND instr(key, ?1) = 1))
            AND (?2 IS NULL OR agent = ?2) AND (?3 IS NULL OR line < ?3) ORDER BY line DESC LIMIT ?4"""
        return [ActivityLine(**row) for row in self._db.all(sql, key, agent, before, limit)]

    def _short(self, touched: str | None) -> str | None:
        return self._redactor.text(touched)[:300] if touched else None

    def _sweep(self, _: str) -> None:
        self._db.run("DELETE FROM connector_activity WHERE at <= ?", self._clock.now() - KEPT_SECONDS)
        if (oldest := self._db.value("SELECT min(at) FROM connector_activity")) is not None:
            self._timers.set(_SWEEP, "", max(oldest + KEPT_SECONDS, self._clock.now() + 60))


def _touched(arguments: Json) -> str:
    """The arguments that name something, in one word."""
    return ", ".join(
        f"{name} {value}"
        for name, value in arguments.items()
        if _NAMES_A_THING.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[:100]))
        and isinstance(value, str | int)
        and re.fullmatch(r"\S{1,120}", str(value))
    )
