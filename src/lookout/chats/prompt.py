"""The sections that every chat's prompt starts with, and its check that the folder is there."""

import platform
from collections.abc import Iterator
from pathlib import Path

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Section
from lookout.projects.rules import down_to, rules_in
from lookout.system.errors import Refusal
from lookout.system.prompts import prompt


def rules_section(folder: Path, whose: str) -> Iterator[Section]:
    if found := rules_in(folder):
        path, text = found
        name, changed = f"the rules file in {folder}", f"Told that {path.name} changed"
        yield Section(name, f"# {whose} ({path})\n\n{text}", changed, file=path)


class Workplace:
    def __init__(self, chats: Chats, home: Path, machine: str) -> None:
        self._chats = chats
        self._home = home
        self._machine = f"{machine} ({platform.system().replace('Darwin', 'macOS')})"

    def sections(self, chat: Chat) -> Iterator[Section]:
        yield Section("how you work", prompt(__package__, "system"), "Told that its instructions changed")
        where = f"Your working folder is {self._chats.folder_of(chat)}, on the machine {self._machine}."
        yield Section("where you work", where, "Told that it now works in another folder")

    def rules(self, chat: Chat) -> Iterator[Section]:
        yield from rules_section(self._home, "The user's rules for every project")
        if chat.project:
            for folder in down_to(self._chats.folder_of(chat), stop_at=self._home):
                yield from rules_section(folder, "This project's rules")

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        folder = self._chats.folder_of(chat)
        if not chat.project:  # A folder of Lookout's own.
            folder.mkdir(parents=True, exist_ok=True)
        elif not folder.is_dir():
            raise Refusal(
                "missing_folder",
                f"This chat's folder, {folder}, is gone.",
                "Put the folder back, then retry. Your message is kept.",
            )
