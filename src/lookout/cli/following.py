"""Following a chat across restarts of the host, with no gap and no repeat."""

import os
from collections.abc import Callable, Generator

from lookout.cli.client import Request, Unreachable, comes_up
from lookout.cli.output import Json
from lookout.cli.printer import Printer
from lookout.system.errors import Refusal


def _patience() -> int:
    named = os.environ.get("LOOKOUT_RECONNECT_SECONDS", "")
    return int(named) if named.isdecimal() else 300


def wait_for_host(tell: Callable[[str, str], None], next: str) -> None:
    """It is never started from here: whoever stopped it may have meant to."""
    seconds = _patience()
    tell(f"The host went away. Waiting {seconds} seconds for it; `lookout up` starts it.", "yellow")
    if not comes_up(seconds):
        raise Unreachable(f"The host didn't come back within {seconds} seconds.", next)
    tell("The host is back.", "dim")


class Follower:
    """Prints a chat from the entry after `after`, and keeps its latest detail."""

    def __init__(self, chat: str, after: int, printer: Printer) -> None:
        self.id = chat
        self.printer = printer
        self.chat: Json = {}
        self.keyboard: int | None = None
        """While this is set, `updates` yields None when that file has something to read."""
        self.after = after
        """The last entry that was printed."""

    def updates(self) -> Generator[Json | None, None, None]:
        while True:
            self.printer.start_again()
            try:
                yield from self._while_connected()
            except Unreachable:
                next = f"Nothing is lost: it goes on after `lookout up`. Then run `lookout show {self.id} --follow`."
                wait_for_host(self.printer.screen.line, next)
            except Refusal as refusal:
                if refusal.code != "lagging":
                    raise

    def _while_connected(self) -> Generator[Json | None, None, None]:
        with Request("watch_chat", {"chat": self.id, "after": self.after}) as request:
            while True:
                if self.keyboard is not None and not request.answers_before(self.keyboard):
                    yield None
                    continue
                update = request.read().get("event")
                if update is None or update["gone"]:
                    raise Refusal("unknown_chat", "The chat was deleted.", "`lookout ls` lists the others.")
                if update["chat"] and update["chat"]["state"] == "unreachable":
                    self.printer.screen.line(
                        f"{update['chat']['machine']} is offline. Waiting for it.", "yellow"
                    )
                    continue
                if update["resumed"]:
                    self.printer.start_again()
                self.chat = update["chat"] or self.chat
                if update["entries"]:
                    self.after = update["entries"][-1]["seq"]
                self.printer.update(update)
                yield update
