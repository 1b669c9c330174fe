"""How a branch stands with the project and with the remote; and Update and Push for the project's own."""

import asyncio
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.operations.projects import OneProject
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.projects.places import checkout_of
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.worktrees.making import Making
from lookout.worktrees.merging import Merged, current_branch, merge, uncommitted_in
from lookout.worktrees.pushing import Pushed, push, remote_of
from lookout.worktrees.records import Worktrees
from lookout.worktrees.repository import Repositories, Repository


class ReadBranch(Input):
    chat: str | None = Field(None, description="The branch of this chat's checkout.")
    project: str | None = Field(None, description="Or that of this project's own checkout.")
    fetch: bool = Field(False, description="Ask the remote first.")


class Distance(Shape):
    branch: str
    ahead: int
    behind: int


class BranchStatus(Shape):
    branch: str | None = Field(description="Null when the checkout isn't on one.")
    uncommitted: int = Field(description="How many files.")
    project: Distance | None = Field(description="For a worktree: against the project's current branch.")
    remote: str | None
    upstream: Distance | None = Field(description="Against its branch on the remote. Null if never pushed.")
    unreachable: bool = Field(description="The fetch failed, so `upstream` is as it was last seen.")


class BranchOperations:
    def __init__(
        self,
        projects: Projects,
        chats: Chats,
        worktrees: Worktrees,
        repositories: Repositories,
        making: Making,
    ) -> None:
        self._projects = projects
        self._chats = chats
        self._worktrees = worktrees
        self._repositories = repositories
        self._making = making

    @operation(ANYONE, reads=True)
    async def branch_status(self, caller: Caller, given: ReadBranch) -> BranchStatus:
        """A chat's or a project's branch: what is uncommitted, and how far ahead and behind it is."""
        if bool(given.chat) == bool(given.project):
            raise Refusal("invalid_input", "A branch is a `chat`'s or a `project`'s.", "Give one of them.")
        chat = self._chats.get(given.chat) if given.chat else None
        if chat and (worktree := self._worktrees.find(chat.chat)):
            worktree, repository = await self._making.follow(worktree), self._repositories.at(worktree.root)
            here = worktree.state != "planned" and not worktree.is_gone
            status = await _status(
                repository, worktree.folder if here else None, worktree.branch, given.fetch
            )
            if (into := await repository.branch_at()) and await repository.tip_of(worktree.branch):
                status.project = await _distance(repository, worktree.branch, f"refs/heads/{into}", into)
            return status
        repository = (
            await self._own(given.project or "") if not chat else await self._at(self._chats.folder_of(chat))
        )
        return await _status(repository, repository.root, await repository.branch_at(), given.fetch)

    @operation(YOU_AND_APPS, target="project")
    async def update_project(self, caller: Caller, given: OneProject) -> Merged:
        """Fetch the branch that the project's checkout tracks, and merge it. A refusal leaves the checkout as it was."""
        repository = await self._own(given.project)
        branch, _ = await current_branch(repository)
        remote, theirs = await repository.upstream_of(branch) or (await remote_of(repository), branch)
        fetched = await repository.fetch(remote, f"+refs/heads/{theirs}:refs/remotes/{remote}/{theirs}")
        fetched.must(
            f"fetch {theirs} from {remote}", "Check that `git fetch` works on this machine without a prompt."
        )
        tip = (
            (await repository.git("rev-parse", f"refs/remotes/{remote}/{theirs}"))
            .must("read the branch")
            .text
        )
        resolve = f"Ask a chat in the project to merge {remote}/{theirs} and resolve the conflict."
        merged = await asyncio.shield(merge(repository, f"{remote}/{theirs}", tip, resolve))
        updated = {} if merged.result == "up_to_date" else {"message": f"Updated {branch} from {remote}"}
        return merged.model_copy(update=updated)

    @operation(YOU_AND_APPS, target="project")
    async def push_project(self, caller: Caller, given: OneProject) -> Pushed:
        """Push the project's current branch to the branch of its name on its remote. It never forces."""
        repository = await self._own(given.project)
        branch, _ = await current_branch(repository)
        remote = await remote_of(repository)
        return await push(
            repository, repository.root, remote, branch, branch, "Update the project, then push again."
        )

    async def _own(self, named: str) -> Repository:
        return await self._at(Path((await self._projects.get(named)).folder))

    async def _at(self, folder: Path) -> Repository:
        return self._repositories.at(await checkout_of(folder))


async def _status(
    repository: Repository, checkout: Path | None, branch: str | None, fetch: bool
) -> BranchStatus:
    remote = next(iter(await repository.remotes()), None)
    status = BranchStatus(
        branch=branch,
        uncommitted=len(await uncommitted_in(checkout)) if checkout else 0,
        project=None,
        remote=remote,
        upstream=None,
        unreachable=False,
    )
    if remote and branch and await repository.tip_of(branch):
        remote, theirs = await repository.upstream_of(branch) or (remote, branch)
        tracking = f"refs/remotes/{remote}/{theirs}"
        if fetch:
            fetched = await repository.fetch(remote, f"+refs/heads/{theirs}:{tracking}")
            status.unreachable = not fetched.ok and "couldn't find remote ref" not in fetched.err
        if await repository.commit_of(tracking):
            status.upstream = await _distance(repository, branch, tracking, f"{remote}/{theirs}")
    return status


async def _distance(repository: Repository, branch: str, ref: str, name: str) -> Distance | None:
    if not await repository.commit_of(ref):
        return None
    ahead, behind = await repository.apart(f"refs/heads/{branch}", ref)
    return Distance(branch=name, ahead=ahead, behind=behind)
