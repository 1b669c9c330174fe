"""How many chats and subagents one turn may start or steer before the user is asked. What its subagents start
counts with it."""

import asyncio
from collections.abc import Callable
from weakref import WeakValueDictionary

from lookout.chats.directory import Chats
from lookout.chats.questions import Questions
from lookout.chats.tool import Use
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.errors import Refusal

_SETTING, _DEFAULT = "agents_without_asking", 24


class Allowance:
    def __init__(
        self, db: Database, settings: Settings, events: Events, chats: Chats, questions: Questions
    ) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self._chats = chats
        self._questions = questions
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.on_chosen: list[Callable[[], None]] = []

    @property
    def chosen(self) -> int | None:
        size: int | None = self._settings.get(_SETTING)
        return size

    @property
    def size(self) -> int:
        return self.chosen or _DEFAULT

    def choose(self, size: int) -> None:
        self.adopt(size)
        for listener in self.on_chosen:
            listener()

    def adopt(self, size: int) -> None:
        """Follow the user's choice, whichever machine it was made on."""
        self._settings.set(_SETTING, size)
        self._events.changed("team")

    def take(self, chat: str, target: str) -> None:
        """Count a start or a steer. Past the allowance it is refused, which is all that a shell can be told."""
        chat = self._root(chat)
        turn, reached, extra = self._used(chat)
        if target not in reached:
            if len(reached) >= self.size + extra:
                raise self._spent(len(reached))
            self._store(chat, turn, [*reached, target], extra)

    async def make_room(self, use: Use, target: str | None = None) -> None:
        """Before a tool starts or steers one more, ask the user if the allowance is used up."""
        chat = self._root(use.chat)
        async with self._asking.setdefault(chat, asyncio.Lock()):
            turn, reached, extra = self._used(chat)
            if target in reached or len(reached) < self.size + extra:
                return
            if extra < 0:  # Denied already.
                raise self._spent(len(reached))
            text = f"This turn has started or steered {len(reached)} chats and subagents. Allow {self.size} more?"
            approved = (await self._questions.approve(use, text)).approved
            self._store(chat, turn, self._used(chat)[1], extra + self.size if approved else -1)
            if not approved:
                raise self._spent(len(reached))

    def _root(self, chat: str) -> str:
        return self._chats.root(self._chats.get(chat)).chat

    def _used(self, chat: str) -> tuple[int, list[str], int]:
        turn = self._chats.get(chat).turn
        row = self._db.one("SELECT reached, extra FROM turn_reach WHERE chat = ? AND turn = ?", chat, turn)
        return (turn, row[0], row[1]) if row else (turn, [], 0)

    def _store(self, chat: str, turn: int, reached: list[str], extra: int) -> None:
        self._db.insert(
            "turn_reach", {"chat": chat, "turn": turn, "reached": reached, "extra": extra}, replace=True
        )

    def _spent(self, count: int) -> Refusal:
        return Refusal(
            "too_many_chats",
            f"This turn has started or steered {count} chats and subagents, and the user has allowed no more.",
            "Work with the ones that you have.",
        )
