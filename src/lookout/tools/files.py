"""Read, Write and Edit."""

import asyncio
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

from pydantic import Field

from lookout.chats.tool import Access, Arguments, Outcome, Tool, Use
from lookout.system.errors import Refusal, explain
from lookout.system.private import refuse_private
from lookout.system.redactor import Redactor
from lookout.tools.paths import access_to, label, locate, missing
from lookout.tools.reading import MOST_LINES, read_page
from lookout.tools.writing import edit_file, write_file


class OnPath(Arguments):
    path: str


class Read(OnPath):
    offset: int | None = Field(None, ge=0, lt=1 << 40, description="First line, from 1")
    limit: int | None = Field(None, ge=1)


class Write(OnPath):
    content: str


class Pair(Arguments):
    old: str
    new: str


class Edit(OnPath):
    edits: list[Pair] = Field(min_length=1)


def file_tools(redactor: Redactor, home: Path) -> list[Tool[Any]]:
    files = _Files(redactor, home)
    return [
        Tool(
            "Read",
            "Read a file as numbered lines (up to 2000 lines or 50 KB), view an image, or list a folder.",
            Read,
            files.run,
            "reads",
            _access,
        ),
        Tool(
            "Write",
            "Create or replace a whole file, making its folders. To change part of a file, use Edit.",
            Write,
            files.run,
            "changes",
            _access,
        ),
        Tool(
            "Edit",
            "Replace text in a file, all edits or none. Each `old` is exact text, without line numbers, that "
            "occurs once in the file as it was before this call; edits must not overlap.",
            Edit,
            files.run,
            "changes",
            _access,
        ),
    ]


def _access(given: OnPath, folder: Path) -> Access:
    return access_to(folder, given.path, writes=not isinstance(given, Read))


@dataclass(frozen=True)
class _Files:
    redactor: Redactor
    home: Path

    async def run(self, given: Read | Write | Edit, use: Use) -> Outcome:
        stop = Event()
        try:
            return await asyncio.to_thread(self._work, given, use.folder, stop)
        except OSError as error:
            raise explain(error) from None
        finally:
            stop.set()

    def _work(self, given: Read | Write | Edit, folder: Path, stop: Event) -> Outcome:
        path = locate(folder, given.path)
        refuse_private(self.home, path)
        name = label(folder, path)
        if isinstance(given, Write):
            if given.path.endswith("/"):
                raise Refusal("not_a_file", f"{given.path} names a folder.", "Add the file's name.")
            return write_file(path, name, given.content, self.redactor)
        if not path.exists():
            raise missing(folder, path)
        if isinstance(given, Edit):
            return edit_file(path, name, [(pair.old, pair.new) for pair in given.edits], self.redactor)
        return read_page(path, name, given.offset or 1, given.limit or MOST_LINES, self.redactor, stop)
