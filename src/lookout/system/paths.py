"""Paths that are looked at on every step, where making one costs more than asking the disk about it."""

from functools import lru_cache
from pathlib import Path


@lru_cache(maxsize=2048)
def inside(folder: Path | str, *names: str) -> Path:
    return Path(folder, *names)
