"""Gives the patterns in a JSON Schema a time limit.

`jsonschema` matches with `re`, which can't be interrupted and holds the interpreter's lock, so one slow pattern would
freeze the host. It has no setting for another engine, and matches in several keywords, so its `re` is replaced.
"""

from importlib import import_module
from types import SimpleNamespace

PATIENCE = 0.5
_MATCHING = ("_keywords", "_legacy_keywords", "_utils")


class SlowPattern(Exception):
    pass


def limit_schema_patterns() -> None:
    """From now on, validating raises `SlowPattern` for a match that takes too long."""
    import regex

    def search(pattern: str, text: str) -> object:
        try:
            return regex.search(pattern, text, timeout=PATIENCE, concurrent=True)
        except TimeoutError:
            raise SlowPattern(f"the pattern {pattern[:100]!r} took too long to match") from None

    for name in _MATCHING:
        vars(import_module(f"jsonschema.{name}"))["re"] = SimpleNamespace(search=search)
