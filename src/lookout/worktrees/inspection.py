"""Whether a worktree holds anything that exists nowhere else.

Every setting that could hide work is overruled, and only the repository's own .gitignore files say what
is ignored. When git can't answer, the answer is that the worktree stays.
"""

import asyncio
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lookout.chats.notices import some
from lookout.checkpoints.diffs import printable, spare_index
from lookout.checkpoints.listing import GENERATED, NOT_GENERATED
from lookout.system.errors import Refusal
from lookout.system.git import Ran, git, nul_list
from lookout.system.ids import new_id
from lookout.worktrees.repository import Repository
from lookout.worktrees.strays import unpushed_submodule

STRICT = {
    "core.fileMode": "true",
    "core.ignoreCase": "false",
    "core.ignoreStat": "false",
    "core.trustctime": "true",
    "core.checkStat": "default",
    "core.untrackedCache": "false",
    "core.splitIndex": "false",
    "core.preloadIndex": "true",
    "core.symlinks": "true",
}
IGNORED_BY_THE_PROJECT = "--exclude-per-directory=.gitignore"
_UNDER_WAY = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick",
    "BISECT_LOG": "a bisect",
}
_OF_AN_ENVIRONMENT = {"bin", "etc", "include", "lib", "lib64", "share", "pyvenv.cfg", "CACHEDIR.TAG", ".lock"}
_OUR_LOCK = b"Lookout is removing this worktree.\n"


@dataclass(frozen=True)
class Look:
    branch: str | None
    commit: str | None
    at_risk: str | None
    """Why the folder must stay, as a clause."""


async def look_at(repository: Repository, folder: Path, admin: Path) -> Look:
    branch = await repository.branch_at(folder)
    commit = await repository.commit_of("HEAD", folder) or last_commit(admin)
    if doing := under_way(admin):
        return Look(branch, commit, f"{doing} is under way in it")
    if (admin / "locked").exists():
        return Look(branch, commit, "it is locked with `git worktree lock`")
    if not commit:
        return Look(branch, commit, "git can't tell which commit it is on")
    env = await repository.env(STRICT)
    at_risk = await _at_risk(folder, commit, env)
    if not at_risk and (name := await unpushed_submodule(admin, env)):
        at_risk = f"its submodule {printable(name)} has commits that are not pushed"
    return Look(branch, commit, at_risk)


def under_way(admin: Path) -> str | None:
    return next((doing for name, doing in _UNDER_WAY.items() if (admin / name).exists()), None)


def last_commit(admin: Path) -> str | None:
    """Where a worktree's HEAD last was, when its branch or its folder is no longer there to say."""
    with suppress(OSError):
        if (head := (admin / "HEAD").read_text().strip()).isalnum():
            return head
        for line in reversed((admin / "logs" / "HEAD").read_bytes().splitlines()):
            if commit := next((each for each in line.split()[1::-1] if each.strip(b"0")), None):
                return commit.decode()
    return None


async def _at_risk(folder: Path, commit: str, strict: Mapping[str, str]) -> str | None:
    async with spare_index(folder, strict) as env:

        async def ask(*arguments: str, stdin: bytes = b"") -> Ran:
            return (await git(folder, *arguments, env=env, stdin=stdin, timeout=300)).must(
                "read the worktree"
            )

        entries = [entry.split("\t", 1) for entry in (await ask("ls-files", "-z", "-v", "--stage")).names]
        # These two marks tell git not to look at a file.
        marked = [(about[0], path) for about, path in entries if about[0] != "H"]
        if assumed := [path for mark, path in marked if mark.islower()]:
            await ask("update-index", "--no-assume-unchanged", "-z", "--stdin", stdin=nul_list(assumed))
        if skipped := [path for mark, path in marked if mark in "Ss" and os.path.lexists(folder / path)]:
            await ask("update-index", "--no-skip-worktree", "-z", "--stdin", stdin=nul_list(skipped))
        await ask("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
        names = ("-z", "--name-only", "--ignore-submodules=none")
        edited, staged, new, others = await asyncio.gather(
            ask("diff-files", *names),
            ask("diff-index", "--cached", *names, commit, "--"),
            ask("ls-files", "-z", "-o", IGNORED_BY_THE_PROJECT, *NOT_GENERATED, "--exclude=.DS_Store"),
            ask("ls-files", "-z", "-o", "--directory", *NOT_GENERATED),
        )
    if changed := sorted({*edited.names, *staged.names}):
        return f"it has uncommitted changes ({_listed(changed)})"
    tracked = {path.partition("/")[0] for _, path in entries}
    if untracked := await asyncio.to_thread(_written_by_hand, folder, new.names, tracked):
        return f"it has untracked files, which are uncommitted ({_listed(untracked)})"
    nested = await asyncio.to_thread(_repositories_in, folder, others.names)
    for path in [path for about, path in entries if about[2:8] == "160000"] + nested:
        if cause := await _nested_at_risk(folder / path, strict):
            return f"in the repository {printable(path)} inside it, {cause}"
    return None


async def _nested_at_risk(folder: Path, env: Mapping[str, str]) -> str | None:
    """A submodule's commits live with the worktree, and go with it."""
    if not (folder / ".git").exists():
        return "files lie outside git" if folder.is_dir() and any(folder.iterdir()) else None
    own = await git(folder, "rev-list", "--max-count=1", "--all", "--not", "--remotes", env=env)
    head = await git(folder, "rev-parse", "--verify", "--quiet", "HEAD", env=env)
    if own.out or not (own.ok and head.ok):
        return "there is work that is not pushed"
    return await _at_risk(folder, head.text, env)


def _written_by_hand(folder: Path, paths: list[str], tracked: set[str]) -> list[str]:
    """Leaves out top folders that mark themselves as a cache, and a virtual environment's own parts. People make
    an environment in a folder of source too, so a mark says nothing of a folder that has tracked files."""
    tops = {path.partition("/")[0] for path in paths} - tracked
    environments = {top for top in tops if (folder / top / "pyvenv.cfg").is_file()}
    caches = {top for top in tops - environments if (folder / top / "CACHEDIR.TAG").is_file()}

    def is_made(path: str) -> bool:
        top, _, rest = path.partition("/")
        return top in caches or (top in environments and rest.partition("/")[0] in _OF_AN_ENVIRONMENT)

    return [path for path in paths if not is_made(path)]


def _repositories_in(folder: Path, untracked: list[str]) -> list[str]:
    """A repository may be ignored, and its commits are still somebody's work."""
    found = []
    for top in (path for path in untracked if path.endswith("/")):
        for parent, folders, files in os.walk(folder / top):
            if nested := ".git" in folders + files:
                found.append(str(Path(parent).relative_to(folder)))
            folders[:] = [] if nested else [name for name in folders if name not in GENERATED]
    return found


def _listed(paths: list[str]) -> str:
    return some([printable(path) for path in paths], 5)


def locked_index(lock: Path) -> Refusal:
    return Refusal(
        "index_locked",
        f"git is at work there, or left {lock} behind.",
        "If no git command is running, delete that file. Then try again.",
    )


@contextmanager
def index_lock(admin: Path) -> Iterator[None]:
    """While it is held, a commit or a rebase in the worktree fails with git's own message."""
    lock, draft = admin / "index.lock", admin / f"lock-{new_id()}"
    draft.write_bytes(_OUR_LOCK)
    try:
        os.link(draft, lock)  # It appears with its words, so that one left by a crash is known for ours.
    except FileExistsError:
        raise locked_index(lock) from None
    finally:
        draft.unlink()
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def drop_our_lock(admin: Path) -> None:
    with suppress(OSError):
        if (lock := admin / "index.lock").read_bytes() == _OUR_LOCK:
            lock.unlink()
