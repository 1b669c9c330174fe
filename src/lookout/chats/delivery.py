"""Turns the envelopes that a turn takes into entries of its log."""

from datetime import datetime
from pathlib import Path

from lookout.chats.directory import Chats
from lookout.chats.entries import Attachment, Entry, MessageEntry
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.log import Log
from lookout.chats.records import Chat
from lookout.chats.seams import Seams
from lookout.system.clock import Clock
from lookout.system.text import decode

LONGEST_INLINE = 50_000
_STALE_TIME = 300


class Delivery:
    def __init__(self, chats: Chats, log: Log, inbox: Inbox, clock: Clock, seams: Seams) -> None:
        self._seams = seams
        self._chats = chats
        self._log = log
        self._inbox = inbox
        self._clock = clock

    def deliver(self, chat: Chat, turn: int, envelopes: list[Envelope]) -> list[Entry]:
        entries: list[Entry] = []
        for envelope in envelopes:
            entry = envelope.notice or self._message(chat, envelope)
            if envelope.notice and envelope.sender.kind == "routine":
                entry.text = "\n\n".join([entry.text, *self._with(chat, entry.text)])
            entry.labels = sorted({*entry.labels, *envelope.labels})
            self._log.append(chat.chat, turn, entry)
            self._inbox.remove(envelope)
            self._chats.change(chat.chat, **envelope.changes)
            entries.append(entry)
        return entries

    def _message(self, chat: Chat, envelope: Envelope) -> MessageEntry:
        """The time goes with messages, since a clock in the prompt would spoil every cache."""
        now, sender = self._clock.now(), envelope.sender
        previous = self._log.last(chat.chat, MessageEntry)
        notes = []
        if not previous or now // _STALE_TIME != previous.at // _STALE_TIME:
            notes.append(
                f"It is {datetime.fromtimestamp(now, self._seams.zone()):%A %Y-%m-%d %H:%M %Z (%z)}."
            )
        if not sender.is_person:
            plain = f"This message is from the {sender.kind} {sender.name!r}, not from the user."
            notes.append(envelope.preface or plain)
        notes += [self._attached(chat, attachment) for attachment in envelope.attachments]
        notes += self._with(chat, envelope.text)
        return MessageEntry(
            envelope=envelope.id,
            sender=sender,
            text=envelope.text,
            attachments=envelope.attachments,
            note=envelope.note,
            preface="\n".join(notes),
        )

    def _with(self, chat: Chat, text: str) -> list[str]:
        return [note for source in self._seams.with_message for note in source(chat, text)]

    def _attached(self, chat: Chat, attachment: Attachment) -> str:
        _, data = self._log.blob(chat.chat, attachment.blob)
        path = self._chats.files_of(chat) / "attachments" / attachment.blob[:8] / Path(attachment.name).name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        note = f"The message comes with a file, saved at {path} ({len(data):,} bytes)."
        if attachment.media_type == "text/plain" and len(data) <= LONGEST_INLINE:
            return f"{note} It holds:\n<file>\n{decode(data)}\n</file>"
        return note
