"""Glob patterns, and a walk that visits only what a pattern can match and .gitignore allows."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from lookout.chats.files import open_regular
from lookout.system.errors import Refusal
from lookout.system.text import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_MOST_ALTERNATIVES = 256
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")

Rules = list[tuple[str, "GitIgnoreSpec"]]
"""Each ignore file with its folder, outermost first."""


class Pattern:
    """What is left to match, as the segments of each alternative."""

    def __init__(self, alternatives: set[tuple[str, ...]]) -> None:
        self._left = alternatives | {each[1:] for each in alternatives if each[:1] == ("**",) and each[1:]}

    @classmethod
    def parse(cls, text: str, *, anchored: bool = False) -> "Pattern":
        """An alternative with no slash matches at any depth, unless `anchored`."""
        alternatives = set()
        for each in _expand(text):
            whole = each + "**" if each.endswith("/") else each
            segments = [] if anchored or "/" in each.rstrip("/") else ["**"]
            for segment in whole.split("/"):
                if segment not in ("", ".") and [*segments[-1:], segment] != ["**", "**"]:
                    segments.append(segment)
            alternatives.add(tuple(segments))
        return cls(alternatives)

    def after(self, name: str) -> "Pattern":
        left = {each for each in self._left if each[:1] == ("**",)}
        # A name such as `[id]` also matches itself.
        taken = (each for each in self._left if each and (each[0] == name or fnmatchcase(name, each[0])))
        return Pattern(left | {each[1:] for each in taken})

    @property
    def matched(self) -> bool:
        return () in self._left

    @property
    def may_go_on(self) -> bool:
        return any(self._left)

    @property
    def file_names(self) -> list[str]:
        """Plain wildcards, one of which every match's name fits; none if that can't be said simply."""
        names = sorted({each[-1] for each in self._left if each})
        return names if all(re.fullmatch(r"[\w.*-]+", name) and "**" not in name for name in names) else []

    def matches(self, path: str) -> bool:
        pattern = self
        for name in path.split("/"):
            pattern = pattern.after(name)
        return pattern.matched


def _expand(text: str) -> list[str]:
    done: list[str] = []
    waiting = [text]
    while waiting:
        each = waiting.pop()
        if choice := _CHOICE.search(each):
            waiting += [each[: choice.start()] + one + each[choice.end() :] for one in choice[1].split(",")]
        else:
            done.append(each)
        if len(done) + len(waiting) > _MOST_ALTERNATIVES:
            raise Refusal(
                "bad_pattern", f"The glob has over {_MOST_ALTERNATIVES} alternatives.", "Use fewer braces."
            )
    return done


def walk(root: Path, pattern: Pattern, stop: Event) -> Iterator[tuple[float, str]]:
    """Each matching file's time of change and path. Linked folders are not entered."""
    waiting = [(str(root), pattern, rules_above(root) or [])]
    heeds_rules = not ignores_itself(root)
    while waiting and not stop.is_set():
        folder, here, rules = waiting.pop()
        rules = rules + _rules(Path(folder), ".gitignore") if heeds_rules else []
        with suppress(OSError), os.scandir(folder) as scan:
            for entry in scan:
                left = here.after(entry.name)
                if entry.name == ".git":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if left.may_go_on and not _ignored(rules, entry.path + "/"):
                        waiting.append((entry.path, left, rules))
                elif left.matched and not _ignored(rules, entry.path):
                    with suppress(OSError):
                        if entry.is_file():
                            yield entry.stat().st_mtime, entry.path


def rules_above(root: Path) -> Rules | None:
    """The rules that `root` inherits from its repository; None if it is in none, or is itself ignored."""
    line = [root, *root.parents]
    top = next((index for index, each in enumerate(line) if os.path.lexists(each / ".git")), None)
    if top is None:
        return None
    rules = _rules(line[top], ".git/info/exclude")
    for index in range(top, 0, -1):
        rules += _rules(line[index], ".gitignore")
        if _ignored(rules, f"{line[index - 1]}/"):
            return None
    return rules


def ignores_itself(folder: Path) -> bool:
    """As a virtual environment does. Whoever names such a folder means to search it."""
    return [line for line in _read(folder / ".gitignore") if line[:1] not in ("", "#")] == ["*"]


def _read(path: Path) -> list[str]:
    try:
        with open_regular(path) as file:
            return decode(file.read(1 << 20)).split("\n")
    except (OSError, Refusal):
        return []


def _rules(folder: Path, name: str) -> Rules:
    from pathspec import GitIgnoreSpec

    if not (lines := _read(folder / name)):
        return []
    spec = GitIgnoreSpec.from_lines([])
    try:
        spec = GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):  # Git passes over a malformed line and keeps the rest.
        for line in lines:
            with suppress(ValueError, re.error):
                spec += GitIgnoreSpec.from_lines([line])
    return [(str(folder).rstrip("/") + "/", spec)]


def _ignored(rules: Rules, path: str) -> bool:
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)
