"""Replaces passages of a text: each found once in the original, all or none.

A loose match only finds the place. Whatever `old` and `new` have in common keeps the file's own
bytes: its punctuation, trailing space and line ends.
"""

import difflib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice, pairwise

from lookout.system.errors import Refusal
from lookout.tools.diffs import shared_start
from lookout.tools.text_file import TextFile, legible, with_newlines

_LOOKALIKES = {
    "'": "\u2018\u2019\u201a\u201b\u2032",
    '"': "\u201c\u201d\u201e\u201f\u2033",
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212",
    " ": "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
}
_FOLDED = {ord(each): plain for plain, group in _LOOKALIKES.items() for each in group}
_MOST_MATCHES = 20


@dataclass(frozen=True)
class Replacement:
    number: int
    line: int
    start: int
    end: int
    raw: str
    loose: bool


def apply_edits(
    file: TextFile, edits: Sequence[tuple[str, str]], mask: Callable[[str], str]
) -> tuple[str, list[Replacement]]:
    """The new `raw`, and what was replaced in it. `mask` is applied to whatever a refusal quotes."""
    original = _Original(file, mask)
    found = [
        original.replacement(number, with_newlines(old), with_newlines(new))
        for number, (old, new) in enumerate(edits, 1)
    ]
    found.sort(key=lambda each: each.start)
    for first, second in pairwise(found):
        if second.start < first.end:
            raise Refusal(
                "edits_overlap",
                f"Edits {first.number} and {second.number} overlap (line {second.line}). Nothing changed.",
                "Merge them into one edit.",
            )
    pieces, position = [], 0
    for each in found:
        pieces += [file.raw[position : each.start], each.raw]
        position = each.end
    return "".join([*pieces, file.raw[position:]]), found


class _Original:
    def __init__(self, file: TextFile, mask: Callable[[str], str]) -> None:
        self._file = file
        self._mask = mask
        parts = re.split(r"(\r\n|\r|\n)", file.raw)
        self._lines, self._ends = parts[0::2], [*parts[1::2], ""]
        self._starts = list(accumulate(map(len, parts), initial=0))[0::2]

    @cached_property
    def _trimmed(self) -> str:
        return _trim(self._file.text + "\n")

    @cached_property
    def _folded(self) -> str:
        return _trim(_fold(self._file.text) + "\n")

    def replacement(self, number: int, old: str, new: str) -> Replacement:
        row, column, loose = self._find(number, old)
        olds = old.split("\n")
        last = row + len(olds) - 1
        stop = min((column if last == row else 0) + len(olds[-1]), len(self._lines[last]))
        actual = [*self._lines[row:last], self._lines[last][:stop]]
        actual[0] = actual[0][column:]
        pieces = []
        for index, line in self._merged(actual, olds, new.split("\n")):
            pieces += [line, self._ends[row + index] or self._file.newline]
        start, end = self._starts[row] + column, self._starts[last] + stop
        return Replacement(number, row + 1, start, end, "".join(pieces[:-1]), loose)

    def _merged(self, actual: list[str], olds: list[str], news: list[str]) -> Iterator[tuple[int, str]]:
        """Each new line, with the index of the old line whose ending it takes."""
        for _, start, stop, new_start, new_stop in difflib.SequenceMatcher(None, olds, news).get_opcodes():
            for index, new in enumerate(news[new_start:new_stop], start):
                if index < stop:
                    yield index, self._changed(actual[index], olds[index], new)
                else:
                    yield max(stop - 1, 0), self._file.as_raw(new)

    def _changed(self, actual: str, old: str, new: str) -> str:
        if old == new:
            return actual
        actual, unquoted_space = actual[: len(old)], actual[len(old) :]
        seen, given = _fold(legible(actual)), _fold(old)
        head = min(shared_start(old, new), shared_start(seen, given))
        tail = min(
            shared_start(old[head:][::-1], new[head:][::-1]),
            shared_start(seen[head:][::-1], given[head:][::-1]),
        )
        middle = self._file.as_raw(new[head : len(new) - tail])
        return actual[:head] + middle + actual[len(actual) - tail :] + unquoted_space

    def _find(self, number: int, old: str) -> tuple[int, int, bool]:
        """The row and column of the one match, and whether it is loose."""
        if not old:
            raise Refusal(
                "empty_edit",
                f"Edit {number} has an empty `old`. Nothing was changed.",
                "Quote the text next to the place, or use Write for a whole file.",
            )
        for level, (text, places) in enumerate(self._attempts(old)):
            rows = [text.count("\n", 0, place) for place in places]
            if len(places) == 1:
                return rows[0], places[0] - text.rfind("\n", 0, places[0]) - 1, level > 0
            if places:
                many = f"over {_MOST_MATCHES}" if len(places) > _MOST_MATCHES else len(places)
                lines = ", ".join(str(row + 1) for row in dict.fromkeys(rows[:_MOST_MATCHES]))
                raise Refusal(
                    "edit_ambiguous",
                    f"Edit {number}: `old` matches {many} places, on lines {lines}. Nothing was changed.",
                    "Include enough of the text around it to match once.",
                )
        nearest = _nearest(self._mask(self._file.text), self._mask(old))
        raise Refusal(
            "edit_not_found",
            f"Edit {number}: `old` is not in the file. Nothing was changed.{nearest}",
            "Copy `old` from the file as it is now, without line numbers. Edits don't see each other.",
        )

    def _attempts(self, old: str) -> Iterator[tuple[str, list[int]]]:
        yield self._file.text, _places(self._file.text, old)
        if _fold(old).strip():
            yield self._trimmed, _loose_places(self._trimmed, _trim(old))
            yield self._folded, _loose_places(self._folded, _trim(_fold(old)))


def _fold(text: str) -> str:
    return text.translate(_FOLDED)


def _trim(text: str) -> str:
    """Without the space before each newline."""
    *whole, last = text.split("\n")
    return "\n".join([*(line.rstrip(" \t") for line in whole), last])


def _places(text: str, part: str, end: int | None = None) -> list[int]:
    """Matches that overlap each other count too: either could be meant."""
    places = [-1]
    while len(places) <= _MOST_MATCHES + 1 and (place := text.find(part, places[-1] + 1, end)) >= 0:
        places.append(place)
    return places[1:]


def _loose_places(text: str, part: str) -> list[int]:
    """`text` has an added newline, so that space at the end of `part` may be dropped at any line's end."""
    places = _places(text, part, -1)
    if (bare := part.rstrip(" \t")) != part:
        places += _places(text, bare + "\n")
    return sorted(places)


def _nearest(text: str, old: str) -> str:
    if not text:
        return " The file is empty: use Write."
    lines, olds = text.split("\n"), old.split("\n")
    anchors = sorted(enumerate(olds), key=lambda each: -len(each[1].strip()))[:3]
    wanted = "\n".join(line.strip() for line in olds)[:1000]
    starts = {max(row - index, 0) for index, anchor in anchors for row in _like(lines, anchor)}

    def likeness(start: int) -> float:
        passage = "\n".join(line.strip() for line in lines[start : start + len(olds)])[:1000]
        return difflib.SequenceMatcher(None, passage, wanted, autojunk=False).ratio()

    if not starts:
        return ""
    start = max(sorted(starts), key=likeness)
    shown = enumerate(lines[start : start + min(len(olds), 40)], start + 1)
    return " The nearest text is:\n" + "".join(f"{number}\t{line[:300]}\n" for number, line in shown)


def _like(lines: list[str], anchor: str) -> list[int]:
    """The rows that hold `anchor`, or else are most like it."""
    if not (anchor := anchor.strip()[:200]):
        return []
    if rows := list(islice((row for row, line in enumerate(lines) if anchor in line), 5)):
        return rows
    candidates = {line.strip()[:200]: row for row, line in enumerate(lines[:20_000])}
    return [candidates[line] for line in difflib.get_close_matches(anchor, candidates, n=2, cutoff=0.5)]
