"""A run's progress, as callers see it."""

from typing import Any

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.system.shapes import Shape, Time
from lookout.workflows.definition import as_text
from lookout.workflows.records import (
    WHOLE_STEP,
    Origin,
    Runs,
    RunState,
    StoredRun,
    StoredTask,
    TaskState,
    state_of,
)

_WAITS = {
    "question": "Waiting for you",
    "parked": "Waiting for its plan",
    "queued": "In line",
    "held": "Held",
}


class TaskProgress(Shape):
    item: str | None = Field(description="Its item, for a step that runs for each of a list.")
    state: TaskState
    chat: str | None = Field(description="Its subagent.")
    result: Any
    branch: str | None = Field(description="Where its changes are, if it had a worktree.")
    reason: str | None = Field(description="Why it failed, or what it waits for.")


class StepProgress(Shape):
    step: str
    needs: list[str]
    state: TaskState
    reason: str | None = Field(description="Why it could not be laid out.")
    tasks: list[TaskProgress]


class WorkflowRunRow(Shape):
    run: str
    workflow: str
    project: str
    chat: str = Field(description="Its host chat.")
    origin: Origin
    input: str
    state: RunState
    reason: str | None
    started: Time
    ended: Time | None


class WorkflowRun(WorkflowRunRow):
    steps: list[StepProgress]


class Progress:
    def __init__(self, chats: Chats, runs: Runs) -> None:
        self._chats = chats
        self._runs = runs

    def of(self, run: StoredRun) -> WorkflowRun:
        workflow, tasks, steps = run.definition, self._runs.tasks(run), []
        for step in workflow.steps if workflow else ():
            own = [task for task in tasks if task.step == step.id]
            state = state_of(own)
            steps.append(
                StepProgress(
                    step=step.id,
                    needs=workflow.needs_of(step) if workflow else [],
                    state="stopped" if state == "running" and run.state != "running" else state,
                    reason=next((task.reason for task in own if task.number == WHOLE_STEP), None),
                    tasks=[
                        self._task(task, step.each is not None) for task in own if task.number != WHOLE_STEP
                    ],
                )
            )
        return WorkflowRun(**dict(run), steps=steps)

    def _task(self, task: StoredTask, has_item: bool) -> TaskProgress:
        subagent = self._chats.find(task.subagent) if task.subagent and task.state == "running" else None
        return TaskProgress(
            item=as_text(task.item)[:200] if has_item else None,
            state=task.state,
            chat=task.subagent,
            result=task.result,
            branch=task.branch,
            reason=_WAITS.get(subagent.state) if subagent else task.reason,
        )
