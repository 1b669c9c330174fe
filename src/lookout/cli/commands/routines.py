"""Routines: prompts that run on a schedule, or when a webhook arrives."""

import shlex
from typing import Annotated, Literal

import typer

from lookout.cli import completing, output
from lookout.cli.arguments import Yes, confirm, find_chat, given
from lookout.cli.client import call
from lookout.cli.inputs import text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json, one_line
from lookout.cli.scheduling import At, Cron, Every, Zone, in_zone, required, schedule_of
from lookout.cli.tables import facts, listing
from lookout.cli.wording import counted, spending
from lookout.system.errors import Refusal

routine = typer.Typer(help="Prompts that run on a schedule, or when a webhook arrives.", no_args_is_help=True)

_OWNER = "An agent's name, or the id of a chat that you started."
Owner = Annotated[str, typer.Argument(help=_OWNER, autocompletion=completing.agents)]
Whose = Annotated[
    str | None,
    typer.Option(
        "--agent",
        "-a",
        metavar="AGENT",
        help="Whose, if two share the name.",
        autocompletion=completing.agents,
    ),
]
Routine = Annotated[str, typer.Argument(metavar="ROUTINE", help="Its name or id.")]
Webhook = Annotated[bool, typer.Option("--webhook", help="Run when a signed event arrives.")]
PublicKey = Annotated[str | None, typer.Option(metavar="KEY", help="A webhook signed with this Ed25519 key.")]
Check = Annotated[
    str | None, typer.Option(metavar="COMMAND", help="Run this first, in the agent's home, at no token cost.")
]
When = Annotated[
    Literal["changes", "output", "succeeds", "fails"] | None,
    typer.Option(help="What the check must do for the prompt to run; `changes` by default."),
]
RunsIn = Annotated[
    Literal["chat", "own"] | None, typer.Option(help="The agent's chat, or a chat of its own.")
]
Missed = Annotated[Literal["run", "skip"] | None, typer.Option(help="A time missed while Lookout was off.")]


def _call(operation: str, name: str, agent: str | None, /, **fields: object) -> Json:
    ensure_host()
    return call(operation, **given(routine=name, agent=agent), **fields)


def _webhook(wanted: bool, key: str | None) -> Json | None:
    return given(publicKey=key) if wanted or key is not None else None


def _check(command: str | None, when: str | None, had: Json | None = None) -> Json:
    """The `check` field, if the options change it. An empty command takes it off."""
    if command is None and when and not had:
        raise Refusal("invalid_input", "--when was given without a check.", "Add --check COMMAND.")
    changes = given(command=command, when=when)
    return {"check": None if command == "" else (had or {"when": "changes"}) | changes} if changes else {}


def _state(found: Json) -> str:
    over = not found["fires"] and not found["webhook"]
    return "running" if found["running"] else "paused" if found["paused"] else "over" if over else "on"


def _described(found: Json) -> str:
    hook, check = found["webhook"] or {}, found["check"]
    words = facts(
        name=found["name"],
        state=_state(found),
        schedule=found["words"],
        next="; ".join(in_zone(each, found["zone"]) for each in found["fires"]),
        chat=found["ownChat"],
        check=check and f"{check['command']} (when: {check['when']})",
        url=hook.get("url"),
        secret=hook.get("secret"),
        events=hook.get("lastEvent")
        and f"{hook['eventsToday']} today, the last on {in_zone(hook['lastEvent'])}",
        trouble=found["trouble"],
        id=found["routine"],
    )
    return words + "\n\nCopy the secret now: it is not shown again." * bool(hook.get("secret"))


def _run_line(run: Json, zone: str) -> str:
    notes = [
        run["times"] > 1 and f"{run['times']} times, to {in_zone(run['lastDue'], zone)}",
        run["late"] and "late",
        run["origin"] == "hand" and "by hand",
        run["attempt"] and f"try {run['attempt'] + 1}",
        run["events"] and counted(run["events"], "event"),
        run["nothingToReport"] and "nothing to report",
        run["reason"] and one_line(run["reason"]),
        run["turn"] and run["ended"] and spending([run["usage"]]),
    ]
    return f"{in_zone(run['due'], zone)}  {run['state']:<8}  {' · '.join(filter(None, notes))}".rstrip()


@routine.command()
def new(
    owner: Owner,
    name: str,
    prompt: Annotated[str, typer.Argument(help="`-` reads stdin.")],
    at: At = None,
    every: Every = None,
    cron: Cron = None,
    zone: Zone = None,
    webhook: Webhook = False,
    public_key: PublicKey = None,
    check: Check = None,
    when: When = None,
    runs_in: RunsIn = None,
    missed: Missed = None,
    paused: Annotated[bool, typer.Option("--paused", help="Set it up switched off.")] = False,
) -> None:
    """Set up a routine."""
    schedule = required(schedule_of(at, every, cron, zone, webhook=_webhook(webhook, public_key)))
    fields = given(name=name, prompt=text_or_stdin(prompt), runsIn=runs_in, missed=missed) | _check(
        check, when
    )
    made = call("create_routine", chat=find_chat(owner)["chat"], schedule=schedule, paused=paused, **fields)
    output.result(made, _described(made))
    if check and not made["webhook"]:
        trial = shlex.join(["lookout", "routine", "test-check", owner, check])
        output.note(f"Its check has not run yet. To try it: {trial}", "dim")


@routine.command("list")
def list_(owner: Annotated[str | None, typer.Argument(help=_OWNER)] = None) -> None:
    """List routines: those of every machine, or one owner's."""
    ensure_host()
    found = call("routines", **given(chat=owner and find_chat(owner)["chat"]))
    names = {
        each["agent"]: each["name"]
        for gone in (False, True)
        for each in call("agents", archived=gone)["agents"]
    }
    rows = [
        (
            each["name"],
            names.get(each["agent"]) or each["chat"][:8],
            "failing" if each["trouble"] and _state(each) == "on" else _state(each),
            in_zone(each["fires"][0], each["zone"]) if each["fires"] and not each["paused"] else "",
            each["words"],
        )
        for each in found["routines"]
    ]
    listing(
        found,
        ("name", "owner", "state", "next", "schedule"),
        rows,
        "No routines. Make one with `lookout routine new`.",
    )
    if found["unlisted"]:
        output.note(f"Not listed, being offline: {', '.join(found['unlisted'])}.", "yellow")


@routine.command()
def show(name: Routine, agent: Whose = None) -> None:
    """Print a routine, with what became of its latest times."""
    found = _call("routine", name, agent)
    runs = "\n".join(_run_line(run, found["zone"]) for run in found["runs"])
    output.result(found, f"{_described(found)}\n\n{found['prompt']}\n\n{runs}".rstrip())


@routine.command()
def edit(
    name: Routine,
    agent: Whose = None,
    rename: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Its new name.")] = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT", help="`-` reads stdin.")] = None,
    at: At = None,
    every: Every = None,
    cron: Cron = None,
    zone: Zone = None,
    webhook: Webhook = False,
    public_key: PublicKey = None,
    check: Check = None,
    when: When = None,
    runs_in: RunsIn = None,
    missed: Missed = None,
) -> None:
    """Change a routine. --check '' takes its check off."""
    found = _call("routine", name, agent)
    schedule = schedule_of(at, every, cron, zone, webhook=_webhook(webhook, public_key))
    if zone and not schedule:
        schedule = found["schedule"] | {"zone": zone}
    changes = given(
        name=rename, prompt=prompt and text_or_stdin(prompt), schedule=schedule, runsIn=runs_in, missed=missed
    )
    changes |= _check(check, when, found["check"])
    if not changes:
        raise Refusal("invalid_input", "No change was given.", "See `lookout routine edit --help`.")
    changed = call("configure_routine", routine=found["routine"], **changes)
    output.result(changed, _described(changed))


@routine.command()
def pause(name: Routine, agent: Whose = None) -> None:
    """Switch a routine off. It skips its times until it is resumed."""
    found = _call("configure_routine", name, agent, paused=True)
    output.result(found, f"Paused {found['name']}.")


@routine.command()
def resume(name: Routine, agent: Whose = None) -> None:
    """Switch a routine on."""
    found = _call("configure_routine", name, agent, paused=False)
    next = f" It fires next on {in_zone(found['fires'][0], found['zone'])}." if found["fires"] else ""
    output.result(found, f"Resumed {found['name']}.{next}")


@routine.command()
def run(name: Routine, agent: Whose = None) -> None:
    """Run a routine now: its check, then its prompt whatever the check said."""
    started = _call("run_routine", name, agent)
    show = shlex.join(["lookout", "routine", "show", name, *(["--agent", agent] if agent else [])])
    output.result(started, f"Started. `{show}` says how it went.")


@routine.command()
def delete(name: Routine, agent: Whose = None, yes: Yes = False) -> None:
    """Delete a routine and its record."""
    found = _call("routine", name, agent)
    confirm(f"This deletes the routine {found['name']} for good.", yes)
    output.result(call("delete_routine", routine=found["routine"]), f"Deleted {found['name']}.")


@routine.command()
def new_secret(name: Routine, agent: Whose = None) -> None:
    """Make another webhook secret. The one that it replaces works for one more day."""
    found = _call("new_webhook_secret", name, agent)
    output.result(found, found["webhook"]["secret"])


@routine.command()
def preview(
    at: At = None,
    every: Every = None,
    cron: Cron = None,
    zone: Zone = None,
    count: Annotated[int, typer.Option("--count", "-n", help="How many times to list.")] = 5,
) -> None:
    """Say a schedule back in words, with its next times."""
    schedule = required(schedule_of(at, every, cron, zone))
    ensure_host()
    found = call("preview_schedule", schedule=schedule, count=count)
    output.result(
        found, "\n".join([found["words"], *(in_zone(each, found["zone"]) for each in found["fires"])])
    )


@routine.command()
def test_check(
    owner: Owner,
    command: str,
    when: When = None,
    input: Annotated[str, typer.Option(metavar="TEXT", help="A sample event; `-` reads stdin.")] = "",
) -> None:
    """Run a check as a routine would. Exits with 1 if it is broken."""
    found = call(
        "test_check", chat=find_chat(owner)["chat"], input=text_or_stdin(input), **_check(command, when)
    )
    verdict = f"The prompt would {'' if found['passes'] else 'not '}run."
    verdict = f"The check is broken: {found['broken']}." if found["broken"] else verdict
    output.result(found, "\n".join(filter(None, (found["output"], found["errors"], verdict))))
    raise typer.Exit(1 if found["broken"] else 0)
