"""Removes one worktree, if that loses nothing.

Look; run the teardown; take git's index lock; look again; move the folder aside, and look a last time.
Until the folder leaves that place, a crash is mended by moving it back. The branch goes last, and only
if it still points at the commit that was judged.
"""

import asyncio
from collections.abc import Callable

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import Notices, some
from lookout.chats.records import Chat
from lookout.chats.removal import WorktreeFate
from lookout.checkpoints.records import Checkpoints
from lookout.system.errors import Refusal, explain
from lookout.system.ids import new_id
from lookout.system.shapes import Json
from lookout.worktrees import links
from lookout.worktrees.inspection import Look, index_lock, locked_index, look_at
from lookout.worktrees.landing import landed
from lookout.worktrees.making import Making, forget_registration, leaving_place, mend, rescue
from lookout.worktrees.pool import Pool
from lookout.worktrees.records import Worktree, Worktrees
from lookout.worktrees.repository import Repositories, Repository
from lookout.worktrees.setup import Setup
from lookout.worktrees.strays import left_behind

Wanted = Callable[[], str | None]
"""Says why a chat needs the folder after all, if one does. Asked again at the last moment."""


class _Stays(Exception):
    """Its argument is the reason, as a clause."""


class Removing:
    def __init__(
        self,
        chats: Chats,
        notices: Notices,
        checkpoints: Checkpoints,
        worktrees: Worktrees,
        repositories: Repositories,
        pool: Pool,
        setup: Setup,
        making: Making,
    ) -> None:
        self._chats = chats
        self._notices = notices
        self._checkpoints = checkpoints
        self._worktrees = worktrees
        self._repositories = repositories
        self._pool = pool
        self._setup = setup
        self._making = making

    async def remove(self, chat: Chat, wanted: Wanted, *, for_good: bool) -> WorktreeFate | None:
        """`for_good` asks more: no chat will be left to bring unmerged commits back."""
        async with self._making.lock(chat.chat):
            if not (worktree := self._worktrees.find(chat.chat)):
                return None
            fate = WorktreeFate(chat=chat.chat, path=worktree.path, branch=worktree.branch)
            shown: Json = {}
            try:
                await self._remove(chat, worktree, fate, shown, wanted, for_good)
            except (_Stays, Refusal, OSError) as error:
                refusal = explain(error)
                why = f"{error}." if isinstance(error, _Stays) else f"{refusal.message} {refusal.next}"
                stays = "is gone, but its branch stays" if fate.removed else "stays"
                fate.message = f"The worktree {worktree.path} {stays}: {why}"
            if shown.get("failure"):
                fate.message += f" Its teardown command {shown['failure']}."
            if now := self._worktrees.find(chat.chat):
                self._worktrees.change(now, kept=None if fate.removed else fate.message)
            if shown or (fate.removed and worktree.state not in ("planned", "removed")):
                data = shown | {"detail": fate.message}
                self._notices.post(
                    chat.chat, NoticeEntry(topic="worktree_setup", title="Worktree teardown", data=data)
                )
            return fate

    async def _remove(
        self, chat: Chat, worktree: Worktree, fate: WorktreeFate, shown: Json, wanted: Wanted, for_good: bool
    ) -> None:
        repository = self._repositories.at(worktree.root)
        await repository.common_folder()
        _unless(wanted())
        if not (admin := mend(worktree)):
            await self._already_gone(chat, repository, worktree, fate)
            return
        if (admin / "index.lock").exists():
            raise locked_index(admin / "index.lock")
        look = await look_at(repository, worktree.folder, admin)
        _unless(look.at_risk)
        worktree = self._worktrees.change(worktree, branch=look.branch or worktree.branch, tip=look.commit)
        own_tip = await repository.tip_of(worktree.own_branch)
        await self._judge(repository, worktree, look.commit, fate)
        if not fate.landed and (for_good or not await repository.is_on_a_ref(fate.commit or "")):
            where = "" if for_good else " on no branch, and"
            raise _Stays(f"it has commits that are{where} not merged or pushed ({some(fate.unmerged, 5)})")
        ran, data = await self._setup.teardown(chat, worktree)
        shown |= data
        if ran:  # If it stays after all, it is set up again before it is next used.
            worktree = self._worktrees.change(worktree, state="made")
        strays = [each for each in left_behind(admin) if not await landed(repository, each, worktree.branch)]
        rescued = await rescue(repository, worktree, strays)
        await self._take_away(chat, repository, worktree, look, wanted, fate)
        branch = await self._branch(repository, worktree, own_tip, fate)
        fate.message = " ".join([f"Removed the worktree {worktree.path}.", *rescued, branch])

    async def _take_away(
        self,
        chat: Chat,
        repository: Repository,
        worktree: Worktree,
        look: Look,
        wanted: Wanted,
        fate: WorktreeFate,
    ) -> None:
        admin, aside = links.admin_of(worktree.folder), leaving_place(worktree)
        if not (admin and look.commit):
            raise _Stays("it changed while it was being checked")
        worktree = self._worktrees.change(worktree, leaving=True)
        with index_lock(admin):
            _same(look, await look_at(repository, worktree.folder, admin))
            _unless(wanted())
            links.move(worktree.folder, aside)
            try:
                if not (admin / "modules").exists():  # Submodules can't be read from another place.
                    _same(look, await look_at(repository, aside, admin))
                (await repository.git("update-ref", "--no-deref", "HEAD", look.commit, at=aside)).must(
                    "detach it"
                )
            except BaseException:
                links.move(aside, worktree.folder)
                raise
            links.move(aside, spare := aside.with_name(f"spare-{new_id()[:10]}"))
            self._mark_removed(chat, worktree, fate)
        await self._pool.put(repository, spare, worktree.path)

    async def _already_gone(
        self, chat: Chat, repository: Repository, worktree: Worktree, fate: WorktreeFate
    ) -> None:
        rescued, folder = await forget_registration(repository, worktree), worktree.folder
        if folder.is_dir() and {path.name for path in folder.iterdir()} <= {".lookout"}:
            await asyncio.to_thread(links.delete_tree, folder)
        self._mark_removed(chat, worktree, fate)
        own_tip = await repository.tip_of(worktree.own_branch)
        await self._judge(repository, worktree, await repository.tip_of(worktree.branch), fate)
        said = [
            f"There is no worktree at {folder} any more.",
            "Other files are there, and they stay." if folder.exists() else "",
            *rescued,
            await self._branch(repository, worktree, own_tip, fate),
        ]
        fate.message = " ".join(filter(None, said))

    def _mark_removed(self, chat: Chat, worktree: Worktree, fate: WorktreeFate) -> None:
        fate.removed = True
        if worktree.state != "planned":
            self._worktrees.change(worktree, state="removed", leaving=False)
        for each in self._chats.family(chat):
            if self._chats.folder_of(each).is_relative_to(worktree.folder):
                self._checkpoints.forget(each)

    async def _judge(
        self, repository: Repository, worktree: Worktree, commit: str | None, fate: WorktreeFate
    ) -> None:
        fate.branch, fate.commit = worktree.branch, commit
        if commit and not (where := await landed(repository, commit, worktree.branch)):
            fate.unmerged = await repository.commits(commit, "HEAD") or await repository.commits(
                commit, most=1
            )
        elif commit:
            fate.landed = where

    async def _branch(
        self, repository: Repository, worktree: Worktree, own_tip: str | None, fate: WorktreeFate
    ) -> str:
        """Delete Lookout's own branch if it has landed, and say what became of the one that the chat was on."""
        own, said = worktree.own_branch, ""
        if worktree.branch != own and await repository.tip_of(worktree.branch):
            said = f"Its branch {worktree.branch}, which Lookout didn't make, stays. "
        if not own_tip:
            fate.branch_removed = not said
            self._worktrees.change(worktree, branch_removed=fate.branch_removed)
            return said.strip() or f"The branch {own} was already gone."
        where = fate.landed if own_tip == fate.commit else await landed(repository, own_tip, own)
        if not where:
            commits = some(await repository.commits(own_tip, "HEAD"), 5)
            return f"{said}The branch {own} stays, with commits that are not merged or pushed: {commits}."
        if own in (await repository.checkouts()).values():
            return f"{said}The branch {own} stays: it is checked out elsewhere."
        if not (await repository.git("update-ref", "-d", f"refs/heads/{own}", own_tip)).ok:
            return f"{said}The branch {own} stays: it moved after it was checked, or git is using it."
        await repository.git("config", "--remove-section", f"branch.{own}")
        fate.branch_removed = not said
        self._worktrees.change(worktree, branch_removed=fate.branch_removed)
        return f"{said}Removed the branch {own} at {own_tip[:10]}, which was {where}."


def _unless(reason: str | None) -> None:
    if reason:
        raise _Stays(reason)


def _same(first: Look, later: Look) -> None:
    if later != first:
        raise _Stays(
            f"it changed while it was being checked, and now {later.at_risk or 'it is on another commit'}"
        )
