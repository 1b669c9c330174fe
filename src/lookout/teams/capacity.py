"""Caps on how many project chats run at once, and the line that forms behind them.

A cap decides when a turn may begin. A turn that waits for an answer or a plan gives up its place, and
takes it back without waiting.
"""

from collections import Counter

import psutil

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Hold
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings

SETTING = "most_running_chats"
MEMORY_PER_CHAT = 200 * 2**20


class Capacity:
    def __init__(self, db: Database, settings: Settings, events: Events, chats: Chats, turns: Turns) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self._chats = chats
        self._turns = turns
        self.by_size = max(4, psutil.virtual_memory().total // MEMORY_PER_CHAT)

    @property
    def machine_cap(self) -> int:
        return int(self._settings.get(SETTING) or self.by_size)

    def project_cap(self, project: str) -> tuple[int | None, Sender | None]:
        """The cap, and who last changed it."""
        row = self._db.one("SELECT most, changed_by FROM project_caps WHERE project = ?", project)
        return (row[0], Sender(**row[1])) if row else (None, None)

    def set_machine_cap(self, most: int | None) -> None:
        self._settings.set(SETTING, most)
        self._events.changed("team")
        self.fill()

    def set_project_cap(self, project: str, most: int | None, by: Sender) -> None:
        self._db.insert("project_caps", {"project": project, "most": most, "changed_by": by}, replace=True)
        self._events.changed("project", project)
        self._events.changed("team")
        self.fill()

    def running(self) -> list[tuple[str, str, str | None]]:
        """The chat, project and agent of each turn that holds a place."""
        rows = self._db.all(
            "SELECT chat, project, payer FROM turns INDEXED BY open_turns CROSS JOIN chats USING (chat)"
            " WHERE ended IS NULL AND turns.state = 'running' AND project NOT NULL AND parent IS NULL"
        )
        return [(row[0], row[1], row[2]) for row in rows]

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | None:
        if not chat.project or chat.parent or self._chats.open_turn(chat.chat):
            return None
        running, most = self.running(), self.project_cap(chat.project)[0]
        full = most is not None and sum(project == chat.project for _, project, _ in running) >= most
        return Hold() if full or len(running) >= self.machine_cap else None

    def freed(self, chat: Chat, turn: Turn) -> None:
        if chat.project and not chat.parent:
            self.fill()

    def fill(self) -> None:
        """Whoever has the fewest running goes first, then the longest wait: one agent's batch starves nobody."""
        line = self._db.all(
            "SELECT chat, payer FROM inbox INDEXED BY waiting_envelopes CROSS JOIN chats USING (chat)"
            " WHERE envelope IS NOT NULL AND state = 'queued' GROUP BY chat ORDER BY min(inbox.rowid)"
        )
        running = Counter(payer for _, _, payer in self.running()) if line else Counter()
        while line and running.total() < self.machine_cap:
            line.remove(first := min(line, key=lambda row: running[row["payer"]]))
            running[first["payer"]] += bool(self._turns.advance(first["chat"]))
