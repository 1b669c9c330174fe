"""Where notifications go."""

import getpass
import sys
from typing import Annotated

import typer

from lookout.cli import client, output
from lookout.cli.arguments import given
from lookout.cli.inputs import text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json

notify = typer.Typer(help="Where notifications go.", no_args_is_help=True, rich_markup_mode=None)

Channel = Annotated[str, typer.Argument(help="Its name or id, or `desktop`.")]
_NONE = "No channel is set up. Add one with `lookout notify add`, or turn a device on in Settings."


def _call(operation: str, **fields: object) -> Json:
    ensure_host()
    return client.call(operation, **given(**fields))


@notify.command("list")
def list_() -> None:
    """List the channels."""
    found = _call("channels")
    lines = [
        f"{each['channel'][:8]:8}  {'on ' if each['enabled'] else 'off'}  {each['name']}  {each['shown']}"
        + (f"\n  Its last delivery failed: {each['problem']}" if each["problem"] else "")
        for each in found["channels"]
    ]
    output.result(found, "\n".join(lines) or _NONE)


@notify.command()
def add(
    url: Annotated[
        str,
        typer.Argument(help="An Apprise URL. Left out, it is asked for, which keeps it from your history."),
    ] = "-",
    name: Annotated[str | None, typer.Option(help="What to call it.")] = None,
) -> None:
    """Send notifications to a service too: ntfy, Telegram, Slack, mail."""
    url = getpass.getpass("Apprise URL: ") if url == "-" and sys.stdin.isatty() else text_or_stdin(url)
    added = _call("add_channel", url=url, name=name)
    output.result(added, f"Added {added['name']}. Try it with `lookout notify test`.")


@notify.command()
def remove(channel: Channel) -> None:
    """Remove a channel."""
    output.result(_call("remove_channel", channel=channel), "Removed.")


@notify.command()
def on(channel: Channel) -> None:
    """Turn a channel on."""
    changed = _call("configure_channel", channel=channel, enabled=True)
    output.result(changed, f"{changed['name']} is on.")


@notify.command()
def off(channel: Channel) -> None:
    """Turn a channel off, and keep it."""
    changed = _call("configure_channel", channel=channel, enabled=False)
    output.result(changed, f"{changed['name']} is off.")


@notify.command()
def test(channel: Annotated[str | None, typer.Argument(help="Only this one.")] = None) -> None:
    """Send a test. Exits 1 if any channel fails."""
    sent = _call("send_test_notification", channel=channel)
    output.result(
        sent, "\n".join(f"{each['name']}: {each['problem'] or 'Sent.'}" for each in sent["results"])
    )
    raise typer.Exit(int(any(each["problem"] for each in sent["results"])))


@notify.command()
def recent(limit: Annotated[int, typer.Option("--limit", "-n", help="At most this many.")] = 20) -> None:
    """List the latest notifications, and what became of each."""
    found = _call("notifications", limit=limit)
    lines = [
        f"{each['at'][:16].replace('T', ' ')} UTC  {(each['chat'] or '')[:8]:8}  {each['state']:9}  {each['title']}: "
        + output.one_line(each["body"], 80)
        for each in found["notifications"]
    ]
    output.result(found, "\n".join(lines) or "Nothing has needed you yet.")
