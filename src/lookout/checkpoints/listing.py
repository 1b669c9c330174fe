"""Which files of a folder a checkpoint holds: what git tracks or would offer to track.

A submodule or a nested repository is listed by its own rules. Only reading commands run in a user's
repository.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from lookout.system.errors import Refusal
from lookout.system.git import QUIETLY, git, settings

MOST_FILES = 100_000
LONGEST_LOOK = 30
GENERATED = (
    "node_modules",
    "bower_components",
    ".venv",
    ".tox",
    ".nox",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".parcel-cache",
)
"""Folders that nobody writes by hand, whether or not a .gitignore says so."""
NOT_GENERATED = tuple(f"--exclude={name}/" for name in GENERATED)


class TooLarge(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__(
            "folder_too_large",
            f"This folder is too large for checkpoints: {cause}.",
            "List the bulk in a .gitignore, or start the chat in a smaller folder.",
        )


async def list_files(folder: Path, as_plain: Mapping[str, str] | None) -> bytes:
    """Paths, each ended by a NUL; a nested repository is one path. Empty if git has nothing to say.

    Given `as_plain`, the variables of a repository with no index, the folder is read as if it had no git.
    """
    env = {**(as_plain or settings(QUIETLY))}
    ran = await git(
        folder, "ls-files", "-z", "-co", "--exclude-standard", *NOT_GENERATED, env=env, timeout=LONGEST_LOOK
    )
    if ran.code < 0:
        raise TooLarge(f"its files could not be listed in {LONGEST_LOOK} seconds")
    if ran.out.count(b"\0") > MOST_FILES:
        raise TooLarge(f"it has more than {MOST_FILES:,} files")
    if as_plain:
        ran.must(f"list the files of {folder}")
    return b"" if ran.out == b"./\0" else ran.out


def paths_in(listing: bytes, prefix: str = "") -> list[str]:
    return [prefix + path.rstrip("/") for path in os.fsdecode(listing).split("\0")[:-1]]
