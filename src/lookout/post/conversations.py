"""Every machine keeps every message between agents, and every ruling on a conversation.

So each has one count for the whole conversation and for the whole account, shows all of it, and can settle it.
"""

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.log import Log
from lookout.chats.records import FarChat
from lookout.machines.directory import Directory
from lookout.operations.caller import USER
from lookout.plane.link import Link
from lookout.plane.post import MOST_WAITING, Post
from lookout.store.database import Database
from lookout.store.settings import Settings
from lookout.system.clock import Clock
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks
from lookout.teams.asks import Asks
from lookout.teams.conversations import Conversation, Conversations, Ruling
from lookout.teams.courier import Courier
from lookout.teams.mail import Mail, Mailed
from lookout.teams.settling import Settling

_TOLD = "machines_told_of_conversations"
_HISTORY = 7 * 86400
_MOST_IN_HISTORY = 200


class SharedConversations:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        clock: Clock,
        tasks: Tasks,
        link: Link,
        post: Post,
        directory: Directory,
        chats: Chats,
        log: Log,
        courier: Courier,
        conversations: Conversations,
        mail: Mail,
        asks: Asks,
        settling: Settling,
    ) -> None:
        self._db = db
        self._settings = settings
        self._clock = clock
        self._tasks = tasks
        self._link = link
        self._post = post
        self._directory = directory
        self._chats = chats
        self._log = log
        self._courier = courier
        self._conversations = conversations
        self._mail = mail
        self._asks = asks
        self._settling = settling
        mail.on_stored.append(self._stored)
        mail.on_changed.append(self._changed)
        conversations.on_ruled.append(self._ruled)
        post.on("message", self._message_heard)
        post.on("message changed", self._change_heard)
        post.on("ruling", self._ruling_heard)
        post.on("conversations", self._history_heard)
        directory.on_changed.append(self._follow_members)

    def _stored(self, mailed: Mailed, volleys: int) -> None:
        body = {"message": mailed, "volleys": volleys, "labels": self._labels([mailed])}
        self._post.copy("message", body, self._parties(mailed))

    def _parties(self, mailed: Mailed) -> set[str]:
        """The other machines that its sender and its recipient are on."""
        if self._directory.alone:
            return set()
        chats = (self._mail.sender_of(mailed), self._courier.find(mailed.to_chat, mailed.recipient.agent))
        return {chat.machine for chat in chats if isinstance(chat, FarChat)}

    def _message_heard(self, machine: str, body: Json) -> None:
        self._mail.copy(Mailed(**body["message"]), body["volleys"])
        self._mark(body["labels"])

    def _labels(self, messages: list[Mailed]) -> Json:
        return {each.from_chat: sorted(self._log.labels(each.from_chat)) for each in messages}

    def _mark(self, labels: Json) -> None:
        """So that a copy of words that may quote mail is kept from the same readers as the original."""
        for chat, own in labels.items():
            self._log.mark(chat, own, read=False)

    def _changed(self, mailed: Mailed, changes: Json) -> None:
        """With more room than copies get, so that a machine hears how those that it did get have ended."""
        body = {"message": mailed.message, "changes": changes}
        self._post.copy("message changed", body, self._parties(mailed), MOST_WAITING)

    def _change_heard(self, machine: str, body: Json) -> None:
        changes = {name: value for name, value in body["changes"].items() if name in Mailed.model_fields}
        for mailed in self._mail.where("message = ?", body["message"]):
            self._mail.amend(mailed, changes)

    def _ruled(self, conversation: Conversation, ruling: Ruling) -> None:
        self._post.broadcast("ruling", {"conversation": conversation, "ruling": ruling})

    def _ruling_heard(self, machine: str, body: Json) -> None:
        ruled, ruling = Conversation(**body["conversation"]), body["ruling"]
        id = ruled.conversation
        before = self._conversations.find(id) or Conversation(conversation=id)
        if not self._conversations.adopt(before, ruling, ruled.why, ruled.version):
            return
        self._settling.follow(before, ruling)
        if ruling == "stop":
            self._db.after_commit(lambda: self._tasks.spawn(self._settling.stop_turns(id, Sender.of(USER))))

    def _follow_members(self) -> None:
        if not self._link.joined and not self._settings.get(_TOLD):
            return
        now, before = sorted(each.id for each in self._directory.machines()), self._settings.get(_TOLD, [])
        if now == before:
            return
        with self._db.transaction():
            self._settings.set(_TOLD, now or None)
            for machine in set(now) - set(before):
                self._tell_history(machine)
            if set(before) - set(now):
                self._fail_orphaned_asks()

    def _tell_history(self, machine: str) -> None:
        """A new machine hears of the recent conversations that this one's chats have a part in."""
        for conversation in self._conversations.since(self._clock.now() - _HISTORY, _MOST_IN_HISTORY):
            messages = self._mail.where("conversation = ? ORDER BY rowid", conversation.conversation)
            if any(self._chats.find(each.from_chat) for each in messages):
                body = {"conversation": conversation, "messages": messages, "labels": self._labels(messages)}
                self._post.send(machine, "conversations", body)

    def _history_heard(self, machine: str, body: Json) -> None:
        conversation = Conversation(**body["conversation"])
        known = self._conversations.find(conversation.conversation)
        for each in body["messages"]:
            self._mail.copy(Mailed(**each), None)
        self._mark(body["labels"])
        if not known or known.version <= conversation.version:
            self._db.insert("conversations", dict(conversation), replace=True)

    def _fail_orphaned_asks(self) -> None:
        for ask in self._mail.where("state = 'waiting'"):
            if self._chats.find(ask.from_chat) and not self._courier.find(ask.to_chat, ask.recipient.agent):
                self._mail.change(ask, state="failed")
                self._asks.undelivered(ask, "its machine was removed", "turn")
