"""Finding words in chats, and writing a chat out."""

import re
from typing import Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.entries import for_people
from lookout.chats.export import as_json, as_markdown
from lookout.chats.log import Log
from lookout.chats.operations.inputs import OneChat
from lookout.chats.views import Views
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.definition import Input, operation
from lookout.store.database import Database
from lookout.system.shapes import Shape, Time

_MATCHES_CONSIDERED = 500


class Search(Input):
    query: str = Field(min_length=1, max_length=500, description="Plain words; each may be the start of one.")
    chat: str | None = Field(None, description="Every match in this chat, rather than the best of each chat.")
    limit: int = Field(20, ge=1, le=200)


class Hit(Shape):
    chat: str
    title: str
    project: str | None
    agent: str | None
    archived: bool
    updated: Time
    seq: int | None = Field(None, description="The entry that matched; null when the title did.")
    snippet: str = ""
    machine: str | None = Field(None, description="Its name, when several machines were searched.")


class Hits(Shape):
    hits: list[Hit]
    unsearched: list[str] = Field(default_factory=list, description="The machines that are offline.")


class Export(OneChat):
    format: Literal["markdown", "json"] = "markdown"


class Exported(Shape):
    text: str


class SearchingOperations:
    def __init__(self, db: Database, chats: Chats, log: Log, views: Views) -> None:
        self._db = db
        self._chats = chats
        self._log = log
        self._views = views

    @operation(ANYONE, reads=True)
    def search(self, caller: Caller, given: Search) -> Hits:
        """Search the titles, messages and replies of every chat, archived ones included."""
        only = self._chats.get(given.chat).chat if given.chat else None
        titled = (
            []
            if only
            else self._chats.where(
                "instr(lower(title), lower(?)) ORDER BY updated DESC LIMIT ?",
                given.query.strip(),
                given.limit,
            )
        )
        hits: dict[object, Hit] = {chat.chat: Hit(**dict(chat)) for chat in titled}
        # Each word is quoted, so nothing that the user types is read as FTS syntax.
        words = " ".join(f'"{word}"*' for word in re.findall(r"\w+", given.query))
        rows = self._db.all(
            "SELECT chat, seq, snippet(entry_words, 0, '', '', '…', 16) FROM entry_words"
            " JOIN entries ON id = entry_words.rowid"
            " WHERE entry_words MATCH ?1 AND (?2 IS NULL OR chat = ?2) ORDER BY rank LIMIT ?3",
            words or '""',
            only,
            _MATCHES_CONSIDERED,
        )
        for chat, seq, snippet in rows:
            key = seq if only else chat
            if len(hits) < given.limit if key not in hits else hits[key].seq is None:
                hits[key] = Hit(**dict(self._chats.get(chat)), seq=seq, snippet=" ".join(snippet.split()))
        return Hits(hits=list(hits.values()))

    @operation(ANYONE, target="chat", reads=True)
    def export(self, caller: Caller, given: Export) -> Exported:
        """A whole chat as Markdown, or as JSON with every entry of its log."""
        chat = self._views.detail(self._chats.get(given.chat))
        if given.format == "json":
            entries = [for_people(entry) for entry in self._log.after(chat.chat, 0)]
            return Exported(text=as_json(chat, entries, lambda blob: self._log.blob(chat.chat, blob)[1]))
        return Exported(text=as_markdown(chat, list(self._log.standing(chat.chat))[::-1]))
