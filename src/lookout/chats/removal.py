"""Bringing chats to rest and deleting them."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.chats.runner import Runner
from lookout.operations.caller import Caller
from lookout.projects.projects import Project
from lookout.system.errors import Refusal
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


class Removal:
    def __init__(self, chats: Chats, runner: Runner) -> None:
        self._chats = chats
        self._runner = runner
        self.stopped: list[Callable[[Chat], None]] = []
        """Once a chat is at rest for good, before it or its agent is archived or deleted."""
        self.archiving: list[Callable[[Parting], None]] = []
        """In the transaction that archives chats."""
        self.releasing: list[Callable[[Parting], Awaitable[Released]]] = []
        """After chats are archived, or before they are deleted: give back what they hold."""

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

    def delete(self, chats: list[Chat]) -> None:
        """Call `stop` first."""
        for chat in chats:
            if any(self._chats.open_turn(each.chat) for each in self._chats.family(chat)):
                raise Refusal("chat_busy", f"{chat.title!r} got a new message just now.", "Try again.")
            self._chats.delete(chat)
