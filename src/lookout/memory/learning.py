"""Learns from an agent's chat: once it has gone quiet, and before a compaction.

A cursor marks how far the log has been read. It moves in the transaction that stores the lessons,
which then go to their files in a way that is harmless to repeat. So a crash neither loses a stretch
nor teaches it twice.
"""

import asyncio
import json
import logging
from collections.abc import Callable, Sequence
from itertools import takewhile
from weakref import WeakValueDictionary

from lookout.agents.roster import Agent, Roster
from lookout.chats.asking import Asking
from lookout.chats.cause import Cause
from lookout.chats.directory import Chats
from lookout.chats.entries import Entry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Halt, Turn
from lookout.memory.lessons import Lessons, lessons_in, next_piece
from lookout.memory.library import Library
from lookout.memory.note import Note
from lookout.memory.search import ranked
from lookout.memory.shelf import Kept, Shelf
from lookout.models.model import ModelFailure
from lookout.models.registry import Models
from lookout.operations.caller import USER
from lookout.store.database import Database, Row
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.prompts import prompt
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)

QUIET = 600.0
ENOUGH = 2000
"""Characters of new conversation that are worth a request. Less waits for more, or for a compaction."""
LARGEST_PIECE = 40_000
TRIES = 3
LONGEST_DELAY = 120
"""Seconds for which learning may hold up a compaction."""
_LEARN = "learn"


class Learnt(Shape):
    lessons: Lessons
    labels: list[str]
    shown: dict[str, str]
    """The words of each memory that a lesson names, as the model saw them."""


class Learning:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        tasks: Tasks,
        redactor: Redactor,
        models: Models,
        chats: Chats,
        log: Log,
        asking: Asking,
        roster: Roster,
        library: Library,
        is_paused: Callable[[str], bool],
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._redactor = redactor
        self._models = models
        self._chats = chats
        self._log = log
        self._asking = asking
        self._roster = roster
        self._library = library
        self._is_paused = is_paused
        self._busy: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        timers.on(_LEARN, self._gone_quiet)

    def settled(self, chat: Chat, turn: Turn) -> None:
        self._plan(chat)

    def resumed(self) -> None:
        """Make up for what a pause put off."""
        for agent in self._roster.all():
            if not self._timers.due(_LEARN, agent.chat):
                self._plan(self._chats.get(agent.chat))

    def _plan(self, chat: Chat) -> None:
        if not self._learner(chat):
            return
        cursor = self._cursor(chat.chat)
        sql = "SELECT total(length(words)) FROM entries WHERE chat = ? AND seq > ?"
        if cursor["pending"] or self._db.value(sql, chat.chat, cursor["seq"]) >= ENOUGH:
            self._change(chat.chat, tries=0)
            self._timers.set(_LEARN, chat.chat, self._clock.now() + QUIET, chat=chat.chat)

    async def before_compaction(self, chat: Chat, older: Sequence[Entry]) -> None:
        """The log keeps what is summarised, so whatever goes wrong here is made up later."""
        if self._learner(chat):
            try:
                await asyncio.wait_for(self._learn(chat, older[-1].seq), LONGEST_DELAY)
            except TimeoutError:
                logger.info("Learning from chat %s took too long, and will go on later", chat.chat)

    def skip_to_the_end(self, chat: str) -> None:
        self._db.insert("learning", {"chat": chat, "seq": self._log.length(chat)}, replace=True)
        self._timers.cancel(_LEARN, chat)

    def _gone_quiet(self, id: str) -> None:
        chat = self._chats.find(id)
        if not chat or not self._learner(chat) or chat.state == "running":
            return  # The turn's end sets the timer again.
        self._change(id, tries=(tries := self._cursor(id)["tries"] + 1))
        retry = self._clock.now() + QUIET * 3**tries
        if tries < TRIES:  # Set first, so that it covers a crash as well as a failure.
            self._timers.set(_LEARN, id, retry, chat=id)

        async def learn() -> None:
            if await self._learn(chat, self._log.length(id)) and self._timers.due(_LEARN, id) == retry:
                self._timers.cancel(_LEARN, id)

        self._db.after_commit(lambda: self._tasks.spawn(learn()))

    async def _learn(self, chat: Chat, until: int) -> bool:
        """True once everything up to that entry has been learnt from."""
        try:
            async with self._busy.setdefault(chat.chat, asyncio.Lock()):
                while agent := self._learner(chat):
                    await (shelf := self._library.of_agent(agent.agent)).refresh()
                    if not self._learner(chat):
                        break
                    self._write_pending(agent, shelf)
                    if self._cursor(chat.chat)["seq"] >= until:
                        return True
                    if not await self._read_piece(chat, shelf, until):
                        break
        except (ModelFailure, Refusal, Halt, OSError) as error:
            logger.info("Nothing was learnt from chat %s for now: %s", chat.chat, error)
        except Exception:
            logger.exception("Learning from chat %s failed", chat.chat)
        return False

    async def _read_piece(self, chat: Chat, shelf: Shelf, until: int) -> bool:
        cursor = self._cursor(chat.chat)
        model = await self._asking.helper_of(chat)
        # A character for each token of the window is a quarter of it.
        room = min(LARGEST_PIECE, (await self._models.open(model)).info.context_tokens)
        unread = takewhile(lambda entry: entry.seq > cursor["seq"], self._log.standing(chat.chat))
        entries = [entry for entry in unread if entry.seq <= until][::-1]
        said, taken = next_piece(entries, room)
        end = entries[taken - 1].seq if taken < len(entries) else until
        labels = self._log.labels(chat.chat)
        lessons: Lessons | None = Lessons()
        known = await _related(shelf, labels, " ".join(each["text"] for each in said), room // 2)
        if said:
            memories = [{"id": id, "text": text} for id, text in known.items()]
            text = self._redactor.text(
                json.dumps({"memories": memories, "conversation": said}, ensure_ascii=False)
            )
            cause, instructions = Cause(origin="lookout", payer=chat.agent), prompt(__package__, "learn")
            reply = await self._asking.job("memory", chat, cause, model, instructions, text, labels=labels)
            lessons = lessons_in(reply.text)
        if not self._learner(chat) or self._cursor(chat.chat)["seq"] != cursor["seq"]:
            return False  # Deleted, paused or switched off while the model was reading.
        if lessons is None and cursor["misreads"] + 1 < TRIES:
            self._change(chat.chat, misreads=cursor["misreads"] + 1)
            return False
        if lessons is None:  # One stretch must not block all that follows it.
            logger.warning("%s gave no readable lessons from a stretch of chat %s", model, chat.chat)
        learnt = lessons and Learnt(lessons=lessons, labels=sorted(labels), shown=known)
        pending = learnt and self._redactor.json(learnt.model_dump())
        self._change(chat.chat, seq=end, misreads=0, pending=pending)
        return True

    def _write_pending(self, agent: Agent, shelf: Shelf) -> None:
        if not (pending := self._cursor(agent.chat)["pending"]):
            return
        learnt = Learnt(**pending)
        lessons, labels = learnt.lessons, frozenset(learnt.labels)

        def untouched(id: str) -> Kept | None:
            kept = shelf.files.get(id)
            return kept if kept and kept.note.text == learnt.shown.get(id) else None

        for kept in filter(None, map(untouched, lessons.forget)):
            if not _is_the_users(kept):
                self._library.forget(shelf, kept)
        for id, text in [
            *((each.id, each.text) for each in lessons.change),
            *(("", t) for t in lessons.save),
        ]:
            try:
                if not id:
                    self._library.save(shelf, Note(text, by=agent.name, learnt=True, labels=labels))
                elif (old := untouched(id)) and not (labels and _is_the_users(old)):
                    self._library.reword(shelf, old, text, agent.name, labels | old.note.labels)
            except Refusal as refusal:
                logger.info("A lesson for %s was left out: %s", agent.name, refusal)
        self._change(agent.chat, pending=None)

    def _learner(self, chat: Chat) -> Agent | None:
        """The agent whose one conversation this is, if Lookout may learn from it now."""
        agent = self._roster.find(chat.agent) if chat.agent else None
        if agent and agent.chat == chat.chat and not agent.archived and not self._is_paused(agent.agent):
            return agent if self._library.switches(agent.agent).learn else None
        return None

    def _cursor(self, chat: str) -> Row:
        self._db.run("INSERT OR IGNORE INTO learning (chat, seq) VALUES (?, 0)", chat)
        return self._db.all("SELECT * FROM learning WHERE chat = ?", chat)[0]

    def _change(self, chat: str, **changes: object) -> None:
        self._db.update("learning", {"chat": chat}, changes)


async def _related(shelf: Shelf, labels: frozenset[str], words: str, room: int) -> dict[str, str]:
    """As many memories as fit, the nearest first. None brings a label that the conversation lacks."""
    memories = [kept for kept in shelf.memories if kept.note.labels <= labels]
    nearest = await asyncio.to_thread(ranked, [kept.note.text for kept in memories], words)
    known = {}
    for index in dict.fromkeys([*nearest, *range(len(memories))]):
        if (size := len(text := memories[index].note.text) + 40) <= room:
            known[memories[index].id] = text
            room -= size
    return known


def _is_the_users(kept: Kept) -> bool:
    return kept.note.by in (None, USER.name) or kept.note.edited_by == USER.name
