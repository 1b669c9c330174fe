"""What a line typed in `lookout chat` does: a message, an answer, or a slash command."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path

from lookout.cli.answering import give_answer
from lookout.cli.arguments import settings
from lookout.cli.client import call
from lookout.cli.inputs import uploads
from lookout.cli.output import Json
from lookout.cli.wording import COMPACTED, tuning
from lookout.system.errors import Refusal

SLASH_COMMANDS = {
    "/model": "Show the model, or change it: /model provider/model",
    "/effort": "Show the effort, or change it: /effort high",
    "/mode": "Show the mode, or change it: auto, ask or plan",
    "/attach": "Send a file with your next message: /attach FILE",
    "/stop": "Stop the turn",
    "/retry": "Go on with a turn that failed or was stopped",
    "/compact": "Summarise the older part of the chat",
    "/help": "Show this",
    "/exit": "Leave; a turn goes on without you",
}
_KEYS = """\
Enter sends, and steers a running turn. Alt-Enter, or \\ before Enter, starts a new line.
Ctrl-C clears the line, or stops the turn. Ctrl-D leaves it running."""


class Conversation:
    def __init__(
        self, chat: str | None, project: str | None, tuned: Json, tell: Callable[[str, str], None]
    ) -> None:
        """Without `chat`, the first message starts one in `project`, with the settings in `tuned`."""
        self.chat = chat
        self.tuned = tuned
        self.attachments: list[Json] = []
        self._project = project
        self._tell = tell

    def enter(self, typed: str, question: Json | None) -> bool:
        """True if it set the chat going. /exit raises EOFError, as the end of input does."""
        if command := re.fullmatch(r"(/[a-z]+)(?: +(.*))?", typed.strip()):
            return self._command(command[1], command[2] or "")
        if not typed.strip():
            return False
        if self.chat and question:
            give_answer(self.chat, question, typed)
            return True
        if self.chat:
            call("steer", chat=self.chat, message=typed, attachments=self.attachments)
        else:
            fields = {"project": self._project, "attachments": self.attachments, **self.tuned}
            self.chat = call("delegate", prompt=typed, **fields)["chat"]
        self.attachments = []
        return True

    def _command(self, name: str, rest: str) -> bool:
        match name:
            case "/model" | "/effort" | "/mode":
                self._tune(name[1:], rest)
            case "/attach":
                self.attachments += uploads(_paths(rest))
                self._tell(
                    f"With your next message: {', '.join(each['name'] for each in self.attachments)}", "dim"
                )
            case "/stop":
                call("stop", chat=self._started())
            case "/retry":
                call("retry", chat=self._started())
                return True
            case "/compact":
                self._tell(COMPACTED[call("compact", chat=self._started())["compacted"]], "dim")
            case "/help":
                self._tell(
                    "".join(f"{each:<10}{about}\n" for each, about in SLASH_COMMANDS.items()) + _KEYS, "dim"
                )
            case "/exit" | "/quit":
                raise EOFError
            case _:
                raise Refusal("unknown_command", f"There is no command {name}.", "/help lists them.")
        return False

    def _started(self) -> str:
        if self.chat is None:
            raise Refusal("unknown_chat", "This chat hasn't started yet.", "Send it a message first.")
        return self.chat

    def _tune(self, setting: str, value: str) -> None:
        if setting == "mode" and value not in ("", "auto", "ask", "plan"):
            raise Refusal("invalid_input", f"There is no mode {value!r}.", "Use auto, ask or plan.")
        changes = settings(**{setting: value or None})
        if self.chat is None:
            self.tuned |= changes
            now = self.tuned
        else:
            now = (
                call("configure", chat=self.chat, **changes)
                if changes
                else call("check", chat=self.chat, limit=0)
            )
        self._tell(f"On {tuning(now)}", "dim")


def _paths(typed: str) -> list[str]:
    """One path as it is, or several as a shell would read them, which is how a terminal pastes a drop."""
    if not typed:
        raise Refusal("invalid_input", "No file was named.", "Type /attach FILE.")
    try:
        return [typed] if Path(typed).exists() else shlex.split(typed)
    except ValueError:
        return [typed]
