"""Sitting with a turn until it ends: its questions are asked here, and Ctrl-C stops it."""

import os
import signal
import sys
from contextlib import closing, suppress
from typing import NoReturn

import typer

from lookout.cli import output
from lookout.cli.answering import command_to_answer, give_answer, how_to_answer
from lookout.cli.client import Unreachable, call
from lookout.cli.following import Follower, wait_for_host
from lookout.cli.output import Json
from lookout.cli.printer import GOING, Aside, Printer, Screen
from lookout.cli.providing import advice_after
from lookout.cli.steps import problem_lines
from lookout.system.errors import Refusal
from lookout.system.ids import new_id


def start_turn(operation: str, /, **given: object) -> Json:
    """A call that sets a turn going. It is made once, even if the host or the user cuts in."""
    given["requestId"] = new_id()
    try:
        return call(operation, **given)
    except Unreachable:
        wait_for_host(output.note, "Run `lookout up`. `lookout ls` then shows whether the message arrived.")
        return call(operation, **given)
    except KeyboardInterrupt:
        _stop(call(operation, **given)["chat"], Screen())
    except Refusal as refusal:
        refusal.next = advice_after(refusal.as_json()) or refusal.next
        raise


def last_seq(chat: str) -> int:
    return max((entry["seq"] for entry in call("entries", chat=chat, limit=1)["entries"]), default=0)


def turn_printer(*, messages: bool = False) -> Printer:
    return Printer(Aside() if output.wants_json() else Screen(), messages=messages)


def attend(follower: Follower, turn: int | None = None) -> str:
    """Follow until `turn` ends, the chat rests, or it asks what nobody is here to answer. Returns that state."""
    screen = follower.printer.screen
    try:
        state = _follow(follower, turn)
    except KeyboardInterrupt:
        _stop(follower.id, screen)
    finally:
        screen.end_line()
        screen.status("")
    if state != "question":
        mark_seen(follower.id)
    if output.wants_json():
        output.print_json(call("check", chat=follower.id))
    elif follower.chat["result"] is not None:
        output.print_json(follower.chat["result"])
    return state


def conclude(follower: Follower, state: str) -> NoReturn:
    """Say what can be done next, and exit 0 only if the turn is done."""
    chat, id = follower.chat, follower.id
    if state == "question":
        output.note(command_to_answer(id, chat["questions"][0]))
    elif state != "done":
        if hint := advice_after(chat["error"]):
            output.note(hint, "yellow")
        output.note(f"Your message is kept: `lookout retry {id}` goes on from here.")
    else:
        if chat["resultError"]:
            output.note("The turn ended without an answer that matches the schema.", "yellow")
        if chat["next"]:
            output.note(chat["next"], "dim")
        output.note(f"To go on: lookout chat {id}", "dim")
    raise typer.Exit(0 if state == "done" else 1)


def mark_seen(chat: str) -> None:
    with suppress(Refusal):  # A chat's shell may watch, but it doesn't read for the user.
        call("mark_read", chats=[chat])


def _follow(follower: Follower, turn: int | None) -> str:
    asking: Json | None = None
    with closing(follower.updates()) as updates:
        while True:
            if (update := next(updates)) is None:
                assert asking
                if not _take_answer(follower, asking):
                    return "question"
                continue
            for entry in update["entries"]:
                if entry["kind"] == "ended" and entry["turn"] == turn:
                    return str(entry["state"])
            if (state := follower.chat["state"]) not in GOING:
                problem = follower.chat["error"]
                if problem and not any(entry["kind"] == "ended" for entry in update["entries"]):
                    follower.printer.lines(problem_lines(problem))  # A hold, or a disk too full to log it.
                return "done" if state == "background" else str(state)
            question = next(iter(follower.chat["questions"]), None)
            if question and not _at_terminal():
                return "question"
            if question != asking:
                asking = question
                _ask(follower, question)
            elif follower.keyboard is not None:
                _prompt(follower, asking)


def _at_terminal() -> bool:
    with suppress(OSError):
        return sys.stderr.isatty() and os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return False


def _ask(follower: Follower, question: Json | None) -> None:
    """Show the prompt for a question, or take it away."""
    import termios

    if follower.keyboard is not None:
        follower.printer.screen.line("· That was answered elsewhere", "dim")
    follower.keyboard = sys.stdin.fileno() if question else None
    if question:
        termios.tcflush(sys.stdin, termios.TCIFLUSH)  # What was typed before it was asked is no answer.
        _prompt(follower, question)


def _prompt(follower: Follower, question: Json | None) -> None:
    if question:
        follower.printer.screen.status(f"({how_to_answer(question)}) › ")


def _take_answer(follower: Follower, question: Json) -> bool:
    """False if the user closed the input instead."""
    typed = os.read(sys.stdin.fileno(), 1 << 16).decode(errors="replace")
    if not typed:
        return False
    try:
        give_answer(follower.id, question, typed)
        follower.keyboard = None
    except Refusal as refusal:
        follower.printer.screen.line(refusal.message, "yellow")
        _prompt(follower, question)
    return True


def _stop(chat: str, screen: Screen) -> NoReturn:
    screen.line("")
    try:
        call("stop", chat=chat)
    except Unreachable:
        raise Unreachable(
            "The host is down, so the turn couldn't be stopped. It goes on when the host starts.",
            f"Run `lookout stop {chat}`.",
        ) from None
    screen.line(f"Stopped the turn. `lookout retry {chat}` goes on from here.", "yellow")
    if output.wants_json():
        output.print_json(call("check", chat=chat))
    raise typer.Exit(128 + signal.SIGINT)
