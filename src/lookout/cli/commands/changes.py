"""What a chat changed, and going back."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import Chat, find_chat, given
from lookout.cli.attending import attend, conclude, last_seq, start_turn, turn_printer
from lookout.cli.client import call
from lookout.cli.following import Follower
from lookout.cli.inputs import text_or_stdin
from lookout.cli.output import Json
from lookout.cli.tables import listing
from lookout.cli.wording import DELIVERED, counted
from lookout.system.errors import Refusal

_STYLES = {"+": "green", "-": "red", "\\": "dim"}


def changes(
    chat: Chat,
    path: Annotated[str | None, typer.Argument(help="Only this file, as the list names it.")] = None,
    turn: Annotated[int | None, typer.Option(metavar="N", help="Only this turn's changes.")] = None,
    uncommitted: Annotated[bool, typer.Option("--uncommitted", help="What is not committed.")] = False,
    branch: Annotated[bool, typer.Option("--branch", help="What a merge of its branch would bring.")] = False,
    stat: Annotated[bool, typer.Option("--stat", help="The files and their counts alone.")] = False,
) -> None:
    """Show the files that a chat changed, with their diffs."""
    if uncommitted and branch:
        raise Refusal("invalid_input", "--uncommitted and --branch don't go together.", "Give one of them.")
    scope = "uncommitted" if uncommitted else "branch" if branch else None
    found = call(
        "changes", chat=find_chat(chat)["chat"], hunks=not stat, **given(scope=scope, turn=turn, path=path)
    )
    if output.wants_json():
        output.print_json(found)
        return
    for file in found["files"]:
        _print(file, stat)
    output.note(
        f"{counted(found['count'], 'file')} changed, {_counts(found)}" if found["count"] else "No changes."
    )


def _counts(changed: Json) -> str:
    return "binary" if changed.get("binary") else f"+{changed['added']} -{changed['removed']}"


def _print(file: Json, stat: bool) -> None:
    name = output.spelled_out(" → ".join(filter(None, (file["oldPath"], file["path"])))).replace("\n", "\\n")
    mode = f", mode {file['mode']}" if file["mode"] else ""
    output.say(f"{file['status']:<9}{name}  {_counts(file)}{mode}", None if stat else "bold")
    if file["hunks"] is None and not stat:
        output.say("Left out for size: name this file to see it.", "dim")
    for hunk in file["hunks"] or ():
        output.say(hunk["header"], "cyan")
        for line in hunk["lines"]:
            output.say(output.spelled_out(line.removesuffix("\r")), _STYLES.get(line[:1]))


def checkpoints(chat: Chat) -> None:
    """List the turns that a chat's files can be restored to."""

    def words(each: Json) -> str:
        if each["problem"]:
            return f"no checkpoint: {each['problem']['message']}"
        changed = each["changed"]
        return f"{counted(changed['count'], 'file')}, {_counts(changed)}" if changed else "nothing"

    found = call("checkpoints", chat=find_chat(chat)["chat"])
    rows = [(str(each["turn"]), words(each)) for each in found["checkpoints"]]
    listing(found, ("turn", "changed"), rows, "That chat has no checkpoints.")


def restore(
    chat: Chat,
    turn: Annotated[int | None, typer.Argument(help="Back to before this turn, from 1.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the latest restore instead.")] = False,
    path: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="Only this. May be repeated.")
    ] = None,
) -> None:
    """Put a chat's files back as they were before a turn."""
    id = find_chat(chat)["chat"]
    undos = call("checkpoints", chat=id)["undos"] if undo else [None]
    if not undos:
        raise Refusal("no_checkpoint", "That chat has no restore to undo.", "Name a turn instead.")
    done = call("restore", chat=id, **given(turn=turn, undo=undos[-1], paths=path))
    output.result(done, _restored(done))


def _restored(done: Json) -> str:
    left = f" Not restored, since an ignored or huge file is in the way: {', '.join(done['left'])}." * bool(
        done["left"]
    )
    if not (done["written"] or done["deleted"]):
        return f"No file needed to change.{left}"
    return (
        f"Put back {counted(len(done['written']), 'file')} and deleted {len(done['deleted'])}.{left} "
        f"`lookout restore {done['chat'][:8]} --undo` undoes it."
    )


def rewind(
    chat: Chat,
    turn: Annotated[int, typer.Argument(help="The first turn to take back.")],
    message: Annotated[str | None, typer.Argument(help="What to send instead; `-` reads stdin.")] = None,
    files: Annotated[bool, typer.Option("--restore-files", help="Put the files back too.")] = False,
    wait: Annotated[bool, typer.Option("--wait", "-w", help="Stream the turn, as `run` does.")] = False,
) -> None:
    """Take a chat back to an earlier message, and send it again or another in its place."""
    id, text = find_chat(chat)["chat"], message and text_or_stdin(message)
    after = last_seq(id)
    sent = start_turn("rewind", chat=id, turn=turn, restore=files, **given(message=text))
    if sent["restored"]:
        output.note(_restored(sent["restored"]))
    if not wait:
        output.result(sent, DELIVERED[sent["delivered"]])
        return
    follower = Follower(id, after, turn_printer())
    conclude(follower, attend(follower, sent["turn"]))
