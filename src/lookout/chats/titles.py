"""Titles a chat from its first exchange, with the helper model."""

import logging
import re

from lookout.chats.asking import Asking
from lookout.chats.directory import Chats
from lookout.chats.entries import MessageEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Halt, Turn
from lookout.models.model import ModelFailure
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.prompts import prompt
from lookout.system.redactor import Redactor
from lookout.system.tasks import Tasks
from lookout.system.text import head_and_tail, opening_words

logger = logging.getLogger(__name__)

LONGEST = 40
TRIES = 3
ADVICE = f"Pass a title of 2 to 6 words and at most {LONGEST} characters, and put the goal in the prompt."


class Titles:
    def __init__(
        self, db: Database, redactor: Redactor, tasks: Tasks, chats: Chats, log: Log, asking: Asking
    ) -> None:
        self._db = db
        self._redactor = redactor
        self._tasks = tasks
        self._chats = chats
        self._log = log
        self._asking = asking

    def settled(self, chat: Chat, turn: Turn) -> None:
        if not chat.title_tries or turn.state != "done":
            return
        latest = self._log.last(chat.chat, MessageEntry)
        if latest and latest.turn == turn.number:  # A wake carries no message, and titles nothing.
            self._chats.change(chat.chat, title_tries=chat.title_tries - 1)
            self._db.after_commit(lambda: self._tasks.spawn(self._title(chat, turn)))

    async def _title(self, chat: Chat, turn: Turn) -> None:
        if not (first := self._log.first(chat.chat, MessageEntry)):
            return
        text = f"<request>\n{head_and_tail(first.text, 3000)}\n</request>"
        if turn.reply and first.turn == turn.number:
            text += f"\n<reply>\n{head_and_tail(turn.reply, 1000)}\n</reply>"
        labels = self._log.labels(chat.chat)
        try:
            model = await self._asking.helper_of(chat)
            reply = await self._asking.job(
                "title", chat, turn.cause, model, prompt(__package__, "title"), text, labels=labels
            )
        except (ModelFailure, Refusal, Halt) as error:
            logger.info("Chat %s was not titled: %s", chat.chat, error)
            return
        title, now = _cleaned(self._redactor.text(reply.text)), self._chats.find(chat.chat)
        if title and now and now.title == chat.title:  # Nobody renamed it meanwhile.
            self._chats.change(chat.chat, title=title, title_tries=0)


def _cleaned(text: str) -> str:
    lines = re.sub(r"<think>.*?</think>", "", text, flags=re.DOTALL).strip().splitlines() or [""]
    line = re.sub(r"^title:", "", lines[0].strip("#* "), flags=re.IGNORECASE).strip("*`\"'“”. ")
    return opening_words(" ".join(line.split()[:6]), LONGEST).rstrip(",:;")
