"""Projects: the folders that chats work in."""

from pathlib import Path
from typing import Annotated

import typer

from lookout.cli import completing, output
from lookout.cli.arguments import Effort, Mode, Model, Yes, confirm, given, settings
from lookout.cli.client import call
from lookout.cli.inputs import absolute, project_named
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing, with_machines
from lookout.cli.wording import tuning, with_fates

project = typer.Typer(help="Add and manage the folders that chats work in.")

Named = Annotated[str, typer.Argument(help="Its name, id or folder.", autocompletion=completing.projects)]
Name = Annotated[str | None, typer.Option("--name", metavar="NAME", help="What to call it.")]


def _create(**fields: object) -> None:
    ensure_host()
    made = call("create_project", **given(**fields))
    output.result(made, f"The project {made['name']} is at {made['folder']}")
    folder = fields.get("folder")
    if isinstance(folder, str) and Path(folder).resolve() != Path(made["folder"]) and not output.wants_json():
        output.note(
            f"{folder} belongs to that project's repository. A chat that you start there works there."
        )


def _find(named: str) -> Json:
    ensure_host()
    found: Json = call("projects", project=project_named(named or "."))["projects"][0]
    return found


@project.command()
def add(folder: Annotated[str, typer.Argument(help="A folder.")] = ".", name: Name = None) -> None:
    """Add a folder as a project."""
    _create(folder=absolute(folder), name=name)


@project.command()
def clone(
    url: Annotated[str, typer.Argument(help="A git repository's address.")],
    folder: Annotated[
        str | None, typer.Argument(help="Where it goes; Lookout's own folder by default.")
    ] = None,
    name: Name = None,
) -> None:
    """Clone a repository, and add it as a project."""
    local = url and ":" not in url and Path(url).exists()
    _create(clone=absolute(url) if local else url, folder=folder and absolute(folder), name=name)


@project.command("list")
def list_projects() -> None:
    """List the projects."""
    ensure_host()
    found = call("projects")
    rows = [(each["name"], each["folder"], tuning(each)) for each in found["projects"]]
    table = with_machines(
        ("name", "folder", "new chats"), rows, [each["machine"] for each in found["projects"]]
    )
    listing(found, *table, "No projects yet. Add one with `lookout project add`.")


@project.command()
def edit(
    project: Named,
    name: Name = None,
    model: Model = None,
    effort: Effort = None,
    mode: Mode = None,
    worktree: Annotated[bool | None, typer.Option(help="Whether its new chats get a worktree.")] = None,
    setup: Annotated[str | None, typer.Option(metavar="COMMAND", help="Runs in each new worktree.")] = None,
    teardown: Annotated[str | None, typer.Option(metavar="COMMAND", help="Runs as one is removed.")] = None,
) -> None:
    """Rename a project, or set what its new chats start with."""
    changes = given(
        name=name, mode=mode, worktreeByDefault=worktree, setup=setup, teardown=teardown
    ) | settings(model=model, effort=effort)
    found = call("configure_project", project=_find(project)["project"], **changes)
    if found["worktree"]["trust"] in ("unapproved", "changed"):
        output.note("Its worktree file waits for approval: see `lookout approve`.", "yellow")
    where = ", in a worktree" * found["worktreeByDefault"]
    output.result(found, f"New chats in {found['name']} start with {tuning(found)}{where}.")


@project.command()
def remove(project: Named, yes: Yes = False) -> None:
    """Remove a project and delete its chats. Its folder stays."""
    found = _find(project)
    confirm(f"This deletes every chat of {found['name']} for good. {found['folder']} stays.", yes)
    done = call("delete_project", project=project_named(project or "."))
    output.result(done, with_fates(f"Removed {found['name']}.", done))
