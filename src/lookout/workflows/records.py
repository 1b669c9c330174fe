"""A workflow's runs and their tasks: one task for each subagent of a step. Where a run stands is read from these."""

import json
from collections.abc import Collection
from typing import Any, Literal

from pydantic import Field

from lookout.chats.cause import Cause
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Json, Shape
from lookout.workflows.definition import Step, Workflow

RunState = Literal["running", "done", "failed", "stopped", "missed", "skipped"]
TaskState = Literal["waiting", "running", "done", "failed", "stopped"]
Origin = Literal["hand", "model", "schedule"]
WHOLE_STEP = -1
"""The number of the task that stands for a step with no subagent: its list was empty, or could not be read."""


class StoredRun(Shape):
    run: str = Field(default_factory=new_id)
    chat: str
    project: str
    workflow: str
    definition: Workflow | None = None
    input: str = ""
    origin: Origin
    cause: Cause
    reports_to: str | None = None
    """The chat of the model that started it."""
    state: RunState = "running"
    reason: str | None = None
    started: float
    ended: float | None = None


class StoredTask(Shape):
    run: str
    step: str
    number: int
    chat: str
    item: Any = None
    attempt: int = 0
    state: TaskState = "waiting"
    subagent: str | None = None
    result: Any = None
    reason: str | None = None
    branch: str | None = None
    """Of its worktree, once it is done."""


def state_of(tasks: list[StoredTask]) -> TaskState:
    """A step's, from its tasks."""
    states = {task.state for task in tasks}
    if "running" in states or {"waiting", "done"} <= states:
        return "running"
    ranked: tuple[TaskState, ...] = ("failed", "stopped", "waiting", "done")
    return next((state for state in ranked if state in states), "waiting")


def results_of(steps: list[Step], tasks: list[StoredTask]) -> Json:
    """What each finished step gave: for one that ran for each item, a list."""
    results = {}
    for step in steps:
        own = [task for task in tasks if task.step == step.id]
        if state_of(own) == "done":
            given = [task.result for task in own if task.number != WHOLE_STEP]
            results[step.id] = given[0] if step.each is None else given
    return results


def branches_of(steps: Collection[str], tasks: list[StoredTask]) -> list[str]:
    """A line for each of these steps that worked in worktrees, since its changes are nowhere else."""
    found = {step: [task.branch for task in tasks if task.step == step and task.branch] for step in steps}
    return [
        f"The step {step} worked in git worktrees, on these branches: {', '.join(branches)}."
        for step, branches in found.items()
        if branches
    ]


class Runs:
    def __init__(self, db: Database, events: Events) -> None:
        self._db = db
        self._events = events

    def find(self, id: str) -> StoredRun | None:
        return next(iter(self.where("run = ?", id)), None)

    def get(self, id: str) -> StoredRun:
        if run := self.find(id):
            return run
        raise Refusal(
            "unknown_run", f"There is no workflow run {id[:100]!r}.", "`lookout workflow list` shows them."
        )

    def where(self, condition: str, *values: object) -> list[StoredRun]:
        return [
            StoredRun(**row)
            for row in self._db.all(f"SELECT * FROM workflow_runs WHERE {condition}", *values)
        ]

    def of(self, project: str, workflow: str, limit: int) -> list[StoredRun]:
        """Newest first."""
        return self.where(
            "project = ? AND workflow = ? ORDER BY rowid DESC LIMIT ?", project, workflow, limit
        )

    def going(self, chat: str) -> list[StoredRun]:
        """Those that it hosts, or waits for."""
        if not self._db.kept.one("SELECT 1 FROM workflow_runs WHERE state = 'running' LIMIT 1"):
            return []
        return self.where("state = 'running' AND ?1 IN (chat, reports_to)", chat)

    def hosted(self, chat: str) -> int:
        return int(
            self._db.value("SELECT count(*) FROM workflow_runs WHERE chat = ? AND definition NOT NULL", chat)
        )

    def add(self, run: StoredRun) -> StoredRun:
        self._db.insert("workflow_runs", dict(run))
        return self.change(run)

    def change(self, run: StoredRun, **changes: object) -> StoredRun:
        self._db.update("workflow_runs", {"run": run.run}, changes)
        self._events.changed("workflow", run.run)
        for chat in filter(None, (run.chat, run.reports_to)):
            self._events.changed("chat", chat)
        return run.model_copy(update=changes)

    def tasks(self, run: StoredRun) -> list[StoredTask]:
        rows = self._db.all("SELECT * FROM workflow_tasks WHERE run = ? ORDER BY step, number", run.run)
        return [StoredTask(**row) for row in rows]

    def task_of(self, subagent: str) -> StoredTask | None:
        row = self._db.one("SELECT * FROM workflow_tasks WHERE subagent = ?", subagent)
        return StoredTask(**row) if row else None

    def save(self, task: StoredTask, **changes: object) -> None:
        task = task.model_copy(update=changes)
        row = dict(task) | {"item": json.dumps(task.item), "result": json.dumps(task.result)}
        self._db.insert("workflow_tasks", row, replace=True)
        self._events.changed("workflow", task.run)

    def forget(self, task: StoredTask) -> None:
        sql = "DELETE FROM workflow_tasks WHERE run = ? AND step = ? AND number = ?"
        self._db.run(sql, task.run, task.step, task.number)
