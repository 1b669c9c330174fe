"""Notices when two chats change files in one checkout, and tells each of the other, once.

Write and Edit name their files. What a command changed takes a snapshot to find out, so that is put off
until it matters: a chat that is alone in its checkout pays nothing for each command.
"""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakValueDictionary

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import some
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Pending, Proceed
from lookout.chats.tool import Outcome
from lookout.chats.turns import Turns
from lookout.checkpoints.diffs import printable
from lookout.checkpoints.records import Checkpoints
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal

TOGETHER = 600
_MOST_FILES = 50


@dataclass
class _Unseen:
    """A chat has run commands in a folder since this snapshot, and nobody has looked at what they did."""

    chat: Chat
    since: str
    at: float
    named: set[Path] = field(default_factory=set)
    """Files that a tool has owned up to in the meantime."""


class Sharing:
    def __init__(
        self, db: Database, clock: Clock, home: Path, chats: Chats, turns: Turns, checkpoints: Checkpoints
    ) -> None:
        self._db = db
        self._clock = clock
        self._home = home
        self._chats = chats
        self._turns = turns
        self._checkpoints = checkpoints
        self._unseen: dict[Path, dict[str, _Unseen]] = {}
        """By checkout, then by folder."""
        self._changed: dict[Path, dict[str, dict[Path, float]]] = {}
        """By checkout, then by chat: when it changed each file."""
        self._looking: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()

    async def changing(self, folder: Path) -> list[Chat]:
        """The chats that changed files in a folder's checkout in the last ten minutes."""
        await self._look(checkout := self._checkout_of(folder))
        return [chat for chat in self._recent(checkout) if not chat.archived]

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        tool, use = pending.tool, pending.use
        access = tool.access(pending.given, use.folder) if tool.access else None
        if not (tool.effect == "changes" and access and access.writes):
            return await proceed()
        chat, checkout = self._chats.get(use.chat), self._checkout_of(use.folder)
        if access.path:
            outcome = await proceed()
            files = {use.folder / path for path in outcome.detail.get("changed", ())}
            for unseen in self._unseen.get(checkout, {}).values():
                unseen.named |= files
            await self._look(checkout, but=chat)
            self._note(
                checkout, chat, {file for file in files if file.is_relative_to(checkout)}, self._clock.now()
            )
            return outcome
        await self._claim(checkout, chat, use.turn)
        outcome = await proceed()
        if (own := self._unseen.get(checkout, {}).get(chat.folder)) and own.chat.chat == chat.chat:
            own.at = self._clock.now()
        if any(other.chat != chat.chat for other in self._recent(checkout)):
            await self._look(checkout)
        return outcome

    def reported(self, chat: Chat, turn: Turn, paths: list[str] | None) -> None:
        """An external runtime tells of a call only once it is over: the files it wrote, or None for a command."""
        folder, now = self._chats.folder_of(chat), self._clock.now()
        checkout = self._checkout_of(folder)
        held = self._unseen.get(checkout, {})
        if paths is not None:
            files = {
                file
                for file in (Path(os.path.realpath(folder / path)) for path in paths)
                if file.is_relative_to(checkout)
            }
            for unseen in held.values():
                unseen.named |= files
            self._note(checkout, chat, files, now)
        elif chat.folder in held:
            if held[chat.folder].chat.chat == chat.chat:
                held[chat.folder].at = now
        elif (found := self._checkpoints.find(chat.chat, turn.number)) and found.before:
            known = self._changed.get(checkout, {}).values()
            named = {file for files in known for file, at in files.items() if at >= turn.started}
            self._unseen.setdefault(checkout, {})[chat.folder] = _Unseen(chat, found.before, now, named)

    async def finishing(self, chat: Chat, turn: Turn) -> None:
        """What changes after a turn is not its doing."""
        checkout = self._checkout_of(self._chats.folder_of(chat))
        if (own := self._unseen.get(checkout, {}).get(chat.folder)) and own.chat.chat == chat.chat:
            found = self._checkpoints.find(chat.chat, turn.number)
            self._drop(checkout, own)
            await self._attribute(checkout, own, found.after if found else None)

    def settled(self, chat: Chat, turn: Turn) -> None:
        for checkout, folders in list(self._unseen.items()):
            if (own := folders.get(chat.folder)) and own.chat.chat == chat.chat:
                self._drop(checkout, own)
        for checkout in list(self._changed):
            self._forget_old(checkout)

    async def _claim(self, checkout: Path, chat: Chat, turn: int) -> None:
        """From here on, what changes in the chat's folder is put down to it."""
        await self._look(checkout, but=chat)
        found, held = self._checkpoints.find(chat.chat, turn), self._unseen.get(checkout, {}).get(chat.folder)
        if held:
            held.chat, held.at = chat, self._clock.now()
        elif found and (since := found.before):
            if self._recent(checkout):
                with suppress(Refusal, OSError):
                    since = await self._checkpoints.snapshots_of(chat).take()
            self._unseen.setdefault(checkout, {})[chat.folder] = _Unseen(chat, since, self._clock.now())

    async def _look(self, checkout: Path, but: Chat | None = None) -> None:
        async with self._looking.setdefault(checkout, asyncio.Lock()):
            for unseen in list(self._unseen.get(checkout, {}).values()):
                if not but or unseen.chat.chat != but.chat:
                    await self._attribute(checkout, unseen, None)

    async def _attribute(self, checkout: Path, unseen: _Unseen, now: str | None) -> None:
        chat, since, named = unseen.chat, unseen.since, unseen.named
        with suppress(Refusal, OSError):
            unseen.since = now = now or await self._checkpoints.snapshots_of(chat).take()
            paths = [] if now == since else await self._checkpoints.between(chat, since, now).paths()
            unseen.named, folder = set(), self._chats.folder_of(chat)
            self._note(checkout, chat, {folder / path for path in paths[:1000]} - named, unseen.at)

    def _drop(self, checkout: Path, unseen: _Unseen) -> None:
        del self._unseen[checkout][unseen.chat.folder]
        if not self._unseen[checkout]:
            del self._unseen[checkout]

    def _note(self, checkout: Path, chat: Chat, files: set[Path], at: float) -> None:
        if not files:
            return
        self._changed.setdefault(checkout, {}).setdefault(chat.chat, {}).update(dict.fromkeys(files, at))
        recent = {each.chat: each for each in self._recent(checkout)}
        if own := recent.pop(chat.chat, None):
            with self._db.transaction():
                for other in recent.values():
                    self._tell(checkout, own, other)
                    self._tell(checkout, other, own)

    def _tell(self, checkout: Path, chat: Chat, other: Chat) -> None:
        if not self._db.run("INSERT OR IGNORE INTO neighbours VALUES (?, ?)", chat.chat, other.chat).rowcount:
            return
        files = sorted(
            printable(str(file.relative_to(checkout))) for file in self._changed[checkout][other.chat]
        )
        text = (
            f"Another {'subagent' if other.parent else 'chat'}, {other.title!r} ({other.chat}), changed files in this "
            f"checkout within ten minutes of you: {some(files, 20)}. Nothing is locked. Read a file again before you "
            "change it, and don't undo, stash or commit that work in progress. To message it, use Steer with "
            f"`to` set to {other.chat}."
        )
        data = {"chat": other.chat, "title": other.title, "files": files[:_MOST_FILES]}
        title = "Another chat changed files in this checkout"
        self._turns.tell(chat, NoticeEntry(topic="shared_checkout", title=title, text=text, data=data))

    def _recent(self, checkout: Path) -> list[Chat]:
        self._forget_old(checkout)
        return [chat for id in self._changed.get(checkout, ()) if (chat := self._chats.find(id))]

    def _forget_old(self, checkout: Path) -> None:
        floor = self._clock.now() - TOGETHER
        chats = {
            id: recent
            for id, files in self._changed.pop(checkout, {}).items()
            if (recent := {file: at for file, at in files.items() if at > floor})
        }
        if chats:
            self._changed[checkout] = chats

    def _checkout_of(self, folder: Path) -> Path:
        line = [each for each in (folder, *folder.parents) if not self._home.is_relative_to(each)]
        return next((each for each in line if (each / ".git").exists()), folder)
