"""Server-sent events, read as leniently as model servers write them: one JSON value to a line."""

from lookout.models.loose import parsed
from lookout.system.shapes import Json

DONE: Json = {"type": "[DONE]"}


class EventReader:
    def __init__(self) -> None:
        self._partial: list[bytes] = []
        self._unfinished = b""
        self._other: list[bytes] = []

    def feed(self, chunk: bytes) -> list[Json]:
        self._partial.append(chunk)
        if b"\n" not in chunk:
            return []
        *lines, rest = b"".join(self._partial).split(b"\n")
        self._partial = [rest]
        return [event for line in lines if (event := self._event(line.strip())) is not None]

    def finish(self) -> list[Json]:
        """The last line, and whatever came as plain JSON instead of as events."""
        events = self.feed(b"\n")
        whole = _first(parsed(self.other()))
        return events if whole is None else [*events, whole]

    def other(self) -> bytes:
        """The lines that were no part of an event."""
        return b"\n".join(self._other)

    def _event(self, line: bytes) -> Json | None:
        field, _, data = line.removeprefix(b"\xef\xbb\xbf").partition(b":")
        if not line:
            self._unfinished = b""
        if field not in (b"data", b"error"):
            if field not in (b"", b"event", b"id", b"retry"):
                self._other.append(line)
            return None
        if data.strip() == b"[DONE]":
            return DONE
        event = _first(parsed(data))
        if event is None and self._unfinished:  # An event's data may span lines.
            event = _first(parsed(self._unfinished + data))
        may_go_on = event is None and (self._unfinished or data.lstrip()[:1] in (b"{", b"["))
        self._unfinished = self._unfinished + data if may_go_on else b""
        return {"error": event} if field == b"error" and event else event


def _first(value: object) -> Json | None:
    """Gemini's compatible endpoint wraps an error in an array."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else None
