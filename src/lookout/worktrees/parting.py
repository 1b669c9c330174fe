"""When worktrees are removed: as a chat is archived or deleted, with its project, and at the hourly check."""

import asyncio
from functools import partial

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import Notices
from lookout.chats.records import Chat
from lookout.chats.removal import Parting, Released, WorktreeFate
from lookout.operations.caller import Caller
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.tasks import Tasks
from lookout.worktrees.making import LEAVING, mend
from lookout.worktrees.pool import POOL, Pool
from lookout.worktrees.records import Worktree, Worktrees
from lookout.worktrees.removing import Removing

HOUR = 3600
_CHECK = "worktree_check"
_AT_ONCE = 4


class Partings:
    def __init__(
        self,
        clock: Clock,
        timers: Timers,
        tasks: Tasks,
        chats: Chats,
        notices: Notices,
        worktrees: Worktrees,
        pool: Pool,
        removing: Removing,
    ) -> None:
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._chats = chats
        self._notices = notices
        self._worktrees = worktrees
        self._pool = pool
        self._removing = removing
        self._room = asyncio.Semaphore(_AT_ONCE)
        timers.on(_CHECK, self._due)

    def recover(self) -> None:
        for worktree in self._worktrees.where("leaving OR state = 'planned'"):
            mend(worktree)
            self._worktrees.change(worktree, leaving=False)
        self._pool.recover(self._worktrees.folder, spared=LEAVING)

    def archiving(self, parting: Parting) -> None:
        """The next check is on disk before the first begins, so a crash can only delay it."""
        for chat, worktree in self._held_by(parting):
            keep = parting.keep or (worktree.keep and parting.caller.is_model)
            self._worktrees.change(worktree, keep=keep, kept=_kept(worktree).message if keep else None)
            if keep:
                self._timers.cancel(_CHECK, chat.chat)
            else:
                self._timers.set(_CHECK, chat.chat, self._clock.now() + HOUR, chat=chat.chat)

    async def release(self, parting: Parting) -> Released:
        """The work is a task of the host's, so a caller that hangs up doesn't cut it short."""
        if not (self._held_by(parting) or parting.project):
            return Released()
        fates: list[WorktreeFate] = []
        task = self._tasks.spawn(self._release(parting, fates))
        if parting.caller.is_model:
            return Released(checking=True)
        await asyncio.shield(task)
        return Released(worktrees=fates)

    async def _release(self, parting: Parting, fates: list[WorktreeFate]) -> None:
        async def one(chat: Chat, worktree: Worktree) -> WorktreeFate | None:
            keep = parting.keep if parting.for_good else worktree.keep
            return _kept(worktree) if keep else await self._check(chat, parting if parting.for_good else None)

        fates += filter(None, await asyncio.gather(*(one(*held) for held in self._held_by(parting))))
        if parting.project:
            await self._pool.empty(self._worktrees.folder_of(parting.project) / POOL)
        if parting.caller.chat and fates:
            self._report(parting.caller, fates)

    def _due(self, id: str) -> None:
        chat, worktree = self._chats.find(id), self._worktrees.find(id)
        if chat and worktree and not worktree.keep and self._top(chat).archived:
            self._timers.set(_CHECK, id, self._clock.now() + HOUR, chat=id)

            async def check() -> None:
                await self._check(chat, None)

            self._tasks.spawn(check())

    async def _check(self, chat: Chat, deletion: Parting | None) -> WorktreeFate | None:
        async with self._room:
            fate = await self._removing.remove(
                chat, partial(self._wanted, chat, deletion), for_good=bool(deletion)
            )
        if fate and fate.removed:
            self._timers.cancel(_CHECK, chat.chat)
        return fate

    def _wanted(self, owner: Chat, deletion: Parting | None) -> str | None:
        if not (worktree := self._worktrees.find(owner.chat)):
            return "its chat was deleted meanwhile"
        if worktree.keep and not deletion:
            return "you chose to keep it"
        going = {
            each.chat for chat in (deletion.chats if deletion else ()) for each in self._chats.family(chat)
        }
        for chat in self._chats.where(
            "instr(folder || '/', ? || '/') = 1", self._chats.stored(worktree.folder)
        ):
            top = self._top(chat)
            if self._chats.open_turn(chat.chat) or not (top.archived or chat.chat in going):
                return f"the chat {chat.title!r} is using it"
        return None

    def _top(self, chat: Chat) -> Chat:
        """The chat whose archiving covers this one: itself, or for a subagent the nearest that is archived."""
        parent = self._chats.find(chat.parent) if chat.parent and not chat.archived else None
        return self._top(parent) if parent else chat

    def _held_by(self, parting: Parting) -> list[tuple[Chat, Worktree]]:
        chats = {each.chat: each for chat in parting.chats for each in self._chats.family(chat)}
        return [(chat, worktree) for id, chat in chats.items() if (worktree := self._worktrees.find(id))]

    def _report(self, caller: Caller, fates: list[WorktreeFate]) -> None:
        gone = sum(fate.removed for fate in fates)
        counts = [
            f"{number} {verb}" for number, verb in ((gone, "removed"), (len(fates) - gone, "kept")) if number
        ]
        notice = NoticeEntry(
            topic="worktree",
            title=f"Worktrees of archived chats: {', '.join(counts)}",
            text="\n".join(f"Chat {fate.chat}: {fate.message}" for fate in fates),
        )
        self._notices.to_caller(caller, notice, wakes=True)


def _kept(worktree: Worktree) -> WorktreeFate:
    what = "The branch" if worktree.is_gone else f"The worktree {worktree.path} and its branch"
    message = f"{what} {worktree.branch} stay{'s' * worktree.is_gone}: you chose to keep it."
    return WorktreeFate(
        chat=worktree.chat,
        path=worktree.path,
        branch=worktree.branch,
        removed=worktree.is_gone,
        message=message,
    )
