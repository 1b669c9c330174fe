"""Makes a chat's worktree before its turn: the first time, and again whenever it is gone.

The checkout is put together in the pool and moved into place whole, so a folder at a worktree's path is
never half made, and is never deleted here.
"""

import asyncio
from contextlib import suppress
from itertools import count
from pathlib import Path
from weakref import WeakValueDictionary

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Envelope
from lookout.chats.notices import Notices
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Section
from lookout.checkpoints.records import Checkpoints
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.worktrees import links
from lookout.worktrees.bases import Base, named_base, usual_base
from lookout.worktrees.inspection import drop_our_lock, last_commit
from lookout.worktrees.pool import POOL, Pool
from lookout.worktrees.records import Worktree, Worktrees
from lookout.worktrees.repository import Repositories, Repository
from lookout.worktrees.setup import Setup
from lookout.worktrees.strays import left_behind, unpushed_submodule

LEAVING = "leaving-"


def leaving_place(worktree: Worktree) -> Path:
    """Where a folder waits for its very last look."""
    return worktree.folder.parent / POOL / f"{LEAVING}{worktree.folder.name}"


def mend(worktree: Worktree) -> Path | None:
    """Undo what a removal that was cut short had done. Returns git's folder for it, if it is a checkout."""
    if (aside := leaving_place(worktree)).exists() and not worktree.folder.exists():
        links.move(aside, worktree.folder)
    if admin := links.admin_of(worktree.folder):
        links.relink(worktree.folder)
        drop_our_lock(admin)
    return admin


async def forget_registration(repository: Repository, worktree: Worktree) -> list[str]:
    """For a folder that went behind git's back. Commits that would go too are kept; returns sentences saying where."""
    said = []
    for admin in links.registered_at(await repository.common_folder(), worktree.folder):
        detached = not (admin / "HEAD").read_text().startswith("ref:")
        head = last_commit(admin) if detached else None
        said += await rescue(repository, worktree, [*left_behind(admin), *filter(None, [head])])
        if await unpushed_submodule(admin, await repository.env()):
            kept = (admin / "modules").rename(admin.parent.with_name(f"lookout-submodules-{new_id()[:6]}"))
            said.append(f"Its submodules have commits that are not pushed, and are now in {kept}.")
        await asyncio.to_thread(links.unregister, admin)
    return said


async def rescue(repository: Repository, worktree: Worktree, commits: list[str]) -> list[str]:
    """Give a branch to each that needs one, latest first, since it may hold the earlier ones."""
    said = []
    for commit in reversed(commits):
        if await repository.commit_of(commit) and not await repository.is_on_a_ref(commit):
            branch = await new_branch(repository, f"{worktree.own_branch}-rescued", commit)
            said.append(f"Commits that were on no branch are now on {branch}.")
    return said


async def new_branch(repository: Repository, name: str, commit: str) -> str:
    for branch in (f"{name}{f'-{number}' * (number > 1)}" for number in count(1)):
        if not await repository.tip_of(branch):
            break
    made = await repository.git(
        "update-ref", "-m", "lookout: new worktree", f"refs/heads/{branch}", commit, ""
    )
    made.must(f"make the branch {branch}", "If a branch is called `lookout`, rename it. Then retry.")
    return branch


class Making:
    def __init__(
        self,
        chats: Chats,
        notices: Notices,
        checkpoints: Checkpoints,
        worktrees: Worktrees,
        repositories: Repositories,
        pool: Pool,
        setup: Setup,
    ) -> None:
        self._chats = chats
        self._notices = notices
        self._checkpoints = checkpoints
        self._worktrees = worktrees
        self._repositories = repositories
        self._pool = pool
        self._setup = setup
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def lock(self, chat: str) -> asyncio.Lock:
        """Held to make, set up or remove a chat's worktree."""
        return self._locks.setdefault(chat, asyncio.Lock())

    def admit(self, chat: Chat, envelope: Envelope) -> Refusal | None:
        found = self._worktrees.around(chat) if chat.parent and not envelope.notice else None
        if found and found.chat != chat.chat and found.is_gone:
            return Refusal(
                "worktree_removed",
                "The worktree that this subagent worked in was removed.",
                "Send its chat a message first, which makes the worktree again.",
            )
        return None

    def sections(self, chat: Chat) -> list[Section]:
        if not (found := self._worktrees.find(chat.chat)):
            return []
        text = (
            f"You work in a git worktree of your own, made on the branch {found.own_branch}. The project's checkout, "
            f"{found.root}, is the user's: change nothing there. Only commits can be merged back."
        )
        return [Section("your worktree", text, "Told that its worktree changed")]

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        if not (found := self._worktrees.around(chat)):
            return
        async with self.lock(found.chat):
            owner = self._chats.get(found.chat)
            worktree = self._worktrees.get(owner)
            if not mend(worktree):
                worktree = await self._make(owner, chat, worktree)
            elif worktree.state in ("planned", "removed"):  # It was moved into place just before a crash.
                worktree = self._worktrees.change(worktree, state="made")
            worktree = self._worktrees.change(worktree, keep=False, kept=None, branch_removed=False)
            self._chats.folder_of(chat).mkdir(parents=True, exist_ok=True)
            if worktree.state == "made":
                await self._setup.run(chat, worktree)
                self._worktrees.change(worktree, state="ready")

    async def finishing(self, chat: Chat, turn: Turn) -> None:
        if worktree := self._worktrees.find(chat.chat):
            with suppress(Refusal):
                await self.follow(worktree)

    async def follow(self, worktree: Worktree) -> Worktree:
        """A chat may have switched branches, and what is merged or made again is the one that it is on."""
        if not links.admin_of(worktree.folder):
            return worktree
        repository, folder = self._repositories.at(worktree.root), worktree.folder
        branch, tip = await asyncio.gather(repository.branch_at(folder), repository.commit_of("HEAD", folder))
        return self._worktrees.change(worktree, branch=branch or worktree.branch, tip=tip or worktree.tip)

    async def _make(self, owner: Chat, woken: Chat, worktree: Worktree) -> Worktree:
        repository, again = self._repositories.at(worktree.root), worktree.state != "planned"
        rescued = await forget_registration(repository, worktree)
        last = await repository.tip_of(worktree.branch) or worktree.tip
        kept_branch = await self._find_branch(repository, worktree, again)
        base = await self._base(repository, worktree, again) if again or not kept_branch else None
        if kept_branch:
            branch = kept_branch
        else:
            assert base
            worktree = self._worktrees.change(worktree, base=base.name)
            branch = await new_branch(repository, worktree.own_branch, base.commit)
        own = worktree.own_branch if branch == worktree.branch and kept_branch else branch
        worktree = self._worktrees.change(worktree, branch=branch, own_branch=own)
        tip, aside = await self._check_out(repository, worktree)
        self._checkpoints.forget(owner)
        if again and base:
            told = await _story(repository, worktree, base, last, kept_branch=bool(kept_branch))
            told += f" Files found at that path were moved to {aside}." if aside else ""
            told = " ".join([told, *rescued])
            notice = NoticeEntry(topic="worktree", title="Worktree made again", text=told)
            for id in {owner.chat, woken.chat}:
                self._notices.post(id, notice, preparing=id == woken.chat)
        elif base and base.unfetched:
            title = f"Started from {base.name}: {base.unfetched} could not be fetched"
            self._notices.post(owner.chat, NoticeEntry(topic="worktree", title=title))
        return self._worktrees.change(worktree, state="made", tip=tip)

    async def _find_branch(self, repository: Repository, worktree: Worktree, again: bool) -> str | None:
        """Its branch, from the remote if need be; or a copy, while another checkout has the branch out."""
        branch = worktree.branch
        if tip := await repository.tip_of(branch):
            others = [path for path, on in (await repository.checkouts()).items() if on == branch]
            taken = any(Path(path).parent.name != POOL for path in others)
            return await new_branch(repository, worktree.own_branch, tip) if taken else branch
        for remote in await repository.remotes() if again else ():
            if tip := await repository.fetch_branch(remote, branch):
                return await new_branch(repository, branch, tip)
        return None

    async def _base(self, repository: Repository, worktree: Worktree, again: bool) -> Base:
        source = Path(
            worktree.source if Path(worktree.source, ".git").exists() and not again else worktree.root
        )
        holder, asked = await self._repositories.holding(source, worktree.root), worktree.asked_base
        base = await (
            named_base(holder, source, asked) if asked and not again else usual_base(holder, source)
        )
        if holder is not repository and not await repository.commit_of(base.commit):
            (await repository.fetch(str(source), base.commit)).must(f"fetch {base.name} from {source}")
        return base

    async def _check_out(self, repository: Repository, worktree: Worktree) -> tuple[str, Path | None]:
        """Returns its commit, and where whatever lay at its path was put."""
        ref = f"refs/heads/{worktree.branch}"
        tip = (await repository.git("rev-parse", "--verify", ref)).must("read the branch").text
        folder, aside = await self._pool.checkout(repository, tip, worktree.folder), None
        try:
            (await repository.git("symbolic-ref", "HEAD", ref, at=folder)).must("switch to the branch")
            with suppress(OSError):
                worktree.folder.rmdir()
            if worktree.folder.exists():
                aside = worktree.folder.rename(f"{worktree.path}.left-{new_id()[:6]}")
            links.move(folder, worktree.folder)
        except BaseException:
            await asyncio.shield(links.discard(folder))
            raise
        return tip, aside


async def _story(
    repository: Repository, worktree: Worktree, base: Base, last: str | None, *, kept_branch: bool
) -> str:
    on = (
        f"its branch {worktree.branch}"
        if kept_branch
        else f"a new branch {worktree.branch}, from {base.name}"
    )
    told = f"Your worktree's folder was removed, and has been made again at {worktree.path}, on {on}."
    if last:
        within = "is" if await repository.holds(base.commit, last) else "is not"
        told += f" The last commit seen on the old branch, {last[:10]}, {within} in the base, {base.name}."
    return f"{told} Files that were never committed went with the old folder."
