"""Which snapshot stands for which turn, and where a chat's snapshots are kept."""

from pathlib import Path
from weakref import WeakValueDictionary

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Problem
from lookout.checkpoints.diffs import Comparison, FileStats
from lookout.checkpoints.snapshots import Snapshots
from lookout.checkpoints.store import Store
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape

TURNS_KEPT = 100
UNDOS_KEPT = 20


class Changed(Shape):
    count: int
    added: int
    removed: int
    files: list[FileStats] = Field(description="The first of them.")


class Checkpoint(Shape):
    chat: str
    turn: int
    before: str | None = None
    after: str | None = None
    problem: Problem | None = None
    changed: Changed | None = None


class Checkpoints:
    def __init__(self, db: Database, events: Events, home: Path, chats: Chats) -> None:
        self._db = db
        self._events = events
        self._home = home
        self._chats = chats
        self._in_use: WeakValueDictionary[tuple[Path, Path], Snapshots] = WeakValueDictionary()

    def store_of(self, chat: Chat) -> Store:
        """A project's chats share one, so twenty worktrees cost little more than one."""
        if chat.agent and not chat.project:
            return Store(self._home / "agents" / chat.agent / "checkpoints")
        return Store(self._home / "checkpoints" / (chat.project or chat.chat))

    def snapshots_of(self, chat: Chat) -> Snapshots:
        store, folder = self.store_of(chat), self._chats.folder_of(chat)
        return self._in_use.setdefault((store.path, folder), Snapshots(store, folder, self._home))

    def between(self, chat: Chat, before: str, after: str) -> Comparison:
        store = self.store_of(chat)
        return Comparison(store.path, store.env(), ("diff-tree", f"{before}:files", f"{after}:files"))

    def of(self, chat: str) -> list[Checkpoint]:
        return [
            Checkpoint(**row)
            for row in self._db.all("SELECT * FROM checkpoints WHERE chat = ? ORDER BY turn", chat)
        ]

    def find(self, chat: str, turn: int) -> Checkpoint | None:
        row = self._db.one("SELECT * FROM checkpoints WHERE chat = ? AND turn = ?", chat, turn)
        return Checkpoint(**row) if row else None

    def before(self, chat: Chat, turn: int) -> str:
        """The snapshot from before a turn: that one or a refusal, never a neighbour."""
        if turn > chat.turn:
            raise Refusal(
                "unknown_turn", f"That chat has no turn {turn}.", f"Its latest turn is {chat.turn}."
            )
        found = self.find(chat.chat, turn)
        if found and found.before:
            return found.before
        cause = (
            found.problem.message if found and found.problem else "It was pruned, or went with a worktree."
        )
        raise Refusal(
            "no_checkpoint",
            f"Turn {turn} has no checkpoint. {cause}",
            "`checkpoints` lists the turns that have one.",
        )

    def add(self, checkpoint: Checkpoint) -> None:
        with self._db.transaction():
            self._db.insert("checkpoints", dict(checkpoint), replace=True)
            self._db.run(
                "DELETE FROM checkpoints WHERE chat = ?1 AND turn <= ?2"
                " AND turn > (SELECT min(turn) FROM checkpoints WHERE chat = ?1 AND before IS NOT NULL)",
                checkpoint.chat,
                checkpoint.turn - TURNS_KEPT,
            )
            self._events.changed("checkpoint", checkpoint.chat)

    def end(self, chat: str, turn: int, after: str | None, changed: Changed | None) -> None:
        self._db.update("checkpoints", {"chat": chat, "turn": turn}, {"after": after, "changed": changed})
        self._events.changed("checkpoint", chat)

    def keep_undo(self, chat: str, snapshot: str) -> str:
        with self._db.transaction():
            self._db.insert("restores", {"chat": chat, "undo": (undo := new_id()[:8]), "snapshot": snapshot})
            self._db.run(
                "DELETE FROM restores WHERE rowid IN"
                " (SELECT rowid FROM restores WHERE chat = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                chat,
                UNDOS_KEPT,
            )
        return undo

    def undos(self, chat: str) -> dict[str, str]:
        """Snapshots by the id of the restore that they undo, oldest first."""
        return dict(
            map(
                tuple, self._db.all("SELECT undo, snapshot FROM restores WHERE chat = ? ORDER BY rowid", chat)
            )
        )

    def forget(self, chat: Chat) -> None:
        """The snapshots' files go at the next sweep."""
        with self._db.transaction():
            for table in ("checkpoints", "restores"):
                self._db.run(f"DELETE FROM {table} WHERE chat = ?", chat.chat)
            self._events.changed("checkpoint", chat.chat)
