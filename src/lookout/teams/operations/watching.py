"""Agent activity: the conversations between agents, and what the user can do about one."""

import asyncio
from typing import Literal

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Inbox
from lookout.chats.runner import Runner
from lookout.chats.turns import Turns
from lookout.operations.caller import ANYONE, ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time
from lookout.teams.asks import Asks
from lookout.teams.conversations import Conversation, Conversations
from lookout.teams.mail import Mail, Mailed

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
        inbox: Inbox,
        turns: Turns,
        runner: Runner,
        conversations: Conversations,
        mail: Mail,
        asks: Asks,
    ) -> None:
        self._db = db
        self._clock = clock
        self._chats = chats
        self._inbox = inbox
        self._turns = turns
        self._runner = runner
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
        with self._db.transaction():
            conversation = self._conversations.get(given.conversation)
            why = "You stopped it." if caller.kind == "user" else f"{caller.name} stopped it."
            conversation = self._conversations.change(conversation, standing="stopped", why=why)
            self._show(conversation)
        chats = [self._chats.get(id) for id in self._at_work(conversation)]
        await asyncio.gather(*(self._runner.stop(chat, Sender.of(caller)) for chat in chats))
        return self._exchange(conversation)

    @operation(ONLY_YOU)
    def resume_conversation(self, caller: Caller, given: OneConversation) -> Exchange:
        """Let a held or stopped conversation go on, with its count of messages begun afresh."""
        before = self._halted(given)
        conversation = self._conversations.change(before, standing="open", why=None, messages=0, volleys=0)
        if before.standing == "stopped":
            for id in self._db.all(_LAST_STOPPED, before.conversation):
                if turn := self._chats.turn(id[0]):
                    self._turns.reopen(turn)
        self._show(conversation)
        return self._exchange(conversation)

    @operation(ONLY_YOU)
    def dismiss_conversation(self, caller: Caller, given: OneConversation) -> Exchange:
        """End a held or stopped conversation. Its undelivered messages are dropped, and their senders told."""
        id = self._halted(given).conversation
        for mailed in self._mail.where(
            "conversation = ? AND (state = 'waiting' OR (state = 'sent' AND to_turn IS NULL))", id
        ):
            self._mail.take_back(mailed)
            self._asks.undelivered(mailed, "the user ended the conversation", "aside")
        for chat in self._inbox.chats_with_mail():
            for envelope in self._inbox.waiting(chat):
                if envelope.cause.conversation == id and envelope.wakes and not envelope.sender.is_person:
                    self._inbox.change(envelope, timing="aside")
        conversation = self._conversations.change(self._conversations.get(id), standing="open", why=None)
        self._show(conversation)
        return self._exchange(conversation)

    def _halted(self, given: OneConversation) -> Conversation:
        conversation = self._conversations.get(given.conversation)
        if conversation.standing == "open":
            raise Refusal(
                "not_held", "That conversation is neither held nor stopped.", "There is nothing to do."
            )
        return conversation

    def _show(self, conversation: Conversation) -> None:
        """Bring every chat that has a part in it up to date."""
        mailed = self._mail.where("conversation = ?", conversation.conversation)
        for id in {
            *(chat for each in mailed for chat in (each.from_chat, each.to_chat)),
            *self._inbox.chats_with_mail(),
        }:
            self._chats.changed(id)
            self._turns.advance(id)

    def _at_work(self, conversation: Conversation) -> list[str]:
        """The chats with a turn of this conversation, and the ones that were handed to its agents."""
        rows = self._db.all(
            "SELECT chat FROM turns INDEXED BY open_turns WHERE ended IS NULL"
            " AND (json_extract(cause, '$.conversation') = ?1"
            " OR chat IN (SELECT chat FROM awaited WHERE handed AND waiter IN"
            " (SELECT from_chat FROM messages WHERE conversation = ?1"
            " UNION SELECT to_chat FROM messages WHERE conversation = ?1)))",
            conversation.conversation,
        )
        return [row[0] for row in rows]

    def _exchange(self, conversation: Conversation) -> Exchange:
        mailed = self._mail.where("conversation = ? ORDER BY rowid", conversation.conversation)
        going = any(
            each.state == "waiting" or (each.state == "sent" and not each.to_turn) for each in mailed
        ) or self._db.one(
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


_LAST_STOPPED = (
    "SELECT chat FROM chats JOIN turns USING (chat)"
    " WHERE chats.state IN ('stopped', 'held') AND number = turn AND turns.state = 'stopped'"
    " AND json_extract(cause, '$.conversation') = ?"
)
