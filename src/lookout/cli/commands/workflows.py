"""Workflows: saved graphs of subagent steps."""

import json
from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import Project
from lookout.cli.client import call, watch
from lookout.cli.inputs import project_named, text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json, one_line
from lookout.cli.scheduling import At, Cron, Every, Zone, in_zone, required, schedule_of
from lookout.cli.tables import listing
from lookout.system.errors import Refusal

workflow = typer.Typer(
    help="Run and schedule the workflows in a project's .lookout/workflows.", no_args_is_help=True
)

Name = Annotated[str, typer.Argument(help="Its file's name, without .json.")]
Run = Annotated[str, typer.Argument(help="A run's id, from `lookout workflow list`.")]
Input = Annotated[str, typer.Option(metavar="TEXT", help="For its prompts' {{input}}; `-` reads stdin.")]
Detach = Annotated[bool, typer.Option("--detach", "-d", help="Don't wait for it.")]


def _call(operation: str, project: str | None, /, **fields: object) -> Json:
    ensure_host()
    return call(operation, project=project_named(project or "."), **fields)


def _step_line(step: Json) -> str:
    tasks = step["tasks"]
    counted = f" ({sum(task['state'] == 'done' for task in tasks)} of {len(tasks)})" * (len(tasks) > 1)
    reason = step["reason"] or next((task["reason"] for task in tasks if task["reason"]), None)
    if branches := [task["branch"] for task in tasks if task["branch"]]:
        counted += f", on {', '.join(branches)}"
    return f"{step['step']}: {step['state']}{counted}{f'. {one_line(reason)}' if reason else ''}"


def _results(run: Json) -> list[str]:
    """Those of the steps that no other needs."""
    needed = {name for step in run["steps"] for name in step["needs"]}
    results = [
        task["result"] for step in run["steps"] if step["step"] not in needed for task in step["tasks"]
    ]
    return [
        each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in results if each
    ]


def _follow(run: Json, detach: bool) -> None:
    if detach:
        output.result(run, f"Started. `lookout workflow show {run['run']}` says where it stands.")
        return
    said: set[str] = set()
    output.note(f"Run {run['run']}. It goes on if you leave.", "dim")
    for progress in watch("watch_workflow", run=run["run"]):
        run = progress
        for line in (_step_line(step) for step in run["steps"] if step["state"] != "waiting"):
            if line not in said:
                output.note(line, "dim")
                said.add(line)
        if run["state"] != "running":
            break
    output.result(run, "\n\n".join(_results(run)))
    if run["state"] != "done":
        output.note(run["reason"] or "It was stopped.", "red")
        output.note(f"`lookout workflow resume {run['run']}` goes on from there.")
        raise typer.Exit(1)


@workflow.command("list")
def list_(project: Project = None) -> None:
    """List a project's workflows, each with its latest run."""
    found = _call("workflows", project)
    rows = [
        (
            each["workflow"],
            "broken" if each["error"] else ", ".join(each["steps"]),
            each["words"] or "",
            next((f"{run['state']} {run['run']}" for run in each["runs"]), ""),
        )
        for each in found["workflows"]
    ]
    listing(
        found,
        ("name", "steps", "schedule", "latest run"),
        rows,
        f"No workflows. Save one in {found['folder']}.",
    )
    for each in () if output.wants_json() else found["workflows"]:
        if each["error"]:
            output.note(each["error"], "yellow")


@workflow.command()
def run(name: Name, input: Input = "", project: Project = None, detach: Detach = False) -> None:
    """Run a workflow, and print its results. Exits with 1 if a step fails."""
    _follow(_call("run_workflow", project, workflow=name, input=text_or_stdin(input)), detach)


@workflow.command()
def show(run: Run) -> None:
    """Print where each step of a run stands."""
    ensure_host()
    found = call("workflow_run", run=run)
    head = f"{found['workflow']}: {found['state']}. {found['reason'] or ''}".rstrip()
    output.result(
        found, "\n\n".join(["\n  ".join([head, *map(_step_line, found["steps"])]), *_results(found)])
    )


@workflow.command()
def stop(run: Run) -> None:
    """Stop a run. Its finished steps are kept."""
    ensure_host()
    found = call("stop_workflow", run=run)
    output.result(found, f"{found['workflow']} is {found['state']}.")


@workflow.command()
def resume(run: Run, detach: Detach = False) -> None:
    """Go on with a run that failed or was stopped."""
    ensure_host()
    _follow(call("resume_workflow", run=run), detach)


@workflow.command()
def schedule(
    name: Name,
    at: At = None,
    every: Every = None,
    cron: Cron = None,
    zone: Zone = None,
    input: Input = "",
    off: Annotated[bool, typer.Option("--off", help="Take it off its schedule.")] = False,
    project: Project = None,
) -> None:
    """Run a workflow on a schedule. A time that passes while Lookout is off is not made up."""
    when = schedule_of(at, every, cron, zone)
    if off and when:
        raise Refusal("invalid_input", "Both --off and a schedule were given.", "Give one.")
    fields = {"workflow": name, "schedule": None if off else required(when), "input": text_or_stdin(input)}
    found = _call("schedule_workflow", project, **fields)
    fires = [in_zone(each, found["schedule"].get("zone")) for each in found["fires"]]
    output.result(found, "\n".join([found["words"] or f"{found['workflow']} has no schedule.", *fires]))
