"""What the plans have left, and what this machine has used."""

from typing import Annotated, Literal

import typer

from lookout.cli import output
from lookout.cli.arguments import given
from lookout.cli.client import call
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing
from lookout.cli.wording import local_time
from lookout.models.titles import provider_title

_BILLING = {"per_token": "billed per token", "unmetered": "no key", "plan": "a plan"}


def usage(
    by: Annotated[
        Literal["agent", "account", "project", "model", "provider"] | None,
        typer.Option(help="Show this machine's totals for each."),
    ] = None,
    days: Annotated[int | None, typer.Option(metavar="N", help="Show the totals of the last N days.")] = None,
    recheck: Annotated[
        bool, typer.Option("--recheck", help="Forget which accounts were spent, as after adding credit.")
    ] = False,
) -> None:
    """Show what each plan has left and when it runs out; or, with --by or --days, what was used."""
    ensure_host()
    plans = call("recheck_plans" if recheck else "usage")
    if by or days is not None:
        _show_history(call("usage_local", **given(by=by, days=days)), by)
    else:
        _show_plans(plans)


def dollars(totals: Json) -> str:
    known = totals["knownDollars"]
    amount = f"${known:,.{4 if 0 < known < 0.1 else 2}f}"
    return amount if totals["dollars"] is not None else f"{amount} + unknown" if known else "unknown"


def _show_plans(found: Json) -> None:
    rows = [
        (provider["provider"], account["account"], *row)
        for provider in found["providers"]
        for account in provider["accounts"]
        for row in [*map(_window, account["windows"])] or [(_BILLING[account["billing"]], "", "", "")]
    ]
    heads = ("provider", "account", "window", "used", "resets", "per hour")
    listing(found, heads, rows, "No provider is set up. Add one with `lookout provider add NAME`.")
    if output.wants_json():
        return
    for provider in found["providers"]:
        for account in provider["accounts"]:
            for closed in account["closed"]:
                output.say(_closed(closed), "yellow")
        if provider["forecast"]:
            output.say(_forecast(provider["provider"], provider["forecast"]))


def _window(window: Json) -> tuple[str, ...]:
    name = (
        f"{window['window']} of {window['model'].partition('/')[2]}" if window["model"] else window["window"]
    )
    filled = round(window["usedPercent"] / 10)
    return (
        name,
        f"{'█' * filled}{'░' * (10 - filled)} {window['usedPercent']:.0f}%",
        local_time(window["resetsAt"]) if window["resetsAt"] else "",
        "" if window["ratePerHour"] is None else f"{window['ratePerHour']:.1f}%",
    )


def _closed(closed: Json) -> str:
    when = (
        f"It resets at {local_time(closed['resetsAt'])}."
        if closed["resetsAt"]
        else f"No reset was named; the next try is at {local_time(closed['probeAt'])}."
    )
    return f"{closed['model'] + ': ' if closed['model'] else ''}{closed['message']} {when}"


def _forecast(provider: str, forecast: Json) -> str:
    pace = f"At {forecast['ratePerHour']:.1f}% of its {forecast['window']} window an hour, {provider_title(provider)}"
    if not forecast["emptyAt"]:
        return f"{pace} does not run out."
    again = f", and opens again at {local_time(forecast['reopensAt'])}" if forecast["reopensAt"] else ""
    return f"{pace} runs out at {local_time(forecast['emptyAt'])}{again}."


def _show_history(found: Json, by: str | None) -> None:
    parts = [(each["name"], each) for each in found["groups"]] or [
        (each["day"], each) for each in found["days"]
    ]
    counts = ("input", "cacheRead", "cacheWrite", "output", "turns", "compactions", "taskRuns")
    rows = [
        (name, *(f"{totals[count]:,}" for count in counts), dollars(totals))
        for name, totals in (parts and [*parts, ("Total", found["total"])])
    ]
    heads = (
        by or "day",
        "input",
        "cache read",
        "cache write",
        "output",
        "turns",
        "compactions",
        "tasks",
        "cost",
    )
    listing(found, heads, rows, f"Nothing was used from {found['firstDay']} to {found['lastDay']}.")
