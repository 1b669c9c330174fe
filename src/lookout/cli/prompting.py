"""`lookout chat` on a terminal: the chat scrolls above a prompt that is always ready.

One thread follows the chat while the main one reads the keyboard. Only whole lines are printed; the line
that is still arriving is drawn as part of the prompt.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import TextIO, cast

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import StdoutProxy

from lookout.cli import output
from lookout.cli.answering import how_to_answer
from lookout.cli.attending import mark_seen
from lookout.cli.client import call
from lookout.cli.conversation import SLASH_COMMANDS, Conversation
from lookout.cli.following import Follower
from lookout.cli.output import Json, fitted, one_line
from lookout.cli.printer import GOING, Printer, Screen
from lookout.cli.providing import advice_after
from lookout.cli.wording import tuning
from lookout.system.errors import Refusal, explain

_FAINT = "fg:ansibrightblack"


class _AbovePrompt(Screen):
    def __init__(self) -> None:
        super().__init__()
        self.arriving = ""
        self.doing = ""

    def text(self, text: str) -> None:
        whole, newline, self.arriving = (self.arriving + text).rpartition("\n")
        if newline:
            output.say(whole)

    def end_line(self) -> None:
        if self.arriving:
            self.text("\n")

    def line(self, text: str, style: str | None = None) -> None:
        self.end_line()
        output.say(text, style)

    def status(self, text: str) -> None:
        self.doing = text


class _SlashCommands(Completer):
    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        for name, about in SLASH_COMMANDS.items():
            if typed and name.startswith(typed):
                yield Completion(name, -len(typed), display_meta=about)


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter")
    def send(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.document.text_before_cursor.endswith("\\"):
            buffer.delete_before_cursor()
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    @keys.add("c-c")
    def clear_or_interrupt(event: KeyPressEvent) -> None:
        if event.current_buffer.text:
            event.current_buffer.reset(append_to_history=True)
        else:
            event.app.exit(exception=KeyboardInterrupt)

    return keys


class Terminal:
    def __init__(self, chat: str | None, project: str | None, tuned: Json, after: int) -> None:
        self._screen = _AbovePrompt()
        self._conversation = Conversation(chat, project, tuned, output.say)
        self._after = after
        self._follower: Follower | None = None
        self._lost: Refusal | None = None
        self._session: PromptSession[str] = PromptSession(
            self._prompt,
            multiline=True,
            prompt_continuation="  ",
            key_bindings=_keys(),
            completer=_SlashCommands(),
            complete_while_typing=False,
            reserve_space_for_menu=4,
            erase_when_done=True,
        )

    @property
    def _chat(self) -> Json:
        return self._follower.chat if self._follower else {}

    def talk(self) -> None:
        with StdoutProxy(sleep_between_writes=0.03, raw=True) as above, redirect_stdout(cast(TextIO, above)):
            unsent = ""
            try:
                while True:
                    self._follow()
                    unsent = self._read_one(unsent)
            except EOFError:
                self._screen.end_line()
        if self._lost:
            raise self._lost
        if id := self._conversation.chat:
            going = "The turn goes on. " * (self._chat.get("state") in GOING)
            output.note(f"{going}To come back: lookout chat {id}", "dim")

    def _read_one(self, unsent: str) -> str:
        """Returns what was typed if it couldn't be sent, so that it is offered again."""
        typed = ""
        try:
            try:
                typed = self._session.prompt(default=unsent, pre_run=self._leave_if_lost)
                self._conversation.enter(typed, self._question())
            except KeyboardInterrupt:
                self._interrupt()
        except (Refusal, OSError) as error:
            refusal = explain(error)
            output.say(f"{refusal.message} {refusal.next}", "red")
            return typed
        return ""

    def _interrupt(self) -> None:
        if self._chat.get("state") in GOING or self._chat.get("shells"):
            call("stop", chat=self._conversation.chat)
        else:
            output.say("Nothing is running. Ctrl-D leaves.", "dim")

    def _question(self) -> Json | None:
        return next(iter(self._chat.get("questions", ())), None)

    def _follow(self) -> None:
        if self._follower is None and self._conversation.chat:
            self._follower = Follower(self._conversation.chat, self._after, Printer(self._screen))
            threading.Thread(target=self._print_updates, args=(self._follower,), daemon=True).start()

    def _print_updates(self, follower: Follower) -> None:
        app = self._session.app
        try:
            for update in follower.updates():
                if update and any(entry["kind"] == "ended" for entry in update["entries"]):
                    mark_seen(follower.id)
                    if follower.chat["state"] == "failed":
                        self._screen.line(
                            advice_after(follower.chat["error"]) or "/retry tries again.", "dim"
                        )
                app.invalidate()
        except Exception as error:
            self._lost = explain(error)
            if loop := app.loop:
                loop.call_soon_threadsafe(self._leave_if_lost)

    def _leave_if_lost(self) -> None:
        app = self._session.app
        if self._lost and app.is_running and not app.is_done:
            app.exit(exception=EOFError)

    def _prompt(self) -> StyleAndTextTuples:
        chat, question = self._chat, self._question()
        if question:
            status = f"Type {how_to_answer(question)}"
        elif chat.get("state") in GOING:
            status = f"{one_line(self._screen.doing, 50) or 'Working…'} · Ctrl-C stops it"
        else:
            status = tuning(chat or self._conversation.tuned)
        notes = [f"Queued: {one_line(each['text'])}" for each in chat.get("queued", ())[-3:]]
        width = output.columns(sys.stdin) - 1
        return [
            ("", f"{self._screen.arriving[-width * 8 :].expandtabs()}\n"),
            *((_FAINT, f"{fitted(one_line(line), width)}\n") for line in (*notes, status)),
            ("bold", "› "),
        ]
