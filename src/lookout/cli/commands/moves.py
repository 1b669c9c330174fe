"""`lookout agent`, with moving, exporting and importing."""

import getpass
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import Agent, Yes, confirm
from lookout.cli.client import call, watch
from lookout.cli.commands.agents import agent
from lookout.cli.inputs import text_file
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.wording import counted, size
from lookout.system.errors import Refusal

__all__ = ["agent", "recovery_key"]

_NEEDS_A_KEY = ("unknown_key", "old_key")
_DOING = {"finishing": "finishing its turn", "cancelling": "cancelling", "landing": "landing"}


def _summary(plan: Json) -> str:
    held = plan["size"]
    parts = [f"{part} {size(held[part])}" for part in ("folder", "memory", "chats")]
    parts += [
        counted(held["routines"], "routine"),
        counted(held["secrets"], "secret or login", "secrets and logins"),
    ]
    lines = [f"{plan['name']} is {size(held['total'])}: {', '.join(parts)}.", *plan["warnings"]]
    for each in plan["projects"]:
        if each["there"]:
            how = f"{plan['to']} has it too: add it to the agent there."
        else:
            how = f"--clone clones it on {plan['to']}." if each["remote"] else "It has no remote to clone."
        lines.append(f"The project {each['name']} stays behind. {how}")
    return "\n".join(lines)


def _follow(plan: Json) -> Json:
    """Ctrl-C stops the following, and not the move."""
    live, said = output.has_cursor(sys.stderr) and not output.wants_json(), ""
    for state in watch("watch_move", agent=plan["agent"], machine=plan["source"]):
        if live and said != (said := _DOING.get(state["phase"], f"{state['percent']}%")):
            print(
                f"\r\x1b[KMoving to {output.clean(plan['to'])}: {said}", end="", file=sys.stderr, flush=True
            )
    if live:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    if state["problem"]:
        raise Refusal(*(state["problem"][each] for each in ("code", "message", "next")))
    if state["phase"] == "cancelled":
        raise Refusal("cancelled", "The move was cancelled.", f"{plan['name']} stays on {plan['source']}.")
    return state


@agent.command()
def move(
    name: Agent,
    to: Annotated[str, typer.Argument(metavar="MACHINE", help="The machine's name.")],
    clone: Annotated[
        bool,
        typer.Option("--clone", help="Clone the projects that the machine lacks, and give it them there."),
    ] = False,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Don't wait for it.")] = False,
    yes: Yes = False,
) -> None:
    """Move an agent to another machine. Says how much moves, then asks."""
    ensure_host()
    if clone and detach:
        raise Refusal("invalid_input", "--clone needs the move to land.", "Leave out --detach.")
    plan = call("plan_move", agent=name, to=to)
    if not output.wants_json():
        output.note(_summary(plan))
    confirm(f"This moves {plan['name']} to {plan['to']}.", yes)
    projects = [
        each["there"]
        or call("match_project", project=each["project"], to=to, clone=True)["project"]["project"]
        for each in plan["projects"]
        if clone and (each["there"] or each["remote"])
    ]
    plan = call("move_agent", agent=plan["agent"], to=to)
    if detach:
        output.result(plan, f"{plan['name']} is moving to {plan['to']}.")
        return
    state = _follow(plan)
    if projects:
        call("configure_agent", agent=plan["agent"], machine=to, projects=projects)
    output.result(plan | state, f"{plan['name']} now runs on {plan['to']}.")


@agent.command()
def cancel_move(name: Agent) -> None:
    """Keep a moving agent where it is."""
    ensure_host()
    state = call("cancel_move", agent=name)
    late = (
        "It was sent already, so the move is cancelled when the control plane answers, unless it has landed."
    )
    output.result(state, late if state["phase"] == "cancelling" else f"{name} stays on {state['source']}.")


@agent.command()
def export(
    name: Agent,
    to: Annotated[
        str, typer.Argument(metavar="[FILE]", help="A new file, or a folder. This one by default.")
    ] = ".",
) -> None:
    """Save an agent as one sealed .lookout-agent file."""
    ensure_host()
    saved = call("export_agent", agent=name, path=str(Path(to).expanduser().absolute()))
    words = "To open it without this account's machines, you need `lookout recovery-key`. Keep that apart from it."
    output.result(saved, f"Saved {saved['path']} ({size(saved['bytes'])}).\n{words}")


@agent.command("import")
def import_agent(
    file: Annotated[str, typer.Argument(help="A .lookout-agent file.")],
    recovery_key_file: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Holds the recovery key; `-` reads stdin. Else it is asked for."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="If the agent is here, keep that as a read-only copy.")
    ] = False,
) -> None:
    """Run an agent on this machine from its file."""
    given = {"path": str(Path(file).expanduser().absolute()), "replace": replace}
    key = text_file(recovery_key_file) if recovery_key_file else None
    ensure_host()
    try:
        found = call("import_agent", **given, recoveryKey=key)
    except Refusal as refusal:
        if refusal.code not in _NEEDS_A_KEY:
            raise
        if not sys.stdin.isatty():
            refusal.next += " --recovery-key-file gives it."
            raise
        output.note(refusal.message)
        found = call("import_agent", **given, recoveryKey=getpass.getpass("Recovery key: "))
    lines = [f"Imported {found['name']}. Talk to it with `lookout chat {shlex.quote(found['name'])}`."]
    if found["missing"]:
        lines.append(f"These have no value here, until you set them again: {', '.join(found['missing'])}.")
    output.result(found, "\n".join(lines))


def recovery_key() -> None:
    """Print the key that opens exported agents when all your machines are gone."""
    ensure_host()
    found = call("recovery_key")
    output.result(found, found["recoveryKey"])
    if not output.wants_json():
        output.note("Keep it apart from your exports. It changes when a machine is removed.")
