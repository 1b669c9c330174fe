"""Whoever starts a chat or a subagent hears when it comes to rest, in the transaction in which it does."""

from collections.abc import Callable
from typing import Literal

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import EndedEntry, NoticeEntry
from lookout.chats.inbox import Inbox, Timing
from lookout.chats.log import Log
from lookout.chats.records import Chat, Problem, Turn
from lookout.chats.views import ChatDetail, Views
from lookout.store.database import Database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.shapes import Shape
from lookout.teams.courier import Courier
from lookout.teams.pausing import Pausing
from lookout.teams.reports import labels_in, may_quote, report, standing, title_for

How = Literal["chat", "task", "call"]
"""A chat in a project; a subagent in the background; a subagent whose Task call is waiting for it."""

LONGEST_BACKGROUND = 30 * 60
NOT_RESUMED = "not_resumed"
_TIMER = "news"


class Awaited(Shape):
    chat: str
    waiter: str
    how: How
    since: int
    owed: bool = True
    handed: bool = False


class News:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        chats: Chats,
        log: Log,
        inbox: Inbox,
        courier: Courier,
        views: Views,
        roster: Roster,
        pausing: Pausing,
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._chats = chats
        self._log = log
        self._inbox = inbox
        self._courier = courier
        self._views = views
        self._roster = roster
        self._pausing = pausing
        self.on_owed: list[Callable[[Chat, Awaited], None]] = []
        self.owed_elsewhere: Callable[[str, int], list[Awaited]] = lambda waiter, since: []
        timers.on(_TIMER, lambda id: self.review(self._chats.get(id), patient=False))

    def find(self, chat: str) -> Awaited | None:
        row = self._db.one("SELECT * FROM awaited WHERE chat = ?", chat)
        return Awaited(**row) if row else None

    def expect(self, chat: Chat, waiter: Chat, how: How, *, handed: bool = False) -> None:
        awaited = Awaited(chat=chat.chat, waiter=waiter.chat, how=how, since=waiter.turn, handed=handed)
        self._db.insert("awaited", dict(awaited), replace=True)
        self._chats.changed(waiter.chat)
        self._owed(chat, awaited)

    def owed_to(self, waiter: str, since: int = 0) -> list[Awaited]:
        waits = waiter in self._db.kept.column("SELECT waiter FROM awaited WHERE owed")
        sql = "SELECT * FROM awaited WHERE waiter = ? AND owed AND since >= ?"
        rows = self._db.all(sql, waiter, since) if waits else []
        return [Awaited(**row) for row in rows] + self.owed_elsewhere(waiter, since)

    def started(self, chat: Chat, turn: Turn) -> None:
        if awaited := self.find(chat.chat):
            self._timers.cancel(_TIMER, chat.chat)
            self._change(awaited, owed=True)
            if not awaited.owed:
                self._owed(chat, awaited.model_copy(update={"owed": True}))

    def settled(self, chat: Chat, turn: Turn) -> None:
        # A call that was cut off never gets its result, even if the turn goes on: it is told like any other.
        self._db.run("UPDATE awaited SET how = 'task' WHERE waiter = ? AND how = 'call' AND owed", chat.chat)
        self.started(chat, turn)  # A turn that was retried is owed again.
        self.review(chat)

    def waiting(self, chat: Chat, turn: Turn) -> None:
        root = self._chats.root(chat)
        if turn.state == "question" and (awaited := self.find(root.chat)):
            detail = self._views.detail(root)
            self._tell(awaited, root, detail, "turn", id=f"news:{detail.questions[-1].question}")

    def review(self, chat: Chat, *, patient: bool = True) -> None:
        """Send the news if the chat is at rest. Its own background work is waited for, up to a point."""
        awaited, turn = self.find(chat.chat), self._chats.turn(chat.chat)
        if not (awaited and awaited.owed) or (
            turn and (turn.ended is None or self._pausing.will_go_on(turn))
        ):
            return
        if (not turn or turn.state != "held") and any(each.wakes for each in self._inbox.waiting(chat.chat)):
            return  # Another turn is coming.
        detail = self._views.detail(chat)
        if patient and (detail.state == "background" or (detail.state == "done" and detail.shells)):
            if not self._timers.due(_TIMER, chat.chat):
                self._timers.set(_TIMER, chat.chat, self._clock.now() + LONGEST_BACKGROUND, chat=chat.chat)
            return
        self._timers.cancel(_TIMER, chat.chat)
        self._change(awaited, owed=False, how="task" if awaited.how == "call" else awaited.how)
        if awaited.how != "call":
            self._tell(awaited, chat, detail, self._timing(awaited, chat, detail))

    def deleted(self, chat: Chat) -> None:
        if (awaited := self.find(chat.chat)) and awaited.owed and not chat.parent:
            if not (waiter := self._waiter(awaited, chat)):
                return
            name = chat.title if may_quote(self._log, chat.chat, waiter.chat) else "A chat"
            named = title_for(self._log, chat, waiter.chat)
            text = f"The chat {named} ({chat.chat}) was deleted before it finished."
            notice = NoticeEntry(
                topic="news", title=f"{name} was deleted", text=text, data={"state": "deleted"}
            )
            self._courier.tell(waiter, notice, "turn")

    def not_resumed(self, chat: Chat, problem: Problem | None) -> None:
        """The news of its end is still owed."""
        awaited, turn = self.find(chat.chat), self._chats.turn(chat.chat)
        if not (turn and awaited and (waiter := self._waiter(awaited, chat))):
            return
        name = chat.title if may_quote(self._log, chat.chat, waiter.chat) else "A chat"
        why = problem.message if problem else "It is still waiting to start, or for its model."
        notice = NoticeEntry(
            topic="news",
            title=f"{name} has not resumed",
            text=f"The chat {title_for(self._log, chat, waiter.chat)} ({chat.chat}) was paused by a restart, and "
            f"has still not resumed. {why} You will still hear when it ends.",
            data={"chat": chat.chat, "title": name, "state": NOT_RESUMED, "reply": "", "why": why},
        )
        cause = turn.cause.model_copy(update={"payer": waiter.agent or waiter.payer})
        self._courier.tell(waiter, notice, "turn", cause)

    def _timing(self, awaited: Awaited, chat: Chat, detail: ChatDetail) -> Timing:
        """Nobody is woken to hear of a stop that they made, nor a parent of its subagent's."""
        if detail.state == "stopped":
            ended = self._log.last(chat.chat, EndedEntry)
            if chat.parent or (ended and ended.by and ended.by.agent and ended.by.agent == chat.payer):
                return "aside"
        return "turn" if awaited.how == "chat" or self._is_for_another(awaited) else "step"

    def _is_for_another(self, awaited: Awaited) -> bool:
        """A subagent's work on another agent's message stays out of later turns, whose replies go elsewhere."""
        began, now = self._chats.turn(awaited.waiter, awaited.since), self._chats.open_turn(awaited.waiter)
        waiter = self._chats.find(awaited.waiter)
        if not (began and now and waiter and waiter.agent) or began.sender.is_person:
            return False
        return began.cause.conversation != now.cause.conversation

    def _tell(
        self, awaited: Awaited, chat: Chat, detail: ChatDetail, timing: Timing, id: str | None = None
    ) -> None:
        if not (waiter := self._waiter(awaited, chat)):
            return
        turn = self._chats.turn(chat.chat)
        state = "background" if detail.state == "done" and detail.shells else detail.state if turn else "idle"
        asked = (question.text for question in detail.questions)
        notice = NoticeEntry(
            topic="task" if chat.parent else "news",
            title=f"{chat.title} {standing(detail)}",
            text=report(detail),
            data={
                "chat": chat.chat,
                "title": chat.title,
                "state": state,
                "reply": (detail.reply or "")[:4000],
                "why": detail.error.message if detail.error else next(asked, None),
            },
            labels=labels_in(self._log, detail),
        )
        cause = turn.cause.model_copy(update={"payer": waiter.agent or waiter.payer}) if turn else None
        self._courier.tell(waiter, notice, timing, cause, id=id)

    def _waiter(self, awaited: Awaited, chat: Chat) -> Chat | None:
        """Once the chat that started it is gone or put away, its agent's own chat hears."""
        agent = self._roster.find_anywhere(chat.payer) if chat.payer and not chat.parent else None
        waiter = self._courier.find(awaited.waiter, None if chat.parent else chat.payer)
        return (
            self._courier.find(agent.chat, agent.agent)
            if agent and (not waiter or waiter.archived)
            else waiter
        )

    def _owed(self, chat: Chat, awaited: Awaited) -> None:
        for listener in self.on_owed if awaited.how == "chat" else ():
            listener(chat, awaited)

    def _change(self, awaited: Awaited, **changes: object) -> None:
        self._db.update("awaited", {"chat": awaited.chat}, changes)
        self._chats.changed(awaited.chat)
        self._chats.changed(awaited.waiter)
