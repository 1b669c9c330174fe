"""A change to a file as people see it: a unified diff of bounded size, and its counts."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lookout.system.shapes import Json

LARGEST_DIFF = 50 << 10
_MOST_COMPARED = 5000
_CONTEXT = 3


def describe_change(name: str, before: str, after: str) -> Json:
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (before, after))
    skipped = max(shared_start(old, new) - _CONTEXT, 0)
    old, new = old[skipped:], new[skipped:]
    if (tail := shared_start(old[_CONTEXT:][::-1], new[_CONTEXT:][::-1]) - _CONTEXT) > 0:
        old, new = old[:-tail], new[:-tail]
    header = f"--- a/{name}\n+++ b/{name}\n"
    if min(len(old), len(new)) > _MOST_COMPARED:  # Aligning lines takes quadratic time at worst.
        gone, come = Counter(old), Counter(new)
        diff = f"{header}[… too large a change to show …]\n"
        return {"diff": diff, "added": (come - gone).total(), "removed": (gone - come).total()}
    lines = list(_hunks(old, new, skipped))
    diff = header + "".join(lines) if lines else ""
    if len(diff) > LARGEST_DIFF:
        diff = diff[:LARGEST_DIFF].rpartition("\n")[0] + "\n[… the rest is left out …]\n"
    signs = Counter(line[0] for line in lines)
    return {"diff": diff, "added": signs["+"], "removed": signs["-"]}


def shared_start(old: Sequence[str], new: Sequence[str]) -> int:
    """How many lines or characters are the same before the first that differs."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(old), len(new)))


def _hunks(old: list[str], new: list[str], skipped: int) -> Iterator[str]:
    for line in list(difflib.unified_diff(old, new, n=_CONTEXT))[2:]:
        if line.startswith("@@"):
            yield re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), line)
        else:
            yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
