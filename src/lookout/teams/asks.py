"""An ask ends in an answer, or in word of why there is none: nobody waits for ever.

The answer is the asked chat's last reply, once the work that it began for the ask is over. Only work begun
after the ask was read is waited for, so asks that go round in a ring can't wait on each other.
"""

from lookout.chats.cause import LOOKOUT
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Inbox, Timing
from lookout.chats.records import Chat, Turn
from lookout.chats.views import Views
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import rfc3339
from lookout.teams.courier import Courier
from lookout.teams.mail import Mail, Mailed
from lookout.teams.news import LONGEST_BACKGROUND, News
from lookout.teams.pausing import Pausing

LONG_WAIT = 30 * 60
_TIMER = "asks"
_NO_WORDS = "(It ended its turn without a reply.)"


class Asks:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        timers: Timers,
        chats: Chats,
        inbox: Inbox,
        courier: Courier,
        views: Views,
        mail: Mail,
        news: News,
        pausing: Pausing,
        notifications: Notifications,
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._chats = chats
        self._inbox = inbox
        self._courier = courier
        self._views = views
        self._mail = mail
        self._news = news
        self._pausing = pausing
        self._notifications = notifications
        timers.on(_TIMER, lambda id: self._answer_due(self._chats.get(id), patient=False))

    def started(self, chat: Chat, turn: Turn) -> None:
        """Another machine's message is on record here before its envelope comes, and is not read until that is."""
        taken = "EXISTS (SELECT 1 FROM inbox WHERE chat = to_chat AND id = message AND envelope IS NULL)"
        for mailed in self._mail.unread(f"to_chat = ? AND {taken}", chat.chat):
            self._mail.change(mailed, to_turn=turn.number, in_hand=True)

    def asked(self, chat: Chat) -> None:
        if turn := self._chats.open_turn(chat.chat):
            self.waiting(chat, turn)

    def waiting(self, chat: Chat, turn: Turn) -> None:
        """Whoever asked hears of a wait for a plan, and is woken for it if it is long and the user waits too."""
        if turn.state != "parked":
            return
        resets = turn.problem and turn.problem.resets_at
        long = not resets or resets - self._clock.now() > LONG_WAIT
        for ask in _one_per_chat(self._mail.where("to_chat = ? AND state = 'waiting'", chat.chat)):
            text = (
                f"{ask.recipient.name} waits for its plan, until {rfc3339(resets) if resets else 'an unknown time'}. "
                "It answers by itself then. If the user is waiting for that answer and the wait is long, tell them."
            )
            timing: Timing = "turn" if long and ask.cause.origin == "user" else "aside"
            id = f"parked:{chat.chat}:{ask.conversation}:{turn.number}:{resets}"
            self._tell(ask, "asked_waits", f"{ask.recipient.name} waits for its plan", text, timing, id)

    def settled(self, chat: Chat, turn: Turn) -> None:
        self._put_down(chat)
        if turn.state == "done":
            self._owe_again(chat, turn)
        elif not self._pausing.will_go_on(turn):
            self._give_up(chat, turn)
        # News comes in one turn, whichever conversations it is of, so that turn may close any ask.
        self._answer_due(chat, news=turn.number if turn.sender == LOOKOUT else None)

    def stopped(self, chat: Chat) -> None:
        """What a stop has put on the shelf, as when its agent is archived, would otherwise wait there unanswered."""
        shelved = {envelope.id for envelope in self._inbox.waiting(chat.chat) if envelope.kept}
        for mailed in self._mail.unread("to_chat = ?", chat.chat):
            if mailed.message in shelved:
                self._mail.take_back(mailed)
                timing: Timing = "aside" if mailed.kind == "reply" else "turn"
                self.undelivered(mailed, "it was archived or deleted before it read your message", timing)
        self._answer_due(chat)

    def gone(self, chat: Chat) -> None:
        """Whatever it began for an ask, it will not be there to hear the end of it."""
        with self._db.transaction():
            self._put_down(chat)
            asks = self._mail.where("to_chat = ? AND state = 'waiting'", chat.chat)
            self._fail(asks, "it was archived, or its chat was deleted")

    def undelivered(self, mailed: Mailed, why: str, timing: Timing) -> None:
        name = mailed.recipient.name
        self._tell(mailed, "unanswered", f"{name} couldn't answer", f"{name} couldn't answer: {why}.", timing)

    def is_going(self, mailed: Mailed) -> bool:
        """It has yet to be read or answered, or the turn that read it is at work, itself or on another machine."""
        if mailed.state == "waiting" or (mailed.state == "sent" and not mailed.to_turn):
            return True
        started = self._news.owed_elsewhere(mailed.to_chat, mailed.to_turn or 0)
        return mailed.in_hand or any(each.since == mailed.to_turn for each in started)

    def is_waiting(self, chat: Chat, since: int, conversation: str) -> bool:
        """Whether something that the chat began in or after turn `since` has yet to come back to it."""
        return bool(
            self._mail.where(
                "from_chat = ? AND state = 'waiting' AND from_turn >= ? LIMIT 1", chat.chat, since
            )
            or self._news.owed_to(chat.chat, since)
            or any(
                each.wakes
                and each.cause.conversation == conversation
                and (each.notice or each.note.get("kind") == "reply")
                for each in self._inbox.waiting(chat.chat)
            )
        )

    def _put_down(self, chat: Chat) -> None:
        for mailed in self._mail.where("to_chat = ? AND in_hand", chat.chat):
            self._mail.change(mailed, in_hand=False)

    def _open(self, chat: Chat, turn: Turn) -> list[Mailed]:
        condition = "to_chat = ? AND state = 'waiting' AND to_turn NOT NULL AND conversation = ?"
        return self._mail.where(condition, chat.chat, turn.cause.conversation)

    def _owe_again(self, chat: Chat, turn: Turn) -> None:
        """A turn that failed and was retried still owes its answers, though an earlier turn read the asks."""
        condition = "to_chat = ? AND state = 'failed' AND conversation = ?"
        if not (failed := self._mail.where(condition, chat.chat, turn.cause.conversation)):
            return
        endings = "SELECT count(*) FROM entries WHERE chat = ? AND kind = 'ended' AND json_extract(entry, '$.turn') = ?"
        for ask in failed if self._db.value(endings, chat.chat, turn.number) > 1 else ():
            self._mail.change(ask, state="waiting")

    def _give_up(self, chat: Chat, turn: Turn) -> None:
        asks = self._open(chat, turn)
        self._fail(asks, _why_short(turn))
        for ask in _one_per_chat(asks):
            if turn.problem and turn.state != "stopped":
                title = f"{ask.recipient.name} couldn't answer {ask.sender.name}"
                self._notifications.record(chat, title, turn.problem.message, conversation=ask.conversation)
            elif turn.state == "stopped":
                for later in self._mail.unread("to_chat = ? AND from_chat = ?", chat.chat, ask.from_chat):
                    self._mail.take_back(later)
        if turn.state == "stopped":
            for reply in self._mail.where(
                "to_chat = ? AND to_turn = ? AND kind = 'reply'", chat.chat, turn.number
            ):
                text = f"{reply.recipient.name} was stopped before it acted on your answer."
                self._tell(reply, "unanswered", f"{reply.recipient.name} was stopped", text, "aside")

    def _answer_due(self, chat: Chat, *, patient: bool = True, news: int | None = None) -> None:
        asks = self._mail.where("to_chat = ? AND state = 'waiting' AND to_turn NOT NULL", chat.chat)
        last = self._chats.turn(chat.chat) if asks else None
        if not last or last.ended is None or self._pausing.will_go_on(last):
            return
        shells = patient and bool(self._views.row(chat).shells)
        due = [
            ask
            for ask in asks
            if not shells and not self.is_waiting(chat, ask.to_turn or 0, ask.conversation)
        ]
        if len(due) < len(asks) and not self._timers.due(_TIMER, chat.chat):
            self._timers.set(_TIMER, chat.chat, self._clock.now() + LONGEST_BACKGROUND, chat=chat.chat)
        for ask in _one_per_chat(due):
            together = [
                each
                for each in due
                if (each.from_chat, each.conversation) == (ask.from_chat, ask.conversation)
            ]
            work = self._work_on(ask, news)
            if work and work[0].state != "done":
                self._fail(together, _why_short(work[0]))
                continue
            try:
                words = next((turn.reply for turn in work if turn.reply), _NO_WORDS)
                asker = self._mail.sender_of(ask) or self._chats.get(ask.from_chat)
                self._mail.reply_for(chat, asker, words, together)
            except Refusal:  # The asker is gone or archived, or the conversation was stopped.
                for each in together:
                    self._mail.change(each, state="dropped")

    def _work_on(self, ask: Mailed, news: int | None) -> list[Turn]:
        """Its turns, the latest first. What the chat told the user meanwhile is not for the asker."""
        rows = self._db.all(
            "SELECT * FROM turns WHERE chat = ? AND number >= ?"
            " AND (json_extract(cause, '$.conversation') = ? OR number = ?) ORDER BY number DESC",
            ask.to_chat,
            ask.to_turn,
            ask.conversation,
            news,
        )
        return [Turn(**row) for row in rows]

    def _fail(self, asks: list[Mailed], why: str) -> None:
        for ask in asks:
            self._mail.change(ask, state="failed")
        for ask in _one_per_chat(asks):
            self.undelivered(ask, why, "turn")

    def _tell(
        self, mailed: Mailed, topic: str, title: str, text: str, timing: Timing, id: str | None = None
    ) -> None:
        if sender := self._mail.sender_of(mailed):
            data = {"message": mailed.message, "with": mailed.recipient.model_dump()}
            notice = NoticeEntry(topic=topic, title=title, text=text, data=data)
            cause = mailed.cause.model_copy(update={"payer": sender.agent or sender.payer})
            self._courier.tell(sender, notice, timing, cause, id=id)


def _why_short(turn: Turn) -> str:
    return (
        turn.problem.message.rstrip(".") if turn.problem else "its turn was stopped, so no answer is coming"
    )


def _one_per_chat(asks: list[Mailed]) -> list[Mailed]:
    return list({(ask.from_chat, ask.conversation): ask for ask in asks}.values())
