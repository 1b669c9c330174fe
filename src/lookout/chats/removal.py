"""Bringing chats to rest and deleting them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.records import Chat
from lookout.chats.runner import Runner
from lookout.chats.seams import Hold
from lookout.chats.turns import Turns
from lookout.operations.caller import Caller
from lookout.projects.projects import Project
from lookout.system.shapes import Shape


class WorktreeFate(Shape):
    chat: str
    path: str
    branch: str
    removed: bool = Field(False, description="Its folder is gone.")
    branch_removed: bool = False
    commit: str | None = Field(None, description="The commit that was judged.")
    landed: str | None = Field(None, description="Where that commit was merged or pushed.")
    unmerged: list[str] = Field(default_factory=list, description="The commits that keep the branch.")
    message: str = Field("", description="What went, what stayed, and why.")


class Released(Shape):
    worktrees: list[WorktreeFate] = Field(default_factory=list)
    checking: bool = Field(
        False, description="Worktrees are checked after this answer; a notice will follow."
    )


@dataclass(frozen=True)
class Parting:
    """Chats at rest that are being archived, or deleted `for_good`."""

    caller: Caller
    chats: list[Chat]
    for_good: bool = False
    keep: bool = False
    """Leave their worktrees as they are."""
    project: Project | None = None
    """Set when their project goes with them."""


By = Literal["chat", "agent", "project"]


@dataclass(eq=False)
class _Going:
    """The chats whose field `by` is one of `ids`, with their subagents."""

    by: By
    ids: Sequence[str]
    held: set[str] = field(default_factory=set)


class Removal:
    def __init__(self, chats: Chats, inbox: Inbox, turns: Turns, runner: Runner) -> None:
        self._chats = chats
        self._inbox = inbox
        self._turns = turns
        self._runner = runner
        self._going: list[_Going] = []
        self.stopped: list[Callable[[Chat], None]] = []
        """Once a chat is at rest for good, before it or its agent is archived or deleted."""
        self.archiving: list[Callable[[Parting], None]] = []
        """In the transaction that archives chats."""
        self.releasing: list[Callable[[Parting], Awaitable[Released]]] = []
        """After chats are archived, or before they are deleted: give back what they hold."""

    def admit(self, chat: Chat, envelope: Envelope) -> Hold | None:
        for going in self._going:
            if getattr(chat, going.by) in going.ids or getattr(self._chats.root(chat), going.by) in going.ids:
                going.held.add(chat.chat)
                return Hold()
        return None

    @asynccontextmanager
    async def at_rest(self, caller: Caller, by: By, *ids: str) -> AsyncIterator[list[Chat]]:
        """Stop these chats for good. Whatever reaches them meanwhile starts no turn, so they are still at rest
        when the block ends, and until the caller next awaits: an operation's commit comes before that."""
        going = _Going(by, ids)
        self._going.append(going)
        try:
            chats = self._find(going)
            await self.stop(caller, chats)
            yield chats
            while retried := [chat for chat in self._families(going) if self._chats.open_turn(chat.chat)]:
                await self.stop(caller, retried)
            while sent_to := [chat for chat in self._families(going) if self._is_called(chat)]:
                self._shelve(sent_to)
        finally:
            asyncio.get_running_loop().call_soon(self._let_go, going)

    async def rest(self, caller: Caller, by: By, *ids: str) -> None:
        """`at_rest`, with nothing to do meanwhile."""
        async with self.at_rest(caller, by, *ids):
            pass

    async def stop(self, caller: Caller, chats: list[Chat]) -> None:
        await asyncio.gather(*(self._runner.stop(chat, Sender.of(caller), for_good=True) for chat in chats))
        for chat in chats:
            for listener in self.stopped:
                listener(chat)

    def archive(self, parting: Parting) -> None:
        for chat in parting.chats:
            self._chats.change(chat.chat, archived=True, unread=False)
        for step in self.archiving:
            step(parting)

    async def release(self, parting: Parting) -> Released:
        parts = [await step(parting) for step in self.releasing]
        return Released(
            worktrees=[fate for part in parts for fate in part.worktrees],
            checking=any(part.checking for part in parts),
        )

    def delete(self, by: By, id: str) -> None:
        """Straight after `at_rest`."""
        for chat in self._find(_Going(by, [id])):
            if self._chats.find(chat.chat):  # A subagent went with its parent.
                self._chats.delete(chat)

    def _find(self, going: _Going) -> list[Chat]:
        return [chat for id in going.ids for chat in self._chats.where(f"{going.by} = ?", id)]

    def _families(self, going: _Going) -> list[Chat]:
        return [each for chat in self._find(going) for each in self._chats.family(chat)]

    def _is_called(self, chat: Chat) -> bool:
        return any(envelope.wakes for envelope in self._inbox.waiting(chat.chat))

    def _shelve(self, chats: list[Chat]) -> None:
        """With no wait, so that a stream of messages can't keep a chat from coming to rest."""
        for chat in chats:
            self._runner.shelve(chat)
            for listener in self.stopped:
                listener(chat)

    def _let_go(self, going: _Going) -> None:
        self._going.remove(going)
        for id in going.held:
            self._turns.advance(id)
