"""Stopping, resuming and dismissing a conversation. Each machine that has a part in it does its own."""

import asyncio

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Inbox
from lookout.chats.runner import Runner
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.teams.conversations import Conversation, Conversations, Ruling
from lookout.teams.mail import Mail

_LAST_STOPPED = (
    "SELECT chat FROM chats JOIN turns USING (chat)"
    " WHERE chats.state IN ('stopped', 'held') AND number = turn AND turns.state = 'stopped'"
    " AND json_extract(cause, '$.conversation') = ?"
)


class Settling:
    def __init__(
        self,
        db: Database,
        chats: Chats,
        inbox: Inbox,
        turns: Turns,
        runner: Runner,
        conversations: Conversations,
        mail: Mail,
    ) -> None:
        self._db = db
        self._chats = chats
        self._inbox = inbox
        self._turns = turns
        self._runner = runner
        self._conversations = conversations
        self._mail = mail

    def follow(self, before: Conversation, ruling: Ruling) -> None:
        """What a ruling does to this machine's chats, short of ending their turns."""
        id = before.conversation
        if ruling == "resume" and before.standing == "stopped":
            for row in self._db.all(_LAST_STOPPED, id):
                if turn := self._chats.turn(row[0]):
                    self._turns.reopen(turn)
        for chat in self._inbox.chats_with_mail() if ruling == "dismiss" else ():
            for envelope in self._inbox.waiting(chat):
                if envelope.cause.conversation == id and envelope.wakes and not envelope.sender.is_person:
                    self._inbox.change(envelope, timing="aside")
        mailed = self._mail.where("conversation = ?", id)
        parties = {chat for each in mailed for chat in (each.from_chat, each.to_chat)}
        for chat in parties | set(self._inbox.chats_with_mail()):
            self._chats.changed(chat)
            self._turns.advance(chat)

    async def stop_turns(self, conversation: str, by: Sender) -> None:
        """Those of this conversation, and those of the chats that were handed to its agents."""
        rows = self._db.all(
            "SELECT chat FROM turns INDEXED BY open_turns WHERE ended IS NULL"
            " AND (json_extract(cause, '$.conversation') = ?1"
            " OR chat IN (SELECT chat FROM awaited WHERE handed AND waiter IN"
            " (SELECT from_chat FROM messages WHERE conversation = ?1"
            " UNION SELECT to_chat FROM messages WHERE conversation = ?1)))",
            conversation,
        )
        chats = [self._chats.get(row[0]) for row in rows]
        await asyncio.gather(*(self._runner.stop(chat, by) for chat in chats))
