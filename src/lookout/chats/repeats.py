"""Notices a model that goes round in circles: it is warned, and stopped if it goes on."""

from collections import Counter, deque
from collections.abc import Sequence

from lookout.chats.entries import NoticeEntry, ResultEntry
from lookout.chats.records import Halt, Problem
from lookout.models.messages import Call

WARN_AT, STOP_AT = 3, 6
"""The same calls with the same results, in a row or alternating with one other step."""
PATIENCE = 5
"""How many times longer the same calls may go on while their results still change."""


class Repeats:
    def __init__(self) -> None:
        self._steps: deque[tuple[int, int]] = deque(maxlen=STOP_AT * PATIENCE)

    def check(self, calls: Sequence[Call], results: Sequence[ResultEntry]) -> NoticeEntry | None:
        asked = hash(tuple((call.name, call.arguments) for call in calls))
        self._steps.append((asked, hash(tuple(result.text for result in results))))
        same, polled = self._count_same(), self._count_asked()
        names = ", ".join(dict.fromkeys(call.name for call in calls))
        if same >= STOP_AT or polled >= STOP_AT * PATIENCE:
            message = (
                f"The model kept repeating the same {names} call after a warning, so the turn was stopped."
            )
            raise Halt(
                "failed", Problem(code="repeating", message=message, next="Tell it what to try instead.")
            )
        if same == WARN_AT or polled == WARN_AT * PATIENCE:
            text = (
                f"You keep repeating the same {names} call. Try another way, or say what blocks you. "
                "To wait for something, use a background command or Watch. If you go on, the turn will be stopped."
            )
            return NoticeEntry(topic="repeating", title="Warned that it is repeating itself", text=text)
        return None

    def _count_same(self) -> int:
        seen: Counter[tuple[int, int]] = Counter()
        for step in reversed(self._steps):
            if len(seen) == 2 and step not in seen:
                break
            seen[step] += 1
        return seen[self._steps[-1]]

    def _count_asked(self) -> int:
        asked = [step[0] for step in reversed(self._steps)]
        return next((index for index, each in enumerate(asked) if each != asked[0]), len(asked))
