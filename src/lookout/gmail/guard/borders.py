"""Stops mail at the edge of a chat whose model can't have it, so that the chat can go on without."""

from lookout.chats.cause import LOOKOUT
from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL, NoticeEntry
from lookout.chats.inbox import Envelope
from lookout.chats.records import Chat
from lookout.chats.seams import Pending, Proceed
from lookout.chats.tool import Outcome
from lookout.gmail.guard.clearance import Clearance
from lookout.system.errors import Refusal

WITHHELD = "mail_withheld"
_KEPT_OF_A_NOTICE = ("chat", "state", "run", "routine")


class Borders:
    def __init__(self, chats: Chats, clearance: Clearance) -> None:
        self._chats = chats
        self._clearance = clearance

    def screen(self, chat: Chat, envelope: Envelope) -> Envelope:
        """A sender who can hear of it is refused. News and answers still wake whoever waits, without their words."""
        if MAIL not in envelope.carried or not (found := self._clearance.of_chat(chat)):
            return envelope
        if envelope.sender != LOOKOUT and envelope.note.get("kind") != "reply":
            cause = "It was not sent, since it comes from a chat that has read mail."
            raise Refusal(found.code, f"{cause} {found.message}", found.next)
        why = f"is withheld from you: it may hold mail. {found.message} The user can read it"
        if notice := envelope.notice:
            data = {name: notice.data[name] for name in _KEPT_OF_A_NOTICE if name in notice.data}
            about = ", ".join(f"{name} {value}" for name, value in data.items())
            text = f"A report ({about or notice.topic}) {why}."
            stand_in = NoticeEntry(
                topic=WITHHELD, title="A report was withheld: it may hold mail", text=text, data=data
            )
            return envelope.model_copy(update={"notice": stand_in, "labels": []})
        name = envelope.sender.name if envelope.sender.agent else "another chat"
        return envelope.model_copy(
            update={
                "sender": envelope.sender.model_copy(update={"name": name}),
                "text": f"The answer of {name} {why} there.",
                "preface": "This is from Lookout, in place of an answer.",
                "attachments": [],
                "labels": [],
            }
        )

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        outcome = await proceed()
        if MAIL in outcome.labels and (found := self._clearance.mid_turn(self._chats.get(pending.use.chat))):
            text = f"The call ran, and its result is withheld from you: it may hold mail. {found.message} {found.next}"
            detail = {
                name: outcome.detail[name] for name in ("task", "chat", "state") if name in outcome.detail
            }
            return Outcome(text, detail | {"code": found.code}, failed=True)
        return outcome
