"""Rules files: AGENTS.md, else CLAUDE.md. They are looked at before every step, so reading is cached."""

import stat
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from lookout.system.paths import inside
from lookout.system.text import decode

NAMES = ("AGENTS.md", "CLAUDE.md")
LONGEST = 64 * 1024


def rules_in(folder: Path) -> tuple[Path, str] | None:
    """A folder's rules file and its text."""
    for name in NAMES:
        if text := rules_at(path := inside(folder, name)):
            return path, text
    return None


def rules_at(path: Path) -> str:
    """Empty when there is no such file."""
    try:
        found = path.stat()
        return _read(path, found.st_ctime_ns, found.st_size) if stat.S_ISREG(found.st_mode) else ""
    except OSError:
        return ""


def down_to(folder: Path, stop_at: Path) -> list[Path]:
    """The folders whose rules hold in `folder`: from the top of its checkout down, or just itself."""
    line = _upward(folder, stop_at)
    top = next((index for index, each in enumerate(line) if inside(each, ".git").exists()), 0)
    return line[top::-1]


@lru_cache(maxsize=256)
def _upward(folder: Path, stop_at: Path) -> list[Path]:
    return [folder, *takewhile(stop_at.__ne__, folder.parents)]


@lru_cache(maxsize=256)
def _read(path: Path, _changed: int, size: int) -> str:
    with path.open("rb") as file:
        text = decode(file.read(LONGEST)).strip()
    if size > LONGEST:
        text += f"\n\n[Only the first {LONGEST // 1024} KB are shown. Read {path} for the rest.]"
    return text
