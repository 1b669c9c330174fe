"""Agent activity: the conversations between agents, and what the user can do about one."""

from typing import Literal

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.operations.caller import ANYONE, ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time
from lookout.teams.asks import Asks
from lookout.teams.conversations import Conversation, Conversations, Ruling
from lookout.teams.mail import Mail, Mailed
from lookout.teams.settling import Settling

_WEEK = 7 * 86400


class ListActivity(Input):
    since: Time | None = Field(
        None, description="The last 7 days by default. Held conversations are always listed."
    )
    limit: int = Field(100, ge=1, le=1000)


class Exchange(Shape):
    conversation: str
    state: Literal["live", "held", "stopped", "done"]
    why: str | None = Field(description="Why it is held or stopped.")
    parties: list[Sender]
    messages: int
    opening: str = Field(description="The start of its first message.")
    updated: Time


class Activity(Shape):
    conversations: list[Exchange] = Field(description="Newest first.")


class ListMessages(Input):
    conversation: str | None = None
    chat: str | None = Field(None, description="Or the messages to and from this chat.")
    other: str | None = Field(None, description="With `chat`: only those with this agent or chat, by id.")
    limit: int = Field(200, ge=1, le=2000)


class MessageList(Shape):
    messages: list[Mailed] = Field(description="The latest, oldest first.")


class OneConversation(Input):
    conversation: str


class WatchingOperations:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        chats: Chats,
        settling: Settling,
        conversations: Conversations,
        mail: Mail,
        asks: Asks,
    ) -> None:
        self._db = db
        self._clock = clock
        self._chats = chats
        self._settling = settling
        self._conversations = conversations
        self._mail = mail
        self._asks = asks

    @operation(ANYONE, reads=True)
    def agent_activity(self, caller: Caller, given: ListActivity) -> Activity:
        """The conversations between agents, each with its state."""
        since = self._clock.now() - _WEEK if given.since is None else given.since
        return Activity(
            conversations=[self._exchange(each) for each in self._conversations.since(since, given.limit)]
        )

    @operation(YOU_AND_APPS, reads=True)
    def agent_messages(self, caller: Caller, given: ListMessages) -> MessageList:
        """The messages of one conversation, or those that a chat sent and received."""
        if given.conversation:
            condition, values = (
                "conversation = ?1",
                [self._conversations.get(given.conversation).conversation],
            )
        elif given.chat and given.other:
            condition = (
                "(from_chat = ?1 AND ?2 IN (to_chat, json_extract(recipient, '$.agent')))"
                " OR (to_chat = ?1 AND ?2 IN (from_chat, json_extract(sender, '$.agent')))"
            )
            values = [self._chats.get(given.chat).chat, given.other]
        elif given.chat:
            condition, values = "from_chat = ?1 OR to_chat = ?1", [self._chats.get(given.chat).chat]
        else:
            raise Refusal("invalid_input", "Say which messages.", "Give `conversation` or `chat`.")
        return MessageList(
            messages=self._mail.where(f"{condition} ORDER BY rowid DESC LIMIT ?", *values, given.limit)[::-1]
        )

    @operation(YOU_AND_APPS)
    async def stop_conversation(self, caller: Caller, given: OneConversation) -> Exchange:
        """Stop every turn of a conversation, in its agents' chats and in the chats that it started. Nothing more
        is sent in it unless it is resumed."""
        why = "You stopped it." if caller.kind == "user" else f"{caller.name} stopped it."
        with self._db.transaction():
            conversation = self._rule(self._conversations.get(given.conversation), "stop", why)
        await self._settling.stop_turns(conversation.conversation, Sender.of(caller))
        return self._exchange(conversation)

    @operation(ONLY_YOU)
    def resume_conversation(self, caller: Caller, given: OneConversation) -> Exchange:
        """Let a held or stopped conversation go on, with its count of messages begun afresh."""
        return self._exchange(self._rule(self._halted(given), "resume"))

    @operation(ONLY_YOU)
    def dismiss_conversation(self, caller: Caller, given: OneConversation) -> Exchange:
        """End a held or stopped conversation. Its undelivered messages are dropped, and their senders told."""
        before = self._halted(given)
        for mailed in self._mail.where(
            "conversation = ? AND (state = 'waiting' OR (state = 'sent' AND to_turn IS NULL))",
            before.conversation,
        ):
            self._mail.take_back(mailed)
            self._asks.undelivered(mailed, "the user ended the conversation", "aside")
        return self._exchange(self._rule(before, "dismiss"))

    def _rule(self, before: Conversation, ruling: Ruling, why: str | None = None) -> Conversation:
        conversation = self._conversations.rule(before, ruling, why)
        self._settling.follow(before, ruling)
        return conversation

    def _halted(self, given: OneConversation) -> Conversation:
        conversation = self._conversations.get(given.conversation)
        if conversation.standing == "open":
            raise Refusal(
                "not_held", "That conversation is neither held nor stopped.", "There is nothing to do."
            )
        return conversation

    def _exchange(self, conversation: Conversation) -> Exchange:
        mailed = self._mail.where("conversation = ? ORDER BY rowid", conversation.conversation)
        going = any(map(self._asks.is_going, mailed)) or self._db.one(
            "SELECT 1 FROM turns INDEXED BY open_turns WHERE ended IS NULL"
            " AND json_extract(cause, '$.conversation') = ?",
            conversation.conversation,
        )
        return Exchange(
            conversation=conversation.conversation,
            state=conversation.standing if conversation.standing != "open" else "live" if going else "done",
            why=conversation.why,
            parties=list(
                {
                    party.agent or party.chat: party
                    for each in mailed
                    for party in (each.sender, each.recipient)
                }.values()
            ),
            messages=len(mailed),
            opening=mailed[0].text[:200] if mailed else "",
            updated=conversation.updated,
        )
