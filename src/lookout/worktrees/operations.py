"""Getting a chat's work out of its worktree: commit, merge and push."""

import asyncio
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import Notices, some
from lookout.chats.operations.inputs import OneChat
from lookout.chats.records import Chat
from lookout.chats.views import ChatWorktree
from lookout.checkpoints.diffs import Comparison, spare_index
from lookout.checkpoints.listing import NOT_GENERATED
from lookout.checkpoints.reviewing import refuse_removed
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import operation
from lookout.operations.paging import Paged, Partial
from lookout.projects.places import checkout_of
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.git import git, nul_list
from lookout.system.shapes import Shape
from lookout.worktrees.links import admin_of
from lookout.worktrees.making import Making
from lookout.worktrees.merging import Merged, merge, refuse_unfinished, uncommitted_in
from lookout.worktrees.pool import POOL, Pool
from lookout.worktrees.pushing import Pushed, push, remote_of
from lookout.worktrees.records import Worktree, Worktrees
from lookout.worktrees.repository import Repositories, Repository

_RESOLVE = "Ask the chat to merge {into} into its worktree and settle what conflicts. Then merge again."


class ListWorktrees(Paged):
    project: str | None = Field(None, description="Its name, id or folder. Every project's by default.")
    removed: bool = Field(False, description="Also those whose folder is gone.")


class WorktreeRow(ChatWorktree):
    chat: str
    title: str
    project: str
    archived: bool
    machine: str


class WorktreeList(Partial):
    worktrees: list[WorktreeRow]
    spares: int = Field(description="Removed worktrees' folders that wait to be reused.")


class CommitChanges(OneChat):
    message: str = Field(max_length=50_000)


class Committed(Shape):
    commit: str
    branch: str | None
    files: int


class WorktreeOperations:
    def __init__(
        self,
        machine: str,
        projects: Projects,
        chats: Chats,
        notices: Notices,
        worktrees: Worktrees,
        repositories: Repositories,
        pool: Pool,
        making: Making,
    ) -> None:
        self._machine = machine
        self._projects = projects
        self._chats = chats
        self._notices = notices
        self._worktrees = worktrees
        self._repositories = repositories
        self._pool = pool
        self._making = making

    @operation(ANYONE, target="project", reads=True)
    async def worktrees(self, caller: Caller, given: ListWorktrees) -> WorktreeList:
        """The git worktrees that Lookout made for a project's chats."""
        projects = [await self._projects.get(given.project)] if given.project else self._projects.all()
        rows = [
            WorktreeRow(
                **dict(each.shown),
                chat=each.chat,
                title=chat.title,
                project=each.project,
                archived=chat.archived,
                machine=self._machine,
            )
            for project in projects
            for each in self._worktrees.where("project = ? ORDER BY rowid", project.project)
            if (chat := self._chats.find(each.chat)) and (given.removed or not each.is_gone)
        ]
        spares = sum(
            len(self._pool.spares(self._worktrees.folder_of(project) / POOL)) for project in projects
        )
        return WorktreeList(worktrees=given.page(rows), more=given.leaves(rows), spares=spares)

    @operation(ANYONE, target="chat")
    async def merge_worktree(self, caller: Caller, given: OneChat) -> Merged:
        """Merge a chat's branch into the project's current branch: a fast-forward if it can be, else a merge
        commit. A refusal leaves the checkout as it was. The worktree and its branch stay."""
        chat = self._chats.get(given.chat)
        worktree, repository, tip = await self.branch_of(chat)
        if admin_of(worktree.folder):
            await refuse_unfinished(repository, worktree.folder, "the worktree")
            if changed := await uncommitted_in(worktree.folder):
                raise Refusal(
                    "worktree_dirty",
                    f"The worktree has uncommitted changes, and only commits merge: {some(changed)}.",
                    "Commit them, or ask the chat to. Then merge again.",
                )
        merged = await asyncio.shield(merge(repository, worktree.branch, tip, _RESOLVE))
        if merged.result != "up_to_date":
            by = "" if caller.kind == "user" else f" by {caller.name}"
            data = {
                "chat": chat.chat,
                "title": chat.title,
                "branch": worktree.branch,
                "commit": merged.commit,
            }
            self._notices.post(chat.chat, NoticeEntry(topic="merged", title=merged.message + by, data=data))
            if caller.chat and caller.chat != chat.chat:
                title = f"Merged {chat.title} into {merged.into}"
                self._notices.to_caller(caller, NoticeEntry(topic="merged", title=title, data=data))
        return merged

    @operation(YOU_AND_APPS, target="chat")
    async def push_worktree(self, caller: Caller, given: OneChat) -> Pushed:
        """Push a chat's branch to the project's remote, under the same name. It never forces."""
        worktree, repository, _ = await self.branch_of(self._chats.get(given.chat))
        at = worktree.folder if admin_of(worktree.folder) else repository.root
        behind = "Ask the chat to merge the remote's branch into its own, then push again."
        return await push(
            repository, at, await remote_of(repository), worktree.branch, worktree.branch, behind
        )

    @operation(YOU_AND_APPS, target="chat")
    async def commit_changes(self, caller: Caller, given: CommitChanges) -> Committed:
        """Commit all that is uncommitted in a chat's checkout, as you and with your hooks."""
        chat = self._chats.get(given.chat)
        refuse_removed(self._chats, chat)
        if not given.message.strip() or "\0" in given.message:
            raise Refusal("empty_message", "A commit needs a message, in plain text.", "Say what changed.")
        if self._chats.open_turn(chat.chat):
            raise Refusal(
                "chat_busy", f"{chat.title!r} is still at work.", "Wait for it to finish, or stop it."
            )
        checkout = await checkout_of(self._chats.folder_of(chat))
        repository = self._repositories.at(checkout)
        async with repository.merging:
            await refuse_unfinished(repository, checkout, "the checkout")
            if not (files := await uncommitted_in(checkout)):
                raise Refusal("nothing_to_commit", "Nothing is uncommitted.", "There is nothing to do.")
            commit = await asyncio.shield(_commit_all(repository, checkout, given.message))
        subject = given.message.strip().splitlines()[0][:200]
        told = f"The user committed all uncommitted work as {commit[:10]}: {subject}"
        self._notices.post(
            chat.chat, NoticeEntry(topic="committed", title=f"Committed: {subject}", text=told)
        )
        return Committed(commit=commit, branch=await repository.branch_at(), files=len(files))

    async def branch_of(self, chat: Chat) -> tuple[Worktree, Repository, str]:
        """A chat's worktree and the tip of its branch, which may outlive the folder."""
        worktree = await self._making.follow(self._worktrees.get(chat))
        repository = self._repositories.at(worktree.root)
        await repository.common_folder()
        if not (tip := await repository.tip_of(worktree.branch)):
            gone = "has not been made yet" if worktree.state == "planned" else "no longer exists"
            raise Refusal(
                "no_branch", f"The chat's branch, {worktree.branch}, {gone}.", "Send the chat a message."
            )
        # The two also differ if the chat committed between the readings.
        differs = admin_of(worktree.folder) and worktree.tip != tip
        if differs and await repository.branch_at(worktree.folder) != worktree.branch:
            await refuse_unfinished(repository, worktree.folder, "the worktree")
            raise Refusal(
                "detached_head",
                "The chat's worktree isn't on a branch.",
                "Ask the chat to put its commits on one.",
            )
        return worktree, repository, tip

    async def branch_changes(self, chat: Chat) -> Comparison:
        _, repository, tip = await self.branch_of(chat)
        fork = (await repository.git("merge-base", "HEAD", tip)).must("find where the branch began")
        return Comparison(repository.root, await repository.env(), ("diff-tree", fork.text, tip))


async def _commit_all(repository: Repository, checkout: Path, message: str) -> str:
    """It is staged in a copy of the index, so a hook that says no leaves the user's staging as it was."""
    async with spare_index(checkout, await repository.users_env()) as env:
        new = await git(checkout, "ls-files", "-z", "-o", "--exclude-standard", *NOT_GENERATED, env=env)
        (await git(checkout, "add", "--update", env=env, timeout=600)).must("stage the changes")
        paths = nul_list(path for path in new.names if not path.endswith("/"))
        (await git(checkout, "update-index", "--add", "-z", "--stdin", env=env, stdin=paths)).must(
            "stage new files"
        )
        made = await git(
            checkout, "commit", "--quiet", "--file=-", env=env, stdin=message.encode(), timeout=600
        )
        made.must("commit", "Fix what it reports, or ask the chat to. Then commit again.")
    (await repository.git("reset", "--quiet", "--mixed")).must("bring the index up to the new commit")
    return (await repository.git("rev-parse", "HEAD")).text
