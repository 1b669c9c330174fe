"""Questions about a user's repository. Asking them runs none of its hooks, and writes nothing but objects."""

import asyncio
import os
from collections.abc import Mapping
from pathlib import Path
from weakref import WeakValueDictionary

from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.git import QUIETLY, Ran, git, settings

REMOTE_PATIENCE = 20
_PLAIN = QUIETLY | {"submodule.recurse": "false", "worktree.useRelativePaths": "false", "color.ui": "false"}


class Repository:
    def __init__(self, root: Path, environment: Environment) -> None:
        self.root = root
        self._environment = environment
        self.registry = asyncio.Lock()
        """Held to add or drop a worktree, and to fetch: git trips over a worktree that is half registered."""
        self.merging = asyncio.Lock()
        """Held to change the project's own checkout."""
        self._fetches: dict[tuple[str, ...], asyncio.Future[Ran]] = {}

    async def env(self, more: Mapping[str, str] | None = None) -> dict[str, str]:
        return await self.users_env() | {"GIT_NO_REPLACE_OBJECTS": "1"} | settings(_PLAIN | dict(more or {}))

    async def users_env(self) -> dict[str, str]:
        """With the login shell's PATH, where hooks, filters and credential helpers live."""
        return {"PATH": (await self._environment.for_commands())["PATH"], "GIT_EDITOR": "true"}

    async def git(
        self, *arguments: str, at: Path | None = None, timeout: float = 60, stdin: bytes = b""
    ) -> Ran:
        return await git(at or self.root, *arguments, env=await self.env(), timeout=timeout, stdin=stdin)

    async def as_user(self, *arguments: str, at: Path | None = None) -> Ran:
        """What the user asked for by name runs with their hooks, as it would in their terminal."""
        return await git(at or self.root, *arguments, env=await self.users_env(), timeout=600)

    async def common_folder(self) -> Path:
        found = await self.git("rev-parse", "--path-format=absolute", "--git-common-dir")
        if not (found.ok and (self.root / ".git").exists()):
            raise Refusal(
                "missing_repository",
                f"The project's repository, {self.root}, is gone or can't be read. {found.words}".strip(),
                "Put it back, then try again.",
            )
        return Path(found.text)

    async def commit_of(self, name: str, at: Path | None = None) -> str | None:
        if "\0" in name:
            return None
        found = await self.git(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", at=at
        )
        return found.text if found.ok and found.text.isalnum() else None

    async def tip_of(self, branch: str) -> str | None:
        return await self.commit_of(f"refs/heads/{branch}")

    async def branch_at(self, checkout: Path | None = None) -> str | None:
        found = await self.git("symbolic-ref", "--quiet", "HEAD", at=checkout)
        return found.text.removeprefix("refs/heads/") if found.ok else None

    async def holds(self, later: str, earlier: str) -> bool:
        return (await self.git("merge-base", "--is-ancestor", earlier, later)).ok

    async def is_on_a_ref(self, commit: str) -> bool:
        places = ("refs/heads", "refs/tags")
        return bool((await self.git("for-each-ref", "--count=1", "--contains", commit, *places)).out)

    async def apart(self, ours: str, theirs: str) -> tuple[int, int]:
        """How many commits `ours` is ahead, and how many behind."""
        counts = await self.git("rev-list", "--left-right", "--count", f"{ours}...{theirs}", "--")
        ahead, behind = counts.must("compare the branches").text.split()
        return int(ahead), int(behind)

    async def commits(self, tip: str, *without: str, most: int = 20) -> list[str]:
        listed = (
            "rev-list",
            f"--max-count={most}",
            "--no-commit-header",
            "--format=%h %s",
            "--encoding=UTF-8",
        )
        found = await self.git(*listed, tip, "--not", *without, "--")
        return found.out.decode(errors="replace").splitlines()

    async def checkouts(self) -> dict[str, str | None]:
        """Each checkout's folder, with its branch."""
        async with self.registry:
            listed = (await self.git("worktree", "list", "--porcelain", "-z")).must("list the worktrees")
        found: dict[str, str | None] = {}
        for kind, _, value in (line.partition(" ") for line in listed.names):
            if kind == "worktree":
                found[folder := value] = None
            elif kind == "branch":
                found[folder] = value.removeprefix("refs/heads/")
        return found

    async def remotes(self) -> list[str]:
        """The project's own first: that of its branch, else `origin`."""
        names = (await self.git("remote")).text.split()
        upstream = await self.upstream_of(await self.branch_at()) if len(names) > 1 else None
        return sorted(names, key=lambda name: (name != (upstream and upstream[0]), name != "origin"))

    async def upstream_of(self, branch: str | None) -> tuple[str, str] | None:
        """The remote, and the branch there, that a branch tracks."""
        if not branch:
            return None
        remote, merge = [
            (await self.git("config", f"branch.{branch}.{key}")).text for key in ("remote", "merge")
        ]
        return (remote, merge.removeprefix("refs/heads/")) if remote not in ("", ".") and merge else None

    async def held_by(self, remote: str, *patterns: str) -> tuple[dict[str, str], str | None] | None:
        """The refs that a remote holds right now, and its default branch. None if it doesn't answer."""
        listed = await self.git("ls-remote", "--symref", "--", remote, *patterns, timeout=REMOTE_PATIENCE)
        refs, default = {}, None
        for value, _, name in (line.partition("\t") for line in os.fsdecode(listed.out).splitlines()):
            if not value.startswith("ref: "):
                refs[name.removesuffix("^{}")] = value
            elif name == "HEAD":
                default = value.removeprefix("ref: refs/heads/")
        return (refs, default) if listed.ok else None

    async def fetch_branch(self, remote: str, branch: str) -> str | None:
        """The tip of a remote's branch, fresh. None if it has no such branch, or doesn't answer."""
        tracking = f"refs/remotes/{remote}/{branch}"
        if not (await self.git("check-ref-format", tracking)).ok:
            return None
        fetched = await self.fetch(remote, f"+refs/heads/{branch}:{tracking}")
        return await self.commit_of(tracking) if fetched.ok else None

    async def fetch(self, remote: str, *refspecs: str) -> Ran:
        """Chats that start together share one fetch, and so one wait for a remote that is down."""

        async def run() -> Ran:
            only = ("--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules")
            try:
                async with self.registry:
                    return await self.git("fetch", *only, "--refmap=", "--", *key, timeout=REMOTE_PATIENCE)
            finally:
                del self._fetches[key]

        if (key := (remote, *refspecs)) not in self._fetches:
            self._fetches[key] = asyncio.ensure_future(run())
        return await asyncio.shield(self._fetches[key])


class Repositories:
    """Whoever works on a repository at the same time gets the same object, and so the same locks."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._in_use: WeakValueDictionary[str, Repository] = WeakValueDictionary()

    def at(self, root: str | Path) -> Repository:
        return self._in_use.setdefault(str(root), Repository(Path(root), self._environment))

    async def holding(self, checkout: Path, root: str | Path) -> Repository:
        """The repository that a checkout belongs to: that at `root`, unless it is a clone apart."""
        ours, theirs = self.at(root), self.at(checkout)
        return (
            ours if ours is theirs or await ours.common_folder() == await theirs.common_folder() else theirs
        )
