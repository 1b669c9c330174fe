"""A JSON file in a project's `.lookout` folder, checked against its shape, with how far it is trusted.

These are looked at before every command, so parsing is cached.
"""

import difflib
import stat
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, ValidationError, model_validator

from lookout.projects import jsonc
from lookout.projects.approvals import Approvals, Trust, fingerprint_of
from lookout.projects.projects import Project
from lookout.system.errors import Refusal, explain
from lookout.system.paths import inside
from lookout.system.shapes import Json, Shape
from lookout.system.text import decode, write_atomically

LARGEST = 64 * 1024
_WANTED = {
    "string_type": "must be text, in double quotes",
    "list_type": 'must be a list, such as ["one", "two"]',
    "dict_type": 'must be an object, such as {"NAME": "value"}',
    "model_type": "must be an object, in { }",
    "missing": "is missing",
    "string_too_short": "can't be empty",
}


class Written(Shape):
    """A person wrote it: null means left out, and a key that isn't known is a mistake."""

    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields and not key.startswith(("$", "//", "_")):
                near = difflib.get_close_matches(key.lower()[:80], cls.model_fields, n=1)
                hint = f"did you mean {near[0]}" if near else f"the keys are {', '.join(cls.model_fields)}"
                raise ValueError(f"{key[:80]!r} is not a known key ({hint})", key)
        return {key: value for key, value in given.items() if value is not None}


Content = TypeVar("Content", bound=Written)


class Standing(Shape):
    """How a project's file stands on this machine."""

    file: str
    trust: Trust
    fingerprint: str | None
    error: str | None


@dataclass(frozen=True)
class Reading(Generic[Content]):
    path: Path
    content: Content
    """What the file asks for. Run only what `approved` gives."""
    trust: Trust
    fingerprint: str | None = None
    error: Refusal | None = None

    @property
    def approved(self) -> Content:
        return self.content if self.trust == "approved" else type(self.content)()

    @property
    def waits(self) -> bool:
        return self.trust in ("unapproved", "changed")

    @property
    def shown(self) -> Json:
        """The fields of a `Standing`, and those of the content."""
        error = self.error and f"{self.error.message} {self.error.next}"
        standing = Standing(file=str(self.path), trust=self.trust, fingerprint=self.fingerprint, error=error)
        return dict(self.content) | dict(standing)


class ProjectFile(Generic[Content]):
    def __init__(self, approvals: Approvals, subject: str, shape: type[Content]) -> None:
        self._approvals = approvals
        self._subject = subject
        self._shape = shape

    def path(self, project: Project) -> Path:
        return inside(project.folder, ".lookout", f"{self._subject}.json")

    def read(self, project: Project) -> Reading[Content]:
        path = self.path(project)
        try:
            content = read_written(self._shape, path)
        except (Refusal, OSError) as error:
            return Reading(path, self._shape(), "invalid", error=explain(error))
        if not (asked := content.model_dump(exclude_defaults=True)):
            return Reading(path, content, "none")
        fingerprint = fingerprint_of(asked)
        return Reading(
            path, content, self._approvals.trust(project.project, self._subject, fingerprint), fingerprint
        )

    def approve(self, project: Project, seen: str) -> None:
        reading = self.read(project)
        if reading.error:
            raise reading.error
        self._approvals.approve(project.project, self._subject, seen=seen, current=reading.fingerprint)

    def save(self, project: Project, changes: Json) -> None:
        """Set some keys. The result is approved, unless the file holds other things that still wait."""
        before, path = self.read(project), self.path(project)
        if before.error:
            raise before.error
        if not path.resolve().is_relative_to(project.folder):
            raise jsonc.invalid(str(path), None, "it links to outside the project", "Edit it by hand.")
        text = _text_of(path)
        for key, value in reversed(changes.items()):
            text = jsonc.with_value(text, key, value)
        if len(text.encode()) > LARGEST:
            raise _too_large(path)
        asked = _parsed(self._shape, text, path).model_dump(exclude_defaults=True)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, text.encode())
        if not (before.waits and asked.keys() - changes.keys()):
            saved = fingerprint_of(asked)
            self._approvals.approve(project.project, self._subject, seen=saved, current=saved)


def read_written(shape: type[Content], path: Path) -> Content:
    """A file that needs no approval. What is wrong with it is refused, by line."""
    content: Content = _parsed(shape, _text_of(path), path)
    return content


def _text_of(path: Path) -> str:
    try:
        found = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    if not stat.S_ISREG(found.st_mode):
        raise jsonc.invalid(str(path), None, "it is not a file", "Remove it.")
    if found.st_size > LARGEST:
        raise _too_large(path)
    return decode(path.read_bytes())


def _too_large(path: Path) -> Refusal:
    return jsonc.invalid(str(path), None, f"it is over {LARGEST >> 10} KB", "Move long commands to a script.")


@lru_cache(maxsize=128)
def _parsed(shape: type[Written], text: str, path: Path) -> Any:
    try:
        return shape.model_validate(jsonc.parse(text, str(path)))
    except ValidationError as error:
        fault = error.errors(include_url=False)[0]
    keys = list(fault["loc"])
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    if fault["type"] == "value_error":  # Ours: its words, and perhaps the key that they are about.
        words, *about = fault["ctx"]["error"].args
        keys += about
        cause = f"in {place}, {words}" if place else words
    else:
        cause = f"{place} {_WANTED.get(fault['type']) or fault['msg'].removeprefix('Input ')}"
    raise jsonc.invalid(str(path), jsonc.line_of(text, keys), cause, "Fix that in the file.")
