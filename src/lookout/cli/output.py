"""Printing: results on stdout, the rest on stderr, and nobody else's control codes on either."""

import json
import os
import re
import sys
from typing import Any, TextIO
from unicodedata import combining, east_asian_width

from lookout.system.errors import Refusal

Json = dict[str, Any]

_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]"
)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def clean(text: str) -> str:
    """Without anything that a terminal would obey. Line ends and tabs stay."""
    return _CONTROL.sub("", _SEQUENCE.sub("", text))


def spelled_out(text: str) -> str:
    """Control codes as visible escapes, for where leaving something out would mislead."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str, width: int = 200) -> str:
    flat = " ".join(clean(text[: width * 20]).split())
    return flat if len(flat) <= width else flat[: width - 1] + "…"


def cells(text: str) -> int:
    """How many columns of a terminal it takes."""
    return sum(0 if combining(each) else 2 if east_asian_width(each) in "WF" else 1 for each in text)


def fitted(text: str, width: int) -> str:
    if cells(text) <= width:
        return text
    text = text[:width]
    while text and cells(text) >= width:
        text = text[:-1]
    return text + "…"


def has_cursor(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def columns(terminal: TextIO) -> int:
    return os.get_terminal_size(terminal.fileno()).columns or 80


def paint(text: str, style: str | None, stream: TextIO) -> str:
    """Clean text, in colour if `stream` is a terminal that wants it."""
    plain = os.environ.get("NO_COLOR") or not has_cursor(stream)
    return clean(text) if plain or not style else f"\x1b[{_STYLES[style]}m{clean(text)}\x1b[0m"


def wants_json() -> bool:
    """Read from the raw arguments, so that it holds even when they can't be parsed."""
    arguments = [*sys.argv[1:], "--"]
    return "--json" in arguments[: arguments.index("--")]


def say(text: str, style: str | None = None) -> None:
    print(paint(text, style, sys.stdout), flush=True)


def note(text: str, style: str | None = None) -> None:
    print(paint(text, style, sys.stderr), file=sys.stderr, flush=True)


def print_json(value: object, *, compact: bool = False) -> None:
    indent = 2 if sys.stdout.isatty() and not compact else None
    unicode = sys.stdout.encoding.lower().startswith("utf")
    print(spelled_out(json.dumps(value, indent=indent, ensure_ascii=not unicode)), flush=True)


def result(value: object, words: str) -> None:
    """A command's outcome: `value` under `--json`, else `words`."""
    if wants_json():
        print_json(value)
    else:
        say(words)


def failure(refusal: Refusal) -> None:
    if wants_json():
        print_json({"error": refusal.as_json()})
    else:
        note(refusal.message, "red")
        note(refusal.next)
