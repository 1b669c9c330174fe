"""Plugins."""

from typing import Annotated

import typer

from lookout.cli import client, output
from lookout.cli.arguments import Yes, confirm
from lookout.cli.inputs import absolute
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing

plugin = typer.Typer(
    help="Folders that bundle skills and connectors.", no_args_is_help=True, rich_markup_mode=None
)

Name = Annotated[str, typer.Argument(help="The plugin's name.")]
Folder = Annotated[str, typer.Argument(help="The folder that holds plugin.json.")]
_STATES = {"missing": "Copy missing here", "broken": "Can't be read"}


def _call(operation: str, **fields: object) -> Json:
    ensure_host()
    return client.call(operation, **fields)


def _contents(found: Json) -> str:
    skills = [f"\n  Skill {name}" for name in found["skills"]]
    return "".join(
        skills + [f"\n  Connector {each['id']}: {each['address']}" for each in found["connectors"]]
    )


@plugin.command("list")
def list_plugins() -> None:
    """List them."""
    found = _call("plugins")
    rows = [
        (
            each["name"],
            each["version"] or "built in",
            _STATES.get(each["state"], "On" if each["on"] else "Off"),
            each["error"] or each["description"],
        )
        for each in found["plugins"]
    ]
    listing(found, ("NAME", "VERSION", "STATE", "DESCRIPTION"), rows, "There are none.")


@plugin.command()
def check(folder: Folder) -> None:
    """Check a plugin's folder and say what it brings, without installing it."""
    found = _call("preview_plugin", folder=absolute(folder))
    output.result(found, f"{found['name']} {found['version']} can be installed.{_contents(found)}")


@plugin.command()
def install(folder: Folder) -> None:
    """Copy a plugin from its folder. Do it again to update it."""
    found = _call("install_plugin", folder=absolute(folder))
    did = (
        f"Updated {found['name']} from {found['replaces']} to"
        if found["replaces"] not in (None, found["version"])
        else f"Installed {found['name']}"
    )
    off = "" if found["on"] else f" It is off until `lookout plugin on {found['name']}`."
    output.result(found, f"{did} {found['version']}.{off}{_contents(found)}")


@plugin.command()
def on(name: Name) -> None:
    """Turn on all that it brings."""
    output.result(_call("set_plugin", name=name, on=True), f"{name} is on.")


@plugin.command()
def off(name: Name) -> None:
    """Turn off all that it brings."""
    output.result(_call("set_plugin", name=name, on=False), f"{name} is off.")


@plugin.command()
def uninstall(name: Name, yes: Yes = False) -> None:
    """Remove it, with its skills, its connectors and their keys."""
    if any(
        each["name"] == name.lower() and each["state"] != "built_in" for each in _call("plugins")["plugins"]
    ):
        confirm(f"This removes {name}, with its skills, its connectors and their keys.", yes)
    output.result(_call("uninstall_plugin", name=name), f"Uninstalled {name}.")
