"""What a turn is producing right now. It is broadcast, never stored."""

from typing import Literal

from pydantic import Field

from lookout.store.events import Events
from lookout.system.redactor import MaskedStream, Redactor
from lookout.system.shapes import Shape

Voice = Literal["text", "thinking"]


class Delta(Shape):
    kind: Literal["text", "thinking", "output"]
    text: str = Field(description="Text and thinking add to what came before. Output replaces it.")
    call: str | None = None


class Stream:
    def __init__(self, chat: str, events: Events, redactor: Redactor) -> None:
        self._chat = chat
        self._events = events
        self._redactor = redactor
        self._said: dict[Voice, tuple[MaskedStream, list[str]]] = {}
        self.printed: dict[str, str] = {}
        """The latest output of each running call."""

    def say(self, voice: Voice, text: str) -> None:
        if voice not in self._said:
            self._said[voice] = self._redactor.stream(), []
        masking, pieces = self._said[voice]
        if safe := masking.feed(text.encode(errors="replace")).decode():
            pieces.append(safe)
            if self._events.is_watched(self._chat):  # One who comes later starts from `so_far`.
                self._events.publish(self._chat, Delta(kind=voice, text=safe))

    def show(self, call: str, output: str) -> None:
        self.printed[call] = self._redactor.text(output)
        self._events.publish(self._chat, Delta(kind="output", text=self.printed[call], call=call))

    def said(self, voice: Voice) -> str:
        return "".join(self._said[voice][1]) if voice in self._said else ""

    def clear(self) -> None:
        self._said.clear()

    def so_far(self) -> list[Delta]:
        """For a watcher that joins in the middle."""
        deltas = [Delta(kind=voice, text=self.said(voice)) for voice in self._said]
        return deltas + [Delta(kind="output", text=text, call=call) for call, text in self.printed.items()]
