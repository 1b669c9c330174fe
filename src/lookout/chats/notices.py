"""Telling a chat of something that was done to it from outside."""

from collections.abc import Callable

from lookout.chats.cause import Cause
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Timing
from lookout.chats.log import Log
from lookout.chats.records import Chat, FarChat
from lookout.chats.turns import Turns
from lookout.operations.caller import Caller
from lookout.system.redactor import Redactor


class Notices:
    def __init__(self, redactor: Redactor, chats: Chats, log: Log, turns: Turns) -> None:
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._turns = turns
        self.afar: Callable[[Chat, NoticeEntry, Timing, Cause | None], None] = lambda *_: None
        """Carries one to a chat of another machine."""

    def to_caller(self, caller: Caller, notice: NoticeEntry, *, wakes: bool = False) -> None:
        """To the chat that a model called from, on whichever machine that is."""
        if not (chat := self._chats.of(caller)):
            return
        if isinstance(chat, FarChat):
            self.afar(chat, notice, "step" if wakes else "aside", chat.cause)
        elif wakes:
            self._turns.tell_if_able(chat, notice, "step", self._chats.cause_of(caller))
        else:
            self.post(chat.chat, notice)

    def post(self, id: str, notice: NoticeEntry, *, preparing: bool = False) -> None:
        """It shows at once, unless the model must read it and may have a request in flight. It wakes nothing."""
        if not (chat := self._chats.find(id)):
            return
        if notice.text and not preparing and self._chats.open_turn(id):
            self._turns.tell(chat, notice)
        else:
            self._log.append(id, chat.turn, NoticeEntry(**self._redactor.json(notice.model_dump())))


def some(names: list[str], most: int = 10) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
