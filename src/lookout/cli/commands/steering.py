"""Acting on a chat's turn: messages, answers, stop, retry and compact."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.answering import give_answer
from lookout.cli.arguments import Attach, Chat, Effort, Fallback, Model, OnQuota, find_chat, given, settings
from lookout.cli.attending import attend, conclude, last_seq, start_turn, turn_printer
from lookout.cli.client import call
from lookout.cli.following import Follower
from lookout.cli.inputs import text_or_stdin, uploads
from lookout.cli.printer import GOING
from lookout.cli.wording import COMPACTED, DELIVERED
from lookout.system.errors import Refusal

Wait = Annotated[bool, typer.Option("--wait", "-w", help="Stream the turn, as `run` does.")]


def send(
    chat: Chat,
    message: Annotated[str, typer.Argument(help="`-` reads stdin.")],
    wait: Wait = False,
    queue: Annotated[bool, typer.Option("--queue", help="Keep it until the running turn ends.")] = False,
    attach: Attach = None,
) -> None:
    """Send a message to a chat or an agent."""
    text, attachments = text_or_stdin(message), uploads(attach)
    id = find_chat(chat)["chat"]
    after = last_seq(id)
    sent = start_turn("steer", chat=id, message=text, queue=queue, attachments=attachments)
    if sent["worktreeNote"]:
        output.note(sent["worktreeNote"], "yellow")
    if not wait:
        output.result(sent, DELIVERED[sent["delivered"]])
        return
    started = sent["delivered"] == "started"
    if not started:
        output.note(DELIVERED[sent["delivered"]], "dim")
    follower = Follower(id, after, turn_printer(messages=not started))
    conclude(follower, attend(follower, sent["turn"] if started else None))


def answer(
    chat: Chat,
    words: Annotated[
        list[str],
        typer.Argument(help="An option's number, or your words. For an approval, `allow` or `deny`."),
    ],
    wait: Wait = False,
) -> None:
    """Answer the question or approval that a chat waits on."""
    found = find_chat(chat)
    id = found["chat"]
    if not found["questions"]:
        raise Refusal(
            "no_question",
            "That chat isn't waiting for an answer.",
            f'To say something, run `lookout send {id} "…"`.',
        )
    after = last_seq(id)
    done = give_answer(id, found["questions"][0], text_or_stdin(" ".join(words)))
    if not wait:
        output.result(done, "Answered.")
        return
    follower = Follower(id, after, turn_printer(messages=True))
    conclude(follower, attend(follower, found["turn"]))


def stop(chat: Chat) -> None:
    """Stop a chat's turn, and every command that it left running."""
    found = find_chat(chat)
    busy = found["state"] in GOING or found["shells"]
    output.result(call("stop", chat=found["chat"]), "Stopped." if busy else "Nothing was running.")


def retry(
    chat: Chat,
    model: Model = None,
    effort: Effort = None,
    wait: Annotated[
        bool, typer.Option("--wait-for-reset", help="If its plan is spent, go on once that resets.")
    ] = False,
    on_quota: OnQuota = None,
    fallback: Fallback = None,
    detach: Annotated[bool, typer.Option("--detach", "-d", help="Don't wait for it.")] = False,
) -> None:
    """Go on with a turn that failed, was stopped or waits, and stream it."""
    id = find_chat(chat)["chat"]
    after = last_seq(id)
    changes = given(model=model, effort=effort) | settings(onQuota=on_quota, fallbacks=fallback)
    retried = start_turn("retry", chat=id, wait=wait, **changes)
    if detach:
        output.result(retried, "The turn waits for its plan." if retried["parks"] else "The turn goes on.")
        return
    follower = Follower(id, after, turn_printer(messages=True))
    conclude(follower, attend(follower, retried["turn"]))


def compact(chat: Chat) -> None:
    """Summarise the older part of a chat, to free its context."""
    compacted = call("compact", chat=find_chat(chat)["chat"])
    output.result(compacted, COMPACTED[compacted["compacted"]])
