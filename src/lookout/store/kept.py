"""Reads that are answered from memory until one of their tables is written.

Each step asks the same few dozen questions, whose answers hardly ever change. The host is the only
writer, and every statement passes `Database.run`, so an answer here is never stale. A statement is taken
to write whichever tables it names: no trigger or cascade may write another, the search index aside.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from sqlite3 import Row
from typing import Any, TypeVar

from pydantic import BaseModel

Record = TypeVar("Record", bound=BaseModel)

MOST_ANSWERS = 256
"""For one query. Past that they are all let go."""
_NO_WRITES = ("select", "begin", "savepoint", "release", "commit")


@lru_cache(maxsize=1024)
def _written_by(sql: str) -> frozenset[str]:
    words = re.findall(r"\w+", sql.lower())
    return frozenset(() if words[0] in _NO_WRITES else words)


class Kept:
    """Like the database's own `all`, `one` and `value`, for small answers that depend on nothing but their
    tables. Rows are shared, so leave their JSON as it is."""

    def __init__(self, read: Callable[..., list[Row]]) -> None:
        self._read = read
        self._answers: dict[str, dict[tuple[object, ...], Any]] = {}
        self._queries: dict[str, list[str]] = {}
        """By table."""

    def all(self, sql: str, *values: object) -> list[Row]:
        answers = self._answers_to(sql)
        if values not in answers:
            answers[values] = self._read(sql, *values)
        return list(answers[values])

    def one(self, sql: str, *values: object) -> Row | None:
        rows = self.all(sql, *values)
        return rows[0] if rows else None

    def value(self, sql: str, *values: object) -> Any:
        row = self.one(sql, *values)
        return row[0] if row else None

    def column(self, sql: str) -> frozenset[Any]:
        """The first column, as a set. It tells of every row in a list, at the cost of one query, whether it is
        among the few that have something."""
        answers = self._answers_to(sql)
        if (frozenset,) not in answers:
            answers[frozenset,] = frozenset(row[0] for row in self._read(sql))
        found: frozenset[Any] = answers[frozenset,]
        return found

    def record(self, shape: type[Record], sql: str, *values: object) -> Record | None:
        """The first row, validated once. The caller may set its fields, but shares what they hold."""
        answers, key = self._answers_to(sql), (shape, *values)
        if key not in answers:
            rows = self._read(sql, *values)
            answers[key] = shape(**rows[0]) if rows else None
        found: Record | None = answers[key]
        return found and found.__copy__()

    def before(self, sql: str) -> None:
        """Forget what a statement may change."""
        if words := _written_by(sql):
            for table in self._queries.keys() & words:
                for query in self._queries[table]:
                    self._answers[query].clear()

    def forget_all(self) -> None:
        for answers in self._answers.values():
            answers.clear()

    def _answers_to(self, sql: str) -> dict[tuple[object, ...], Any]:
        if (answers := self._answers.get(sql)) is None:
            answers = self._answers[sql] = {}
            for table in re.findall(r"(?:from|join)\s+(\w+)", sql.lower()):
                self._queries.setdefault(table, []).append(sql)
        elif len(answers) > MOST_ANSWERS:
            answers.clear()
        return answers
