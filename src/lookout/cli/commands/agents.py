"""Named agents."""

import shlex
from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import Agent, Effort, Model, Yes, confirm, given, settings
from lookout.cli.client import call, is_aimed
from lookout.cli.inputs import project_named, text_file
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import facts, listing, with_machines
from lookout.system.errors import Refusal

agent = typer.Typer(help="Make and manage agents, each with one conversation for life.")

Description = Annotated[str | None, typer.Option(metavar="TEXT", help="One line on what it is for.")]
Instructions = Annotated[str | None, typer.Option(metavar="TEXT", help="The whole of its AGENTS.md.")]
InstructionsFile = Annotated[
    str | None, typer.Option(metavar="FILE", help="The same, from a file; `-` reads stdin.")
]
Projects = Annotated[
    list[str] | None,
    typer.Option("--project", "-p", metavar="DIR", help="A project that it works on. May be repeated."),
]
Section = Annotated[
    str | None, typer.Option(metavar="NAME", help="Its section, which is its team; '' for none.")
]
Lock = Annotated[
    bool | None,
    typer.Option("--lock/--unlock", help="Only you edit it: no agent changes its profile or routines."),
]


def _profile(instructions: str | None, file: str | None, projects: list[str] | None, **rest: object) -> Json:
    if instructions is not None and file is not None:
        raise Refusal("invalid_input", "Both --instructions and --instructions-file were given.", "Give one.")
    return given(
        instructions=instructions if file is None else text_file(file),
        projects=[project_named(each) for each in projects if each] if projects else None,
        **rest,
    )


def _find(named: str) -> Json:
    ensure_host()
    return call("agent", agent=named)


@agent.command()
def new(
    name: Annotated[str | None, typer.Argument(help="Left out, Lookout picks one.")] = None,
    description: Description = None,
    instructions: Instructions = None,
    instructions_file: InstructionsFile = None,
    project: Projects = None,
    model: Model = None,
    effort: Effort = None,
    section: Section = None,
    lock: Lock = None,
) -> None:
    """Make an agent."""
    profile = _profile(
        instructions, instructions_file, project, name=name, description=description, section=section
    )
    ensure_host()
    made = call("create_agent", **profile, **settings(model=model, effort=effort))
    if lock:
        call("lock_agent", agent=made["agent"])
    output.result(made, f"Made {made['name']}. Talk to it with `lookout chat {shlex.quote(made['name'])}`.")


@agent.command("list")
def list_agents(
    archived: Annotated[bool, typer.Option("--archived", help="The archived agents instead.")] = False,
) -> None:
    """List the agents. A dot marks one with something unread."""
    ensure_host()
    found = call("agents", archived=archived)
    rows = [
        (
            each["name"] + " •" * each["unread"],
            _state_of(each),
            each["model"] or "default",
            each["description"],
        )
        for each in found["agents"]
    ]
    empty = "No agent is archived." if archived else "No agents yet. Make one with `lookout agent new`."
    machines = [each["machine"] for each in found["agents"]]
    listing(found, *with_machines(("name", "state", "model", "description"), rows, machines), empty)
    if not (output.wants_json() or is_aimed()) and (why := call("team_controls")["allPaused"]):
        output.say(f"\n{why} Only your own messages run until `lookout resume`.")


def _state_of(agent: Json) -> str:
    return f"moving to {agent['move']['to']}" if agent["move"] else str(agent["state"])


def _print_profile(found: Json) -> None:
    names = {each["project"]: each["name"] for each in call("projects")["projects"]}
    sections = {each["section"]: each["name"] for each in call("sections")["sections"]}
    controls = call("team_controls", machine=found["machine"])
    locked = found["agent"] in controls["locked"]
    paused = found["agent"] in controls["paused"] or controls["allPaused"] is not None
    words = facts(
        name=found["name"],
        description=found["description"],
        state="archived" if found["archived"] else found["state"] + " (paused)" * paused,
        section=sections.get(found["section"]),
        locked="only you edit it" if locked else None,
        model=found["model"] or "default",
        effort=found["effort"],
        projects=", ".join(names.get(each, each) for each in found["projects"]),
        machine=found["machine"],
        status=found["status"] if found["move"] or found["runsOn"] else None,
        home=found["home"],
        chat=found["chat"],
    )
    output.result(
        found | {"locked": locked, "paused": paused}, f"{words}\n\n{found['instructions']}".rstrip()
    )


@agent.command()
def show(name: Agent) -> None:
    """Print an agent's profile and instructions."""
    _print_profile(_find(name))


@agent.command()
def edit(
    name: Agent,
    rename: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Its new name.")] = None,
    description: Description = None,
    instructions: Instructions = None,
    instructions_file: InstructionsFile = None,
    project: Projects = None,
    model: Model = None,
    effort: Effort = None,
    section: Section = None,
    lock: Lock = None,
) -> None:
    """Change an agent's profile.

    --project replaces its projects, and --project '' leaves it none. `default` resets a model or an effort.
    """
    changes = _profile(
        instructions, instructions_file, project, name=rename, description=description, section=section
    )
    changes |= settings(model=model, effort=effort)
    found = _find(name)
    if not changes and lock is None:
        raise Refusal(
            "invalid_input",
            "No change was given.",
            f"See `lookout agent edit --help`, or edit {found['home']}/AGENTS.md yourself.",
        )
    if changes:
        found = call("configure_agent", agent=found["agent"], **changes)
    if lock is not None:
        call("lock_agent", agent=found["agent"], locked=lock)
    _print_profile(found)


@agent.command()
def start_over(name: Agent, yes: Yes = False) -> None:
    """Delete an agent's conversation. Its profile and its folder stay."""
    found = _find(name)
    confirm(f"This deletes {found['name']}'s conversation for good.", yes)
    output.result(call("start_over", agent=found["agent"]), f"{found['name']} has a fresh conversation.")


@agent.command()
def archive(name: Agent) -> None:
    """Stop an agent and put it away."""
    found = call("archive_agent", agent=_find(name)["agent"])
    output.result(found, f"Archived {found['name']}.")


@agent.command()
def restore(name: Agent) -> None:
    """Bring an archived agent back."""
    found = call("archive_agent", agent=_find(name)["agent"], restore=True)
    output.result(found, f"Restored {found['name']}.")


@agent.command()
def delete(name: Agent, yes: Yes = False) -> None:
    """Delete an agent, its conversation and its folder."""
    found = _find(name)
    confirm(f"This deletes {found['name']}, its conversation and {found['home']} for good.", yes)
    output.result(call("delete_agent", agent=found["agent"]), f"Deleted {found['name']}.")
