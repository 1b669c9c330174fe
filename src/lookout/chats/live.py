"""A turn while it runs: what a runtime reads from, and records to."""

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, Protocol

from lookout.chats.context import SECTION, Context
from lookout.chats.directory import Chats
from lookout.chats.entries import Entry, EpochEntry, NoticeEntry, ReplyEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Seams, Section
from lookout.chats.stream import Stream
from lookout.chats.tool import Tool
from lookout.chats.turns import Turns
from lookout.models.messages import Call, Reply, Said, Text, Usage
from lookout.store.database import Database
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor

_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_CUT_OFF = "Your reply reached the output limit and was cut off. Go on from where it stopped."


class Runtime(Protocol):
    name: str

    def drives(self, chat: Chat) -> bool: ...

    async def run(self, live: "LiveTurn") -> None:
        """Return when the turn is done. Raise `Halt` to end it otherwise, or to set it aside."""


class Handover(Exception):
    """The gates chose a model of another runtime, and the same turn goes on there."""

    def __init__(self, runtime: str) -> None:
        self.runtime = runtime


class LiveTurn:
    def __init__(
        self,
        id: str,
        db: Database,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        turns: Turns,
        seams: Seams,
        stream: Stream,
    ) -> None:
        self.id = id
        self.stream = stream
        self._db = db
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._turns = turns
        self._seams = seams
        self.chat = chats.get(id)
        """As it was when the step began."""
        self.number = self.chat.turn
        self.cause = self.turn.cause
        self.tools = self._tools()
        self.context = Context(log.in_context(id), partial(log.blob, id))

    @property
    def turn(self) -> Turn:
        turn = self._chats.turn(self.id, self.number)
        assert turn
        return turn

    def record(self, entry: Entry) -> None:
        self._log.append(self.id, self.number, entry)
        self._db.after_commit(lambda: self.context.add(entry))

    def reload(self) -> None:
        self.context.reset(self._log.in_context(self.id))

    def catch_up(self) -> bool:
        """Take what has arrived since the last step. False when the model has nothing more to answer."""
        self.chat, turn = self._chats.get(self.id), self.turn
        due = self._turns.due(self.chat, turn)
        if self.context.finished and all(envelope.timing == "aside" for envelope in due):
            if not (reminder := self._reminder(turn)):
                return False
            self.record(reminder)
        if due:
            for entry in self._turns.deliver(self.chat, turn, due):
                self.context.add(entry)
            self.chat = self._chats.get(self.id)
        self.tools = self._tools()
        return not self.context.finished

    def enter_epoch(self, model: str, account: str | None, runtime: str) -> EpochEntry:
        """Stay in the current epoch, telling the model what changed in its prompt; or open a new one."""
        sections = {
            section.name: section
            for source in self._seams.sections
            for section in source(self.chat)
            if section.text and all(agrees(self.chat, section) for agrees in self._seams.may_show)
        }
        tools = [tool.spec for tool in self.tools.values() if tool.listed]
        epoch = self.context.epoch
        if epoch and (epoch.model, epoch.account, epoch.runtime, epoch.tools) == (
            model,
            account,
            runtime,
            tools,
        ):
            self._tell_changes(sections)
            return epoch
        before = epoch or self._log.last(self.id, EpochEntry)
        epoch = EpochEntry(
            model=model,
            account=account,
            runtime=runtime,
            prompt=self._redactor.text("\n\n".join(section.text for section in sections.values())),
            sections={name: _fingerprint(section) for name, section in sections.items()},
            tools=tools,
        )
        with self._db.transaction():
            self.record(epoch)
            if before and before.model != model:
                self._notice(
                    "model", f"Told that it now runs on {model}", f"You now run on the model {model}."
                )
            if before and before.tools != tools:
                self._notice(
                    "tools", "Told that its tools changed", "Your tools changed. Use the ones now offered."
                )
        return epoch

    def record_reply(self, model: str, reply: Reply) -> None:
        taken: set[str] = set()
        parts = [self._storable(part, taken) for part in reply.parts]
        self.record(ReplyEntry(model=model, parts=parts, stop=reply.stop, usage=reply.usage))
        self.stream.clear()

    def keep_partial_reply(self) -> None:
        """What the user watched arrive before they stopped the turn stays in the chat."""
        if (text := self.stream.said("text")).strip():
            self.record_reply(self.chat.model or "", Reply([Text(text=text)], "interrupted", Usage()))

    def _storable(self, part: Said, taken: set[str]) -> Said:
        """Masked, and with an id that every provider takes. A part that was changed loses its signature."""
        field: Literal["arguments", "text"] = "arguments" if isinstance(part, Call) else "text"
        if (masked := self._redactor.text(getattr(part, field))) != getattr(part, field):
            part = part.model_copy(update={field: masked, "opaque": None})
        if isinstance(part, Call):
            if part.id in taken or part.id in self.context.call_ids or not _PORTABLE_ID.fullmatch(part.id):
                return part.model_copy(update={"id": f"call_{new_id()}"})
            taken.add(part.id)
        return part

    def _tools(self) -> dict[str, Tool[Any]]:
        return {tool.name: tool for source in self._seams.tools for tool in source(self.chat)}

    def _reminder(self, turn: Turn) -> NoticeEntry | None:
        own = [entry for entry in self.context.entries if entry.turn == self.number]
        given = {entry.topic for entry in own if isinstance(entry, NoticeEntry)}
        reasons: list[Callable[[Chat, Turn], NoticeEntry | None]] = [*self._seams.before_end]
        if own and isinstance(own[-1], ReplyEntry) and own[-1].stop == "length":
            reasons.insert(
                0, lambda *_: NoticeEntry(topic="length", title="Told that it was cut off", text=_CUT_OFF)
            )
        notices = (reason(self.chat, turn) for reason in reasons)
        return next((notice for notice in notices if notice and notice.topic not in given), None)

    def _tell_changes(self, sections: dict[str, Section]) -> None:
        for name in dict.fromkeys([*sections, *self.context.sections]):
            section = sections.get(name)
            digest, heard = _fingerprint(section) if section else "", self.context.sections.get(name, "")
            if digest == heard:
                continue
            if section and section.lines and heard:
                title, text = section.changed, _difference(name, section.lines, heard)
            elif section:
                title = section.changed
                text = (
                    f"A part of your instructions ({name}) is new or changed. It now reads:\n\n{section.text}"
                )
            else:
                title, text = (
                    f"Told that {name} no longer applies",
                    f"Disregard {name}: it no longer applies.",
                )
            self._notice(SECTION, title, text, name=name, digest=digest)

    def _notice(self, topic: str, title: str, text: str, **data: str) -> None:
        self.record(NoticeEntry(topic=topic, title=title, text=self._redactor.text(text), data=data))


def _fingerprint(section: Section) -> str:
    if section.lines:
        return " ".join(f"{name}={_digest(line)}" for name, line in sorted(section.lines.items()))
    return _digest(section.text)


def _difference(name: str, lines: Mapping[str, str], heard: str) -> str:
    before = dict(each.partition("=")[::2] for each in heard.split())
    new = [line for key, line in lines.items() if before.get(key) != _digest(line)]
    gone = [key for key in before if key not in lines]
    text = f"A list in your instructions ({name}) changed."
    text += "\n".join([" New or reworded:", *new]) if new else ""
    return text + (f"\nNo longer listed: {', '.join(gone)}." if gone else "")


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
