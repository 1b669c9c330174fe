"""Splits a stream into masked lines in bounded memory. Masking comes first, so no cut splits a secret."""

from typing import NamedTuple

from lookout.system.redactor import Redactor

_KEPT = 16 << 10


class Line(NamedTuple):
    start: bytes
    dropped: int

    def shown(self, width: int) -> str:
        """At most `width` characters, with a mark if there were more. Stray bytes stay as surrogates."""
        text = self.start.decode(errors="surrogateescape")
        if len(text) <= width and not self.dropped:
            return text
        return f"{text[:width]}[… line cut: {len(self.start) + self.dropped:,} bytes in all]"


class Lines:
    def __init__(self, redactor: Redactor, separator: bytes = b"\n") -> None:
        self._masked = redactor.stream()
        self._separator = separator
        self._open = Line(b"", 0)

    def feed(self, chunk: bytes) -> list[Line]:
        return self._split(self._masked.feed(chunk))

    def close(self) -> list[Line]:
        lines = self._split(self._masked.close())
        return [*lines, self._open] if self._open.start else lines

    def _split(self, data: bytes) -> list[Line]:
        pieces = (self._open.start + data).split(self._separator)
        lines = [Line(piece[:_KEPT], max(len(piece) - _KEPT, 0)) for piece in pieces]
        lines[0] = Line(lines[0].start, lines[0].dropped + self._open.dropped)
        self._open = lines.pop()
        return lines
