"""Commits that only git's own folder for a worktree holds, and that would go with it."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lookout.system.git import git

_MADE = re.compile(rb"(commit|cherry-pick|revert|am|rebase)\b|.*: Merge made")
_LEFT_DETACHED = re.compile(rb"checkout: moving from [0-9a-f]{40,64} to ")


def left_behind(admin: Path) -> list[str]:
    """Made on a detached HEAD, which then moved away. One that was amended or reset away is not among them."""
    made, left = set(), []
    with suppress(OSError, ValueError):
        for line in (admin / "logs" / "HEAD").read_bytes().splitlines():
            (old, new, _), action = line.split(b" ", 2), line.partition(b"\t")[2]
            if _MADE.match(action):
                made.add(new)
            elif _LEFT_DETACHED.match(action) and old in made:
                left.append(old.decode())
    return left


async def unpushed_submodule(admin: Path, env: Mapping[str, str]) -> str | None:
    """A submodule's commits stay in `admin` when its files are gone, as after `deinit` or a switch of branch."""
    for parent, folders, files in os.walk(modules := admin / "modules"):
        if "HEAD" in files and "objects" in folders:
            folders[:] = {"modules"} & set(folders)
            there = {**env, "GIT_DIR": parent, "GIT_WORK_TREE": parent}
            own = await git(
                Path(parent), "rev-list", "--max-count=1", "--all", "--not", "--remotes", env=there
            )
            if own.out or not own.ok:
                return str(Path(parent).relative_to(modules))
    return None
