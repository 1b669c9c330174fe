"""A chat and a turn, as they are stored."""

from typing import Literal

from pydantic import Field

from lookout.chats.cause import Cause, Sender
from lookout.models.messages import Usage
from lookout.operations.caller import Caller
from lookout.projects.projects import Mode, OnQuota
from lookout.system.errors import Refusal
from lookout.system.shapes import Json, Shape, Time

Going = Literal["running", "question", "parked"]
Ending = Literal["done", "stopped", "failed", "quota", "held"]
State = Literal[
    "queued",
    "running",
    "background",
    "question",
    "quota",
    "parked",
    "held",
    "done",
    "stopped",
    "failed",
    "unreachable",
]


class Todo(Shape):
    text: str = Field(min_length=1, max_length=500)
    status: Literal["pending", "doing", "done"] = "pending"


class Problem(Shape):
    """Why a turn stopped or waits."""

    code: str
    message: str
    next: str
    words: str | None = Field(None, description="The provider's own words.")
    model: str | None = None
    resets_at: Time | None = None
    turn_only: bool = Field(False, description="Only this turn is held: other messages still start turns.")

    @classmethod
    def of(cls, refusal: Refusal) -> "Problem":
        return cls(code=refusal.code, message=refusal.message, next=refusal.next)


class Chat(Shape):
    chat: str
    project: str | None = None
    agent: str | None = None
    """The agent that speaks in this chat."""
    parent: str | None = None
    """Set on a subagent."""
    folder: str
    """Relative to the state folder when it lies inside it, so that an agent can move."""
    title: str
    title_tries: int = 0
    """How many more times Lookout may try to title it."""
    lane: str | None = None
    started_by: Sender
    payer: str | None = None
    model: str | None = None
    """None until its first step, if nobody picked one."""
    effort: str | None = None
    variant: str | None = None
    mode: Mode = "auto"
    on_quota: OnQuota | None = None
    """What it does when its model's plan is spent. None leaves that to its parent, agent or project."""
    fallbacks: list[str] | None = None
    multitask: bool = True
    answer_schema: Json | None = None
    state: State = "done"
    turn: int = 0
    todos: list[Todo] = Field(default_factory=list)
    usage: Usage = Field(default_factory=Usage)
    archived: bool = False
    unread: bool = False
    read_to: int = 0
    created: Time = 0
    updated: Time = 0

    @property
    def caller(self) -> Caller:
        """Who this chat is, when its tools or its shell call an operation."""
        return Caller(
            kind="agent" if self.agent else "chat", name=self.title, chat=self.chat, agent=self.agent
        )


class FarChat(Chat):
    """Stands in for a chat of another machine, with what is known of it here."""

    machine: str
    """That machine's id."""
    machine_name: str = ""
    online: bool = True
    labels: list[str] = Field(default_factory=list)
    projects: list[str] = Field(default_factory=list)
    """For the chat that a call comes from: this machine's projects that its agent works on."""
    cause: Cause | None = None
    """For the chat that a call comes from: that of its turn."""


class Turn(Shape):
    """One row for the whole of a turn, across attempts, waits, questions and restarts."""

    chat: str
    number: int
    state: Going | Ending
    sender: Sender
    cause: Cause
    started: Time
    ended: Time | None = None
    problem: Problem | None = None
    until: Time | None = None
    """When a waiting turn goes on by itself."""
    reply: str | None = None
    result: Json | None = None
    result_error: str | None = None
    usage: Usage = Field(default_factory=Usage)
    failures: int = 0
    """Failed requests in a row."""
    resumes: int = 0
    """Restarts since its last finished step."""


class Halt(Exception):
    """Raised anywhere in a turn to end it in `state`; or, when that is `running` or `parked`, to set it
    aside until `until` or until something resumes it."""

    def __init__(
        self,
        state: Ending | Literal["running", "parked"],
        problem: Problem | None = None,
        until: float | None = None,
    ) -> None:
        super().__init__(problem.message if problem else state)
        self.state = state
        self.problem = problem
        self.until = until
