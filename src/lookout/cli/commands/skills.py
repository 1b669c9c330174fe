"""Skills and plugins."""

from typing import Annotated, Literal

import typer

from lookout.cli import client, output
from lookout.cli.arguments import Project, Yes, confirm, given
from lookout.cli.inputs import project_here, project_named, text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing

skill = typer.Typer(
    help="Playbooks that a model reads when a task fits.", no_args_is_help=True, rich_markup_mode=None
)

Name = Annotated[str, typer.Argument(help="The skill's name.")]
OfAgent = Annotated[
    str | None, typer.Option("--agent", "-a", metavar="AGENT", help="An agent, in place of a project.")
]
_SOURCES = {"everywhere": "Everywhere", "project": "Project", "agent": "Agent", "built_in": "Built in"}


def _call(operation: str, project: str | None = None, **fields: object) -> Json:
    ensure_host()
    return client.call(operation, **given(project=project and project_named(project), **fields))


def _read(operation: str, project: str | None, agent: str | None, **fields: object) -> Json:
    """With neither named, the current folder's project counts."""
    ensure_host()
    if not (project or agent):
        return client.call(operation, **given(project=project_here(), **fields))
    return _call(operation, project, agent=agent, **fields)


def _source(each: Json) -> str:
    source = f"From {each['plugin']}" if each["plugin"] else _SOURCES[each["source"]]
    return f"{source} ({each['harness']})" if each["harness"] else source


def _state(each: Json) -> str:
    if each["error"]:
        return "Can't be read"
    return "Off" if not each["on"] else "Overridden" if each["overriddenBy"] else "On"


@skill.command("list")
def list_skills(project: Project = None, agent: OfAgent = None) -> None:
    """List those that apply everywhere, and a project's or an agent's."""
    found = _read("skills", project, agent)
    rows = [
        (each["name"], _source(each), _state(each), each["error"] or each["description"])
        for each in found["skills"]
    ]
    listing(found, ("NAME", "SOURCE", "STATE", "WHEN TO USE IT"), rows, "There are none.")


@skill.command("show")
def show_skill(name: Name, project: Project = None, agent: OfAgent = None) -> None:
    """Print its SKILL.md."""
    found = _read("skill", project, agent, name=name)
    output.result(found, found["text"].rstrip())


@skill.command()
def new(
    name: Name,
    when: Annotated[str, typer.Argument(help="When to use it: the line that the model decides by.")],
    steps: Annotated[str, typer.Option("--body", metavar="TEXT", help="Its steps, or - for stdin.")] = "",
    project: Project = None,
    agent: OfAgent = None,
) -> None:
    """Write a new SKILL.md, and print its path."""
    made = _call(
        "create_skill",
        project,
        agent=agent,
        name=name,
        description=when,
        steps=steps and text_or_stdin(steps),
    )
    output.result(made, made["path"])


@skill.command()
def save(name: Name, project: Project = None, agent: OfAgent = None) -> None:
    """Replace its SKILL.md with stdin."""
    saved = _call("save_skill", project, agent=agent, name=name, text=text_or_stdin("-"))
    output.result(saved, f"Saved {saved['path']}.")


def _switch(name: str, project: str | None, agent: str | None, on: bool) -> None:
    changed = _call("set_skill", project, agent=agent, name=name, on=on)
    where = {"project": "in that project", "agent": "for that agent"}.get(changed["source"], "everywhere")
    output.result(changed, f"{name} is {'on' if on else 'off'} {where}.")


@skill.command("on")
def skill_on(name: Name, project: Project = None, agent: OfAgent = None) -> None:
    """Turn one on."""
    _switch(name, project, agent, True)


@skill.command("off")
def skill_off(name: Name, project: Project = None, agent: OfAgent = None) -> None:
    """Turn one off: yours everywhere, a project's or an agent's own only there."""
    _switch(name, project, agent, False)


@skill.command()
def delete(name: Name, project: Project = None, agent: OfAgent = None, yes: Yes = False) -> None:
    """Delete one, with the files beside it."""
    listed = _call("skills", project, agent=agent)["skills"]
    if found := next((each for each in listed if each["name"] == name and each["editable"]), None):
        confirm(f"This deletes {found['path'].rpartition('/')[0]} and all that is in it.", yes)
    deleted = _call("delete_skill", project, agent=agent, name=name, path=found and found["path"])
    output.result(deleted, f"Deleted {name}.")


@skill.command()
def harnesses(switch: Annotated[Literal["on", "off"], typer.Argument()]) -> None:
    """Read the skills and global rules kept for Claude Code, Codex and in ~/.agents, or don't."""
    changed = _call("set_harness_skills", on=switch == "on")
    output.result(changed, f"Other agents' skills and rules are {'read' if switch == 'on' else 'not read'}.")
