"""`lookout sync`."""

import textwrap
from collections.abc import Iterator
from typing import Annotated

import typer

from lookout.cli import client, output
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.system.errors import Refusal


def sync(
    keep_mine: Annotated[
        str | None, typer.Option(metavar="CONFLICT", help="Keep this machine's version, on every machine.")
    ] = None,
    use_theirs: Annotated[
        str | None, typer.Option(metavar="CONFLICT", help="Use the other machine's version.")
    ] = None,
) -> None:
    """Sync with your other machines now, and show what two of them both changed."""
    if keep_mine and use_theirs:
        raise Refusal("invalid_input", "One conflict is settled at a time.", "Give one of the two options.")
    ensure_host()
    if conflict := keep_mine or use_theirs:
        status = client.call(
            "resolve_sync_conflict", conflict=conflict, keep="mine" if keep_mine else "theirs"
        )
    else:
        status = client.call("sync_now")
    output.result(status, "\n\n".join(_paragraphs(status)))


def _paragraphs(status: Json) -> Iterator[str]:
    if not status["joined"]:
        yield "This machine stands alone, so there is nothing to sync with. See `lookout plane up`."
        return
    yield "Synced, but for this:" if status["conflicts"] or status["failures"] else "Synced."
    for each in status["failures"]:
        yield f"{each['title']}: {each['why']}"
    for each in status["conflicts"]:
        yield f"{each['title']} changed on both {status['machine']} and {each['other']}."
        yield _version(status["machine"], f"--keep-mine {each['conflict']}", each["mine"])
        yield _version(each["other"], f"--use-theirs {each['conflict']}", each["theirs"])
    for each in status["elsewhere"]:
        yield f"{each['name']} has changes that wait for your choice: `lookout sync --on {each['name']}`."


def _version(machine: str, option: str, text: str | None) -> str:
    return f"  On {machine} ({option}):\n{textwrap.indent((text or 'Deleted.').strip(), '    ')}"
