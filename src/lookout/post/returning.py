"""A machine that has been away starts nothing by itself until it has read what it missed, Pause all above all."""

import asyncio

from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Hold
from lookout.chats.turns import Turns
from lookout.plane.link import Link
from lookout.store.timers import Timers


class Returning:
    def __init__(self, link: Link, timers: Timers, chats: Chats, inbox: Inbox, turns: Turns) -> None:
        self._link = link
        self._timers = timers
        self._chats = chats
        self._inbox = inbox
        self._turns = turns
        self._caught_up = asyncio.Event()
        timers.holds.append(lambda kind, agent, chat: bool(agent or chat) and not link.caught_up)
        link.on_caught_up.append(self._go_on)

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | None:
        waits = (chat.agent or chat.payer) and not envelope.sender.is_person and not self._link.caught_up
        return Hold() if waits and not self._chats.open_turn(chat.chat) else None

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        """Catches the turn that a restart brings back."""
        while (chat.agent or chat.payer) and not turn.sender.is_person and not self._link.caught_up:
            self._caught_up.clear()
            await self._caught_up.wait()

    def _go_on(self) -> None:
        self._caught_up.set()
        self._timers.review()
        for id in self._inbox.chats_with_mail():
            self._turns.advance(id)
