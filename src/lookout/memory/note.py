"""One memory as a file: Markdown, under front matter that a person may leave out or get wrong.

The front matter is written as YAML, and read a line at a time, so that one bad line loses neither
the words nor a label.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from lookout.system.shapes import rfc3339

UNTRUSTED = "untrusted"
_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"[ \t]*([A-Za-z_][\w-]*)[ \t]*:(.*)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_KNOWN = ("by", "edited-by", "saved", "learnt", "labels")


@dataclass(frozen=True)
class Note:
    text: str
    by: str | None = None
    """Who saved it. A file that doesn't say was written by hand."""
    edited_by: str | None = None
    saved: float | None = None
    learnt: bool = False
    labels: frozenset[str] = frozenset()
    other: tuple[str, ...] = ()
    """Lines of front matter that mean nothing to Lookout, and are kept."""


def parse(source: str) -> Note:
    front = _FRONT.match(source)
    lines = [line for line in front[1].split("\n") if line.strip()] if front else []
    if not front or (lines and not any(map(_FIELD.match, lines))):  # Prose between two rules.
        return Note(source.strip())
    fields: dict[str, str] = {}
    other, key = [], ""
    for line in lines:
        if found := _FIELD.match(line):
            key = found[1].lower().replace("_", "-")
        if key not in _KNOWN or line.lstrip().startswith("#"):
            other.append(line)
        else:
            fields[key] = f"{fields.get(key, '')} {_scalar(found[2] if found else line)}".strip()
    return Note(
        text=source[front.end() :].strip(),
        by=fields.get("by") or None,
        edited_by=fields.get("edited-by") or None,
        saved=_moment(fields.get("saved", "")),
        learnt=fields.get("learnt", "").lower() in ("true", "yes"),
        labels=frozenset(re.findall(r"\w[\w-]*", fields.get("labels", "").lower())) - {"null"},
        other=tuple(other),
    )


def render(note: Note) -> str:
    fields = {
        "by": note.by and json.dumps(note.by, ensure_ascii=False),
        "edited-by": note.edited_by and json.dumps(note.edited_by, ensure_ascii=False),
        "saved": note.saved and rfc3339(note.saved),
        "learnt": note.learnt and "true",
        "labels": note.labels and f"[{', '.join(sorted(note.labels))}]",
    }
    lines = [f"{key}: {value}" for key, value in fields.items() if value]
    # Lines that belong to no key stay in front: after one of ours, they would be read as more of its value.
    keyed = next((at for at, line in enumerate(note.other) if _FIELD.match(line)), len(note.other))
    ahead = keyed if any(not line.lstrip().startswith("#") for line in note.other[:keyed]) else 0
    return "\n".join(["---", *note.other[:ahead], *lines, *note.other[ahead:], "---", note.text, ""])


def _scalar(value: str) -> str:
    value = value.strip()
    if value.startswith('"'):
        with suppress(ValueError):
            return str(json.JSONDecoder().raw_decode(value)[0]).encode(errors="replace").decode()
    return _COMMENT.sub("", value).strip(" \t'\"“”‘’")


def _moment(value: str) -> float | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(value)
        if 1970 < moment.year < 9999:
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None
