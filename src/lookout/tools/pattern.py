"""Looks for a model's regular expression in output as it arrives."""

from lookout.system.errors import Refusal
from lookout.tools.output import readable

_LONGEST_LINE = 4000
_PATIENCE = 0.2


class Pattern:
    def __init__(self, source: str) -> None:
        import regex  # Unlike `re` it has a time limit, so no pattern can freeze the host.

        self.source = source
        self._unfinished = b""
        try:
            self._compiled = regex.compile(source, regex.MULTILINE)
        except regex.error as error:
            raise Refusal(
                "invalid_pattern", f"That is not a regular expression: {error}.", "Fix it."
            ) from None

    def find(self, chunk: bytes) -> str | None:
        """The first line that matches. Raises TimeoutError if the pattern is too slow."""
        data = self._unfinished + chunk
        self._unfinished = data.rpartition(b"\n")[2][-_LONGEST_LINE:]
        text = readable(data)
        if not (match := self._compiled.search(text, timeout=_PATIENCE)):
            return None
        start = max(text.rfind("\n", 0, match.start()) + 1, match.start() - 200)
        return text[start : start + 1000].partition("\n")[0]
