"""Listing, reading and cancelling subagents."""

from itertools import islice

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.log import Log
from lookout.chats.operations.inputs import ChatOrTask
from lookout.chats.runner import Runner
from lookout.chats.transcript import Line, lines_of
from lookout.chats.views import ChatRow, Views
from lookout.operations.caller import ANYONE, Caller
from lookout.operations.definition import Input, operation
from lookout.system.shapes import Shape


class ListTasks(Input):
    chat: str | None = Field(None, description="Only this chat's subagents.")
    agent: str | None = Field(None, description="Only this agent's, from any of its chats.")
    query: str = Field("", max_length=200, description="Only those whose title has these letters.")
    limit: int = Field(50, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class TaskRow(ChatRow):
    task: str = Field(description="The subagent's id, which is also its `chat`.")


class TaskList(Shape):
    tasks: list[TaskRow] = Field(description="Newest first.")
    more: bool


class ReadTask(ChatOrTask):
    task: str = Field(description="A subagent's id, from `tasks`.")
    limit: int = Field(40, ge=1, le=1000, description="How many entries, counting from the end.")


class TaskTranscript(TaskRow):
    transcript: list[Line]


class CancelTask(ChatOrTask):
    task: str | None = Field(None, description="One subagent. All of the chat's by default.")


class Cancelled(Shape):
    tasks: list[str]


class TaskOperations:
    def __init__(self, chats: Chats, log: Log, runner: Runner, views: Views, roster: Roster) -> None:
        self._chats = chats
        self._log = log
        self._runner = runner
        self._views = views
        self._roster = roster

    @operation(ANYONE, target="chat", reads=True)
    def tasks(self, caller: Caller, given: ListTasks) -> TaskList:
        """The subagents of a chat, of an agent, or of every machine."""
        found = self._chats.where(
            "parent NOT NULL AND parent = coalesce(?1, parent) AND (?2 IS NULL OR agent = ?2)"
            " AND instr(lower(title), lower(?3)) ORDER BY created DESC LIMIT ?4 OFFSET ?5",
            given.chat and self._chats.get(given.chat).chat,
            given.agent and self._roster.get(given.agent).agent,
            given.query.strip(),
            given.limit + 1,
            given.offset,
        )
        rows = [TaskRow(**dict(self._views.row(chat)), task=chat.chat) for chat in found[: given.limit]]
        return TaskList(tasks=rows, more=len(found) > given.limit)

    @operation(ANYONE, target="chat", reads=True)
    def task_transcript(self, caller: Caller, given: ReadTask) -> TaskTranscript:
        """A subagent's state, and the end of its transcript."""
        chat = self._chats.subagent(given.task, self._chats.get(given.chat))
        entries = list(islice(self._log.standing(chat.chat), given.limit))[::-1]
        return TaskTranscript(
            **dict(self._views.row(chat)),
            task=chat.chat,
            transcript=list(lines_of(entries, longest_step=500)),
        )

    @operation(ANYONE, target="chat")
    async def cancel_task(self, caller: Caller, given: CancelTask) -> Cancelled:
        """Stop a chat's subagents, or one of them. The chat itself goes on, and is told."""
        parent = self._chats.get(given.chat)
        chosen = [self._chats.subagent(given.task, parent)] if given.task else self._chats.family(parent)[1:]
        going = [chat for chat in chosen if self._chats.open_turn(chat.chat) or chat.state == "queued"]
        for chat in chosen if given.task else going:
            await self._runner.stop(chat, Sender.of(caller))
        return Cancelled(tasks=[chat.chat for chat in going])
