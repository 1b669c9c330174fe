"""The MCP server on stdio, and the apps that use it."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.client import call
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import listing
from lookout.cli.wording import ago, counted

Named = Annotated[str, typer.Argument(metavar="APP", help="Its name or id.")]

apps = typer.Typer(help="List the apps that use Lookout over MCP, and set what they may do.")


def mcp() -> None:
    """Serve MCP on stdin and stdout, for an app that starts its servers itself."""
    import asyncio

    from lookout.cli.relaying import serve

    asyncio.run(serve())


@apps.callback(invoke_without_command=True)
def _list(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    ensure_host()
    listed = call("apps")
    rows = [[app["name"], app["transport"], _access(app), ago(app["seen"])] for app in listed["apps"]]
    empty = f"No app is connected. Give one {listed['serverUrl']}, or the command `lookout mcp`."
    listing(listed, ["name", "over", "access", "last used"], rows, empty)


def _access(app: Json) -> str:
    tools = f"{counted(len(app['toolsOff']), 'tool')} off" if app["toolsOff"] else "every tool"
    return "revoked" if app["revoked"] else tools + (", adds projects" if app["addsProjects"] else "")


@apps.command()
def configure(
    app: Named,
    off: Annotated[
        list[str] | None, typer.Option("--tool-off", metavar="TOOL", help="Turn a tool off.")
    ] = None,
    on: Annotated[
        list[str] | None, typer.Option("--tool-on", metavar="TOOL", help="Turn a tool on again.")
    ] = None,
    add_projects: Annotated[bool | None, typer.Option(help="Let it add folders as projects.")] = None,
    restore: Annotated[bool, typer.Option("--allow-again", help="Let a revoked stdio app in again.")] = False,
) -> None:
    """Change what an app may do."""
    ensure_host()
    changed = call(
        "configure_app",
        app=app,
        turnOff=off or [],
        turnOn=on or [],
        addsProjects=add_projects,
        restore=restore,
    )
    output.result(changed, f"{changed['name']}: {_access(changed)}.")


@apps.command()
def revoke(app: Named) -> None:
    """Cut an app off at once."""
    ensure_host()
    output.result(call("revoke_app", app=app), "Revoked. The chats that it started go on.")


@apps.command()
def log(
    name: Annotated[str | None, typer.Argument(help="Only this app.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many.")] = 50,
) -> None:
    """Show what apps have changed, newest first."""
    ensure_host()
    listed = call("app_actions", name=name, limit=limit)
    rows = [
        [ago(each["at"]), each["name"], each["tool"], each["refused"] or "done", each["target"] or ""]
        for each in listed["actions"]
    ]
    listing(listed, ["when", "app", "tool", "outcome", "on"], rows, "No app has changed anything.")
