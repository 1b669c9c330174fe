"""A routine and its runs, as they are stored."""

from typing import Literal

from pydantic import ConfigDict, Field

from lookout.chats.cause import Sender
from lookout.models.messages import Usage
from lookout.projects.projects import Mode
from lookout.routines.schedule import Timetable
from lookout.system.ids import new_id
from lookout.system.shapes import Json, Shape, Time

When = Literal["changes", "output", "succeeds", "fails"]
RunsIn = Literal["chat", "own"]
Missed = Literal["run", "skip"]
RunState = Literal["checking", "waiting", "running", "ran", "failed", "stopped", "quiet", "skipped", "missed"]

OPEN: tuple[RunState, ...] = ("checking", "waiting", "running")
FIRED: tuple[RunState, ...] = ("ran", "failed", "stopped")
LOST: tuple[RunState, ...] = ("skipped", "missed")
LANE = "routine:"
"""With the routine's id, the lane of its own chat."""


class CheckFirst(Shape):
    model_config = ConfigDict(extra="forbid")

    command: str = Field(min_length=1, max_length=10_000)
    when: When = Field(
        description="The prompt runs when the output `changes`, when there is any `output`, or when the command "
        "`succeeds` or `fails`."
    )


class Routine(Shape):
    routine: str
    agent: str | None
    chat: str | None
    """Its owner, when that is a chat and not an agent."""
    name: str
    prompt: str
    labels: list[str] = Field(default_factory=list)
    """What the models that wrote it had read. Its prompt is followed, so it is never `untrusted`."""
    timetable: Timetable
    runs_in: RunsIn = "chat"
    missed: Missed = "run"
    paused: bool = False
    next: float | None = None
    """The first due time that is not on record yet."""
    check_first: CheckFirst | None = None
    check_mode: Mode | None = None
    """The mode of the model that wrote the check, which doesn't run in a stricter one. None for a person."""
    printed: str | None = None
    """By the latest check."""
    digest: str | None = None
    """Of the output that the agent last saw."""
    breaks: int = 0
    """Broken checks in a row."""
    broken: str | None = None
    failing: bool = False
    skips: int = 0
    """Times skipped or missed since it last fired."""
    follows: Json = Field(default_factory=dict)
    """The settings of the agent's chat that its own chat last took on."""
    old_secret_until: float | None = None
    request: str | None = None
    created: float = 0

    @property
    def is_webhook(self) -> bool:
        return self.timetable.schedule.webhook is not None

    @property
    def sender(self) -> Sender:
        return Sender(kind="routine", name=self.name, agent=self.agent)

    @property
    def tag(self) -> Json:
        """What every row in a chat says of the routine that it is about."""
        return {"routine": self.routine, "name": self.name, "agent": self.agent}


class Run(Shape):
    """What became of a due time, of a stretch of them that met one fate, or of a batch of events."""

    run: str = Field(default_factory=new_id)
    origin: Literal["schedule", "webhook", "hand"] = "schedule"
    state: RunState = Field(description="`quiet`: its check found nothing.")
    reason: str | None = Field(None, description="Why it failed, was skipped or was missed.")
    due: Time
    last_due: Time
    times: int = Field(1, description="How many due times it stands for, from `due` to `lastDue`.")
    late: bool = False
    attempt: int = Field(0, description="0 for the run itself, then 1 and up for each further try.")
    events: int = 0
    printed: str | None = Field(None, description="What its check printed.")
    in_chat: str | None = None
    turn: int | None = None
    nothing_to_report: bool = False
    usage: Usage = Field(default_factory=Usage)
    ended: Time | None = None


class StoredRun(Run):
    routine: str
    agent: str | None
    chat: str | None
    was_unread: bool = False
    told: bool = True
    """False until the model has heard that it was skipped or missed."""

    @classmethod
    def of(cls, routine: Routine, due: float, state: RunState, **fields: object) -> "StoredRun":
        owned = {"routine": routine.routine, "agent": routine.agent, "chat": routine.chat}
        return cls.model_validate({"due": due, "last_due": due, "state": state, **owned, **fields})
