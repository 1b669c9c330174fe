"""A chat as callers see it: a row for lists, and the detail for one that is open."""

from typing import Literal

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.entries import Attachment
from lookout.chats.inbox import Inbox
from lookout.chats.questions import Question, Questions
from lookout.chats.records import Chat, Problem, State, Todo
from lookout.chats.runner import Runner
from lookout.chats.seams import Seams
from lookout.chats.teamwork import Teamwork
from lookout.models.messages import Usage
from lookout.projects.projects import Mode, OnQuota
from lookout.store.database import Database
from lookout.system.shapes import Json, Shape, Time

LONGEST_ROW_REPLY = 500


class Shell(Shape):
    """A background command that is still running."""

    id: str
    command: str
    running_for: int = Field(description="Seconds.")
    watching: str | None = Field(None, description="The pattern that will wake the chat.")


class PullRequest(Shape):
    url: str
    number: int
    state: Literal["open", "draft", "merged", "closed"]
    checks: Literal["passing", "failing", "pending"] | None = Field(description="Null when it has none.")
    failing: list[str] = Field(description="The names of the checks that failed.")


class ChatWorktree(Shape):
    path: str
    branch: str
    base: str | None = Field(description="The branch, or `HEAD`, that it started from.")
    state: Literal["preparing", "ready", "removed"]
    kept: str | None = Field(description="Why archiving the chat left it.")
    pull_request: PullRequest | None


class Queued(Shape):
    id: str
    sender: Sender
    text: str
    attachments: list[Attachment]
    kept: bool = Field(
        description="It was waiting when the chat was stopped, and goes with the next message."
    )


class ChatRow(Shape):
    chat: str
    title: str
    state: State
    last_state: State | None = Field(
        None, description="While it is `unreachable`: what it was last known to be."
    )
    machine: str = Field("", description="The name of the machine that it runs on.")
    project: str | None
    agent: str | None
    parent: str | None
    lane: str | None
    started_by: Sender
    model: str | None
    running_on: str | None = Field(None, description="The fallback model that its latest turn is on, if any.")
    turn: int = Field(description="The number of its latest turn, from 1.")
    reply: str | None = Field(None, description="The last reply of a turn that is over. Lists cut it short.")
    result: Json | None = Field(None, description="The typed answer, when a schema was given.")
    result_error: str | None = Field(None, description="`schema` when the turn ended without a typed answer.")
    error: Problem | None = Field(None, description="Why the turn stopped, or why it waits.")
    until: Time | None = Field(None, description="When a waiting turn goes on by itself.")
    doing: str | None = Field(None, description="What it is doing while it runs, in a few plain words.")
    questions: list[Question] = Field(default_factory=list)
    shells: list[Shell] = Field(default_factory=list)
    worktree: ChatWorktree | None = None
    next: str | None = Field(None, description="What to do now, when there is something.")
    workflow_runs: int = Field(0, description="For a chat with no turn: the workflow runs that it hosted.")
    holds_mail: bool = Field(False, description="Its words go to no model that may train on them.")
    team: Teamwork = Field(default_factory=Teamwork)
    archived: bool
    unread: bool
    created: Time
    updated: Time


class ChatDetail(ChatRow):
    folder: str
    effort: str | None
    variant: str | None
    mode: Mode
    on_quota: OnQuota | None
    fallbacks: list[str] | None
    multitask: bool
    todos: list[Todo]
    usage: Usage
    read_to: int = Field(description="The `seq` of the last entry that the user has seen.")
    queued: list[Queued] = Field(description="Messages that the model has not read yet.")
    draft: str


class Views:
    def __init__(
        self, db: Database, chats: Chats, inbox: Inbox, questions: Questions, runner: Runner, seams: Seams
    ) -> None:
        self._db = db
        self._chats = chats
        self._inbox = inbox
        self._questions = questions
        self._runner = runner
        self._seams = seams

    def row(self, chat: Chat) -> ChatRow:
        fields = self._fields(chat)
        return ChatRow(**fields | {"reply": (fields.get("reply") or "")[:LONGEST_ROW_REPLY] or None})

    def detail(self, chat: Chat) -> ChatDetail:
        return ChatDetail(
            **self._fields(chat) | {"folder": str(self._chats.folder_of(chat))},
            queued=[Queued(**dict(each)) for each in self._inbox.waiting(chat.chat) if not each.notice],
            draft=self._db.kept.value("SELECT text FROM drafts WHERE chat = ?", chat.chat) or "",
        )

    def _fields(self, chat: Chat) -> Json:
        fields: Json = dict(vars(chat))
        fields |= {} if chat.state == "queued" else self._of_last_turn(chat)
        for describe in self._seams.describe:
            fields |= describe(chat)
        if fields.pop("background", False) and fields["state"] == "done":
            fields["state"] = "background"
        if fields["state"] == "question":
            fields["questions"] = self._questions.pending_in_family(chat)
        if problem := self._runner.unrecorded.get(chat.chat):
            fields |= {"state": "failed", "error": problem}
        return fields | {"next": _next(fields)}

    def _of_last_turn(self, chat: Chat) -> Json:
        turn = self._db.one(
            "SELECT ended, problem, until, reply, result, result_error FROM turns"
            " WHERE chat = ? ORDER BY number DESC LIMIT 1",
            chat.chat,
        )
        if not turn:
            return {}
        over = {name: turn[name] for name in ("reply", "result", "result_error")} if turn["ended"] else {}
        return {"error": turn["problem"] and Problem(**turn["problem"]), "until": turn["until"], **over}


def _next(fields: Json) -> str | None:
    if fields["state"] == "question":
        return "It waits for an answer: call `answer`."
    if problem := fields.get("error"):
        return "It goes on by itself." if fields.get("until") else str(problem.next)
    if fields.get("shells") and fields["state"] in ("done", "background"):
        return "A background command is still running. Its end wakes the chat for another turn."
    return None
