"""Masks known secret values as `[secret:NAME]`, in whole texts and in streams.

An automaton finds the first bytes of each value and the rest is then compared, so the cost is
linear in the input and barely depends on how many values there are.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from ahocorasick_rs import BytesAhoCorasick

from lookout.system.errors import Refusal

SHORTEST = 8
_HEAD = 32
Found = tuple[int, int, bytes]
"""Where a value starts and ends, and its mask."""


def mask_of(name: str) -> str:
    return f"[secret:{name}]"


class Redactor:
    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._by_head: list[list[tuple[bytes, bytes]]] = []
        self._beginnings: set[bytes] = set()
        self._finder: BytesAhoCorasick | None = None

    def add(self, names_by_value: Mapping[str, str]) -> None:
        """Mask these values from now on. Shorter ones than `SHORTEST` would match ordinary words."""
        self._names |= {value: name for value, name in names_by_value.items() if len(value) >= SHORTEST}
        groups: dict[bytes, list[tuple[bytes, bytes]]] = {}
        for value, name in self._names.items():
            groups.setdefault(value.encode()[:_HEAD], []).append((value.encode(), mask_of(name).encode()))
        self._by_head = list(groups.values())
        self._beginnings = {head[:size] for head in groups for size in range(1, len(head))}
        self._finder = BytesAhoCorasick(list(groups)) if groups else None

    def drop(self, values: set[str]) -> None:
        self._names = {value: name for value, name in self._names.items() if value not in values}
        self.add({})

    def text(self, text: str) -> str:
        """The masked text. Lone surrogates, which nothing can store, become `?`."""
        return self.scan(text.encode(errors="replace"), final=True)[0].decode()

    def json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.json(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def restore(self, text: str, original: str) -> str:
        """Put back each masked value that `original` holds: a model rewrites files that it read masked.

        One mask may stand for several things there, such as a key and its base64. They go back in their order.
        """
        if "[secret:" not in text:
            return text
        data, held = original.encode(errors="replace"), defaultdict(list)
        for start, end, mask in _apart(self._find(data, final=True)[0]):
            held[mask.decode()].append(data[start:end].decode())
        for name, values in held.items():
            first, *rest = text.split(name)
            if len(set(values)) == 1:
                values = values[:1] * len(rest)
            elif rest and len(rest) != len(values):
                raise Refusal(
                    "ambiguous_secret",
                    f"{name} stands for several different values in this file, so they can't be put back.",
                    "Change the text around them without including any, or keep every one in its order.",
                )
            text = first + "".join(value + after for value, after in zip(values, rest, strict=False))
        return text

    def stream(self) -> "MaskedStream":
        return MaskedStream(self)

    def scan(self, data: bytes, *, final: bool) -> tuple[bytes, bytes]:
        """What is safe to pass on, masked; and the tail that may yet grow into a value."""
        found, hold = self._find(data, final=final)
        pieces, position = [], 0
        for start, end, mask in _apart(found):
            if start < hold:
                pieces += [data[position:start], mask]
                position = end
        return b"".join([*pieces, data[position:hold]]), data[hold:]

    def _find(self, data: bytes, *, final: bool) -> tuple[list[Found], int]:
        """Every value in order, the longest first at each place; and where the tail to hold back begins."""
        if self._finder is None:
            return [], len(data)
        hold = len(data) if final else self._possible_beginning(data)
        found = []
        for group, start, _ in self._finder.find_matches_as_indexes(data, overlapping=True):
            for value, mask in self._by_head[group]:
                if data.startswith(value, start):
                    found.append((start, start + len(value), mask))
                elif not final and len(data) - start < len(value) and value.startswith(data[start:]):
                    hold = min(hold, start)
        found.sort(key=lambda each: (each[0], -each[1]))
        for start, end, _ in reversed(found):
            if start < hold < end:
                hold = start
        return found, hold

    def _possible_beginning(self, data: bytes) -> int:
        starts = range(max(len(data) - _HEAD + 1, 0), len(data))
        return next((start for start in starts if data[start:] in self._beginnings), len(data))


def _apart(found: list[Found]) -> Iterator[Found]:
    """Without those that lie within another."""
    reached = 0
    for each in found:
        if each[1] > reached:
            reached = each[1]
            yield each


class MaskedStream:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._held = b""

    def feed(self, chunk: bytes) -> bytes:
        safe, self._held = self._redactor.scan(self._held + chunk, final=False)
        return safe

    def close(self) -> bytes:
        rest, self._held = self._redactor.scan(self._held, final=True)
        return rest
