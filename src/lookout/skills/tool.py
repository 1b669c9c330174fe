"""The Skill tool. It reads through the host, so it works in a sandbox, a worktree and an external runtime alike."""

import asyncio
import difflib
import os
import re
from dataclasses import replace
from pathlib import Path
from threading import Event

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.files import printable
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.skills.library import Library, Search
from lookout.skills.shelves import Found, real
from lookout.system.errors import Refusal, explain
from lookout.system.private import refuse_private
from lookout.system.redactor import Redactor
from lookout.system.text import opening_words
from lookout.tools.paths import locate, missing
from lookout.tools.reading import LARGEST_PAGE, MOST_LINES, read_page

_MOST_BESIDE = 50
_MOST_MATCHES = 15


class SkillArguments(Arguments):
    name: str = Field(max_length=200)
    file: str | None = Field(None, description="Another file in its folder")
    offset: int | None = Field(None, ge=1, lt=1 << 40)


class SkillTool:
    def __init__(self, home: Path, redactor: Redactor, chats: Chats, library: Library) -> None:
        self._home = home
        self._redactor = redactor
        self._chats = chats
        self._library = library
        self.tool = Tool("Skill", "Read a skill.", SkillArguments, self._run, "reads", resumable=True)

    async def _run(self, given: SkillArguments, use: Use) -> Outcome:
        search, stop = self._library.search(self._library.scope_of(self._chats.get(use.chat))), Event()
        try:
            return await asyncio.to_thread(self._read, search, given, stop)
        except OSError as error:
            raise explain(error) from None
        finally:
            stop.set()

    def _read(self, search: Search, given: SkillArguments, stop: Event) -> Outcome:
        usable = search.usable()
        if not (found := usable.get(given.name.strip().removeprefix("@").removeprefix("skill:"))):
            return Outcome(_matches(given.name, usable))
        folder = real(found.file.parent)
        if given.file and given.file != found.file.name:
            path = locate(folder, given.file)
            if not path.is_relative_to(folder) or not path.is_relative_to(found.shelf.within or folder):
                raise Refusal(
                    "outside_skill",
                    f"{given.file[:200]} is not in the skill's folder.",
                    "Name a file in it. Other files are for your own tools to read.",
                )
            if not path.exists():
                raise missing(folder, path)
            refuse_private(self._home, path)
            return read_page(path, given.file, given.offset or 1, MOST_LINES, self._redactor, stop)
        text = found.text()
        if given.offset or len(text.encode()) > LARGEST_PAGE:
            page = read_page(found.file, found.file.name, given.offset or 1, MOST_LINES, self._redactor, stop)
        else:
            page = Outcome(self._redactor.text(text.strip()))
        return replace(page, text=page.text + _beside(folder, found.file.name))


def _beside(folder: Path, own: str) -> str:
    names: list[str] = []
    for looked, (inside, folders, files) in enumerate(os.walk(folder)):
        folders[:] = sorted(each for each in folders if not each.startswith((".", "__", "node_modules")))
        names += [str(Path(inside, each).relative_to(folder)) for each in sorted(files) if each[0] != "."]
        if max(looked, len(names)) > _MOST_BESIDE:
            break
    others = [name for name in names if name != own]
    shown = ", ".join(others[:_MOST_BESIDE]) + " and more" * (len(others) > _MOST_BESIDE)
    return printable(f"\n\n[The skill's folder is {folder}. Its other files: {shown}]") if others else ""


def _matches(words: str, usable: dict[str, Found]) -> str:
    offered = {
        name: each.head.description
        for name, each in usable.items()
        if each.head and not each.head.only_on_request
    }
    wanted = set(re.findall(r"[^\W_]{2,}", words.casefold()))
    near = difflib.get_close_matches(words, offered, cutoff=0.8)

    def score(name: str) -> int:
        hits = sum(2 * (word in name.casefold()) + (word in offered[name].casefold()) for word in wanted)
        return hits + (name in near)

    best = sorted(filter(score, offered), key=score, reverse=True)[:_MOST_MATCHES]
    lines = [f"- {name}: {opening_words(offered[name], 300)}" for name in best]
    said = f"No skill that is on is called {words!r}"
    return "\n".join([f"{said}. These come nearest:", *lines]) if lines else f"{said}, and none comes near."
