"""Reading what a chat changed."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.operations.inputs import OneChat
from lookout.chats.records import Chat, Problem
from lookout.checkpoints.diffs import MOST_LINES, Comparison, FileChange, printable, shown, uncommitted
from lookout.checkpoints.records import Changed, Checkpoints
from lookout.checkpoints.taking import Taking
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.definition import operation
from lookout.operations.paging import Paged, Partial
from lookout.projects.places import checkout_of
from lookout.store.events import Change, Events
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape

MOST_LISTED = 3000
Scope = Literal["chat", "turn", "uncommitted", "branch"]


class ReadChanges(OneChat, Paged):
    scope: Scope | None = Field(
        None,
        description="The whole `chat` (the default), one `turn`, what is `uncommitted`, or the commits of a "
        "worktree's `branch` that the project lacks.",
    )
    turn: int | None = Field(
        None, ge=1, le=2**53, description="From 1. With scope `turn`, the latest by default."
    )
    path: str | None = Field(None, description="Only this file.")
    hunks: bool = Field(True, description="False gives the files and their counts alone.")
    lines: int = Field(MOST_LINES, ge=10, le=MOST_LINES, description="About how many changed lines to give.")


class Changes(Partial):
    chat: str
    scope: Scope
    turn: int | None = Field(description="The turn shown; for the whole chat, the turn that it counts from.")
    count: int = Field(description=f"How many files changed. At most {MOST_LISTED:,} are listed at a time.")
    added: int
    removed: int
    files: list[FileChange]


class TurnCheckpoint(Shape):
    turn: int
    restorable: bool
    problem: Problem | None = Field(description="Why the checkpoint could not be taken.")
    changed: Changed | None = Field(description="What the turn changed, once it is over.")


class CheckpointList(Shape):
    checkpoints: list[TurnCheckpoint]
    undos: list[str] = Field(description="The restores that can be undone, oldest first.")


class ReviewingOperations:
    def __init__(
        self,
        events: Events,
        redactor: Redactor,
        chats: Chats,
        checkpoints: Checkpoints,
        taking: Taking,
        branch_of: Callable[[Chat], Awaitable[Comparison]],
    ) -> None:
        self._events = events
        self._redactor = redactor
        self._chats = chats
        self._checkpoints = checkpoints
        self._taking = taking
        self._branch_of = branch_of

    @operation(ANYONE, target="chat", reads=True)
    async def changes(self, caller: Caller, given: ReadChanges) -> Changes:
        """The files that a chat changed, with stats and hunks: in the whole chat, in one turn, or uncommitted."""
        chat, scope = self._chats.get(given.chat), given.scope or ("turn" if given.turn else "chat")
        if given.turn and scope != "turn":
            raise Refusal(
                "invalid_input", f"`turn` doesn't go with the scope {scope}.", "Leave one of them out."
            )
        if scope != "branch":
            refuse_removed(self._chats, chat)
        await self._taking.caught_up(chat.chat)
        turn = {"turn": given.turn or chat.turn, "chat": self._first_turn(chat)}.get(scope)
        files: list[FileChange] = []
        async with self._comparison(chat, scope, turn) as comparison:
            if comparison:
                files = [
                    file for file in await comparison.files() if given.path in (None, printable(file.path))
                ]
                if given.hunks:
                    await comparison.add_hunks(given.page(files)[:MOST_LISTED], self._redactor, given.lines)
        return Changes(
            chat=chat.chat,
            scope=scope,
            turn=turn or None,
            count=len(files),
            added=sum(file.added for file in files),
            removed=sum(file.removed for file in files),
            files=[shown(file) for file in given.page(files)[:MOST_LISTED]],
            more=given.leaves(files) or len(given.page(files)) > MOST_LISTED,
        )

    def _first_turn(self, chat: Chat) -> int | None:
        known = self._checkpoints.of(chat.chat)
        return next((each.turn for each in known if each.before), known[-1].turn if known else None)

    @asynccontextmanager
    async def _comparison(
        self, chat: Chat, scope: Scope, turn: int | None
    ) -> AsyncIterator[Comparison | None]:
        if scope == "branch":
            yield await self._branch_of(chat)
        elif scope == "uncommitted":
            async with uncommitted(await checkout_of(self._chats.folder_of(chat))) as comparison:
                yield comparison
        elif turn and (scope == "chat" or turn != chat.turn or self._has_begun(chat)):
            before = self._checkpoints.before(chat, turn)
            after = self._end_of(chat, turn) if scope == "turn" else None
            yield self._checkpoints.between(
                chat, before, after or await self._checkpoints.snapshots_of(chat).take()
            )
        else:
            yield None

    def _has_begun(self, chat: Chat) -> bool:
        """A turn that waits for its worktree has changed nothing yet."""
        return bool(self._checkpoints.find(chat.chat, chat.turn)) or not self._chats.open_turn(chat.chat)

    def _end_of(self, chat: Chat, turn: int) -> str | None:
        found = self._checkpoints.find(chat.chat, turn)
        if found and found.after:
            return found.after
        return None if turn == chat.turn else self._checkpoints.before(chat, turn + 1)

    @operation(ANYONE, target="chat", reads=True)
    def checkpoints(self, caller: Caller, given: OneChat) -> CheckpointList:
        """A chat's checkpoints, each with what its turn changed."""
        id = self._chats.get(given.chat).chat
        turns = [
            TurnCheckpoint(**dict(each), restorable=bool(each.before)) for each in self._checkpoints.of(id)
        ]
        return CheckpointList(checkpoints=turns, undos=list(self._checkpoints.undos(id)))

    @operation(ANYONE, target="chat")
    async def watch_checkpoints(self, caller: Caller, given: OneChat) -> AsyncIterator[CheckpointList]:
        """A chat's checkpoints, and again whenever they change."""
        id = self._chats.get(given.chat).chat
        with self._events.subscribe(id, only=Change) as changes:
            while True:
                yield self.checkpoints(caller, given)
                while Change("checkpoint", id) not in await changes.batch():
                    pass


def refuse_removed(chats: Chats, chat: Chat) -> None:
    if chats.remaking(chat):
        raise Refusal(
            "worktree_removed",
            "This chat's worktree was removed, and its checkpoints with it.",
            "Send the chat a message to make the worktree again. Its commits are under the scope `branch`.",
        )
