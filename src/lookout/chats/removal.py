"""Bringing chats to rest and deleting them."""

import asyncio

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.chats.runner import Runner
from lookout.operations.caller import Caller
from lookout.system.errors import Refusal


class Removal:
    def __init__(self, chats: Chats, runner: Runner) -> None:
        self._chats = chats
        self._runner = runner

    async def stop(self, caller: Caller, chats: list[Chat]) -> None:
        await asyncio.gather(*(self._runner.stop(chat, Sender.of(caller)) for chat in chats))

    def delete(self, chats: list[Chat]) -> None:
        """Call `stop` first."""
        for chat in chats:
            if any(self._chats.open_turn(each.chat) for each in self._chats.family(chat)):
                raise Refusal("chat_busy", f"{chat.title!r} got a new message just now.", "Try again.")
            self._chats.delete(chat)
