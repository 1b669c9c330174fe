"""Keeping chats in order: settings, read marks, archive and delete."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import (
    Chat,
    Chats,
    Effort,
    Fallback,
    Mode,
    Model,
    OnQuota,
    Title,
    Yes,
    confirm,
    find_chat,
    given,
    settings,
)
from lookout.cli.client import call
from lookout.cli.tables import facts
from lookout.cli.wording import counted, with_fates

Keep = Annotated[bool, typer.Option("--keep-worktree", help="Leave the worktree and its branch as they are.")]


def configure(
    chat: Chat,
    title: Title = None,
    model: Model = None,
    effort: Effort = None,
    mode: Mode = None,
    on_quota: OnQuota = None,
    fallback: Fallback = None,
    multitask: Annotated[
        bool | None, typer.Option(help="Whether a message sent during a turn is read at its next step.")
    ] = None,
) -> None:
    """Show or change a chat's settings. `default` resets a model or an effort."""
    found = find_chat(chat)
    tuned = settings(model=model, effort=effort, onQuota=on_quota, fallbacks=fallback)
    if changes := tuned | given(title=title, mode=mode, multitask=multitask):
        found = call("configure", chat=found["chat"], **changes)
    words = facts(
        title=found["title"],
        model=found["model"] or "default",
        effort=found["effort"] or "default",
        mode=found["mode"],
        quota=found["onQuota"],
        fallbacks=", ".join(found["fallbacks"] or ()),
        multitask="on" if found["multitask"] else "off",
    )
    output.result(found, words)


def _ids(chats: list[str]) -> list[str]:
    return list(dict.fromkeys(find_chat(each)["chat"] for each in chats))


def read(
    chats: Chats, unread: Annotated[bool, typer.Option("--unread", help="Mark them unread instead.")] = False
) -> None:
    """Mark chats as read."""
    ids = _ids(chats)
    words = f"Marked {counted(len(ids), 'chat')} as {'unread' if unread else 'read'}."
    output.result(call("mark_read", chats=ids, unread=unread), words)


def archive(
    chats: Chats,
    restore: Annotated[bool, typer.Option("--restore", help="Bring them back instead.")] = False,
    keep: Keep = False,
) -> None:
    """Put chats away, and stop whatever they run. A worktree with nothing uncommitted is removed."""
    ids = _ids(chats)
    words = f"{'Restored' if restore else 'Archived'} {counted(len(ids), 'chat')}."
    done = call("archive", chats=ids, restore=restore, keepWorktree=keep)
    output.result(done, with_fates(words, done))


def delete(chat: Chat, keep: Keep = False, yes: Yes = False) -> None:
    """Delete a chat for good. Its files stay; a worktree goes if its work is merged or pushed."""
    found = find_chat(chat)
    confirm(f"This deletes the chat {found['title']!r} for good.", yes)
    done = call("delete_thread", chat=found["chat"], keepWorktree=keep)
    output.result(done, with_fates(f"Deleted {found['title']!r}.", done))
