"""Talking with a chat or an agent, a message at a time."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from lookout.cli import completing, output
from lookout.cli.arguments import Effort, Mode, Model, Project, find_chat, settings
from lookout.cli.attending import attend, conclude, last_seq, turn_printer
from lookout.cli.client import call
from lookout.cli.conversation import Conversation
from lookout.cli.following import Follower
from lookout.cli.inputs import project_named
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.system.errors import Refusal
from lookout.system.text import decode

_RECENT_ENTRIES = 60


def chat(
    named: Annotated[
        str | None,
        typer.Argument(
            metavar="chat", help="A chat's id or an agent's name.", autocompletion=completing.chats
        ),
    ] = None,
    resume: Annotated[bool, typer.Option("--continue", "-c", help="This folder's latest chat.")] = False,
    project: Project = None,
    model: Model = None,
    effort: Effort = None,
    mode: Mode = None,
) -> None:
    """Talk with an agent, a chat, or a new chat in this folder.

    With stdin piped, each line is sent once the turn before it has ended.
    """
    folder = None if named else project_named(project or ".")
    ensure_host()
    found = find_chat(named) if named else _latest(folder) if resume else None
    id, tuned = found["chat"] if found else None, settings(model=model, effort=effort, mode=mode)
    if id and tuned:
        call("configure", chat=id, **tuned)
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or output.wants_json():
        return _from_lines(Conversation(id, folder, tuned, output.note))

    from lookout.cli.prompting import Terminal

    output.say(found["title"] if found else "A new chat", "bold")
    output.say(f"{found['folder'] if found else folder} · /help lists the commands and keys", "dim")
    return Terminal(id, folder, tuned, _before_recent(id) if id else 0).talk()


def _latest(project: str | None) -> Json:
    with suppress(IndexError):
        try:
            return find_chat(call("fleet", project=project, limit=1)["chats"][0]["chat"])
        except Refusal as refusal:
            if refusal.code != "unknown_project":
                raise
    raise Refusal("unknown_chat", f"There is no chat in {project} to continue.", "`lookout chat` starts one.")


def _before_recent(chat: str) -> int:
    """Where history starts: at a message, if a recent entry is one."""
    recent = call("entries", chat=chat, limit=_RECENT_ENTRIES)["entries"]
    first = next(iter([entry for entry in recent if entry["kind"] == "message"] or recent), {"seq": 1})
    if first["seq"] > 1:
        output.say(f"`lookout show {chat}` has what came before.", "dim")
    return int(first["seq"]) - 1


def _from_lines(conversation: Conversation) -> None:
    """A turn that doesn't end well ends the input too, since later lines were written to follow it."""
    follower, state = None, "done"
    with suppress(EOFError):
        for line in sys.stdin.buffer:
            id = conversation.chat
            after = last_seq(id) if id else 0
            questions = call("check", chat=id, limit=0)["questions"] if id else []
            if conversation.enter(decode(line).rstrip("\n"), next(iter(questions), None)):
                assert conversation.chat
                follower = Follower(conversation.chat, after, turn_printer())
                if (state := attend(follower)) not in ("done", "question"):
                    break
    if follower:
        conclude(follower, state)
