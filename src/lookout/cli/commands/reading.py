"""Looking at chats: the list, a transcript, a search, an export, and a chat's files."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from lookout.cli import output
from lookout.cli.answering import command_to_answer
from lookout.cli.arguments import Chat, Project, find_chat, given
from lookout.cli.attending import last_seq, mark_seen
from lookout.cli.client import call
from lookout.cli.following import Follower
from lookout.cli.inputs import project_named
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json, one_line
from lookout.cli.printer import GOING, Aside, Page, Printer
from lookout.cli.tables import listing, with_machines
from lookout.cli.teamwork import standing
from lookout.cli.wording import ago, counted, size
from lookout.system.errors import Refusal
from lookout.system.text import write_atomically

_SHORT_ID = 8


def ls(
    archived: Annotated[bool, typer.Option("--archived", help="The archived chats instead.")] = False,
    project: Project = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=2000, help="How many.")] = 200,
) -> None:
    """List chats, the latest first. A dot marks an unread one."""
    ensure_host()
    fleet = call("fleet", archived=archived, limit=limit, **given(project=project and project_named(project)))
    names = {each["project"]: each["name"] for each in call("projects")["projects"]}
    rows = [
        (
            chat["chat"][:_SHORT_ID],
            chat["state"],
            f"{'• ' * chat['unread']}{chat['title']}",
            "(agent)" if chat["agent"] else names.get(chat["project"], ""),
            ago(chat["updated"]),
            standing(chat),
        )
        for chat in fleet["chats"]
    ]
    empty = "No chat is archived." if archived else 'No chats yet. Start one with `lookout run "…"`.'
    heads = ("chat", "state", "title", "project", "active", "team")
    shown = len(heads) - (not any(row[-1] for row in rows))
    machines = [chat["machine"] for chat in fleet["chats"]]
    listing(fleet, *with_machines(heads[:shown], [row[:shown] for row in rows], machines), empty)
    if fleet["more"]:
        output.note("There are more: raise --limit.", "dim")


def show(
    chat: Chat,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the chat is at rest.")] = False,
    steps: Annotated[bool, typer.Option("--steps", help="Show tool calls too.")] = False,
) -> None:
    """Print a chat. Ctrl-C leaves its turn going."""
    found = find_chat(chat)
    id, as_json = found["chat"], output.wants_json()
    if as_json and not follow:
        return output.print_json(call("check", chat=id, limit=5000))
    if not as_json:
        output.say(found["title"], "bold")
        output.say(" · ".join(filter(None, (id, found["state"], found["model"], found["folder"]))), "dim")
    screen, last = Aside() if as_json else Page(), last_seq(id)
    follower = Follower(id, 0, Printer(screen, steps=steps))
    try:
        with closing(follower.updates()) as updates:
            for update in updates:
                if as_json:
                    output.print_json(update, compact=True)
                if follower.after >= last and not (follow and follower.chat["state"] in GOING):
                    break
    finally:
        screen.end_line()
        screen.status("")
    if not as_json:
        _what_is_left(follower.chat)
        mark_seen(id)
    return None


def _what_is_left(chat: Json) -> None:
    if chat["result"] is not None:
        output.print_json(chat["result"])
    for message in chat["queued"]:
        sender = "" if message["sender"]["kind"] == "user" else f" from {message['sender']['name']}"
        output.say(f"Queued{sender}: {one_line(message['text'])}", "dim")
    if words := standing(chat):
        output.say(words[0].upper() + words[1:], "dim")
    for held in chat["team"]["held"]:
        output.note(
            f"{held['why']} See `lookout activity show {held['conversation'][:_SHORT_ID]}`.", "yellow"
        )
    for shell in chat["shells"]:
        output.say(f"Still running: {one_line(shell['command'])}", "dim")
    if chat["questions"]:
        output.note(command_to_answer(chat["chat"], chat["questions"][0]))


def search(
    words: Annotated[list[str], typer.Argument(help="Each may be the start of a word.")],
    chat: Annotated[str | None, typer.Option(metavar="ID", help="Every match in this chat or agent.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=1, max=200, help="How many.")] = 20,
) -> None:
    """Search every chat, archived ones too."""
    ensure_host()
    found = call("search", query=" ".join(words), limit=limit, **given(chat=chat and find_chat(chat)["chat"]))
    rows = [
        (hit["chat"][:_SHORT_ID], hit["title"], ago(hit["updated"]), hit["snippet"]) for hit in found["hits"]
    ]
    listing(found, ("chat", "title", "active", "match"), rows, "Nothing matches.")
    if found["unsearched"]:
        output.note(f"Not searched, being offline: {', '.join(found['unsearched'])}.", "yellow")


def export(
    chat: Chat,
    format: Annotated[Literal["markdown", "json"] | None, typer.Option(help="Markdown by default.")] = None,
    to: Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="Write it here.")] = None,
) -> None:
    """Write a whole chat out, as Markdown or JSON."""
    format = format or ("json" if output.wants_json() else "markdown")
    exported = call("export", chat=find_chat(chat)["chat"], format=format)
    text = exported["text"].rstrip("\n")
    if to and to != "-":
        path, data = Path(to), f"{text}\n".encode()
        if path.exists() and not path.is_file():  # A device or a pipe is written to, never replaced.
            path.write_bytes(data)
        else:
            write_atomically(path, data)
        output.result({"path": str(path.absolute())}, f"Wrote {to}")
    elif format == "json":
        output.say(output.spelled_out(text))
    else:
        output.result(exported, text)


def files(chat: Chat, path: Annotated[str, typer.Argument(help="Within its folder.")] = "") -> None:
    """List a chat's or an agent's folder, or print a file from it."""
    found = find_chat(chat)
    try:
        folder = call("files", chat=found["chat"], path=path)
    except Refusal as refusal:
        if refusal.code != "not_a_folder":
            raise
        return _print_file(call("file", chat=found["chat"], path=path), found["folder"])
    rows = [
        (
            entry["name"] + {"file": "", "folder": "/"}.get(entry["kind"], "@"),
            "" if entry["size"] is None else size(entry["size"]),
            ago(entry["modified"]) if entry["modified"] else "",
        )
        for entry in folder["entries"]
    ]
    listing(folder, ("name", "size", "changed"), rows, "The folder is empty.")
    if folder["more"]:
        output.note(f"And {counted(folder['more'], 'other')}.", "dim")
    return None


def _print_file(file: Json, folder: str) -> None:
    whole = Path(folder, file["path"])
    if file["kind"] != "text" and not output.wants_json():
        raise Refusal(
            "not_text", f"{file['path']} isn't text ({size(file['size'])}).", f"Open it at {whole}."
        )
    output.result(file, (file["text"] or "").removesuffix("\n"))
    if file["cut"]:
        output.note(f"That is only the start of {size(file['size'])}. The rest is in {whole}.", "yellow")
