"""Grep and Glob: bounded in results, bytes and time, and they say when they stopped early."""

import asyncio
import heapq
import re
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from threading import Event
from typing import Any

from pydantic import Field

from lookout.chats.files import open_regular, printable, refuse_special
from lookout.chats.tool import Access, Arguments, Outcome, Tool, Use
from lookout.system.errors import Refusal
from lookout.system.private import is_private, refuse_private
from lookout.system.redactor import Redactor
from lookout.system.text import decode
from lookout.tools.globbing import Pattern, walk
from lookout.tools.grepping import Hit, Query, Search, plan_search
from lookout.tools.paths import access_to, label, locate, missing
from lookout.tools.text_file import legible

MOST_MATCHES = 200
MOST_FILES = 500
LARGEST_RESULT = 50 << 10
LONGEST_LINE = 500
MOST_CONTEXT = 50
LONGEST_PATTERN = 10_000
TIME_LIMIT = 30.0
_SKIPPED = "Files in .gitignore are skipped unless `path` names them or their ignored folder."


class Glob(Arguments):
    pattern: str
    path: str | None = None


class Grep(Arguments):
    pattern: str
    path: str | None = None
    glob: str | None = Field(None, description="Such as *.{ts,tsx}")
    ignore_case: bool | None = None
    context: int | None = Field(None, ge=0, description="Lines around each match")
    files_only: bool | None = None


def search_tools(redactor: Redactor, home: Path) -> list[Tool[Any]]:
    searches = _Searches(redactor, home)
    return [
        Tool(
            "Grep",
            "Search a file or folder for a regular expression, line by line. Gives path:line:text, up to 200 "
            "matches. Skips binary and git-ignored files.",
            Grep,
            searches.grep,
            "reads",
            lambda given, folder: access_to(folder, given.path or ".", writes=False),
        ),
        Tool(
            "Glob",
            "Find files by name, newest first, such as src/**/*.{js,css}. A pattern with no slash matches at "
            "any depth. Skips git-ignored files.",
            Glob,
            searches.glob,
            "reads",
            _glob_access,
        ),
    ]


@dataclass
class _Found:
    """The hits so far, which outlive a search that runs out of time."""

    hits: list[Hit] = field(default_factory=list)
    matches: int = 0
    size: int = 0
    note: str = ""

    def add(self, hit: Hit, folder: Path) -> bool:
        self.size += len(
            f"{folder}/{hit.path}:{hit.number}:{hit.line.shown(LONGEST_LINE)}".encode(errors="replace")
        )
        if self.size > LARGEST_RESULT or self.matches + hit.is_match > MOST_MATCHES:
            self.note = f"[Cut after {self.matches} matches. Narrow the pattern, path or glob for the rest.]"
            return False
        self.matches += hit.is_match
        self.hits.append(hit)
        return True


@dataclass(frozen=True)
class _Searches:
    redactor: Redactor
    home: Path

    async def grep(self, given: Grep, use: Use) -> Outcome:
        _check_pattern(given.pattern)
        target = await asyncio.to_thread(self._target, use.folder, given.path or ".")
        glob = given.glob or "**"
        _check_pattern(glob)
        excludes, pattern = glob.startswith("!"), Pattern.parse(glob.removeprefix("!"))
        context = 0 if given.files_only else min(given.context or 0, MOST_CONTEXT)
        names = [] if excludes else pattern.file_names
        query = Query(given.pattern, target, names, bool(given.ignore_case), context, bool(given.files_only))
        search = await asyncio.to_thread(plan_search, query)
        base = Path(await asyncio.to_thread(label, use.folder, search.folder))
        found = _Found()

        async def gather(search: Search) -> None:
            path, wanted = "", False
            async with aclosing(search.hits(self.redactor)) as hits:
                async for hit in hits:
                    if hit.path != path:
                        path = hit.path
                        fits = pattern.matches(path) or pattern.matches(str(base / path))
                        wanted = fits != excludes and not is_private(self.home, search.folder / path)
                    if wanted and not found.add(hit, base):
                        return

        try:
            async with asyncio.timeout(TIME_LIMIT):
                try:
                    await gather(search)
                except Refusal as refusal:
                    if refusal.code != "no_pcre":
                        raise
                    await gather(await asyncio.to_thread(plan_search, query, pcre=False))
        except TimeoutError:
            found.note = _out_of_time()
        rows = await asyncio.to_thread(self._rows, found.hits, search.folder, base, context)
        return Outcome(_result(rows, found.note, "No matches in text files."), {"matches": found.matches})

    async def glob(self, given: Glob, use: Use) -> Outcome:
        _check_pattern(given.pattern)
        path, rest = _start_of(given)
        pattern = Pattern.parse(rest, anchored=rest != given.pattern)
        root = await asyncio.to_thread(self._target, use.folder, path)
        stop = Event()
        timer = asyncio.get_running_loop().call_later(TIME_LIMIT, stop.set)
        try:
            return await asyncio.to_thread(_newest, root, pattern, use.folder, stop)
        finally:
            timer.cancel()
            stop.set()

    def _target(self, folder: Path, path: str) -> Path:
        target = locate(folder, path)
        refuse_private(self.home, target)
        if not target.exists():
            raise missing(folder, target)
        if not target.is_dir():
            refuse_special(target, target.stat().st_mode)
        return target

    def _rows(self, hits: list[Hit], folder: Path, base: Path, context: int) -> list[str]:
        rows: list[str] = []
        for path, group in groupby(hits, lambda hit: hit.path):
            name, previous = printable(str(base / path)), -1
            each = list(group)
            if not each[0].number:
                rows.append(name)
                continue
            masked = self._with_long_secrets_masked(folder / path)
            for hit in each:
                if context and rows and hit.number != previous + 1:
                    rows.append("--")
                previous, sign = hit.number, ":" if hit.is_match else "-"
                text = legible(hit.line.shown(LONGEST_LINE))
                if masked and text[:LONGEST_LINE] not in masked:
                    text = "[part of a secret]"
                rows.append(f"{name}{sign}{hit.number}{sign}{text}")
        return rows

    def _with_long_secrets_masked(self, path: Path) -> str | None:
        """The masked file, if it holds a secret of several lines: one line alone would pass unmasked."""
        with suppress(OSError, Refusal), open_regular(path) as file:
            text = decode(self.redactor.scan(data := file.read(1 << 20), final=True)[0])
            masked = self.redactor.text(text)
            if masked.count("\n") != decode(data).count("\n"):
                return masked
        return None


def _check_pattern(pattern: str) -> None:
    if len(pattern) > LONGEST_PATTERN:
        raise Refusal("bad_pattern", f"The pattern is over {LONGEST_PATTERN:,} characters.", "Shorten it.")
    if re.search("[\0\n\ud800-\udfff]", pattern):
        raise Refusal(
            "bad_pattern",
            "A pattern can't hold a line break, a NUL or half a character.",
            "Search for one line.",
        )


def _start_of(given: Glob) -> tuple[str, str]:
    """The folder to walk and the pattern within it. A pattern may lead elsewhere, by `/`, `~` or `..`."""
    if not given.pattern.startswith(("/", "~/", "../")):
        return given.path or ".", given.pattern
    plain = re.split(r"[*?\[{]", given.pattern)[0].rpartition("/")[0] + "/"
    start = plain if plain[0] != "." else f"{given.path or '.'}/{plain}"
    return start, given.pattern[len(plain) :] or "*"


def _glob_access(given: Glob, folder: Path) -> Access:
    return access_to(folder, _start_of(given)[0], writes=False)


def _newest(root: Path, pattern: Pattern, folder: Path, stop: Event) -> Outcome:
    if not root.is_dir():
        raise Refusal("not_a_folder", f"{root} is a file, not a folder.", "Give its folder as `path`.")
    total = 0

    def order(file: tuple[float, str]) -> tuple[float, str]:
        nonlocal total
        total += 1
        return -file[0], file[1]

    newest = heapq.nsmallest(MOST_FILES, map(order, walk(root, pattern, stop)))
    rows, room = [], LARGEST_RESULT
    for _, path in newest:
        name = label(folder, Path(path))
        if (room := room - len(name.encode()) - 1) >= 0:
            rows.append(name)
    cut = f"[Cut: the newest {len(rows)} of {total:,} files. Narrow the pattern or path for the rest.]"
    note = _out_of_time() if stop.is_set() else cut if total > len(rows) else ""
    return Outcome(_result(rows, note, "No files match."), {"matches": total})


def _out_of_time() -> str:
    return f"[Stopped after {TIME_LIMIT:g} seconds, before the search was complete. Narrow the path.]"


def _result(rows: list[str], note: str, nothing: str) -> str:
    return "\n".join([*rows, note] if note else rows) or f"{nothing} {_SKIPPED}"
