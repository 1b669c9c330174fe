"""Writes what an agent does during one prompt into the chat's log, as ordinary entries, and answers its requests
for permission by the chat's mode."""

import json
from collections.abc import Callable, Collection
from functools import partial
from math import inf
from typing import Literal

from lookout.acp.reported import Reported
from lookout.acp.session import SILENT_SECONDS
from lookout.chats.calls import LONGEST_RESULT
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry, ResultEntry, StartedEntry, interruption
from lookout.chats.live import LiveTurn
from lookout.chats.questions import Questions
from lookout.chats.records import Chat, Todo, Turn
from lookout.chats.stream import Voice
from lookout.chats.tool import Outcome, Use
from lookout.models.loose import record, records, string
from lookout.models.messages import Call, Reply, Text, Thinking, Usage
from lookout.projects.projects import Mode
from lookout.store.database import Database
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.system.text import head_and_tail, opening_words

CALL_SECONDS = 3600
"""How long an agent may be silent while a call of its own runs."""
_VOICES: dict[str, Voice] = {"agent_message_chunk": "text", "agent_thought_chunk": "thinking"}
_STATUSES: dict[str, Literal["doing", "done"]] = {"in_progress": "doing", "completed": "done"}

OnChange = Callable[[Chat, Turn, list[str] | None], None]
"""Told of the files that a call of the agent's own wrote, or with None that it ran a command."""


class Scribe:
    """Words are stored with the call that follows them, or at the prompt's end. So a reply without calls is
    always the agent's last word, as it is on our own loop."""

    def __init__(
        self,
        db: Database,
        redactor: Redactor,
        chats: Chats,
        questions: Questions,
        live: LiveTurn,
        model: str,
        ours: Collection[str],
        on_heard: Callable[[], None],
        on_change: OnChange,
    ) -> None:
        self._db = db
        self._redactor = redactor
        self._chats = chats
        self._questions = questions
        self._live = live
        self._model = model
        self._ours = ours
        self._on_heard = on_heard
        self._on_change = on_change
        self._folder = chats.folder_of(live.chat)
        self._said: list[tuple[Voice, list[str]]] = []
        self._message: object = None
        self._reported: dict[str, Reported] = {}
        self._waits = 0
        self._warned = False
        self.on_update: Callable[[Json], None] = lambda _: None
        self.denials: list[str] = []
        """What the user said with a denial. The protocol has no room for it, so it goes in the next prompt."""

    @property
    def has_spoken(self) -> bool:
        return bool(self._said)

    def patience(self) -> float:
        running = any(not each.ended for each in self._reported.values())
        return inf if self._waits else CALL_SECONDS if running else SILENT_SECONDS

    def update(self, update: Json) -> None:
        kind = string(update.get("sessionUpdate"))
        if kind in _VOICES:
            self._say(
                _VOICES[kind], string(record(update.get("content")).get("text")), update.get("messageId")
            )
        elif kind in ("tool_call", "tool_call_update"):
            self._follow(self._take(update, anew=kind == "tool_call"))
        elif kind == "plan":
            self._plan(records(update.get("entries")))
        self.on_update(update)

    async def permit(self, call: Json) -> bool:
        reported = self._take(call)
        if reported.is_ours(self._ours):
            return True
        self._open(reported)
        if reported.only_reads or (mode := self._mode()) == "auto":
            reported.permitted = True
        elif mode == "plan" or reported.fields.get("kind") == "switch_mode":
            reported.refusal = f"It didn't run: this chat is in {mode} mode, which only the user changes."
        else:
            await self._approve(reported)
        return reported.permitted

    def parts(self) -> list[Text | Thinking | Call]:
        """What it has said since its last call."""
        said, self._said = [(voice, "".join(pieces)) for voice, pieces in self._said], []
        return [(Text if voice == "text" else Thinking)(text=text) for voice, text in said if text.strip()]

    def log_call(self, name: str, arguments: Json) -> Call:
        call = Call(id=f"call_{new_id()}", name=name, arguments=json.dumps(arguments))
        with self._db.transaction():
            self._live.record_reply(self._model, Reply([*self.parts(), call], "end", Usage()))
            self._on_heard()
        return call

    def close(self) -> None:
        """The prompt is over, so each of the agent's calls that is still open gets its result."""
        for reported in self._reported.values():
            if reported.id and not reported.ended:
                self._end(reported, cut_off=True)

    def _say(self, voice: Voice, text: str, message: object) -> None:
        if not text:
            return
        if not self._said or self._said[-1][0] != voice:
            self._said.append((voice, []))
        elif message and message != self._message:
            text = f"\n\n{text}"
        self._message = message
        self._said[-1][1].append(text)
        self._live.stream.say(voice, text)

    def _take(self, update: Json, *, anew: bool = False) -> Reported:
        id = str(update.get("toolCallId"))
        if id not in self._reported or (anew and self._reported[id].ended):
            self._reported[id] = Reported(self._folder)
        self._reported[id].take(update)
        return self._reported[id]

    def _follow(self, reported: Reported) -> None:
        """A call is announced before its arguments are known, so it is logged only once it runs."""
        status = reported.fields.get("status")
        over = status in ("completed", "failed")
        if reported.ended or (not reported.id and reported.is_ours(self._ours)):
            reported.ended |= over
            return
        if over or status == "in_progress" or reported.command:
            id = self._open(reported)
            if over:
                self._end(reported)
            elif printed := reported.printed():
                self._live.stream.show(id, printed[-4000:])

    def _open(self, reported: Reported) -> str:
        if reported.id is None:
            reported.name, arguments = reported.as_call()
            with self._db.transaction():
                reported.id = self.log_call(reported.name, arguments).id
                self._live.record(StartedEntry(call=reported.id))
        return reported.id

    def _end(self, reported: Reported, *, cut_off: bool = False) -> None:
        id, outcome = self._open(reported), reported.outcome()
        reported.ended = True
        printed = self._live.stream.printed.pop(id, "")
        with self._db.transaction():
            self._questions.withdraw(self._live.id, id)
            if reported.refusal and (cut_off or outcome.failed):
                self._result(id, reported.name, Outcome(reported.refusal, {"code": "denied"}, failed=True))
            elif cut_off:
                self._live.record(interruption(Call(id=id, name=reported.name, arguments=""), True, printed))
            else:
                self._result(id, reported.name, outcome)
                if reported.command or "changed" in outcome.detail:
                    self._on_change(self._live.chat, self._live.turn, outcome.detail.get("changed"))
                if reported.writes and not (outcome.failed or reported.permitted):
                    self._warn()

    def _result(self, id: str, name: str, outcome: Outcome) -> None:
        text = head_and_tail(self._redactor.text(outcome.text), LONGEST_RESULT)
        detail, labels = self._redactor.json(outcome.detail), list(outcome.labels)
        self._live.record(
            ResultEntry(call=id, name=name, text=text, detail=detail, failed=outcome.failed, labels=labels)
        )

    def _warn(self) -> None:
        if not self._warned and (mode := self._mode()) != "auto":
            self._warned = True
            title = f"The runtime changed a file without leave, though the mode is {mode}"
            self._live.record(NoticeEntry(topic="unasked", title=title))

    def _plan(self, entries: list[Json]) -> None:
        todos = [
            Todo(text=text[:500], status=_STATUSES.get(string(entry.get("status")), "pending"))
            for entry in entries[:100]
            if (text := self._redactor.text(string(entry.get("content"))))
        ]
        if todos != self._chats.get(self._live.id).todos:
            self._chats.change(self._live.id, todos=todos)

    async def _approve(self, reported: Reported) -> None:
        live, id = self._live, self._open(reported)
        name, arguments = reported.as_call()
        arguments = self._redactor.json(arguments)
        subject = opening_words(str(arguments.get("command") or arguments.get("path") or ""), 200)
        use = Use(
            live.id,
            live.number,
            id,
            self._folder,
            live.chat.caller,
            live.cause,
            partial(live.stream.show, id),
        )
        # A call may ask more than once, and an earlier answer must not stand for this one.
        self._db.run("DELETE FROM questions WHERE chat = ? AND call = ? AND answer IS NOT NULL", live.id, id)
        self._waits += 1
        try:
            answer = await self._questions.approve(
                use, f"Allow {name} {subject}".strip() + "?", name, arguments
            )
        finally:
            self._waits -= 1
        reported.permitted = answer.approved
        if not answer.approved:
            reported.refusal = f"The user denied this call, so it didn't run. {answer.text}".strip()
            self.denials += (
                [f"The user denied {name} {subject}, and said: {answer.text}"] if answer.text else []
            )

    def _mode(self) -> Mode:
        return self._chats.root(self._chats.get(self._live.id)).mode
