"""A git repository of Lookout's own, which holds snapshots and knows none of the user's settings.

A snapshot is a tree with two entries: `files`, and `notes`, for what git's trees can't say. No ref is
written as one is taken; the database says which are wanted, and `collect` drops the rest.
"""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lookout.system.git import QUIETLY, Ran, git, settings

_SETTINGS = QUIETLY | {
    "core.compression": "1",
    "core.fsync": "objects",
    "core.fsyncMethod": "batch",
    "core.protectNTFS": "false",
    "core.excludesFile": os.devnull,
    "core.attributesFile": os.devnull,
}
_SKELETON = {
    "config": "[core]\n\trepositoryformatversion = 0\n\tbare = true\n",
    # Outranks every .gitattributes, so bytes go in and come out as they are.
    "info/attributes": "* -text -eol -crlf -filter -ident -working-tree-encoding !diff\n",
    "HEAD": "ref: refs/heads/none\n",
}


@dataclass
class Notes:
    umask: int = 0o022
    modes: dict[str, int] = field(default_factory=dict)
    """Those that differ from what the umask gives."""
    left_out: list[str] = field(default_factory=list)
    """Files too large to keep, or unreadable. A restore leaves them alone."""

    def usual(self, executable: bool) -> int:
        return (0o777 if executable else 0o666) & ~self.umask


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path

    def ensure(self) -> None:
        if not (self.path / "HEAD").exists():
            for name in ("objects", "refs", "info", "folders"):
                (self.path / name).mkdir(parents=True, exist_ok=True)
            for name, text in _SKELETON.items():
                (self.path / name).write_text(text)

    def env(self, more: Mapping[str, str] | None = None) -> dict[str, str]:
        return {
            "GIT_DIR": str(self.path),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            **settings(_SETTINGS | dict(more or {})),
        }

    def env_for(self, folder: Path, index: Path, more: Mapping[str, str] | None = None) -> dict[str, str]:
        return self.env(more) | {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(index)}

    async def run(self, *arguments: str, stdin: bytes = b"", timeout: float = 120) -> Ran:
        ran = await git(self.path, *arguments, env=self.env(), stdin=stdin, timeout=timeout)
        return ran.must("use the checkpoints", "Check that the disk has room. No file of yours was changed.")

    async def wrap(self, files: str, notes: str) -> str:
        return (
            await self.run(
                "mktree", stdin=f"040000 tree {files}\tfiles\n100644 blob {notes}\tnotes\n".encode()
            )
        ).text

    async def notes_of(self, snapshot: str) -> Notes:
        return Notes(**json.loads((await self.run("cat-file", "blob", f"{snapshot}:notes")).out))

    async def collect(self, wanted: Iterable[str]) -> None:
        """The hour's grace covers snapshots that are being taken right now."""
        asked = "".join(f"{id}\n" for id in set(wanted)).encode()
        found = (await self.run("cat-file", "--batch-check", stdin=asked)).text.splitlines()
        ids = [line.split()[0] for line in found if " tree " in line]
        root = await self.run("mktree", stdin="".join(f"040000 tree {id}\t{id}\n" for id in ids).encode())
        await self.run("update-ref", "refs/wanted", root.text)
        await self.run("gc", "--quiet", "--cruft", "--prune=1.hour.ago", timeout=3600)
