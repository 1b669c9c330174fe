"""Listing, running, following and scheduling workflows."""

import asyncio
from collections.abc import AsyncIterator

from pydantic import Field

from lookout.chats.answers import check_schema
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.runner import Runner
from lookout.chats.tuning import Tuning
from lookout.chats.turns import Turns
from lookout.operations.caller import ANYONE, ONLY_YOU, Caller
from lookout.operations.definition import Commit, Input, operation
from lookout.projects.projects import Project, Projects
from lookout.routines.schedule import Schedule, Timetable
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.store.zone import user_zone
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape, Time
from lookout.workflows import definition
from lookout.workflows.definition import Workflow
from lookout.workflows.engine import Engine
from lookout.workflows.hosting import Hosting
from lookout.workflows.records import Runs, StoredRun
from lookout.workflows.scheduling import Scheduled, Scheduling
from lookout.workflows.views import Progress, WorkflowRun, WorkflowRunRow

FLOOR = 15
RUNS_LISTED = 20


class ListWorkflows(Input):
    project: str = Field(description="By name, id or folder.")


class OneWorkflow(ListWorkflows):
    workflow: str = Field(description="Its file's name, without `.json`.")


class RunWorkflow(OneWorkflow):
    input: str = Field("", max_length=20_000, description="Text for its prompts' `{{input}}`.")


class ScheduleWorkflow(RunWorkflow):
    schedule: Schedule | None = Field(description="Null takes it off its schedule.")


class OneRun(Input):
    run: str


class WorkflowRow(Shape):
    workflow: str
    description: str = ""
    steps: list[str] = Field(default_factory=list)
    error: str | None = Field(None, description="Why its file can't be used.")
    schedule: Schedule | None = None
    words: str | None = None
    fires: list[Time] = Field(default_factory=list)
    input: str = Field("", description="What its scheduled runs start with.")
    runs: list[WorkflowRunRow] = Field(description="The latest, newest first.")


class WorkflowList(Shape):
    folder: str = Field(description="Where this project's workflow files go.")
    workflows: list[WorkflowRow]


class WorkflowOperations:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        redactor: Redactor,
        projects: Projects,
        turns: Turns,
        tuning: Tuning,
        runs: Runs,
        hosting: Hosting,
        engine: Engine,
        scheduling: Scheduling,
        progress: Progress,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._redactor = redactor
        self._projects = projects
        self._turns = turns
        self._tuning = tuning
        self._runs = runs
        self._hosting = hosting
        self._engine = engine
        self._scheduling = scheduling
        self._progress = progress

    @operation(ANYONE, target="project", reads=True)
    async def workflows(self, caller: Caller, given: ListWorkflows) -> WorkflowList:
        """A project's workflows, each with its schedule and its latest runs. A broken file is listed with its error."""
        project = await self._projects.get(given.project)
        names = sorted({*definition.files_of(project), *self._scheduling.of(project.project)})
        rows = [self._row(project, name) for name in names]
        return WorkflowList(folder=str(definition.folder_of(project)), workflows=rows)

    @operation(ANYONE, target="project")
    async def run_workflow(self, caller: Caller, given: RunWorkflow) -> Commit[WorkflowRun]:
        """Start a run, and answer at once. A model that starts one is woken with its results."""
        project = await self._project(caller, given.project)
        name = definition.name_in(project, given.workflow)
        workflow = await self._checked(project, name)

        def commit() -> WorkflowRun:
            host = self._hosting.host_for(caller, project, name)
            if any((run.chat, run.workflow) == (host.chat, name) for run in self._runs.going(host.chat)):
                raise Refusal(
                    "workflow_busy", f"{name} is already running there.", "Wait for it, or stop it."
                )
            run = StoredRun(
                chat=host.chat,
                project=project.project,
                workflow=name,
                definition=workflow,
                input=self._redactor.text(given.input),
                origin="model" if caller.is_model else "hand",
                cause=self._turns.cause_for(caller, host),
                reports_to=caller.chat,
                started=self._clock.now(),
            )
            return self._progress.of(self._engine.begin(run))

        return commit

    @operation(ONLY_YOU, target="project")
    async def schedule_workflow(self, caller: Caller, given: ScheduleWorkflow) -> Commit[WorkflowRow]:
        """Run a workflow on a schedule, or stop doing so. A time that passes while Lookout is off is not made up."""
        project = await self._project(caller, given.project)
        scheduled = self._scheduling.of(project.project).get(given.workflow)
        name = scheduled.workflow if scheduled else definition.name_in(project, given.workflow)
        if given.schedule:
            await self._checked(project, name)

        def commit() -> WorkflowRow:
            if before := self._scheduling.of(project.project).get(name):
                self._scheduling.clear(before)
            if given.schedule:
                table = Timetable.of(given.schedule, user_zone(self._settings), self._clock.now())
                table.keep_to(FLOOR, "Space its times out.")
                if (next := table.next(self._clock.now())) is None:
                    move = "Give an agent a webhook routine that runs it."
                    raise Refusal("invalid_input", "A webhook can't start a workflow by itself.", move)
                host, input = self._hosting.host_for(caller, project, name), self._redactor.text(given.input)
                self._scheduling.set(
                    Scheduled(
                        chat=host.chat,
                        project=project.project,
                        workflow=name,
                        timetable=table,
                        input=input,
                        next=next,
                    )
                )
            return self._row(project, name)

        return commit

    async def _project(self, caller: Caller, named: str) -> Project:
        """A folder that is no project yet becomes one."""
        return self._projects.ensure(await self._projects.locate(named, caller))

    async def _checked(self, project: Project, name: str) -> Workflow:
        """A mistake in the last step is found before the first has cost anything."""
        workflow = definition.read(project, name)
        for step in workflow.steps:
            try:
                await check_schema(step.result)
                await self._tuning.checked({"model": step.model or workflow.model})
            except Refusal as refusal:
                cause = refusal.message.replace("`schema`", "its result")
                raise Refusal(
                    refusal.code, f"In the step {step.id} of {name}: {cause}", refusal.next
                ) from None
        return workflow

    def _row(self, project: Project, name: str) -> WorkflowRow:
        runs = [WorkflowRunRow(**dict(run)) for run in self._runs.of(project.project, name, RUNS_LISTED)]
        row = WorkflowRow(workflow=name, runs=runs)
        try:
            workflow = definition.read(project, name)
            row.description, row.steps = workflow.description, [step.id for step in workflow.steps]
        except Refusal as refusal:
            row.error = f"{refusal.message.removeprefix(f'{definition.folder_of(project)}/')} {refusal.next}"
        if scheduled := self._scheduling.of(project.project).get(name):
            table = scheduled.timetable
            row.schedule, row.words, row.input = table.schedule, table.words(), scheduled.input
            row.fires = table.upcoming(self._clock.now(), 3)
        return row


class RunOperations:
    def __init__(
        self, events: Events, chats: Chats, runner: Runner, runs: Runs, engine: Engine, progress: Progress
    ) -> None:
        self._events = events
        self._chats = chats
        self._runner = runner
        self._runs = runs
        self._engine = engine
        self._progress = progress

    @operation(ANYONE, reads=True)
    def workflow_run(self, caller: Caller, given: OneRun) -> WorkflowRun:
        """Where each step of a run stands, with the results so far."""
        return self._progress.of(self._runs.get(given.run))

    @operation(ANYONE)
    async def watch_workflow(self, caller: Caller, given: OneRun) -> AsyncIterator[WorkflowRun]:
        """A run's progress: now, and again at each change."""
        with self._events.subscribe(given.run) as changes:
            while True:
                yield self._progress.of(self._runs.get(given.run))
                await changes.batch()

    @operation(ANYONE)
    async def stop_workflow(self, caller: Caller, given: OneRun) -> WorkflowRun:
        """Stop a run and its subagents. Its finished steps are kept."""
        run = self._own(caller, given)
        self._engine.stop(run)
        at_work = [task.subagent for task in self._runs.tasks(run) if task.subagent and task.state != "done"]
        chats = filter(None, map(self._chats.find, at_work))
        await asyncio.gather(*(self._runner.stop(chat, Sender.of(caller)) for chat in chats))
        return self.workflow_run(caller, given)

    @operation(ANYONE)
    def resume_workflow(self, caller: Caller, given: OneRun) -> WorkflowRun:
        """Go on with a run that failed or was stopped. Finished steps don't run again."""
        run = self._own(caller, given)
        if run.state not in ("failed", "stopped") or run.definition is None:
            raise Refusal(
                "nothing_to_resume", "That run has no unfinished step to go on with.", "Start a new run."
            )
        return self._progress.of(self._engine.resume(run))

    def _own(self, caller: Caller, given: OneRun) -> StoredRun:
        run = self._runs.get(given.run)
        if caller.is_model and (caller.chat is None or caller.chat != run.reports_to):
            raise Refusal(
                "not_allowed", "A model can stop or resume only the runs that it started.", "Ask the user."
            )
        return run
