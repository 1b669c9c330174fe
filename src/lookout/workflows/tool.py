"""The Workflow tool, offered only to chats whose projects have workflow files."""

from collections.abc import Iterator
from typing import Any, Literal

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.operations.router import Router
from lookout.projects.projects import Project, Projects
from lookout.system.errors import Refusal
from lookout.workflows.definition import files_of

_DESCRIPTION = (
    "The saved workflows of your projects: graphs of subagent steps. `run` one by `name`, with any `input`; it "
    "returns at once, and you are woken with its results. `status`, `stop` and `resume` take its `run` id."
)


class WorkflowArguments(Arguments):
    action: Literal["list", "run", "status", "stop", "resume"]
    name: str | None = None
    project: str | None = None
    input: str | None = None
    run: str | None = None


class WorkflowTool:
    def __init__(self, router: Router, projects: Projects, chats: Chats, roster: Roster) -> None:
        self._router = router
        self._projects = projects
        self._chats = chats
        self._roster = roster
        self._tool = Tool(
            "Workflow",
            _DESCRIPTION,
            WorkflowArguments,
            self._run,
            "changes",
            only_reads=lambda given: given.action in ("list", "status"),
        )

    def tools(self, chat: Chat) -> Iterator[Tool[Any]]:
        if not chat.parent and self._with_workflows(chat):
            yield self._tool

    def _with_workflows(self, chat: Chat) -> list[Project]:
        ids = self._roster.get(chat.agent).projects if chat.agent else [chat.project or ""]
        return [project for id in ids if (project := self._projects.find(id)) and files_of(project)]

    async def _run(self, given: WorkflowArguments, use: Use) -> Outcome:
        projects = self._with_workflows(self._chats.get(use.chat))
        if given.action == "list":
            lines = []
            for project in projects:
                for row in (await self._router.call(use.caller, "workflows", {"project": project.project}))[
                    "workflows"
                ]:
                    about = row["error"] or f"{row['description']} Steps: {', '.join(row['steps'])}.".strip()
                    lines.append(f"{row['workflow']} (project {project.name}): {about}")
            return Outcome("\n".join(lines))
        if given.action == "run":
            name = given.name or ""
            having = [each for each in projects if name in files_of(each)] or projects
            if len(having) != 1 and not given.project:
                raise Refusal(
                    "invalid_arguments", f"It isn't clear whose workflow {name!r} is.", "Give `project`."
                )
            payload = {
                "project": given.project or having[0].project,
                "workflow": name,
                "input": given.input or "",
            }
            run = await self._router.call(use.caller, "run_workflow", payload)
            return Outcome(
                f"Started the run {run['run']}. You will be woken when it ends.", {"run": run["run"]}
            )
        operation = {"status": "workflow_run", "stop": "stop_workflow", "resume": "resume_workflow"}[
            given.action
        ]
        run = await self._router.call(use.caller, operation, {"run": given.run or ""})
        steps = ", ".join(f"{step['step']} {step['state']}" for step in run["steps"])
        return Outcome(f"The run is {run['state']}. Its steps: {steps}.")
