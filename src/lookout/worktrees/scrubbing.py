"""Readies a used folder for another chat: installed dependencies and build output stay, and nothing else."""

import asyncio
import os
import re
from contextlib import suppress
from pathlib import Path

from lookout.checkpoints.listing import GENERATED
from lookout.system.text import write_atomically
from lookout.worktrees.inspection import IGNORED_BY_THE_PROJECT
from lookout.worktrees.links import delete_tree
from lookout.worktrees.repository import Repository

_ENVIRONMENTS = (".venv", "venv")
_DEPENDENCIES = {*_ENVIRONMENTS, "node_modules", "bower_components", "vendor", "Pods", "deps", ".tox", ".nox"}
_BUILD_OUTPUT = {
    *GENERATED,
    "build",
    "dist",
    "out",
    "target",
    "_build",
    ".build",
    "obj",
    "DerivedData",
    ".terraform",
}
_PRIVATE = re.compile(
    r"\.env.*|.*\.env|\.dev\.vars|\.npmrc|\.netrc|\.pypirc|id_(rsa|dsa|ecdsa|ed25519).*|credentials(\.json)?"
    r"|.*\.(pem|key|p8|p12|pfx|jks|keystore|tfvars)|.*\.tfstate(\..*)?",
    re.IGNORECASE,
)
_LARGEST_SCRIPT = 64 << 10


async def scrub(repository: Repository, folder: Path) -> list[Path]:
    """Returns the folders that it left."""
    others = ("ls-files", "-z", "--others", "--directory")
    everything, ignored = await asyncio.gather(
        repository.git(*others, at=folder),
        repository.git(*others, "--ignored", IGNORED_BY_THE_PROJECT, at=folder),
    )
    kept = {
        folder / path
        for path in ignored.must("list the files").names
        if path.endswith("/") and Path(path).name in _DEPENDENCIES | _BUILD_OUTPUT
    }

    def run() -> None:
        for path in everything.must("list the files").names:
            _clear(folder / path, kept)

    await asyncio.to_thread(run)
    return sorted(kept)


def _clear(path: Path, kept: set[Path]) -> None:
    if path in kept:
        if path.name not in _DEPENDENCIES:  # A package's own certificates and fixtures are part of it.
            _clear_private(path)
    elif any(path in each.parents for each in kept):
        for child in path.iterdir():
            _clear(child, kept)
    else:
        delete_tree(path)


def _clear_private(output: Path) -> None:
    for parent, _, files in os.walk(output):
        for name in filter(_PRIVATE.fullmatch, files):
            Path(parent, name).unlink()


def readdress(kept: list[Path], was: str, now: Path) -> None:
    """A virtual environment's scripts and editable installs name their folder, and would run the old one's code."""
    for environment in (each for each in kept if each.name in _ENVIRONMENTS):
        packages = "lib/*/site-packages"
        for pattern in (
            "bin/*",
            f"{packages}/*.pth",
            f"{packages}/__editable__*.py",
            f"{packages}/*.egg-link",
        ):
            for file in environment.glob(pattern):
                with suppress(OSError):
                    data = (
                        b""
                        if file.is_symlink() or file.stat().st_size > _LARGEST_SCRIPT
                        else file.read_bytes()
                    )
                    if os.fsencode(was) in data and b"\0" not in data:
                        write_atomically(file, data.replace(os.fsencode(was), bytes(now)))
