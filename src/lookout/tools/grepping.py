"""Runs `rg`, or `git grep` where there is none, so that both give the same hits.

Neither sees the user's configuration or the host's environment.
"""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NamedTuple

from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.tools.globbing import ignores_itself, rules_above
from lookout.tools.lines import Line, Lines

_RG = """--no-config --hidden --no-ignore-global --no-ignore-dot --no-messages --sort=path
    --crlf --engine=auto --null --line-number --with-filename --no-heading --color=never --glob=!.git"""
_GIT = f"""-c core.excludesFile={os.devnull} -c core.attributesFile={os.devnull} -c core.fsmonitor=false
    -c submodule.recurse=false -c grep.fullName=false grep --no-index --no-color -I -z -n --column"""
_RG_ROW = re.compile(rb"([^\0]+)\0(\d+)(?:(:)|-)")
_GIT_ROW = re.compile(rb"([^\0]+)\0(\d+)\0(\d+\0)?")


@dataclass(frozen=True)
class Query:
    pattern: str
    target: Path
    file_names: list[str]
    ignore_case: bool
    context: int
    files_only: bool


class Hit(NamedTuple):
    path: str
    """From the folder that was searched."""
    number: int = 0
    is_match: bool = True
    line: Line = Line(b"", 0)


@dataclass(frozen=True)
class Search:
    argv: list[str]
    folder: Path
    env: dict[str, str]
    row: re.Pattern[bytes] | None
    """How a line of output begins; None when only names are printed."""

    async def hits(self, redactor: Redactor) -> AsyncGenerator[Hit]:
        """Closing the generator ends the program."""
        child = await asyncio.create_subprocess_exec(
            *self.argv, cwd=self.folder, env=self.env, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
        )
        assert child.stdout and child.stderr
        complaint = asyncio.create_task(_first_words(child.stderr))
        lines = Lines(redactor, b"\n" if self.row else b"\0")
        try:
            while True:
                chunk = await child.stdout.read(1 << 16)
                for line in lines.feed(chunk) if chunk else lines.close():
                    if hit := self._parse(line):
                        yield hit
                if not chunk:
                    break
            await child.wait()
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.stdout.read()
            code, words = await child.wait(), await complaint
        # `rg` also exits with 2, silently, when it has passed over a file that it may not read.
        if code not in (0, 1) and (words or code != 2):
            raise _failure(code, words)

    def _parse(self, line: Line) -> Hit | None:
        if not self.row:
            return Hit(os.fsdecode(line.start).removeprefix("./"))
        if not (row := self.row.match(line.start)):
            return None
        text = Line(line.start[row.end() :].removesuffix(b"\r").removeprefix(b"\xef\xbb\xbf"), line.dropped)
        return Hit(os.fsdecode(row[1]).removeprefix("./"), int(row[2]), bool(row[3]), text)


def plan_search(query: Query, *, pcre: bool = True) -> Search:
    """Blocks. `pcre` is for git, which may be built without it."""
    whole = query.target.is_dir()
    folder = query.target if whole else query.target.parent
    env = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
    options = ["-i"] * query.ignore_case + (["-l"] if query.files_only else [f"-C{query.context}"])
    heeds_rules = whole and not ignores_itself(folder)
    inherits = heeds_rules and rules_above(folder) is not None
    if program := shutil.which("rg"):
        options += [f"--type-add=wanted:{name}" for name in query.file_names]
        options += ["--type=wanted"] * bool(query.file_names)
        if not inherits:  # Without git's boundary, a .gitignore in any folder above would apply.
            options += ["--no-require-git", "--no-ignore-parent" if heeds_rules else "--no-ignore"]
        where = "." if whole else f"./{query.target.name}"
        argv, row = [program, *_RG.split(), *options, f"--regexp={query.pattern}", "--", where], _RG_ROW
    elif program := shutil.which("git"):
        if not inherits:
            env["GIT_CEILING_DIRECTORIES"] = str(folder.parent)
        options += ["--exclude-standard"] * heeds_rules
        options += ["-P", "-e", f"(*ANYCRLF){query.pattern}"] if pcre else ["-E", "-e", query.pattern]
        paths = (
            [f":(glob)**/{name}" for name in query.file_names]
            if whole
            else [f":(literal){query.target.name}"]
        )
        argv, row = [program, *_GIT.split(), *options, "--", *paths], _GIT_ROW
    else:
        raise Refusal(
            "no_search_program", "Grep needs `rg` or `git`, and neither is on PATH.", "Install one."
        )
    return Search(argv, folder, env, None if query.files_only else row)


async def _first_words(stream: asyncio.StreamReader) -> str:
    kept = b""
    while chunk := await stream.read(1 << 16):
        kept = (kept + chunk)[:2000]
    return kept.decode(errors="replace").replace("(*ANYCRLF)", "").strip()


def _failure(code: int, words: str) -> Refusal:
    if "USE_LIBPCRE" in words:
        return Refusal("no_pcre", "This git has no Perl regular expressions.", "Install `rg`.")
    if re.search("regex|-e option|PCRE2", words):
        return Refusal(
            "bad_pattern",
            f"The pattern is not a valid regular expression: {words}",
            "Put a backslash before any of ()[]{}.*+?|^$ that is meant as text.",
        )
    return Refusal(
        "search_failed", f"The search failed: {words or f'exit code {code}'}", "Try a narrower one."
    )
