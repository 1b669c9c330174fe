"""What a machine takes on: how many chats at once, and whether agents."""

from typing import Annotated, Literal

import typer

from lookout.cli import output
from lookout.cli.arguments import Project, given
from lookout.cli.client import call
from lookout.cli.inputs import project_named
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing
from lookout.cli.wording import counted
from lookout.system.errors import Refusal

Switch = Literal["on", "off"] | None


def capacity(
    project: Project = None,
    most: Annotated[
        str | None,
        typer.Option(
            "--max", metavar="N|none", help="How many chats run at once, in the project or on the machine."
        ),
    ] = None,
    agents: Annotated[Switch, typer.Option(help="Whether the machine runs agents.")] = None,
    agents_only: Annotated[
        Switch, typer.Option(help="Refuse new chats, but for those that its agents start.")
    ] = None,
    agents_max: Annotated[
        str | None, typer.Option(metavar="N|none", help="How many agents it may have.")
    ] = None,
    drain: Annotated[Switch, typer.Option(help="Refuse new chats. Those that it has go on.")] = None,
    without_asking: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            max=10_000,
            help="Chats and subagents that a turn may start unasked, on any machine.",
        ),
    ] = None,
) -> None:
    """Show or set what a machine takes on.

    `--max none` lifts a project's cap, and gives the machine the cap that its memory suggests.
    """
    cap = _amount("--max", "most", most)
    switches = given(agents=agents, agentsOnly=agents_only, drain=drain)
    changes = {name: value == "on" for name, value in switches.items()}
    changes |= _amount("--agents-max", "agentsMax", agents_max)
    ensure_host()
    found = None if project is None else call("projects", project=project_named(project))["projects"][0]
    there = given(machine=found and found["machine"])
    if changes:
        call("configure_machine", **changes, **there)
    if cap:
        call("set_capacity", **cap, **given(project=found and found["project"]))
    if without_asking:
        call("set_allowance", agentsWithoutAsking=without_asking)
    _print(found["project"] if found else None, there)


def _amount(flag: str, field: str, typed: str | None) -> Json:
    if typed is None or typed == "none":
        return {field: None} if typed else {}
    if not (typed.isdecimal() and 1 <= int(typed[:6]) <= 10_000):
        raise Refusal(
            "invalid_input", f"{flag} can't be {typed!r}.", "Give a number from 1 to 10000, or `none`."
        )
    return {field: int(typed)}


def _print(project: str | None, there: Json) -> None:
    found, unasked = call("capacity", **there), call("team_controls")["agentsWithoutAsking"]
    machine = next(each for each in call("machines")["machines"] if each["name"] == found["machine"])
    found["projects"] = [each for each in found["projects"] if project in (None, each["project"])]
    found |= {
        name: machine[name] for name in ("agents", "agentsOnly", "agentsMax", "agentCount", "drainedBy")
    }
    by_size = "its memory" if found["most"] == found["bySize"] else "you"
    rows = [(f"{found['machine']} (machine)", str(found["running"]), str(found["most"]), by_size)]
    for each in found["projects"]:
        by = each["changedBy"]
        who = "" if not by else "you" if by["kind"] == "user" else by["name"]
        rows.append((each["name"], str(each["running"]), str(each["most"] or "none"), who))
    listing(found | {"agentsWithoutAsking": unasked}, ("where", "running", "cap", "set by"), rows, "")
    if not output.wants_json():
        output.say("\n" + "\n".join(_in_words(found, unasked)))


def _in_words(found: Json, unasked: int) -> list[str]:
    cap = f", of at most {found['agentsMax']}" if found["agentsMax"] else ""
    lines = [f"Agents are on: it has {found['agentCount']}{cap}." if found["agents"] else "Agents are off."]
    if found["agentsOnly"]:
        lines.append("It takes no new chat but those that its agents start.")
    if found["drainedBy"]:
        lines.append(f"It takes no new chats: {found['drainedBy']} drained it.")
    started = counted(unasked, "chat or subagent", "chats and subagents")
    return [*lines, f"One turn may start or steer {started} without asking."]
