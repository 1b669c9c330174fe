"""A paused agent starts nothing by itself. What it was doing stops, and goes on when it is resumed."""

import asyncio
from collections import Counter
from collections.abc import Callable

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.records import Chat, Halt, Problem, Turn
from lookout.chats.runner import Runner
from lookout.chats.seams import Hold
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.teams.controls import Controls

_PAUSED = Problem(code="paused", message="The agent is paused.", next="Resume it, and this turn goes on.")


class Pausing:
    def __init__(
        self,
        db: Database,
        chats: Chats,
        inbox: Inbox,
        turns: Turns,
        runner: Runner,
        controls: Controls,
    ) -> None:
        self._db = db
        self._chats = chats
        self._inbox = inbox
        self._turns = turns
        self._runner = runner
        self._controls = controls
        self._stopping: Counter[str] = Counter()
        self.on_released: list[Callable[[], None]] = []

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | None:
        return Hold("held") if not envelope.sender.is_person and self._applies(chat) else None

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        """Catches the turn that a crash or a timer brings back while its agent is paused."""
        if self._applies(chat):
            self._remember(turn)
            raise Halt("stopped", _PAUSED)

    def will_go_on(self, turn: Turn) -> bool:
        return bool(
            self._db.one("SELECT 1 FROM paused_turns WHERE chat = ? AND turn = ?", turn.chat, turn.number)
        )

    async def enforce(self, by: Sender) -> None:
        """Stop what the paused agents run. Call it once a switch is on."""
        chats = [
            chat
            for chat in self._chats.where("coalesce(agent, payer) NOT NULL AND NOT archived")
            if self._applies(chat)
        ]
        with self._db.transaction():
            self._show()
            for chat in chats:
                if turn := self._chats.open_turn(chat.chat):
                    self._remember(turn)
        await asyncio.shield(asyncio.gather(*(self._stop(chat, by) for chat in chats if not chat.parent)))

    async def _stop(self, chat: Chat, by: Sender) -> None:
        self._stopping[chat.chat] += 1
        try:
            await self._runner.stop(chat, by)
        finally:
            self._stopping -= Counter([chat.chat])

    def stopped(self, chat: Chat) -> None:
        """Any other stop, an archive among them, outlasts the pause: Resume must not undo it."""
        if not self._stopping[self._chats.root(chat).chat]:
            self._db.run("DELETE FROM paused_turns WHERE chat = ?", chat.chat)

    def release(self) -> None:
        """Let go on whatever is no longer paused. Call it once a switch is off."""
        for id, number in self._db.all("SELECT chat, turn FROM paused_turns"):
            if not self._applies(self._chats.get(id)):
                self._db.run("DELETE FROM paused_turns WHERE chat = ?", id)
                if (turn := self._chats.turn(id)) and (turn.number, turn.state) == (number, "stopped"):
                    self._turns.reopen(turn)
        for id in self._inbox.chats_with_mail():
            self._turns.advance(id)
        self._show()
        for listener in self.on_released:
            listener()

    def _show(self) -> None:
        """Every chat of an agent says whether it is paused, even one whose turn the pause leaves alone."""
        for row in self._db.all(
            "SELECT chat FROM chats WHERE coalesce(agent, payer) NOT NULL AND NOT archived"
        ):
            self._chats.changed(row[0])

    def _remember(self, turn: Turn) -> None:
        self._db.insert("paused_turns", {"chat": turn.chat, "turn": turn.number}, replace=True)

    def _applies(self, chat: Chat) -> bool:
        """A turn that the user started runs to its end, with its subagents."""
        agent = chat.agent or chat.payer
        if not (agent and self._controls.is_paused(agent)):
            return False
        turn = self._chats.open_turn(self._chats.root(chat).chat)
        return not (turn and turn.sender.is_person)
