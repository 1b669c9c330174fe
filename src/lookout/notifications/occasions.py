"""Which of a chat's own moments need the user: their turn's end, a question, a turn that can't be resumed."""

from itertools import takewhile

from lookout.chats.directory import Chats
from lookout.chats.entries import MessageEntry, NoticeEntry
from lookout.chats.log import Log
from lookout.chats.questions import Questions
from lookout.chats.records import Chat, Turn
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.system.plain import first_line

_ENOUGH = 4000
"""Characters of a reply in which its first line is looked for."""


class Occasions:
    def __init__(
        self, db: Database, chats: Chats, log: Log, questions: Questions, notifications: Notifications
    ) -> None:
        self._db = db
        self._chats = chats
        self._log = log
        self._questions = questions
        self._notifications = notifications

    def waiting(self, chat: Chat, turn: Turn) -> None:
        """A subagent is hidden, so its approval draws the user to the chat on which it is answered."""
        root = self._chats.root(chat)
        for question in self._questions.pending(chat.chat):
            need = "needs your approval" if question.kind == "approval" else "has a question"
            self._notifications.record(
                root,
                f"{root.title} {need}",
                question.text,
                key=f"question {question.question}",
                conversation=turn.cause.conversation,
                question=question.question,
            )

    def answered(self, chat: str) -> None:
        root = self._chats.root(self._chats.get(chat))
        waiting = {each.question for each in self._questions.pending_in_family(root)}
        self._notifications.withdraw(root.chat, waiting)

    def settled(self, chat: Chat, turn: Turn) -> None:
        self.answered(chat.chat)
        if chat.parent or turn.state == "stopped":
            return
        said = first_line((turn.reply or "")[:_ENOUGH])
        if turn.state == "done":
            needed = (said or not chat.agent) if self._is_the_users(turn) else said and self._follows_up(turn)
            title, body = chat.title, said or "Finished."
        else:
            needed = self._is_the_users(turn) or bool(turn.problem and turn.problem.code == "restart_loop")
            title = f"{chat.title} {'failed' if turn.state == 'failed' else 'needs you'}"
            body = turn.problem.message if turn.problem else "Its turn stopped short."
        if needed:
            self._notifications.record(chat, title, body, conversation=turn.cause.conversation)

    def _is_the_users(self, turn: Turn) -> bool:
        """They started it, or were the last to write into it."""
        if turn.sender.kind == "user":
            return True
        last = self._log.last(turn.chat, MessageEntry)
        return bool(last and last.turn == turn.number and last.sender.kind == "user")

    def _follows_up(self, turn: Turn) -> bool:
        """It was woken by a command that a turn of the user's left running."""
        if turn.sender.kind != "lookout" or not self._db.one(
            "SELECT 1 FROM turns WHERE chat = ? AND json_extract(sender, '$.kind') = 'user'"
            " AND json_extract(cause, '$.conversation') = ?",
            turn.chat,
            turn.cause.conversation,
        ):
            return False
        own = takewhile(lambda entry: entry.turn == turn.number, self._log.standing(turn.chat))
        return any(isinstance(entry, NoticeEntry) and entry.topic == "command" for entry in own)
