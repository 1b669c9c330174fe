"""A model's message, and handing chats to an agent."""

from collections.abc import Callable
from itertools import chain, islice
from typing import Literal

from pydantic import Field

from lookout.agents.roster import Agent, Roster
from lookout.chats.attachments import checked_message
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.log import Log
from lookout.chats.messaging import Messaging
from lookout.chats.records import Chat, FarChat
from lookout.chats.turns import Delivered, Turns
from lookout.operations.caller import MODELS, USER, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Input, operation
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.teams.courier import Courier
from lookout.teams.directing import Directing
from lookout.teams.mail import Mail
from lookout.teams.news import News
from lookout.teams.reports import may_quote, title_for
from lookout.teams.telling import Telling


class SendMessage(Input):
    to: str = Field(description="A chat's id, an agent's name or id, or `user`.")
    message: str
    ask: bool = Field(False, description="Its reply comes back as a message.")


class Sent(Shape):
    kind: Literal["message", "ask", "reply", "direction", "user"] = Field(
        description="`direction` is a follow-up to a chat in the sender's charge."
    )
    to: Sender
    delivered: Delivered
    message: str | None = Field(None, description="Its id, for a message between agents or chats.")
    machine: str | None = Field(None, description="The name of the other machine that it goes to.")
    offline: bool = Field(False, description="That machine is offline, and gets it when it is back.")


class Handoff(Input):
    to: str = Field(description="The agent's name or id.")
    chats: list[str] = Field(default_factory=list, max_length=1000)
    lane_prefix: str | None = Field(
        None, min_length=1, description="Also every chat whose lane starts with this."
    )


class Handed(Shape):
    agent: str
    chats: list[str]


class MessagingOperations:
    def __init__(
        self,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        turns: Turns,
        messaging: Messaging,
        roster: Roster,
        mail: Mail,
        news: News,
        directing: Directing,
        telling: Telling,
        courier: Courier,
    ) -> None:
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._turns = turns
        self._messaging = messaging
        self._roster = roster
        self._mail = mail
        self._news = news
        self._directing = directing
        self._telling = telling
        self._courier = courier
        self.on_handed: list[Callable[[str], None]] = []
        """Given the agent, whose pause and limits now judge those chats."""
        self.on_released: list[Callable[[Chat], None]] = []
        """Given a chat as it was, when it leaves an agent's charge."""

    @operation(MODELS)
    async def message(self, caller: Caller, given: SendMessage) -> Commit[Sent]:
        """Send a message from an agent or a chat, as the Steer tool does. People use `steer`."""
        await checked_message(self._redactor, given.message, [])
        return lambda: self._send(caller, given)

    def _send(self, caller: Caller, given: SendMessage) -> Sent:
        origin, cause = self._directing.origin_of(caller)
        if given.to.strip().casefold() == "user":
            self._telling.message_user(origin, given.message, cause)
            return Sent(kind="user", to=Sender.of(USER), delivered="started")
        to = self._recipient(given.to.strip())
        if to.chat == origin.chat:
            raise Refusal("message_to_self", "You can't message yourself.", "Just go on with the work.")
        far = {"machine": to.machine_name, "offline": not to.online} if isinstance(to, FarChat) else {}
        if not self._directing.directs(origin, to):
            mailed, delivered = self._mail.send(origin, to, given.message, cause, ask=given.ask)
            sent = Sent(kind=mailed.kind, to=mailed.recipient, delivered=delivered, message=mailed.message)
        elif isinstance(to, FarChat):
            self._directing.direct_far(caller, to, self._redactor.text(given.message))
            sent = Sent(kind="direction", to=self._mail.party(to), delivered="waiting")
        else:
            delivered = self._messaging.send(caller, to, given.message, [], {})
            sent = Sent(kind="direction", to=self._mail.party(to), delivered=delivered)
        return sent.model_copy(update=far)

    def _recipient(self, named: str) -> Chat:
        agent = self._roster.find_anywhere(named)
        if agent and agent.archived and not self._roster.find(agent.agent):
            raise Refusal(
                "agent_archived", f"{agent.name} is archived.", "Tell the user, or ask another agent."
            )
        try:
            return self._courier.chat_of(agent) if agent else self._courier.get(named)
        except Refusal:
            far = (self._roster.find_anywhere(each.agent) for each in self._roster.neighbours.all())
            known = (each.name for each in chain(self._roster.all(), far) if each and not each.archived)
            names = ", ".join(dict.fromkeys(islice(known, 30)))
            raise Refusal(
                "unknown_agent",
                f"There is no agent or chat called {named[:100]!r}; it may have been deleted.",
                f"Send to `user`, a chat's id{f', or one of: {names}' if names else ''}.",
            ) from None

    @operation(YOU_AND_APPS, target="chat")
    def handoff(self, caller: Caller, given: Handoff) -> Handed:
        """Put chats in an agent's charge. It hears of each once it is at rest, and steers it from then on."""
        agent = self._roster.get_anywhere(given.to)
        if agent.archived:
            raise Refusal(
                "agent_archived", f"{agent.name} is archived.", "Restore it, or pick another agent."
            )
        chosen = [self._chats.get(each) for each in given.chats]
        if given.lane_prefix:
            condition = "instr(lane, ?) = 1 AND agent IS NULL AND parent IS NULL AND NOT archived"
            chosen += self._chats.where(condition, given.lane_prefix)
        if not chosen:
            raise Refusal(
                "unknown_chat", "No chat was named, and no lane matched.", "Give `chats` or `lanePrefix`."
            )
        for chat in (unique := {chat.chat: chat for chat in chosen}).values():
            self._hand(caller, chat, agent)
        with self._turns.together(agent.chat):
            for listener in self.on_handed:
                listener(agent.agent)
            for id in unique:
                self._news.review(self._chats.get(id))
        return Handed(agent=agent.agent, chats=list(unique))

    def _hand(self, caller: Caller, chat: Chat, agent: Agent) -> None:
        if chat.agent or chat.parent:
            raise Refusal(
                "agent_chat",
                f"{chat.title!r} is an agent's chat or a subagent.",
                "Hand over a project's chat.",
            )
        own = self._courier.chat_of(agent)
        who = "The user" if caller.kind == "user" else f"The app {caller.name!r}"
        if chat.payer != agent.agent and (before := self._roster.find_anywhere(chat.payer or "")):
            name, named = self._names(chat, before.chat)
            text = f"{who} handed the chat {named} ({chat.chat}) to {agent.name}. It is no longer in your charge."
            notice = NoticeEntry(topic="handoff", title=f"{name} went to {agent.name}", text=text)
            self._courier.tell(self._courier.chat_of(before), notice)
            for listener in self.on_released:
                listener(chat)
        for each in self._chats.family(chat):
            self._chats.change(each.chat, payer=agent.agent)
        name, named = self._names(chat, own.chat)
        text = f"{who} handed you the chat {named} ({chat.chat}). It is in your charge now."
        self._courier.tell(
            own,
            NoticeEntry(topic="handoff", title=f"Was handed {name}", text=text, data={"chat": chat.chat}),
        )
        self._news.expect(self._chats.get(chat.chat), own, "chat", handed=True)

    def _names(self, chat: Chat, reader: str) -> tuple[str, str]:
        """For a notice's title, and for its text."""
        name = chat.title if may_quote(self._log, chat.chat, reader) else "a chat"
        return name, title_for(self._log, chat, reader)
