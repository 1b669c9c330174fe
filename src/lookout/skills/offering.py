"""What a model is told of skills: the list in its prompt, and the ones that a message names."""

import asyncio
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lookout.agents.roster import Roster
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Section
from lookout.projects.rules import rules_in
from lookout.skills.harnesses import Harnesses
from lookout.skills.library import Library, Search
from lookout.skills.shelves import Found, real
from lookout.skills.switches import Switches
from lookout.system.errors import Refusal, explain
from lookout.system.prompts import prompt
from lookout.system.redactor import Redactor
from lookout.system.text import opening_words

LONGEST_LIST = 8000
"""Characters."""
MOST_SENT = 10
LONGEST_SENT = 50_000
_WIDTHS = (1024, 300, 150, 80)
"""For a description. The widest with which all fit is used."""
_NAMED = re.compile(r"(?<![^\s(\[\"'])(?:@(skill:)?(\w[\w.-]{0,64}+)|/(visualize)(?!-|\.\w))(?![\w/])")


@dataclass(frozen=True)
class _Offer:
    sections: list[Section]
    folders: list[Path]


class Offering:
    """The disk is read as a turn starts and when a message joins it, so a step pays nothing for skills."""

    def __init__(
        self,
        home: Path,
        redactor: Redactor,
        roster: Roster,
        library: Library,
        harnesses: Harnesses,
        switches: Switches,
    ) -> None:
        self._home = home
        self._redactor = redactor
        self._roster = roster
        self._library = library
        self._harnesses = harnesses
        self._switches = switches
        self._offers: dict[str, _Offer] = {}

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        self._offers[chat.chat] = await asyncio.to_thread(self._read, *self._asked(chat))

    def forget(self, chat: Chat, turn: Turn) -> None:
        self._offers.pop(chat.chat, None)

    def sections(self, chat: Chat) -> list[Section]:
        return self._offer(chat).sections

    def folders(self, chat: Chat) -> list[Path]:
        """Those of the user's skills, which a sandbox would hide."""
        return self._offer(chat).folders

    def with_message(self, chat: Chat, text: str) -> Iterable[str]:
        """One that joins a running turn also brings the list up to date."""
        if chat.chat in self._offers:
            self._offers[chat.chat] = self._read(*self._asked(chat))
        return self._named_in(chat, text)

    def _named_in(self, chat: Chat, text: str) -> Iterator[str]:
        """Each skill that a message names. A plain `@name` is first an agent's or a file's."""
        if not (named := _NAMED.findall(text)):
            return
        scope = self._library.scope_of(chat)
        usable = self._library.search(scope).usable()
        sent: dict[str, Found] = {}
        for marked, word, command in dict.fromkeys(named):
            name = command or word.rstrip(".")
            if name in usable and (
                marked
                or command
                or not (self._roster.find(name) or (scope.folder and os.path.lexists(scope.folder / name)))
            ):
                sent[name] = usable[name]
            elif marked:
                yield f"The message names the skill {name[:64]}, which is missing, off or broken here."
        for found in list(sent.values())[:MOST_SENT]:
            yield self._redactor.text(_sent(found))

    def _offer(self, chat: Chat) -> _Offer:
        return self._offers.get(chat.chat) or self._read(*self._asked(chat))

    def _asked(self, chat: Chat) -> tuple[Search, bool]:
        return self._library.search(self._library.scope_of(chat)), self._switches.harnesses

    def _read(self, search: Search, harnesses: bool) -> _Offer:
        usable = search.usable().values()
        rules = self._harnesses.rules((rules_in(self._home) or ("", ""))[1]) if harnesses else ()
        folders = [real(each.file.parent) for each in usable if not each.shelf.within]
        return _Offer([*rules, *_list(usable)], folders)


def _list(usable: Iterable[Found]) -> Iterator[Section]:
    """Past the limit, descriptions get shorter; then the last skills are left to be searched for."""
    first = sorted(usable, key=lambda each: each.shelf.source != "built_in")
    said = {each.name: each.head.description for each in first if each.head and not each.head.only_on_request}
    if not said:
        return
    width = next(
        (
            width
            for width in _WIDTHS
            if sum(len(name) + 5 + min(len(text), width) for name, text in said.items()) <= LONGEST_LIST
        ),
        _WIDTHS[-1],
    )
    lines: dict[str, str] = {}
    room = LONGEST_LIST
    for name, text in said.items():
        line = f"- {name}: {text if len(text) <= width else opening_words(text, width - 1) + '…'}"
        if (room := room - len(line) - 1) < 0:
            lines["(more)"] = (
                f"{len(said) - len(lines)} more are not listed. Give Skill a few words as `name` to search them."
            )
            break
        lines[name] = line
    text = "\n".join([prompt(__package__, "skills"), *lines.values()])
    yield Section("your skills", text, "Told that its skills changed", lines)


def _sent(found: Found) -> str:
    try:
        text = found.text()
    except (Refusal, OSError) as error:
        return f"The message names the skill {found.name}, which can't be read: {explain(error).message}"
    if len(text) > LONGEST_SENT:
        return f"The message asks for the skill {found.name}. Read it with the Skill tool, and follow it."
    return (
        f"The message comes with the skill {found.name}, from {found.file.parent}. Follow it.\n"
        f"<skill>\n{text.strip()}\n</skill>"
    )
