"""Pushing a branch. Nothing here ever forces."""

from pathlib import Path

from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.worktrees.repository import Repository


class Pushed(Shape):
    remote: str
    branch: str
    commit: str
    message: str


async def remote_of(repository: Repository) -> str:
    if not (remotes := await repository.remotes()):
        raise Refusal("no_remote", f"{repository.root} has no remote.", "Add one with `git remote add`.")
    return remotes[0]


async def push(repository: Repository, at: Path, remote: str, branch: str, to: str, if_behind: str) -> Pushed:
    """`at` is the checkout whose hooks run."""
    commit = await repository.tip_of(branch)
    track = [] if await repository.upstream_of(branch) else ["--set-upstream"]
    refspec = f"refs/heads/{branch}:refs/heads/{to}"
    ran = await repository.as_user(
        "push", "--porcelain", "--no-follow-tags", *track, "--", remote, refspec, at=at
    )
    if b"[rejected]" in ran.out:
        raise Refusal("push_rejected", f"{remote} has commits on {to} that {branch} lacks.", if_behind)
    if not (ran.ok and commit):
        raise Refusal(
            "push_failed",
            f"git couldn't push {branch} to {remote}: {ran.words}",
            "Check that `git push` works on this machine without a prompt.",
        )
    message = "Already up to date" if b"[up to date]" in ran.out else f"Pushed {branch} to {remote}"
    return Pushed(remote=remote, branch=to, commit=commit, message=message)
