"""Brings a commit into the project's current branch.

The merge is worked out in git's object store, and the checkout then only fast-forwards to the result.
So a conflict never reaches the user's files, and there is never a merge to abort.
"""

from pathlib import Path
from typing import Literal

from pydantic import Field

from lookout.chats.notices import some
from lookout.checkpoints.diffs import printable, uncommitted
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.worktrees.inspection import locked_index, under_way
from lookout.worktrees.repository import Repository

UNTOUCHED = "Your checkout is as it was."


class Merged(Shape):
    result: Literal["fast_forward", "merge_commit", "up_to_date"]
    into: str = Field(description="The project's current branch.")
    commit: str = Field(description="Its tip now.")
    message: str


async def uncommitted_in(checkout: Path) -> list[str]:
    async with uncommitted(checkout) as comparison:
        return [printable(path) for path in await comparison.paths()]


async def refuse_unfinished(repository: Repository, checkout: Path, whose: str) -> None:
    admin = Path((await repository.git("rev-parse", "--absolute-git-dir", at=checkout)).must("read it").text)
    if doing := under_way(admin):
        raise Refusal("git_busy", f"In {whose}, {doing} is under way.", "Finish or abort it, then try again.")
    if (admin / "index.lock").exists():
        raise locked_index(admin / "index.lock")


async def current_branch(repository: Repository) -> tuple[str, str]:
    await repository.common_folder()
    branch = await repository.branch_at()
    if not (branch and (head := await repository.tip_of(branch))):
        raise Refusal(
            "detached_head",
            f"The checkout {repository.root} isn't on a branch.",
            "Switch it to one, then try again.",
        )
    return branch, head


async def merge(repository: Repository, name: str, commit: str, on_conflict: str) -> Merged:
    """`on_conflict` is the next move to suggest; `{into}` in it stands for the project's branch."""
    async with repository.merging:
        await refuse_unfinished(repository, repository.root, "your project checkout")
        into, head = await current_branch(repository)
        # Saving the project's settings writes there, and must not stand in the way. git still guards it.
        if changed := [
            path for path in await uncommitted_in(repository.root) if not path.startswith(".lookout/")
        ]:
            raise Refusal(
                "checkout_dirty",
                f"Your project checkout has uncommitted changes: {some(changed)}. {UNTOUCHED}",
                "Commit or stash them, then try again.",
            )
        if await repository.holds(head, commit):
            return Merged(result="up_to_date", into=into, commit=head, message="Already up to date")
        forward = await repository.holds(commit, head)
        if not forward:
            commit = await _merge_commit(repository, (into, head), (name, commit), on_conflict)
        if await current_branch(repository) != (into, head):
            raise Refusal("git_busy", f"{into} moved just now. {UNTOUCHED}", "Try again.")
        plain = (
            "-c",
            f"branch.{into}.mergeOptions=",
            "merge",
            "--ff-only",
            "--no-autostash",
            "--no-overwrite-ignore",
        )
        moved = await repository.as_user(*plain, "--quiet", commit)
        moved.must(f"move {into}", "Move what is in the way, then try again.")
        result = "fast_forward" if forward else "merge_commit"
        return Merged(result=result, into=into, commit=commit, message=f"Merged into {into}")


async def _merge_commit(
    repository: Repository, ours: tuple[str, str], theirs: tuple[str, str], on_conflict: str
) -> str:
    (into, head), (name, commit) = ours, theirs
    merged = await repository.git(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", head, commit
    )
    if merged.code == 1 and merged.out:
        files = [printable(path) for path in merged.names[1:] if path]
        raise Refusal(
            "merge_conflict",
            f"Merging {name} into {into} conflicts{f' in {some(files)}' if files else ''}. {UNTOUCHED}",
            on_conflict.replace("{into}", into),
            files=files[:100],
        )
    tree = merged.must(f"merge {name}").names[0]
    signed = ["-S"] * ((await repository.git("config", "--type=bool", "commit.gpgSign")).text == "true")
    made = await repository.git(
        "commit-tree", *signed, "-p", head, "-p", commit, "-m", f"Merge branch '{name}'", tree
    )
    return made.must(
        "make the merge commit", "Check git's user.name, user.email and signing key, then try again."
    ).text
