"""Changes to files: whole or not at all, one at a time, in the form that the file already has.

Everything here blocks.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from lookout.chats.files import open_regular, printable, refuse_special
from lookout.chats.tool import Outcome
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.text import write_atomically
from lookout.tools.diffs import describe_change
from lookout.tools.editing import apply_edits
from lookout.tools.text_file import TextFile, legible, with_newlines

LARGEST_FILE = 10 << 20
_MASK = re.compile(r"\[secret:[^\]\s]{1,100}\]")
_LOCKS = [Lock() for _ in range(64)]
"""Shared by all chats, so that no change is based on bytes that another is replacing."""


def write_file(path: Path, name: str, content: str, redactor: Redactor) -> Outcome:
    _check_text(content)
    with _lock_for(path):
        existed = _check_writable(path, name)
        try:
            file = _load(path, name) if existed else TextFile()
        except Refusal:  # Binary, damaged or huge: it has no form worth keeping.
            file = TextFile()
        content = _restored(content.removeprefix("\ufeff") if file.bom else content, file, redactor)
        if file.newline != "\n":
            content = with_newlines(content).replace("\n", file.newline)
        data = file.encode(file.as_raw(content))
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    text = f"{'Replaced' if existed else 'Created'} {name} ({len(data):,} bytes)."
    return _outcome(text, path, name, file, TextFile(content), redactor)


def edit_file(path: Path, name: str, edits: Sequence[tuple[str, str]], redactor: Redactor) -> Outcome:
    _check_text("".join(new for _, new in edits))
    with _lock_for(path):
        _check_writable(path, name)
        file = _load(path, name)
        real = [(_restored(old, file, redactor), _restored(new, file, redactor)) for old, new in edits]
        raw, replaced = apply_edits(file, real, redactor.text)
        if raw == file.raw:
            raise Refusal("no_change", f"These edits leave {name} as it is.", "Make `new` differ from `old`.")
        write_atomically(path, file.encode(raw))
    lines = ", ".join(str(each.line) for each in replaced[:50])
    text = f"Edited {name} at line{'s' if len(replaced) > 1 else ''} {lines}."
    if loose := ", ".join(str(each.number) for each in replaced if each.loose):
        text += f" Edit {loose} matched apart from trailing space or punctuation."
    return _outcome(text, path, name, file, TextFile(raw), redactor)


def _lock_for(path: Path) -> Lock:
    return _LOCKS[hash(str(path).casefold()) % len(_LOCKS)]


def _check_text(text: str) -> None:
    try:
        size = len(text.encode())
    except UnicodeEncodeError as error:
        half = ascii(text[error.start])
        raise Refusal("bad_text", f"The text holds {half}, half of a character.", "Send it whole.") from None
    if size > LARGEST_FILE:
        raise Refusal("too_large", "The text is over 10 MB.", "Generate the file with a command instead.")


def _check_writable(path: Path, name: str) -> bool:
    """Whether the file exists. A rename would ignore the file's own permissions, so they are checked."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    refuse_special(path, mode)
    if not mode & 0o222 or not os.access(path, os.W_OK):
        raise Refusal(
            "read_only", f"{name} is read-only.", "If it is meant to be changed, make it writable first."
        )
    return True


def _load(path: Path, name: str) -> TextFile:
    with open_regular(path) as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise Refusal("too_large", f"{name} is over 10 MB, too large to edit.", "Use Bash with `sed`.")
    return TextFile.of(name, data)


def _restored(text: str, file: TextFile, redactor: Redactor) -> str:
    return redactor.restore(redactor.restore(text, file.text), file.raw)


def _outcome(
    text: str, path: Path, name: str, before: TextFile, after: TextFile, redactor: Redactor
) -> Outcome:
    if literal := sorted(set(_MASK.findall(after.text)) - set(_MASK.findall(before.text))):
        text += f" {literal[0]} was written as it stands: a mask is its value only in a file that held it."
    old, new = (redactor.text(with_newlines(redactor.text(legible(each.raw)))) for each in (before, after))
    return Outcome(text, {"path": name, **describe_change(name, old, new), "changed": [printable(str(path))]})
