"""An agent's secrets and site logins, and the sandbox."""

import getpass
import sys
from typing import Annotated, Literal

import typer

from lookout.cli import client, output
from lookout.cli.arguments import Agent, Project, given
from lookout.cli.inputs import project_named, text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing
from lookout.system.errors import Refusal

secret = typer.Typer(help="Values that an agent's commands get.", no_args_is_help=True, rich_markup_mode=None)
login = typer.Typer(help="Site logins for an agent's browser.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(help="The environment variable's name.")]
Site = Annotated[str, typer.Argument(help="The site's https address.")]
Username = Annotated[str, typer.Argument()]
Switch = Literal["on", "off"]


def _call(operation: str, **fields: object) -> Json:
    ensure_host()
    return client.call(operation, **given(**fields))


def _hidden(what: str) -> str:
    """Never from an argument, which would stay in the shell's history."""
    return getpass.getpass(output.clean(f"{what} (hidden): ")) if sys.stdin.isatty() else text_or_stdin("-")


@secret.command("list")
def list_secrets(agent: Agent) -> None:
    """List their names."""
    found = _call("secrets", agent=agent)
    rows = [(each["name"], "Missing" if each["missing"] else "Set") for each in found["secrets"]]
    listing(found, ("NAME", "STATE"), rows, "It has none. Add one with `lookout secret set`.")


@secret.command("set")
def set_secret(agent: Agent, name: Name) -> None:
    """Add or replace one. Its value comes from a hidden prompt, or from stdin."""
    output.result(_call("set_secret", agent=agent, name=name, value=_hidden(name)), f"Saved {name}.")


@secret.command("remove")
def remove_secret(agent: Agent, name: Name) -> None:
    """Remove one."""
    output.result(_call("remove_secret", agent=agent, name=name), f"Removed {name}.")


@secret.command()
def runtimes(agent: Agent, switch: Annotated[Switch, typer.Argument()]) -> None:
    """Let an external runtime have them. Its model can then read them."""
    changed = _call("set_runtime_secrets", agent=agent, on=switch == "on")
    gets = "gets its secrets, unmasked" if changed["runtimes"] else "gets none of its secrets"
    output.result(changed, f"From {agent}'s next turn, an external runtime {gets}.")


@login.command("list")
def list_logins(agent: Agent) -> None:
    """List them by site and username."""
    found = _call("logins", agent=agent)
    rows = [
        (each["origin"], each["username"], "on" if each["autoFill"] else "off") for each in found["logins"]
    ]
    listing(found, ("SITE", "USERNAME", "AUTO FILL"), rows, "It has none. Add one with `lookout login add`.")


@login.command()
def add(agent: Agent, site: Site, username: Username) -> None:
    """Add one, or replace its password, which comes from a hidden prompt or from stdin."""
    saved = _call(
        "save_login", agent=agent, site=site, username=username, password=_hidden("Password").rstrip("\n")
    )
    output.result(saved, f"Saved for {saved['origin']}.")


def _saved(agent: str, site: str, username: str) -> str:
    for each in _call("logins", agent=agent)["logins"]:
        if each["username"] == username and each["origin"] in (site.rstrip("/"), f"https://{site}"):
            return str(each["login"])
    raise Refusal("unknown_login", f"{agent} has no such login.", f"`lookout login list {agent}` lists them.")


@login.command("remove")
def remove_login(agent: Agent, site: Site, username: Username) -> None:
    """Forget one."""
    output.result(_call("remove_login", login=_saved(agent, site, username)), "Removed.")


@login.command("auto-fill")
def auto_fill(
    agent: Agent, site: Site, username: Username, switch: Annotated[Switch, typer.Argument()]
) -> None:
    """Let one fill without asking, or have each fill ask."""
    changed = _call("set_auto_fill", login=_saved(agent, site, username), autoFill=switch == "on")
    output.result(changed, f"Auto fill is {switch}.")


@login.command()
def answer(
    action: Annotated[
        Literal["save", "once", "skip"] | None, typer.Argument(help="Left out, the cards are listed.")
    ] = None,
    card: Annotated[str, typer.Option(help="The start of its id, when several wait.")] = "",
) -> None:
    """Answer a card that asks for a password, a one-time code or your leave to fill."""
    found = _call("login_cards")
    cards = [each for each in found["cards"] if each["card"].startswith(card)]
    if action is None:
        return listing(
            found, ("CARD", "ASKS"), [(each["card"][:8], each["title"]) for each in cards], "No card waits."
        )
    if len(cards) != 1:
        raise Refusal(
            "unknown_card",
            f"{len(cards)} cards wait.",
            "`lookout login answer` lists them; pick with --card.",
        )
    output.note(cards[0]["title"])
    asks = action != "skip" and {"save": "Password", "code": "Code"}.get(cards[0]["kind"])
    typed = _hidden(asks).rstrip("\n") if asks else None
    return output.result(
        _call("answer_login", card=cards[0]["card"], action=action, password=typed), "Answered."
    )


def sandbox(
    switch: Annotated[Switch | None, typer.Argument(help="Left out, it says how it is.")] = None,
    agent: Annotated[str | None, typer.Option(help="An agent's name.")] = None,
    project: Project = None,
    network: Annotated[
        bool | None, typer.Option("--network/--no-network", help="Whether its commands may use the network.")
    ] = None,
) -> None:
    """Confine an agent's or a project's commands and file tools. The current folder's project by default."""
    owner = {"agent": agent} if agent else {"project": project_named(project or ".")}
    found = _call("sandbox", **owner)
    if switch or network is not None:
        found = _call("set_sandbox", **owner, on=switch == "on" if switch else found["on"], network=network)
    words = f"on, with{'' if found['network'] else 'out'} the network" if found["on"] else "off"
    output.result(found, f"The sandbox is {words}.")
