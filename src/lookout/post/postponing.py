"""What an agent does to a chat whose machine is away. It waits as mail, and is done there in the order asked.

The agent decided on what it last knew. So that goes along, and the chat's machine drops what no longer fits it.
"""

import asyncio
from contextlib import suppress
from itertools import takewhile

from lookout.chats.directory import Chats
from lookout.chats.entries import MessageEntry, NoticeEntry
from lookout.chats.inbox import Timing
from lookout.chats.log import Log
from lookout.chats.questions import Questions
from lookout.chats.records import Chat
from lookout.chats.views import ChatRow
from lookout.operations.caller import Caller
from lookout.operations.table import Table
from lookout.plane.link import Link
from lookout.post.delivering import DIRECTION, GONE, Delivering
from lookout.post.letters import Letter, Letters
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import DISK_PROBE, Refusal
from lookout.system.shapes import Json, Shape
from lookout.system.tasks import Tasks
from lookout.teams.controls import Controls
from lookout.teams.courier import Courier
from lookout.teams.reports import labels_of, standing

ACTION = "action"
MERGE_KEEPS = 15 * 60
"""Long enough for an update. Any later, the user may well be on another branch."""
_WORDS = {
    "stop": ("stop", "Stopped"),
    "retry": ("retry", "Retried"),
    "archive": ("archive", "Archived"),
    "merge_worktree": ("merge", "Merged"),
    "answer": ("answer", "Answered"),
    "configure": ("change the settings of", "Changed the settings of"),
}
_AT_WORK = ("queued", "running", "background", "question", "parked")


class Action(Shape):
    caller: Caller
    operation: str
    given: Json
    title: str
    at: float
    turn: int | None = None
    """This and the rest are the chat's, as the agent's machine last heard them."""
    updated: float = 0
    question: str | None = None


def known_of(last: ChatRow) -> Json:
    question = last.questions[0].question if last.questions else None
    return {"turn": last.turn + (last.state == "queued"), "updated": last.updated, "question": question}


def nothing_to_do(operation: str, last: ChatRow | None, *, owed: bool) -> str | None:
    """Why an action need not wait at all. With news `owed`, the chat may have more to do than `last` shows."""
    if last is None:
        return "it was not known to be asking anything" if operation == "answer" else None
    needless = {
        "stop": not (owed or last.shells or last.state in _AT_WORK),
        "retry": last.state in ("done", "background") and not owed,
        "archive": last.archived,
        "answer": not last.questions,
    }
    if operation == "merge_worktree" and not last.worktree:
        return "it has no worktree"
    return f"when last heard of, it {standing(last)}" if needless.get(operation) else None


class Postponed:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        tasks: Tasks,
        table: Table,
        link: Link,
        letters: Letters,
        delivering: Delivering,
        chats: Chats,
        log: Log,
        questions: Questions,
        controls: Controls,
        courier: Courier,
    ) -> None:
        self._db = db
        self._clock = clock
        self._tasks = tasks
        self._table = table
        self._link = link
        self._delivering = delivering
        self._chats = chats
        self._log = log
        self._questions = questions
        self._controls = controls
        self._courier = courier
        self._working: set[str] = set()
        letters.on(ACTION, self._line_up, lambda letter: self._tell(letter, f"{GONE.capitalize()}."))
        letters.on(DIRECTION, self._follow_up, delivering.direction_lost)

    def start(self) -> None:
        for (chat,) in self._db.all("SELECT DISTINCT chat FROM postponed"):
            if chat not in self._working:
                self._working.add(chat)
                self._tasks.spawn(self._work_through(chat))

    def _line_up(self, letter: Letter) -> None:
        self._db.insert("postponed", {"chat": letter.to.chat, "letter": letter})
        self._db.after_commit(self.start)

    def _follow_up(self, letter: Letter) -> None:
        """One that was sent after a stop must not be what is stopped."""
        if self._db.one("SELECT 1 FROM postponed WHERE chat = ?", letter.to.chat):
            self._line_up(letter)
        else:
            self._delivering.direct(letter)

    async def _work_through(self, chat: str) -> None:
        sql = "SELECT rowid, letter FROM postponed WHERE chat = ? ORDER BY rowid LIMIT 1"
        try:
            while row := self._db.one(sql, chat):
                try:
                    await self._take(row[0], Letter(**row[1]))
                except Refusal:  # The disk is full.
                    await asyncio.sleep(DISK_PROBE)
        finally:
            self._working.discard(chat)

    async def _take(self, number: int, letter: Letter) -> None:
        """After a crash it is taken again, and its requestId keeps it from being done twice."""
        failure = (
            await self._do(letter.to.chat or "", Action(**letter.body)) if letter.kind == ACTION else None
        )
        with self._db.transaction():
            self._db.run("DELETE FROM postponed WHERE rowid = ?", number)
            if letter.kind == ACTION:
                self._tell(letter, failure)
            else:
                self._delivering.direct(letter)

    async def _do(self, id: str, action: Action) -> str | None:
        """Returns why it was not done. Only a stop goes ahead of reading what else this machine has missed."""
        if action.operation != "stop":
            await self._link.connection.until(lambda: self._link.caught_up)
        try:
            if why := self._outdated(self._chats.get(id), action):
                return f"{why} Look at the chat, and ask again if you still want it."
            await self._table.call(action.caller, action.operation, action.given)
        except Refusal as refusal:
            if refusal.code == "disk_full":
                raise
            return f"{refusal.message} {refusal.next}"
        return None

    def _outdated(self, chat: Chat, action: Action) -> str | None:
        if action.turn is not None and self._user_wrote_after(chat, action.turn):
            return "The user has written in it since."
        if action.operation == "answer":
            asked = [each.question for each in self._questions.pending_in_family(chat)]
            return None if asked[:1] == [action.question] else "That question no longer waits."
        if action.operation != "merge_worktree":
            return None
        if self._chats.open_turn(chat.chat) or chat.updated > action.updated + 0.001:
            return "It has worked since."
        if self._controls.is_paused(action.caller.agent or ""):
            return "The user has paused you since."
        late = self._clock.now() - action.at > MERGE_KEEPS
        return f"A merge waits for {MERGE_KEEPS // 60} minutes at most." if late else None

    def _user_wrote_after(self, chat: Chat, turn: int) -> bool:
        later = takewhile(lambda entry: entry.turn > turn, self._log.standing(chat.chat))
        return any(isinstance(entry, MessageEntry) and entry.sender.is_person for entry in later)

    def _tell(self, letter: Letter, failure: str | None) -> None:
        """It is woken for a failure or a merge. The rest needs nothing of it, or brings news of its own."""
        action, chat = Action(**letter.body), letter.to.chat or ""
        caller, (verb, done) = action.caller, _WORDS[action.operation]
        did = f"Couldn't {verb}" if failure else done
        outcome = failure or "It was done once its machine was back."
        notice = NoticeEntry(
            topic="postponed",
            title=f"{did} {action.title}",
            text=f"{did} the chat {action.title!r} ({chat}), as you asked while its machine was away. {outcome}",
            data={"chat": chat, "state": "failed" if failure else "done", "why": outcome},
            labels=labels_of(self._log, chat) if failure else [],
        )
        timing: Timing = "turn" if failure or action.operation == "merge_worktree" else "aside"
        away, id = self._chats.of(caller), f"postponed:{caller.chat}:{action.given['requestId']}"
        with suppress(Refusal):
            if origin := self._courier.find(caller.chat or "", caller.agent, getattr(away, "machine", None)):
                self._courier.tell(origin, notice, timing, self._chats.cause_of(caller), id)
