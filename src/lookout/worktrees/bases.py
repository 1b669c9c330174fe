"""Where a new worktree's branch starts."""

from pathlib import Path
from typing import NamedTuple

from lookout.system.errors import Refusal
from lookout.worktrees.repository import Repository


class Base(NamedTuple):
    name: str
    commit: str
    unfetched: str | None = None
    """The remote, if it could not be fetched."""


def no_commits(folder: Path) -> Refusal:
    return Refusal(
        "no_commits",
        f"The repository in {folder} has no commit yet, and a worktree needs one to start from.",
        "Make a first commit, or start the chat without a worktree.",
    )


async def usual_base(repository: Repository, checkout: Path) -> Base:
    """The fetched tip of what the checkout tracks, unless the checkout has commits of its own past it."""
    branch, head = await repository.branch_at(checkout), await repository.commit_of("HEAD", checkout)
    if not head:
        raise no_commits(checkout)
    own = Base(branch or "HEAD", head)
    if not (remotes := await repository.remotes()):
        return own
    remote, theirs = await repository.upstream_of(branch) or (
        remotes[0],
        await _default(repository, remotes[0]),
    )
    if not (tip := await repository.fetch_branch(remote, theirs) if theirs else None):
        return own._replace(unfetched=remote)
    return Base(f"{remote}/{theirs}", tip) if await repository.holds(tip, head) else own


async def named_base(repository: Repository, checkout: Path, name: str) -> Base:
    """A branch, tag or commit that is here; else a branch or a tag that only the remote has."""
    for spelled in (name,) if name == "HEAD" else (f"refs/heads/{name}", name):
        if commit := await repository.commit_of(spelled, checkout):
            return Base(name, commit)
    if "\0" not in name and (await repository.git("check-ref-format", tag := f"refs/tags/{name}")).ok:
        for remote in await repository.remotes():
            branch = name.removeprefix(f"{remote}/")
            commit = await repository.fetch_branch(remote, branch)
            if commit := commit or await repository.commit_of(f"refs/remotes/{remote}/{branch}"):
                return Base(f"{remote}/{branch}", commit)
            if (await repository.fetch(remote, f"{tag}:{tag}")).ok and (
                commit := await repository.commit_of(tag)
            ):
                return Base(name, commit)
    raise Refusal(
        "unknown_base",
        f"There is no branch, tag or commit called {name!r} in {repository.root} or on its remote.",
        "Give one that `git branch --all` or `git tag` lists, or `HEAD`; or leave `base` out.",
    )


async def _default(repository: Repository, remote: str) -> str | None:
    held = await repository.held_by(remote, "HEAD")
    return held[1] if held else None
