"""Finds the chat that something is for, and gets it there, on this machine or another.

A chat elsewhere is a `FarChat`. On a machine that stands alone there is none, and the seams stay empty.
"""

from lookout.agents.roster import Agent
from lookout.chats.cause import Cause
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Envelope, Timing
from lookout.chats.records import Chat, FarChat
from lookout.chats.turns import Turns
from lookout.chats.views import ChatRow
from lookout.operations.caller import Caller
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Json


class Elsewhere:
    """What teams need of the other machines."""

    @property
    def here(self) -> str | None:
        """This machine's id, if there are others."""
        return None

    def find(self, chat: str, agent: str | None = None, machine: str | None = None) -> FarChat | None:
        """A chat of another machine. `agent` speaks in it, and `machine` is where it was last heard from."""
        return None

    def whole_id(self, start: str) -> str:
        """That of the one chat elsewhere whose id starts so; else as given."""
        return start

    def carry(self, to: FarChat, envelope: Envelope) -> None:
        raise NotImplementedError

    def direct(self, caller: Caller, to: FarChat, text: str) -> None:
        """Send a follow-up to a chat in the caller's charge."""
        raise NotImplementedError

    def postpone(self, caller: Caller, to: FarChat, operation: str, given: Json) -> str | None:
        """Have a call on a chat wait for its machine. Returns why there is nothing to do, if that is so."""
        raise NotImplementedError

    async def labels(self, chat: FarChat) -> list[str]:
        raise NotImplementedError

    def in_charge_of(self, agent: str) -> list[tuple[ChatRow, str]]:
        """Each chat as it was last known, with a note of where it is."""
        return []

    def teammates(self, section: str) -> list[Agent]:
        return []


class Courier:
    def __init__(self, chats: Chats, turns: Turns) -> None:
        self._chats = chats
        self._turns = turns
        self.elsewhere = Elsewhere()

    def find(self, chat: str, agent: str | None = None, machine: str | None = None) -> Chat | None:
        return self._chats.find(chat) or self.elsewhere.find(chat, agent, machine)

    def get(self, chat: str) -> Chat:
        """By its id or a start of it. This machine's chats come first."""
        try:
            return self.find(chat) or self._chats.get(chat)
        except Refusal:
            if far := self.elsewhere.find(self.elsewhere.whole_id(chat)):
                return far
            raise

    def chat_of(self, agent: Agent) -> Chat:
        return self.find(agent.chat, agent.agent) or self._chats.get(agent.chat)

    def tell(
        self,
        chat: Chat,
        notice: NoticeEntry,
        timing: Timing = "aside",
        cause: Cause | None = None,
        id: str | None = None,
    ) -> None:
        if not isinstance(chat, FarChat):
            return self._turns.tell_if_able(chat, notice, timing, cause, id=id)
        cause = cause or Cause(origin="lookout", payer=chat.agent or chat.payer)
        envelope = Envelope(id=id or new_id(), chat=chat.chat, cause=cause, timing=timing, notice=notice)
        return self.elsewhere.carry(chat, envelope)
