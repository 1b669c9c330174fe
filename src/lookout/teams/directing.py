"""Sorts a model's words to another chat: direction, for a chat in its charge; otherwise a message."""

from collections.abc import Callable

from lookout.agents.roster import Roster
from lookout.chats.cause import Cause
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope
from lookout.chats.operations.starting import Start
from lookout.chats.records import Chat, FarChat
from lookout.chats.turns import Delivered
from lookout.chats.views import ChatRow
from lookout.operations.caller import Caller
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.teams.allowance import Allowance
from lookout.teams.courier import Courier
from lookout.teams.mail import Mail
from lookout.teams.news import News


class Directing:
    def __init__(
        self, chats: Chats, roster: Roster, mail: Mail, news: News, allowance: Allowance, courier: Courier
    ) -> None:
        self._chats = chats
        self._roster = roster
        self._mail = mail
        self._news = news
        self._allowance = allowance
        self._courier = courier

    def directs(self, origin: Chat, chat: Chat) -> bool:
        """An agent directs the chats that it started or was handed, from any of its chats but a subagent's."""
        if chat.agent or chat.parent:
            return False
        if origin.agent and not origin.parent:
            return chat.payer == origin.agent
        return chat.started_by.chat == origin.chat

    def project_of_lane(self, agent: str, lane: str) -> str | None:
        """The id of the project in which the agent began that lane, on any machine."""
        near = self._chats.where("lane = ? AND payer = ? ORDER BY created DESC", lane, agent)
        far = (row for row, _ in self._courier.elsewhere.in_charge_of(agent) if row.lane == lane)
        both: list[Chat | ChatRow] = [*near, *far]
        return next((each.project for each in both if each.started_by.agent == agent), None)

    def other_waiter(self, origin: str, chat: str) -> Chat | None:
        """The chat that hears of this one's end, if that is not the one that steers it."""
        awaited = self._news.find(chat)
        if not awaited or awaited.waiter == origin:
            return None
        waiter = self._courier.find(awaited.waiter, self._chats.get(chat).payer)
        if isinstance(waiter, FarChat):
            waiter.turn = awaited.since
        return waiter if waiter and not waiter.archived else None

    def origin_of(self, caller: Caller) -> tuple[Chat, Cause]:
        origin, cause = self._chats.of(caller), self._chats.cause_of(caller)
        if origin is None or cause is None:
            raise Refusal(
                "not_allowed", "This command belongs to no chat, so it can't send messages.", "Use Steer."
            )
        return origin, cause

    def direct_far(self, caller: Caller, chat: FarChat, text: str) -> None:
        self._allowance.take(self.origin_of(caller)[0].chat, chat.chat)
        self._courier.elsewhere.direct(caller, chat, text)

    def route(self, caller: Caller, chat: Chat, envelope: Envelope) -> Delivered | None:
        """Every model's message passes here, from a tool or from a shell. None lets the envelope go as it is."""
        origin, cause = self.origin_of(caller)
        if not self.directs(origin, chat):
            return self._mail.send(origin, chat, envelope.text, cause, files=envelope.attachments)[1]
        if not isinstance(origin, FarChat):  # Its own machine has counted it.
            self._allowance.take(origin.chat, chat.chat)
        if origin.agent and not origin.parent:
            envelope.preface = f"This is from the agent {origin.title!r}, who directs this chat for the user."
            awaited = self._news.find(chat.chat)
            waiter = self.other_waiter(origin.chat, chat.chat) or origin
            self._news.expect(chat, waiter, "chat", handed=bool(awaited and awaited.handed))
        return None

    async def start(self, start: Start) -> Callable[[Chat], Json]:
        """A routine's chat may have the chat that it starts report to its agent's own chat."""

        def commit(chat: Chat) -> Json:
            if start.given.report_to_agent and start.caller.agent:
                agent = self._roster.get_anywhere(start.caller.agent)
                self._news.expect(chat, self._courier.chat_of(agent), "chat")
            return {}

        return commit
