"""An agent's limits and models, and the time zone that its days are counted in."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import Agent, given, settings
from lookout.cli.client import call
from lookout.cli.commands.usage import dollars
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import facts
from lookout.cli.wording import counted

_TURN, _DAY = (
    "The most for one turn, with its subagents.",
    "The most for a day, with the chats that it starts.",
)


def limits(
    agent: Agent,
    turn_tokens: Annotated[str | None, typer.Option(metavar="TOKENS", help=_TURN)] = None,
    turn_dollars: Annotated[str | None, typer.Option(metavar="DOLLARS", help=_TURN)] = None,
    day_tokens: Annotated[str | None, typer.Option(metavar="TOKENS", help=_DAY)] = None,
    day_dollars: Annotated[str | None, typer.Option(metavar="DOLLARS", help=_DAY)] = None,
    hour_turns: Annotated[
        str | None, typer.Option(metavar="TURNS", help="The most that it starts by itself in an hour.")
    ] = None,
    fallback: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="Its fallback models, in order. Up to 4 times.")
    ] = None,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="The only models it may use. May be repeated.")
    ] = None,
) -> None:
    """Show or set an agent's limits, fallback models and allowed models. `none` removes one; `--allow any`
    allows every model."""
    amounts = given(
        turnTokens=turn_tokens,
        turnDollars=turn_dollars,
        dayTokens=day_tokens,
        dayDollars=day_dollars,
        hourTurns=hour_turns,
    )
    ensure_host()
    if amounts:
        call("set_limits", agent=agent, **{name: _amount(text) for name, text in amounts.items()})
    if allow:
        call("set_allowed_models", agent=agent, models=None if allow == ["any"] else allow)
    if fallback:
        call("configure_agent", agent=agent, fallbacks=[] if fallback == ["none"] else fallback)
    found = call("limits", agent=agent)
    output.result(found, _in_words(found))
    if found["reached"]:
        output.note(f"{found['reached']['message']} {found['reached']['next']}", "yellow")
    for warning in found["warnings"]:
        output.note(warning, "yellow")
    for model in found["uncappedFallbacks"][:1]:
        output.note(f"{model} is billed per token. Cap what it can cost with --day-dollars.", "yellow")


def _amount(text: str) -> str | None:
    return None if text in ("none", "default") else text.removeprefix("$")


def _in_words(found: Json) -> str:
    def pair(period: str) -> str:
        tokens, most = found[f"{period}Tokens"], found[f"{period}Dollars"]
        return (
            ", ".join(filter(None, (tokens and counted(tokens, "token"), most and f"${most:,g}")))
            or "no limit"
        )

    return facts(
        turn=pair("turn"),
        day=pair("day"),
        hour=counted(found["hourTurns"], "turn") if found["hourTurns"] else "no limit",
        today=f"{counted(found['today']['tokens'], 'token')}, cost {dollars(found['today'])} ({found['zone']})",
        fallbacks=", ".join(found["fallbacks"]) or "none",
        allowed=", ".join(found["allowedModels"] or ["any model"]),
    )


def zone(
    name: Annotated[str | None, typer.Argument(help="An IANA name, or `default` for this machine's.")] = None,
) -> None:
    """Show or set your time zone, which decides where a day begins."""
    ensure_host()
    found = call("set_time_zone", **settings(zone=name)) if name else call("time_zone")
    output.result(found, found["zone"] if found["chosen"] else f"{found['zone']} (this machine's)")
