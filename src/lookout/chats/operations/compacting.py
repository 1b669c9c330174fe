"""Compacting a chat on request."""

from functools import partial
from typing import Literal

from pydantic import Field

from lookout.chats.asking import Asking
from lookout.chats.compaction import Compaction
from lookout.chats.context import Context
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope
from lookout.chats.log import Log
from lookout.chats.operations.inputs import OneChat
from lookout.chats.records import Chat, Halt
from lookout.chats.seams import Hold
from lookout.chats.turns import Turns
from lookout.models.model import ModelFailure
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.definition import operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class Compacted(Shape):
    chat: str
    compacted: Literal["now", "next_step", "nothing"] = Field(
        description="A running chat compacts before its `next_step`; an empty one has `nothing` to summarise."
    )


class CompactingOperations:
    def __init__(self, chats: Chats, log: Log, turns: Turns, asking: Asking, compaction: Compaction) -> None:
        self._chats = chats
        self._log = log
        self._turns = turns
        self._asking = asking
        self._compaction = compaction
        self._under_way: set[str] = set()

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | None:
        return Hold() if chat.chat in self._under_way else None

    @operation(ANYONE, target="chat")
    async def compact(self, caller: Caller, given: OneChat) -> Compacted:
        """Replace the older part of a chat's context with a summary. The transcript stays whole."""
        chat = self._chats.get(given.chat)
        id, turn = chat.chat, self._chats.turn(chat.chat)
        if turn is None:
            return Compacted(chat=id, compacted="nothing")
        if turn.ended is None:
            self._compaction.request(id)
            return Compacted(chat=id, compacted="next_step")
        if id in self._under_way:
            raise Refusal("chat_busy", "That chat is being compacted already.", "Wait for it to finish.")
        self._under_way.add(id)
        try:
            window = (await self._asking.model_of(chat)).info.context_tokens
            context = Context(self._log.in_context(id), partial(self._log.blob, id))
            done = await self._compaction.compact(chat, turn, context, window)
        except (ModelFailure, Halt) as failure:
            raise Refusal(
                "compaction_failed",
                f"{failure} Nothing was changed.",
                "Try again, or move the chat to another model.",
            ) from failure
        finally:
            self._under_way.discard(id)
            self._turns.advance(id)
        return Compacted(chat=id, compacted="now" if done else "nothing")
