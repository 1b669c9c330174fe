"""Memory as a model meets it: a short index in its prompt, and one tool."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal
from weakref import WeakKeyDictionary

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Pending, Proceed, Section
from lookout.chats.tool import Access, Arguments, Outcome, Tool, Use
from lookout.memory.library import Library
from lookout.memory.note import UNTRUSTED
from lookout.memory.shelf import Kept, Shelf
from lookout.operations.router import Router
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.text import head_and_tail, opening_words

ROOM = {"agent": 4000, "project": 3000, "everywhere": 2000}
"""Characters of each index."""
LONGEST_LINE = 240
MOST_FOUND = 10
_HEADINGS = {
    "agent": ("your memory", "Your memory", "Its memory changed"),
    "project": ("the project's memory", "This project's memory", "The project's memory changed"),
    "everywhere": ("the shared memory", "The user's memory for every chat", "The Everywhere memory changed"),
}
_DESCRIPTION = (
    "Notes that outlast this conversation. save text: one lasting fact or preference that the code doesn't "
    "show. search text: finds notes in full. change id, text. forget id."
)


class MemoryArguments(Arguments):
    action: Literal["save", "search", "change", "forget"]
    text: str = ""
    id: str = ""


class Recall:
    def __init__(
        self, router: Router, redactor: Redactor, home: Path, chats: Chats, library: Library
    ) -> None:
        self._router = router
        self._redactor = redactor
        self._home = home.resolve()
        self._agents = self._home / "agents"
        self._chats = chats
        self._library = library
        self._indexes: WeakKeyDictionary[Shelf, tuple[dict[str, Kept], Section]] = WeakKeyDictionary()
        self._tool = Tool(
            "Memory",
            _DESCRIPTION,
            MemoryArguments,
            self._run,
            "changes",
            access=lambda given, _: Access(writes=given.action != "search"),
            only_reads=lambda given: given.action == "search",
        )

    def tools(self, chat: Chat) -> Iterator[Tool[Any]]:
        yield self._tool

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        """The folders are read once a turn, so that a step touches no file."""
        for shelf in self._library.readable(chat):
            await shelf.refresh()

    def sections(self, chat: Chat) -> Iterator[Section]:
        for shelf in self._library.readable(chat):
            if shelf not in self._indexes or self._indexes[shelf][0] is not shelf.files:
                self._indexes[shelf] = shelf.files, self._index(shelf)
            yield self._indexes[shelf][1]

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        """Keeps a file tool out of another agent's memory. What it reads of any other has that memory's labels."""
        access = pending.tool.access and pending.tool.access(pending.given, pending.use.folder)
        if access and access.path and access.path.is_relative_to(self._agents):
            parts = access.path.relative_to(self._agents).parts
            own = self._library.own(self._chats.get(pending.use.chat))
            if parts[1:2] == ("memory",) and not (own and own.owner == parts[0]):
                raise Refusal(
                    "private_file",
                    "That is another agent's memory, which is private to it.",
                    "Ask that agent.",
                )
        outcome = await proceed()
        if access and access.path and not access.writes and (labels := self._labels_at(access.path)):
            return replace(outcome, labels=tuple(sorted({*outcome.labels, *labels})))
        return outcome

    def _labels_at(self, path: Path) -> set[str]:
        if not path.is_relative_to(self._home):
            return set()
        return {
            label
            for shelf in self._library.opened()
            if path.is_relative_to(folder := shelf.folder.resolve()) or folder.is_relative_to(path)
            for kept in shelf.memories
            if (folder / kept.path.relative_to(shelf.folder)).is_relative_to(path)
            for label in kept.note.labels
        }

    def _index(self, shelf: Shelf) -> Section:
        """A prompt passes no gate as labelled text does, so of the labelled memories it lists only the
        untrusted, fenced. A search finds the others, and brings their labels along."""
        memories, room = shelf.memories, ROOM[shelf.applies]
        lines: dict[str, str] = {}
        for kept in (each for each in memories if each.note.labels <= {UNTRUSTED}):
            whole = self._redactor.text(kept.note.text)
            words = opening_words(whole, LONGEST_LINE)
            words = _inert(words if words == " ".join(whole.split()) else f"{words} …")
            line = f"- [{kept.id}] " + (f"<untrusted>{words}</untrusted>" if kept.note.labels else words)
            if (room := room - len(line) - 1) < 0:
                break
            lines[kept.id] = line
        if len(lines) < len(memories):
            lines["more"] = "There are more: search with Memory."
        name, heading, changed = _HEADINGS[shelf.applies]
        head = f"# {heading}\nNotes from earlier, newest first. They may be out of date: what the user says now wins."
        return Section(name, "\n".join([head, *lines.values()]) if lines else "", changed, lines)

    async def _run(self, given: MemoryArguments, use: Use) -> Outcome:
        if given.action == "search":
            return await self._search(given.text or given.id, use)
        if given.action == "forget":
            await self._router.call(use.caller, "forget_memory", {"memory": given.id})
            return Outcome("Forgotten.")
        named = {"memory": given.id} if given.action == "change" else {}
        kept = await self._router.call(use.caller, f"{given.action}_memory", {"text": given.text, **named})
        return Outcome(f"Saved as [{kept['memory']}].", {"memory": kept["memory"]})

    async def _search(self, query: str, use: Use) -> Outcome:
        found = await self._router.call(use.caller, "memories", {"query": query[:2000], "limit": MOST_FOUND})
        lines = [
            f"[{each['memory']}] {_origin(each['by'], each['at'], each['applies'])}\n"
            + _inert(head_and_tail(each["text"], 6000))
            for each in found["memories"]
        ]
        if left := found["total"] - len(lines):
            lines.append(f"{left} more match less well.")
        labels: Iterable[str] = {label for each in found["memories"] for label in each["labels"]}
        return Outcome("\n\n".join(lines) or "No memory matches.", labels=tuple(sorted(labels)))


def _origin(by: str | None, at: str, applies: str) -> str:
    saver = "the user" if by in (None, "you") else _inert(str(by))
    return f"(saved by {saver} on {at[:10]}{'; for every chat' if applies == 'everywhere' else ''})"


def _inert(text: str) -> str:
    """A memory can neither pass for Lookout's own words nor close its fence."""
    return re.sub(r"<(\s*/?\s*(?:untrusted|lookout))", r"&lt;\1", text, flags=re.IGNORECASE)
