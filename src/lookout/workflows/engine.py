"""Moves a run along. All that it knows is in the store, so a restart is one more occasion to look at a run.

A task's end is recorded in the transaction that ends its subagent's turn, and a subagent is started under a
key of its task's, so no step is lost and none runs twice.
"""

import asyncio
import logging
from weakref import WeakValueDictionary

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.chats.views import Views
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal, explain
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks
from lookout.teams.subagents import Subagents
from lookout.workflows.definition import Step, as_text
from lookout.workflows.news import News
from lookout.workflows.records import (
    WHOLE_STEP,
    Runs,
    RunState,
    StoredRun,
    StoredTask,
    branches_of,
    results_of,
)

logger = logging.getLogger(__name__)

MOST_TASKS = 300
"""In one run. It bounds what a file can spend while nobody watches."""


class _Overtaken(Exception):
    """The run was stopped while a subagent was being made ready."""


class Engine:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        tasks: Tasks,
        chats: Chats,
        views: Views,
        subagents: Subagents,
        runs: Runs,
        news: News,
    ) -> None:
        self._db = db
        self._clock = clock
        self._tasks = tasks
        self._chats = chats
        self._views = views
        self._subagents = subagents
        self._runs = runs
        self._news = news
        self._moving: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def begin(self, run: StoredRun) -> StoredRun:
        self._news.began(self._runs.add(run))
        self._move(run)
        return run

    def recover(self) -> None:
        for run in self._runs.where("state = 'running'"):
            self._move(run)

    def resume(self, run: StoredRun) -> StoredRun:
        """Go on with a run that ended short. Finished tasks stay finished; the others get new subagents."""
        for task in self._runs.tasks(run):
            if task.state in ("failed", "stopped") and not self._is_at_work(task):
                if task.number == WHOLE_STEP:
                    self._runs.forget(task)
                else:
                    self._runs.save(
                        task, state="waiting", attempt=task.attempt + 1, subagent=None, reason=None
                    )
        return self._revive(run)

    def end(self, run: StoredRun, state: RunState, reason: str | None = None) -> StoredRun:
        run = self._runs.change(run, state=state, reason=reason, ended=self._clock.now())
        self._news.ended(run, self._runs.tasks(run))
        return run

    def stop(self, run: StoredRun) -> None:
        """Start nothing more of it."""
        if run.state == "running":
            with self._db.transaction():
                self.end(run, "stopped")

    async def stopping(self, chat: Chat) -> None:
        """Stopping a host chat stops its runs. Its subagents are stopped with it."""
        for run in self._runs.going(chat.chat):
            if run.chat == chat.chat:
                self.stop(run)

    def stopped(self, chat: Chat) -> None:
        """A subagent that was still in line has no turn to end."""
        task = self._runs.task_of(chat.chat) if chat.parent else None
        if task and task.state == "running" and not self._chats.open_turn(chat.chat):
            self._runs.save(task, state="stopped")
            self._move(self._runs.get(task.run))

    def settled(self, chat: Chat, turn: Turn) -> None:
        """A subagent that is retried by hand, or goes on after a pause, brings its run back when it finishes."""
        task = self._runs.task_of(chat.chat) if chat.parent else None
        if task is None or task.state == "done":
            return
        run = self._runs.get(task.run)
        if turn.state == "stopped":
            self._runs.save(task, state="stopped")
        elif turn.state != "done" or turn.result_error:
            reason = turn.problem.message if turn.problem else "It ended without submitting its result."
            self._runs.save(task, state="failed", reason=reason)
        else:
            result = turn.reply or "" if chat.answer_schema is None else turn.result
            worktree = self._views.row(chat).worktree
            self._runs.save(
                task, state="done", result=result, reason=None, branch=worktree and worktree.branch
            )
            self._news.shows_words_of(run, chat.chat)
            run = run if run.state == "running" else self._revive(run)
        self._move(run)

    def stirred(self, chat: Chat, turn: Turn) -> None:
        """A subagent's wait shows in its run's progress."""
        if task := self._runs.task_of(chat.chat) if chat.parent else None:
            self._runs.save(task)

    def describe(self, chat: Chat) -> Json:
        fields: Json = {"background": True} if chat.state == "done" and self._runs.going(chat.chat) else {}
        if chat.turn or not (hosted := self._runs.hosted(chat.chat)):
            return fields
        # With no reply of its own, a host chat would read as plainly done after a run that wasn't.
        for run in self._runs.where(
            "chat = ? AND state NOT IN ('missed', 'skipped') ORDER BY rowid DESC LIMIT 1", chat.chat
        ):
            if run.state in ("failed", "stopped"):
                fields["reply"] = run.reason or "Its last run was stopped."
        return fields | {"workflow_runs": hosted}

    def _revive(self, run: StoredRun) -> StoredRun:
        run = self._runs.change(run, state="running", reason=None, ended=None)
        self._move(run)
        return run

    def _move(self, run: StoredRun) -> None:
        self._db.after_commit(lambda: self._tasks.spawn(self._advance(run.run)))

    async def _advance(self, id: str) -> None:
        async with self._moving.setdefault(id, asyncio.Lock()):
            while (run := self._runs.find(id)) and run.state == "running":
                with self._db.transaction():
                    task = self._next_task(run)
                if task is None:
                    return
                await self._start(run, task)

    def _next_task(self, run: StoredRun) -> StoredTask | None:
        """Lay out the steps whose needs are met, and pick a task to start. With nothing left, end the run."""
        workflow = run.definition
        assert workflow
        while step := self._ready_step(run):
            self._lay_out(run, step)
        tasks = self._runs.tasks(run)
        at_work = sum(map(self._is_at_work, tasks))
        waiting = [
            task
            for step in workflow.steps
            for task in tasks
            if (task.step, task.state) == (step.id, "waiting")
        ]
        if waiting or at_work:
            return waiting[0] if waiting and at_work < workflow.parallel else None
        if failed := next((task for task in tasks if task.state == "failed"), None):
            self.end(run, "failed", f"The step {failed.step} failed: {failed.reason}")
        else:
            self.end(run, "done" if all(task.state == "done" for task in tasks) else "stopped")
        return None

    def _ready_step(self, run: StoredRun) -> Step | None:
        workflow, tasks = run.definition, self._runs.tasks(run)
        assert workflow
        done, begun = results_of(workflow.steps, tasks).keys(), {task.step for task in tasks}
        return next(
            (each for each in workflow.steps if each.id not in begun and done >= {*workflow.needs_of(each)}),
            None,
        )

    def _lay_out(self, run: StoredRun, step: Step) -> None:
        assert run.definition
        whole = StoredTask(run=run.run, step=step.id, number=WHOLE_STEP, chat=run.chat)
        try:
            items = run.definition.items_of(step, results_of(run.definition.steps, self._runs.tasks(run)))
        except Refusal as refusal:
            self._runs.save(whole, state="failed", reason=f"{refusal.message} {refusal.next}")
            return
        if (total := len(self._runs.tasks(run)) + len(items)) > MOST_TASKS:
            reason = f"It would bring the run to {total} subagents, and a run has at most {MOST_TASKS}."
            self._runs.save(whole, state="failed", reason=reason)
            return
        for number, item in enumerate(items):
            self._runs.save(whole, number=number, item=item)
        if not items:
            self._runs.save(whole, state="done")

    async def _start(self, run: StoredRun, task: StoredTask) -> None:
        workflow = run.definition
        assert workflow
        step = next(each for each in workflow.steps if each.id == task.step)

        def started(subagent: Chat) -> None:
            if self._runs.get(run.run).state != "running":
                raise _Overtaken
            self._runs.save(task, state="running", subagent=subagent.chat)

        try:
            tasks = self._runs.tasks(run)
            prompt = workflow.prompt_of(step, results_of(workflow.steps, tasks), run.input, task.item)
            await self._subagents.start(
                self._chats.get(run.chat),
                "\n\n".join([prompt, *branches_of(workflow.needs_of(step), tasks)]),
                cause=run.cause,
                key=f"{run.run} {task.step} {task.number} {task.attempt}",
                title=step.id if step.each is None else f"{step.id}: {as_text(task.item)}",
                model=step.model or workflow.model,
                schema=step.result,
                worktree=step.worktree,
                labels=self._news.labels_of(run, tasks),
                also=started,
            )
        except _Overtaken:
            pass
        except Exception as error:
            if not isinstance(error, Refusal):
                logger.exception("The step %s of %s could not start", step.id, run.workflow)
            refusal = explain(error)
            if self._runs.find(run.run):
                self._runs.save(task, state="failed", reason=f"{refusal.message} {refusal.next}")

    def _is_at_work(self, task: StoredTask) -> bool:
        """By its subagent, whose turn may have been reopened since the task ended, or which may be gone."""
        if task.subagent is None or task.state == "done":
            return False
        if self._chats.find(task.subagent) is None:
            return False
        return task.state == "running" or self._chats.open_turn(task.subagent) is not None
