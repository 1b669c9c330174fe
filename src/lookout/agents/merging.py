"""Saving an edit over a text that may have changed meanwhile."""

import tempfile
from pathlib import Path

from lookout.system.errors import Refusal
from lookout.system.git import git

_FENCE = "\x1f"


async def merged(what: str, base: str, mine: str, theirs: str) -> str:
    """Both sides' changes, if they touch different lines. Otherwise `<what>_conflict` is raised."""
    base, mine = (text.replace("\r\n", "\n") for text in (base, mine))
    if theirs in (base, mine) or mine == base:
        return theirs if mine == base else mine
    sides = [text.removesuffix("\n").split("\n") if text else [] for text in (mine, base, theirs)]
    lines = await _merge(sides)
    if lines is None:  # To git, changes to neighbouring lines clash too, so set the lines apart.
        spaced = await _merge([[each for line in side for each in (line, _FENCE)] for side in sides])
        if spaced is None:
            raise _conflict(what, theirs)
        lines = [line for line in spaced if line != _FENCE]
    return "\n".join(lines) + ("\n" if mine.endswith("\n") else "")


def refuse_if_moved(what: str, merged_with: str, now: str) -> None:
    """Merging takes a moment, in which the text may have changed again."""
    if now != merged_with:
        raise _conflict(what, now)


async def _merge(sides: list[list[str]]) -> list[str] | None:
    with tempfile.TemporaryDirectory() as folder:
        names = ("mine", "base", "theirs")
        for name, lines in zip(names, sides, strict=True):
            Path(folder, name).write_bytes("".join(f"{line}\n" for line in lines).encode())
        if not (await git(Path(folder), "merge-file", "--quiet", *names)).ok:
            return None
        return Path(folder, "mine").read_bytes().decode().split("\n")[:-1]


def _conflict(what: str, theirs: str) -> Refusal:
    return Refusal(
        f"{what}_conflict",
        f"The same lines of the {what} were changed while you edited them. Nothing was saved.",
        "Save yours over them, or keep theirs.",
        theirs=theirs,
    )
