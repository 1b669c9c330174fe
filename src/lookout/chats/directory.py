"""The chats of this machine: their rows and their folders."""

import asyncio
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from lookout.chats.cause import Cause
from lookout.chats.records import Chat, FarChat, Turn
from lookout.operations.caller import Caller
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.scopes import delete_rows
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.paths import inside

SHORTEST_PREFIX = 4
THROWAWAY = "sandbox"
"""Among a chat's files: its temporary folder and its package caches, which no backup, move or export takes."""


def is_throwaway(path: str) -> bool:
    """`path` is relative to the state folder, or to an agent's."""
    return bool(re.fullmatch(rf"(agents/[^/]+/)?chats/[^/]+/{THROWAWAY}", path))


class Chats:
    def __init__(self, db: Database, events: Events, clock: Clock, home: Path) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._home = home
        self.on_delete: list[Callable[[Chat], None]] = []
        """In the transaction that deletes a chat, while its rows are still there."""
        self.remakers: list[Callable[[Chat], str | None]] = []
        """Each says, of a chat whose folder is gone, how it will be made again."""

    def find(self, id: str) -> Chat | None:
        return self._db.kept.record(Chat, "SELECT * FROM chats WHERE chat = ?", id)

    def get(self, named: str) -> Chat:
        """By its id, or by a start of it that no other chat shares."""
        if chat := self.find(named):
            return chat
        found = (
            self.where("chat > ?1 AND chat < ?1 || '~' LIMIT 2", named)
            if len(named) >= SHORTEST_PREFIX
            else []
        )
        if len(found) != 1:
            cause = "More than one chat's id starts with" if found else "There is no chat"
            raise Refusal(
                "unknown_chat", f"{cause} {named[:100]!r}.", "`lookout ls`, or `fleet`, lists the chats."
            )
        return found[0]

    def of(self, caller: Caller) -> Chat | None:
        """The chat that a model calls from, which may be on another machine."""
        if caller.away:
            return FarChat.model_validate_json(caller.away)
        return self.find(caller.chat) if caller.chat else None

    def cause_of(self, caller: Caller) -> Cause | None:
        """That of the turn which a model calls from."""
        if isinstance(chat := self.of(caller), FarChat):
            return chat.cause
        return turn.cause if chat and (turn := self.turn(chat.chat)) else None

    def where(self, condition: str, *values: object) -> list[Chat]:
        """`condition` is SQL of ours; whatever came from outside goes in `values`."""
        return [Chat(**row) for row in self._db.all(f"SELECT * FROM chats WHERE {condition}", *values)]

    def family(self, chat: Chat) -> list[Chat]:
        """A chat and its subagents, at any depth."""
        return [chat, *(each for child in self.where("parent = ?", chat.chat) for each in self.family(child))]

    def subagent(self, named: str, of: Chat) -> Chat:
        """By its id or a start of it: one that works for `of`, or `of` itself."""
        long_enough = len(named) >= SHORTEST_PREFIX
        found = [
            each for each in self.family(of) if long_enough and each.parent and each.chat.startswith(named)
        ]
        if len(found) != 1:
            raise Refusal(
                "unknown_task",
                f"{named[:100]!r} is not the id of one of that chat's subagents.",
                "`tasks` lists them.",
            )
        return found[0]

    def root(self, chat: Chat) -> Chat:
        """The chat that a subagent works for in the end; any other chat is its own."""
        return self.root(self.get(chat.parent)) if chat.parent and not isinstance(chat, FarChat) else chat

    def add(self, chat: Chat) -> Chat:
        now = self._clock.now()
        folder = self.stored(Path(chat.folder))
        chat = chat.model_copy(update={"created": now, "updated": now, "folder": folder})
        self._db.insert("chats", dict(chat))
        self.changed(chat.chat)
        return chat

    def change(self, id: str, **changes: object) -> None:
        self._db.update("chats", {"chat": id}, changes)
        self.changed(id)

    def changed(self, id: str) -> None:
        """Tell watchers that something shown with this chat is different."""
        self._events.changed("chat", id)

    def delete(self, chat: Chat) -> None:
        """Remove every feature's rows for a chat that is at rest, and Lookout's own files for it."""
        for each in self.family(chat):
            for listener in self.on_delete:
                listener(each)
            delete_rows(self._db, "chat", each.chat)
            self.changed(each.chat)
            self.discard(self.files_of(each))

    def discard(self, folder: Path) -> None:
        """Delete a folder of Lookout's own once the current transaction is on disk."""
        assert self._home in folder.parents
        loop = asyncio.get_running_loop()
        self._db.after_commit(lambda: loop.run_in_executor(None, shutil.rmtree, folder, True))

    def turn(self, id: str, number: int | None = None) -> Turn | None:
        """One turn of a chat: the latest by default."""
        sql = (
            "SELECT * FROM turns WHERE chat = ?1 AND (?2 IS NULL OR number = ?2) ORDER BY number DESC LIMIT 1"
        )
        return self._db.kept.record(Turn, sql, id, number)

    def open_turn(self, id: str) -> Turn | None:
        turn = self.turn(id)
        return turn if turn and turn.ended is None else None

    def change_turn(self, turn: Turn, **changes: object) -> Turn:
        self._db.update("turns", {"chat": turn.chat, "number": turn.number}, changes)
        return turn.model_copy(update=changes)

    def stored(self, folder: Path) -> str:
        return str(folder.relative_to(self._home) if folder.is_relative_to(self._home) else folder)

    def folder_of(self, chat: Chat) -> Path:
        return inside(self._home, chat.folder)

    def remaking(self, chat: Chat) -> str | None:
        """If the chat's folder is gone and its next turn brings it back: where, and on what."""
        return next(filter(None, (remaker(chat) for remaker in self.remakers)), None)

    def files_of(self, chat: Chat) -> Path:
        """Where Lookout keeps a chat's command output and attachments."""
        return inside(self._home, *(("agents", chat.agent) if chat.agent else ()), "chats", chat.chat)
