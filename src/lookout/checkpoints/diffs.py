"""The difference between two states of a folder, as files with their counts and hunks.

Only git's plumbing is used, so no diff setting or external tool of the user's changes the result.
"""

import asyncio
import os
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import Field

from lookout.checkpoints.listing import NOT_GENERATED
from lookout.system.git import QUIETLY, Ran, git, nul_list, settings
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape

MOST_LINES = 20_000
MOST_WITH_HUNKS = 200
LONGEST_LINE = 2000
Status = Literal["added", "modified", "deleted", "renamed"]
_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
_HUNK = re.compile(r"^(@@ -(\d+)\S* \+(\d+)\S* @@.*)\n", re.MULTILINE)


class Hunk(Shape):
    header: str
    old_start: int
    new_start: int
    lines: list[str] = Field(description="Each starts with a space, `+`, `-` or `\\`.")


class FileStats(Shape):
    path: str
    old_path: str | None = None
    status: Status
    added: int
    removed: int
    binary: bool = Field(False, description="Or too large to compare as text.")
    mode: str | None = Field(None, description="Such as `100644 to 100755`, when that changed.")


class FileChange(FileStats):
    hunks: list[Hunk] | None = Field(None, description="Null when left out: ask for this `path` alone.")


@dataclass(frozen=True)
class Comparison:
    folder: Path
    env: Mapping[str, str]
    command: Sequence[str]
    """`diff-tree` or `diff-index`, with what it compares."""

    async def paths(self) -> list[str]:
        return (await self._run("--name-only")).names

    async def files(self) -> list[FileChange]:
        """Paths are as the disk has them; pass each file through `printable` before it is stored or sent."""
        fields = iter((await self._run("-M", "--raw", "--numstat")).names)
        files: dict[str, FileChange] = {}
        for field in fields:
            if field.startswith(":"):
                old, new, _, _, letter = field[1:].split()
                was = next(fields) if letter[0] == "R" else None
                path, status = next(fields), _STATUS.get(letter[0], "modified")
                mode = f"{old} to {new}" if old != new and int(old) and int(new) else None
                files[path] = FileChange.model_construct(
                    path=path, old_path=was, status=status, added=0, removed=0, mode=mode
                )
            else:
                added, removed, path = field.split("\t", 2)
                file = files[path or [next(fields), next(fields)][1]]
                file.binary = added == "-"
                file.added, file.removed = (0, 0) if file.binary else (int(added), int(removed))
        return list(files.values())

    async def add_hunks(self, files: list[FileChange], redactor: Redactor, most: int) -> None:
        """Fill in as many as fit. One file by itself is shown whatever its size, up to `most` lines."""
        chosen: dict[str, FileChange] = {}
        room = most
        for file in files:
            size = file.added + file.removed
            if len(files) == 1 or (size <= min(room, MOST_LINES // 10) and len(chosen) < MOST_WITH_HUNKS):
                chosen[file.path], room = file, room - size
        paths = [path for file in chosen.values() for path in (file.path, file.old_path) if path]
        if paths:
            ran = await self._run("-M", "--raw", "--patch", paths=paths)
            for path, hunks in (await asyncio.to_thread(_hunks_by_path, ran.out, redactor, most)).items():
                if path in chosen:
                    chosen[path].hunks = hunks

    async def _run(self, *options: str, paths: Sequence[str] = ()) -> Ran:
        name, *sides = self.command
        arguments = (
            "--literal-pathspecs",
            "-c",
            "core.bigFileThreshold=4m",
            name,
            "-r",
            "-z",
            *options,
            *sides,
        )
        return (await git(self.folder, *arguments, "--", *paths, env=self.env)).must("compare the files")


def printable(path: str) -> str:
    """A name that isn't UTF-8 can't go into JSON as it is."""
    return os.fsencode(path).decode(errors="replace")


def shown(file: FileChange) -> FileChange:
    return file.model_copy(
        update={"path": printable(file.path), "old_path": file.old_path and printable(file.old_path)}
    )


@asynccontextmanager
async def spare_index(checkout: Path, env: Mapping[str, str]) -> AsyncIterator[dict[str, str]]:
    """Variables that point git at a copy of a checkout's index, so that the real one is never written."""
    index = await git(checkout, "rev-parse", "--path-format=absolute", "--git-path", "index", env=env)
    with tempfile.TemporaryDirectory(prefix="lookout-") as scratch:
        copy = Path(scratch, "index")
        with suppress(FileNotFoundError):  # Its time goes with it: git trusts no entry that is as new.
            await asyncio.to_thread(shutil.copy2, index.must("find its index").text, copy)
        yield {**env, "GIT_INDEX_FILE": str(copy)}


@asynccontextmanager
async def uncommitted(checkout: Path) -> AsyncIterator[Comparison]:
    """A checkout against its HEAD, new files included."""
    async with spare_index(checkout, settings(QUIETLY | {"core.splitIndex": "false"})) as env:
        new = await git(checkout, "ls-files", "-z", "-o", "--exclude-standard", *NOT_GENERATED, env=env)
        if paths := [path for path in new.must("list the files").names if not path.endswith("/")]:
            add = ("--literal-pathspecs", "add", "-N", "--pathspec-from-file=-", "--pathspec-file-nul")
            (await git(checkout, *add, env=env, stdin=nul_list(paths))).must("read the new files")
        await git(checkout, "update-index", "-q", "--unmerged", "--refresh", env=env)
        head = await git(checkout, "rev-parse", "--verify", "--quiet", "HEAD")
        base = head if head.ok else await git(checkout, "hash-object", "-t", "tree", "--stdin")
        yield Comparison(checkout, env, ("diff-index", base.text))


def _hunks_by_path(out: bytes, redactor: Redactor, most: int) -> dict[str, list[Hunk]]:
    raw, _, patch = out.partition(b"\0\0")
    fields, paths = iter(os.fsdecode(raw).split("\0")), []
    for field in fields:
        if field.startswith(":"):
            paths.append([next(fields) for _ in range(2 if field.split()[-1][0] == "R" else 1)][-1])
    sections = re.split(r"^diff --git ", patch.decode(errors="replace"), flags=re.MULTILINE)[1:]
    # A file that became a link has two sections under one heading.
    groups = [list(group) for _, group in groupby(sections, lambda section: section.partition("\n")[0])]
    if len(groups) != len(paths):
        return {}  # The files changed as they were read.
    return {
        path: [hunk for section in group for hunk in _hunks(section, redactor, most)]
        for path, group in zip(paths, groups, strict=True)
    }


def _hunks(section: str, redactor: Redactor, room: int) -> list[Hunk]:
    parts, hunks = _HUNK.split(section)[1:], []
    for header, old, new, body in zip(*[iter(parts)] * 4, strict=True):
        lines = body.split("\n")[:-1]
        shown = [
            line[:LONGEST_LINE] + "…" * (len(line) > LONGEST_LINE) for line in _masked(lines, redactor)[:room]
        ]
        cut = ["\\ The rest is left out"] if len(lines) >= room else []
        hunks.append(
            Hunk(header=redactor.text(header), old_start=int(old), new_start=int(new), lines=shown + cut)
        )
        if (room := room - len(lines)) <= 0:
            break
    return hunks


def _masked(lines: list[str], redactor: Redactor) -> list[str]:
    """Signs come off first, or they would break up a secret of several lines."""
    masked = []
    for sign, run in groupby(lines, lambda line: line[:1] or " "):
        masked += [sign + line for line in redactor.text("\n".join(line[1:] for line in run)).split("\n")]
    return masked
