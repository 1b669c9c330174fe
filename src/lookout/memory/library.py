"""Whose memory is whose, and the rules for writing to it."""

from dataclasses import replace
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.memory.note import Note
from lookout.memory.shelf import Applies, Kept, Shelf
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape

LONGEST = 4000


class MemorySwitches(Shape):
    learn: bool = Field(True, description="Lookout saves what it learns from the agent's chat.")
    read_everywhere: bool = Field(True, description="The agent is shown the Everywhere memory.")


class Library:
    def __init__(
        self, db: Database, events: Events, clock: Clock, redactor: Redactor, home: Path, chats: Chats
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._redactor = redactor
        self._home = home
        self._chats = chats
        self._shelves: dict[str, Shelf] = {}
        self.everywhere = Shelf("everywhere", "", home / "memory" / "everywhere", home)

    def of_agent(self, agent: str) -> Shelf:
        return self._shelf("agent", agent, f"agents/{agent}/memory")

    def of_project(self, project: str) -> Shelf:
        return self._shelf("project", project, f"memory/projects/{project}")

    def opened(self) -> list[Shelf]:
        return [self.everywhere, *self._shelves.values()]

    def own(self, chat: Chat) -> Shelf | None:
        """A subagent shares its parent's."""
        if chat.parent and (parent := self._chats.find(chat.parent)):
            return self.own(parent)
        if chat.agent:
            return self.of_agent(chat.agent)
        return self.of_project(chat.project) if chat.project else None

    def readable(self, chat: Chat) -> list[Shelf]:
        own = self.own(chat)
        if own and own.applies == "agent" and not self.switches(own.owner).read_everywhere:
            return [own]
        return [own, self.everywhere] if own else [self.everywhere]

    def switches(self, agent: str) -> MemorySwitches:
        row = self._db.one("SELECT * FROM memory_switches WHERE agent = ?", agent)
        return MemorySwitches(**row) if row else MemorySwitches()

    def switch(self, agent: str, switches: MemorySwitches) -> None:
        self._db.insert("memory_switches", {"agent": agent, **dict(switches)}, replace=True)
        self._events.changed("memory")

    def save(self, shelf: Shelf, note: Note) -> Kept:
        """Words that the shelf already holds are not saved again."""
        text = self._checked(note.text)
        self._events.changed("memory")
        return shelf.saying(text) or shelf.add(replace(note, text=text, saved=self._clock.now()))

    def reword(self, shelf: Shelf, kept: Kept, text: str, by: str, labels: frozenset[str]) -> Kept:
        text = self._checked(text, max(LONGEST, len(kept.note.text) + LONGEST // 4))
        if text == kept.note.text:
            return kept
        editor = None if by == kept.note.by else by
        note = replace(kept.note, text=text, edited_by=editor, saved=self._clock.now(), labels=labels)
        self._events.changed("memory")
        return shelf.write(kept.path, note)

    def move(self, kept: Kept, source: Shelf, target: Shelf) -> Kept:
        """It keeps its saver and its labels. A crash in between leaves it in both places, never in neither."""
        note = replace(kept.note, text=self._redactor.text(kept.note.text), saved=kept.at)
        moved = target.saying(note.text) or target.add(note)
        self.forget(source, kept)
        return moved

    def forget(self, shelf: Shelf, kept: Kept) -> None:
        shelf.remove(kept)
        self._events.changed("memory")

    def project_deleted(self, project: str) -> None:
        self._chats.discard(self.of_project(project).folder)
        del self._shelves[project]

    def _shelf(self, applies: Applies, owner: str, folder: str) -> Shelf:
        if owner not in self._shelves:
            self._shelves[owner] = Shelf(applies, owner, self._home / folder, self._home)
        return self._shelves[owner]

    def _checked(self, text: str, longest: int = LONGEST) -> str:
        text = self._redactor.text(text).replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()
        if not text:
            raise Refusal(
                "invalid_memory", "A memory can't be empty.", "Write what to remember, or forget it."
            )
        if len(text) > longest:
            raise Refusal(
                "too_large",
                f"A memory is at most {longest:,} characters, and this has {len(text):,}.",
                "Keep one fact to a memory. Put long material in a file, and remember where it is.",
            )
        return text
