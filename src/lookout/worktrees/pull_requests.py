"""Opening a pull request for a chat's branch, and keeping its state and checks on the chat."""

import logging
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.operations.inputs import OneChat
from lookout.chats.views import PullRequest
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import operation
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.system.tasks import Tasks
from lookout.worktrees.forge import Forge, compare_link
from lookout.worktrees.operations import WorktreeOperations
from lookout.worktrees.pushing import remote_of
from lookout.worktrees.records import Worktree, Worktrees
from lookout.worktrees.repository import Repository

logger = logging.getLogger(__name__)

WHILE_CHECKS_RUN, WHILE_OPEN = 60, 900
_REFRESH = "pull_request"


class OpenPullRequest(OneChat):
    title: str | None = Field(None, max_length=250, description="The chat's title by default.")
    body: str | None = Field(None, max_length=60_000, description="A list of its commits by default.")
    draft: bool = False
    base: str | None = Field(
        None,
        max_length=300,
        description="By default the branch that it started from, else the remote's default.",
    )


class Proposed(Shape):
    pull_request: PullRequest | None = Field(
        description="Null when there is none, or `gh` could not open it."
    )
    compare_url: str | None = Field(None, description="Then: the page where you open it yourself.")
    note: str | None = Field(None, description="And why `gh` didn't.")


class PullRequestOperations:
    def __init__(
        self,
        clock: Clock,
        timers: Timers,
        tasks: Tasks,
        redactor: Redactor,
        chats: Chats,
        worktrees: Worktrees,
        operations: WorktreeOperations,
        forge: Forge,
    ) -> None:
        self._clock = clock
        self._timers = timers
        self._redactor = redactor
        self._chats = chats
        self._worktrees = worktrees
        self._operations = operations
        self._forge = forge
        timers.on(_REFRESH, lambda chat: tasks.spawn(self._due(chat)))

    @operation(YOU_AND_APPS, target="chat")
    async def open_pull_request(self, caller: Caller, given: OpenPullRequest) -> Proposed:
        """Push a chat's branch and open a pull request for it with `gh`. Without `gh`, the answer has the link
        that opens one."""
        chat = self._chats.get(given.chat)
        worktree, repository, tip = await self._operations.branch_of(chat)
        remote = await remote_of(repository)
        base, base_tip = await _target(repository, remote, given.base, worktree)
        if not (commits := await repository.commits(tip, base_tip, most=100)):
            raise Refusal(
                "nothing_to_propose",
                f"The branch has no commits that {base} lacks.",
                "Commit its work first.",
            )
        await self._operations.push_worktree(caller, given)
        listed = "\n".join(f"- {commit.partition(' ')[2]}" for commit in reversed(commits))
        title = " ".join((given.title or "").replace("\0", " ").split()) or chat.title
        body = self._redactor.text(listed if given.body is None else given.body)
        try:
            found = await self._forge.open(
                repository.root, base, worktree.branch, title, body, draft=given.draft
            )
        except Refusal as refusal:
            address = (await repository.git("config", f"remote.{remote}.url")).text
            if not (link := compare_link(address, base, worktree.branch)):
                message = f"The branch was pushed, but no pull request was opened. {refusal.message}"
                raise Refusal(refusal.code, message, refusal.next) from None
            return Proposed(pull_request=None, compare_url=link, note=refusal.message)
        return self._keep(worktree, found)

    @operation(ANYONE, target="chat")
    async def pull_request(self, caller: Caller, given: OneChat) -> Proposed:
        """Ask `gh` now for the state and checks of a chat's pull request, whoever opened it."""
        return await self._refresh(self._worktrees.get(self._chats.get(given.chat)))

    async def _refresh(self, worktree: Worktree) -> Proposed:
        known = worktree.pull_request
        found = await self._forge.find(Path(worktree.root), worktree.branch)
        if not found and known:
            found = await self._forge.find(Path(worktree.root), known.url)
        return self._keep(worktree, found)

    def _keep(self, worktree: Worktree, found: PullRequest | None) -> Proposed:
        self._worktrees.change(worktree, pull_request=found)
        if found and found.state in ("open", "draft"):
            # A new one has no checks for its first moments.
            soon = found.checks == "pending" or not worktree.pull_request
            self._again(worktree.chat, WHILE_CHECKS_RUN if soon else WHILE_OPEN)
        else:
            self._timers.cancel(_REFRESH, worktree.chat)
        return Proposed(pull_request=found)

    def _again(self, chat: str, seconds: float) -> None:
        self._timers.set(_REFRESH, chat, self._clock.now() + seconds, chat=chat)

    async def _due(self, id: str) -> None:
        chat, worktree = self._chats.find(id), self._worktrees.find(id)
        if chat and worktree and not chat.archived:
            self._again(id, WHILE_OPEN)
            try:
                await self._refresh(worktree)
            except (Refusal, OSError) as error:
                logger.info("The pull request of chat %s could not be read: %s", id, error)


async def _target(
    repository: Repository, remote: str, asked: str | None, worktree: Worktree
) -> tuple[str, str]:
    """The remote's branch to propose to, and its tip."""
    _, default = await repository.held_by(remote, "HEAD") or ({}, None)
    for name in (asked,) if asked else (worktree.base, default):
        branch = (name or "").removeprefix(f"{remote}/")
        if branch and "\0" not in branch and (tip := await repository.fetch_branch(remote, branch)):
            return branch, tip
    raise Refusal(
        "unknown_base",
        f"{remote} doesn't answer, or has no branch {asked or default or worktree.base} to propose to.",
        "Check that `git fetch` works on this machine without a prompt, or name a `base`.",
    )
