"""What agents and projects remember."""

from typing import Annotated, Literal

import typer

from lookout.cli import completing, output
from lookout.cli.arguments import Agent, Project, given
from lookout.cli.client import call
from lookout.cli.inputs import project_named, text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json

memory = typer.Typer(
    help="What an agent or a project remembers. Name neither for the Everywhere memory.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Whose = Annotated[
    str | None,
    typer.Option(
        "--agent", "-a", metavar="AGENT", help="An agent's memory.", autocompletion=completing.agents
    ),
]
Id = Annotated[str, typer.Argument(metavar="ID", help="From `lookout memory list`.")]
Words = Annotated[str, typer.Argument(metavar="TEXT", help="`-` reads stdin.")]
Limit = Annotated[int, typer.Option("--limit", "-n", help="At most this many.")]
Switch = Literal["on", "off"] | None


def _call(operation: str, agent: str | None, project: str | None, **fields: object) -> Json:
    ensure_host()
    return call(operation, **given(agent=agent, project=project and project_named(project), **fields))


def _show(found: Json, nothing: str) -> None:
    blocks = []
    for each in found["memories"]:
        facts = [each["applies"], f"by {each['by'] or 'hand'}", each["at"][:10], *each["labels"]]
        text = "\n".join(f"  {line}" for line in each["text"].splitlines())
        blocks.append(f"{each['memory']}  {', '.join(facts)}\n{text}")
    if left := found["total"] - len(blocks):
        blocks.append(f"{left} more; raise --limit to see them.")
    output.result(found, "\n\n".join(blocks) or nothing)
    for each in () if output.wants_json() else found["unread"]:
        output.note(f"{each['file']} is left out. {each['problem']}", "yellow")


@memory.command("list")
def list_(agent: Whose = None, project: Project = None, limit: Limit = 100) -> None:
    """List memories, newest first."""
    _show(_call("memories", agent, project, limit=limit), "Nothing is remembered here yet.")


@memory.command()
def search(words: list[str], agent: Whose = None, project: Project = None, limit: Limit = 20) -> None:
    """Find memories, best match first."""
    _show(_call("memories", agent, project, query=" ".join(words), limit=limit), "No memory matches.")


@memory.command()
def add(text: Words, agent: Whose = None, project: Project = None) -> None:
    """Save a memory."""
    saved = _call("save_memory", agent, project, text=text_or_stdin(text))
    whose = "Everywhere" if saved["applies"] == "everywhere" else f"for the {saved['applies']}"
    output.result(saved, f"Saved {saved['memory']} {whose}.")


@memory.command()
def change(id: Id, text: Words, agent: Whose = None, project: Project = None) -> None:
    """Replace a memory's words."""
    output.result(_call("change_memory", agent, project, memory=id, text=text_or_stdin(text)), "Changed.")


@memory.command()
def share(
    id: Id,
    agent: Whose = None,
    project: Project = None,
    undo: Annotated[bool, typer.Option("--undo", help="Make it this agent's or project's alone.")] = False,
) -> None:
    """Share a memory with every chat and agent."""
    moved = _call("change_memory", agent, project, memory=id, everywhere=not undo)
    where = f"to the {moved['applies']} alone" if undo else "Everywhere"
    output.result(moved, f"It applies {where}, as {moved['memory']}.")


@memory.command()
def forget(id: Id, agent: Whose = None, project: Project = None) -> None:
    """Delete a memory."""
    output.result(_call("forget_memory", agent, project, memory=id), "Forgotten.")


@memory.command()
def folder(agent: Whose = None, project: Project = None) -> None:
    """Print the folder that holds the files."""
    own = _call("memory_files", agent, project)["folders"][0]
    output.result(own, own["folder"])


@memory.command()
def switches(
    agent: Agent,
    learn: Annotated[Switch, typer.Option(help="Learn from its chat.")] = None,
    read_everywhere: Annotated[Switch, typer.Option(help="Read Everywhere memory.")] = None,
) -> None:
    """Show or set an agent's two memory switches."""
    changes = {name: on == "on" for name, on in given(learn=learn, readEverywhere=read_everywhere).items()}
    now = _call("configure_memory" if changes else "memory_switches", agent, None, **changes)
    names = {"learn": "Learn from its chat", "readEverywhere": "Read Everywhere memory"}
    output.result(now, "\n".join(f"{words}: {'on' if now[name] else 'off'}" for name, words in names.items()))
