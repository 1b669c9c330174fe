"""Ranks memories against some words. The index is built for each search, so it is never stale."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing

MOST_WORDS = 400
_WORD = re.compile(r"[^\W_]+")


def ranked(texts: Sequence[str], query: str) -> list[int]:
    """The indexes of the texts that match, best first. It blocks: call it in a thread."""
    words = list(dict.fromkeys(_WORD.findall(query.casefold())))[:MOST_WORDS]
    found: list[int] = []
    if words:
        terms = " OR ".join(f'"{word}"*' if len(word) > 2 else f'"{word}"' for word in words)
        with closing(sqlite3.connect(":memory:")) as index:
            index.execute(
                "CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2')"
            )
            index.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", enumerate(texts))
            rows = index.execute("SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank, rowid", [terms])
            found = [row[0] for row in rows]
    # For what has no words of its own: part of a name, a symbol, a script written without spaces.
    phrase = query.casefold().strip()
    return list(dict.fromkeys(found + [at for at, text in enumerate(texts) if phrase in text.casefold()]))
