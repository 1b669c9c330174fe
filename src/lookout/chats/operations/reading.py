"""Reading chats: the list, one in depth, its log, and a watch that follows it."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import suppress
from itertools import islice

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.entries import EndedEntry, Entry, Logged, PauseEntry, ReplyEntry, ResultEntry, for_people
from lookout.chats.log import Log
from lookout.chats.operations.inputs import OneChat
from lookout.chats.runner import Runner
from lookout.chats.stream import Delta
from lookout.chats.transcript import Line, lines_of
from lookout.chats.views import ChatDetail, ChatRow, Views
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.definition import Input, operation
from lookout.projects.projects import Projects
from lookout.store.events import Change, Events
from lookout.system.shapes import Shape
from lookout.system.text import head_and_tail

_LONGEST_CATCH_UP = 2000


class ListChats(Input):
    project: str | None = Field(None, description="Only this project's chats.")
    archived: bool = Field(False, description="The archived chats instead of the others.")
    limit: int = Field(200, ge=1, le=2000)
    offset: int = Field(0, ge=0, le=10**9)


class Fleet(Shape):
    chats: list[ChatRow] = Field(description="Most recently active first.")
    more: bool = Field(description="There are more: call again with a larger `offset`.")


class Check(OneChat):
    wait: float = Field(
        0, ge=0, le=86400, description="Seconds to wait while the chat is `queued` or `running`."
    )
    limit: int = Field(100, ge=0, le=5000, description="How many lines of transcript, counting from the end.")
    before: int | None = Field(None, ge=1, le=2**53, description="Only the lines before this `seq`.")
    longest: int | None = Field(
        None, ge=100, description="Cut each line of transcript to this many characters. `reply` stays whole."
    )


class Checked(ChatDetail):
    transcript: list[Line]
    earlier: bool = Field(description="The transcript has earlier lines: pass the first `seq` as `before`.")


class ReadLog(OneChat):
    before: int | None = Field(None, ge=1, le=2**53, description="Only the entries before this `seq`.")
    limit: int = Field(200, ge=1, le=2000)


class Page(Shape):
    entries: list[Entry]


class WatchChat(OneChat):
    after: int | None = Field(None, ge=0, le=2**53, description="The last `seq` that you have.")
    limit: int = Field(
        200, ge=0, le=2000, description="Without `after`: how many of the latest entries to send."
    )


class ChatUpdate(Shape):
    """Apply `entries` first: a reply, a pause or an end replaces the text and thinking streamed before
    it, and a result replaces its call's output. Then apply `deltas`."""

    chat: ChatDetail | None = Field(None, description="Set in the first update, and whenever it changes.")
    entries: list[Entry] = Field(default_factory=list)
    deltas: list[Delta] = Field(default_factory=list)
    after: int | None = Field(None, description="Set when a watch opens: the `seq` that `entries` follow.")
    resumed: bool = Field(
        False, description="Its machine is back, and `deltas` repeat all that has streamed."
    )
    gone: bool = Field(False, description="The chat was deleted. Nothing follows.")


class GetAttachment(OneChat):
    blob: str


class Blob(Shape):
    media_type: str
    data: str = Field(description="In base64.")


class ReadingOperations:
    def __init__(
        self, events: Events, projects: Projects, chats: Chats, log: Log, runner: Runner, views: Views
    ) -> None:
        self._events = events
        self._projects = projects
        self._chats = chats
        self._log = log
        self._runner = runner
        self._views = views

    @operation(ANYONE, reads=True)
    async def fleet(self, caller: Caller, given: ListChats) -> Fleet:
        """Every chat's state, last reply and error, in one read. Subagents are left out."""
        project = [(await self._projects.get(given.project)).project] if given.project else []
        found = self._chats.where(
            f"{'project = ? AND' * len(project)} archived = ? AND parent IS NULL ORDER BY updated DESC LIMIT ? OFFSET ?",
            *project,
            given.archived,
            given.limit + 1,
            given.offset,
        )
        return Fleet(
            chats=[self._views.row(chat) for chat in found[: given.limit]], more=len(found) > given.limit
        )

    @operation(ANYONE, target="chat", reads=True)
    async def check(self, caller: Caller, given: Check) -> Checked:
        """One chat in depth: its state, reply, to-dos and transcript. With `wait`, it answers as soon as the
        chat is no longer queued or running."""
        id = self._chats.get(given.chat).chat
        with self._events.subscribe(id, only=Change) as changes, suppress(TimeoutError):
            async with asyncio.timeout(given.wait):
                while given.wait and self._views.row(self._chats.get(id)).state in ("queued", "running"):
                    await changes.batch()
        groups = (list(lines_of([entry], longest_step=500)) for entry in self._log.standing(id, given.before))
        newest = list(islice(filter(None, groups), given.limit + 1))
        transcript = [line for group in reversed(newest[: given.limit]) for line in group]
        if given.longest:
            for line in transcript:
                line.text = head_and_tail(line.text, given.longest)
        return Checked(
            **dict(self._views.detail(self._chats.get(id))),
            transcript=transcript,
            earlier=len(newest) > given.limit,
        )

    @operation(ANYONE, target="chat", reads=True)
    def entries(self, caller: Caller, given: ReadLog) -> Page:
        """A page of a chat's log, oldest first: the latest entries, or those before a given one."""
        found = self._log.before(self._chats.get(given.chat).chat, given.before, given.limit)
        return Page(entries=[for_people(entry) for entry in found])

    @operation(ANYONE, target="chat", reads=True)
    def attachment(self, caller: Caller, given: GetAttachment) -> Blob:
        """The bytes of a message's attachment, or of an image in a tool's result."""
        media_type, data = self._log.blob(self._chats.get(given.chat).chat, given.blob)
        return Blob(media_type=media_type, data=base64.b64encode(data).decode())

    @operation(ANYONE, target="chat")
    async def watch_chat(self, caller: Caller, given: WatchChat) -> AsyncIterator[ChatUpdate]:
        """A chat as it stands, then each change. Pass `after` to go on with no gap and no repeat."""
        id = self._chats.get(given.chat).chat
        after = max(self._log.length(id) - given.limit, 0) if given.after is None else given.after
        while self._log.length(id) - after > _LONGEST_CATCH_UP:
            page = self._log.after(id, after, _LONGEST_CATCH_UP)
            after = page[-1].seq
            yield ChatUpdate(
                chat=self._views.detail(self._chats.get(id)), entries=list(map(for_people, page))
            )
        with self._events.subscribe(id) as events:
            live = self._runner.live.get(id)
            yield ChatUpdate(
                chat=self._views.detail(self._chats.get(id)),
                entries=[for_people(entry) for entry in self._log.after(id, after)],
                after=after,
                deltas=live.stream.so_far() if live else [],
            )
            while not (update := self._update(id, await events.batch())).gone:
                yield update
            yield update

    def _update(self, id: str, events: list[object]) -> ChatUpdate:
        update = ChatUpdate()
        for event in events:
            if isinstance(event, Delta):
                _merge(update.deltas, event)
            elif isinstance(event, Logged):
                update.entries.append(for_people(event))  # type: ignore[arg-type]
                if isinstance(event, ReplyEntry | PauseEntry | EndedEntry):
                    update.deltas = []
                elif isinstance(event, ResultEntry):
                    update.deltas = [delta for delta in update.deltas if delta.call != event.call]
        if any(isinstance(event, Change) for event in events):
            chat = self._chats.find(id)
            update.chat, update.gone = self._views.detail(chat) if chat else None, chat is None
        return update


def _merge(deltas: list[Delta], delta: Delta) -> None:
    if deltas and (deltas[-1].kind, deltas[-1].call) == (delta.kind, delta.call):
        before = deltas.pop()
        delta = delta if delta.kind == "output" else Delta(kind=delta.kind, text=before.text + delta.text)
    deltas.append(delta)
