"""A chat's updates as scrolling text. What is printed can't be taken back, so nothing is printed twice."""

import re
import sys
from collections.abc import Iterable

from lookout.cli import output
from lookout.cli.output import Json, clean, one_line
from lookout.cli.steps import Line, arguments_of, call_title, problem_lines, question_lines, result_lines
from lookout.cli.teamwork import heard_lines, sender_words, sent_lines
from lookout.cli.wording import local_time, seconds_between, span, spending

GOING = ("queued", "running", "question", "parked")
"""The states of a chat that is not at rest."""

_HALF_A_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?)?\Z")
_ENDINGS = {"done": "Done", "stopped": "Stopped", "failed": "Failed", "quota": "Out of quota", "held": "Held"}


class Screen:
    """Replies on stdout; everything else on stderr."""

    def __init__(self) -> None:
        self._mid_line = False
        self._status = False

    def text(self, text: str) -> None:
        if text:
            self.status("")
            print(text, end="", flush=True)
            self._mid_line = not text.endswith("\n")

    def end_line(self) -> None:
        if self._mid_line:
            self.text("\n")

    def line(self, text: str, style: str | None = None) -> None:
        self.end_line()
        self.status("")
        output.note(text, style)

    def status(self, text: str) -> None:
        """What goes on right now: on a terminal only, until the next thing is printed."""
        if self._mid_line or not (text or self._status) or not output.has_cursor(sys.stderr):
            return
        words = output.paint(output.fitted(text, output.columns(sys.stderr) - 1), "dim", sys.stderr)
        print(f"\r\x1b[K{words if text else ''}", end="", file=sys.stderr, flush=True)
        self._status = bool(text)


class Page(Screen):
    """Everything on stdout, for when the whole transcript is the result."""

    def line(self, text: str, style: str | None = None) -> None:
        self.end_line()
        self.status("")
        output.say(text, style)


class Aside(Screen):
    """Leaves stdout free for JSON."""

    def text(self, text: str) -> None:
        pass


class Printer:
    def __init__(self, screen: Screen, *, steps: bool = True, messages: bool = True) -> None:
        self.screen = screen
        self.messages = messages
        """Whether the next message is printed. After one that isn't, the rest are."""
        self._steps = steps
        self._titles: dict[str, str] = {}
        self._arguments: dict[str, Json] = {}
        self._running: dict[str, str] = {}
        self._usages: list[Json] = []
        self._shown = ""
        """What has been printed of the reply under way."""
        self._heard = ""
        """That reply so far. It starts again from nothing after a retry or a lost connection."""
        self._wait: object = None
        self._asked: str | None = None

    def update(self, update: Json) -> None:
        for entry in update["entries"]:
            self.entry(entry)
        for delta in update["deltas"]:
            if delta["kind"] == "text":
                self._hear(delta["text"])
            elif delta["kind"] == "thinking":
                self.screen.status("Thinking…")
            elif title := self._running.get(delta["call"]):
                last = delta["text"].rstrip().rpartition("\n")[2]
                self.screen.status(f"… {one_line(title, 50)} · {one_line(last)}")
        if update["chat"]:
            self._waits(update["chat"])

    def start_again(self) -> None:
        self._heard = ""

    def lines(self, lines: Iterable[Line]) -> None:
        for text, style in lines:
            self.screen.line(text, style)

    def entry(self, entry: Json) -> None:
        match entry["kind"]:
            case "message":
                self._message(entry)
            case "reply":
                self._reply(entry)
            case "started":
                self._running[entry["call"]] = self._titles.get(entry["call"], "Working")
            case "result":
                self._result(entry)
            case "notice":
                self._notice(entry)
            case "summary":
                self.screen.line("· The older part of the chat was summarised", "dim")
            case "rewind":
                self.screen.line("· The chat was taken back to an earlier point", "dim")
            case "pause":
                self.start_again()
            case "ended":
                return self._ended(entry)
        return self.screen.status(f"… {', '.join(self._running.values())}" if self._running else "Working…")

    def _result(self, entry: Json) -> None:
        """What passes between agents is part of the conversation, so it shows without the other steps."""
        self._running.pop(entry["call"], None)
        title = self._titles.pop(entry["call"], entry["name"])
        if sent := list(sent_lines(self._arguments.pop(entry["call"], {}), entry)):
            self.lines(sent)
        elif self._steps and "sent" not in entry["detail"]:
            self.lines(result_lines(title, entry))

    def _notice(self, entry: Json) -> None:
        if entry["topic"] == "to_user":
            self.screen.end_line()
            self.screen.text(clean(entry["data"]["text"]).strip("\n"))
            self.screen.line(f"· {entry['title']}", "dim")
        elif heard := list(heard_lines(entry)):
            self.lines(heard)
            if entry["topic"] == "routine_report":
                self.screen.text(clean(entry["data"]["report"]))
                self.screen.end_line()
        elif self._steps:
            self.screen.line(f"· {one_line(entry['title'])}", "dim")
            if detail := entry["data"].get("detail"):
                self.screen.line(f"  {one_line(str(detail), 400)}", "dim")

    def _message(self, entry: Json) -> None:
        if not self.messages:
            self.messages = True
            return
        sender = entry["sender"]
        text = (
            entry["text"].strip()
            if sender["kind"] == "user"
            else f"{sender_words(entry)}: {entry['text'].strip()}"
        )
        self.screen.line("")
        self.screen.line("› " + text.replace("\n", "\n  "), "bold")
        self.lines((f"  [{attachment['name']}]", "dim") for attachment in entry["attachments"])

    def _reply(self, entry: Json) -> None:
        text = "\n\n".join(part["text"] for part in entry["parts"] if part["kind"] == "text")
        if "".join(clean(text).split()) != "".join(
            self._shown.split()
        ):  # A stream has no gaps between parts.
            self._show(clean(text).lstrip("\n"), whole=True)
        self.screen.end_line()
        self._shown, self._heard, self._wait = "", "", None
        calls = [part for part in entry["parts"] if part["kind"] == "call"]
        self._titles |= {call["id"]: call_title(call) for call in calls}
        self._arguments |= {call["id"]: arguments_of(call) for call in calls}
        self._usages.append(entry["usage"])

    def _hear(self, more: str) -> None:
        plain = self._shown and self._heard == self._shown and clean(more) == more
        self._heard += more
        self._show(
            self._heard if plain else clean(_HALF_A_SEQUENCE.sub("", self._heard)).lstrip("\n"), whole=False
        )

    def _show(self, text: str, *, whole: bool) -> None:
        if text.startswith(self._shown):
            self.screen.text(text[len(self._shown) :])
        elif self._shown.startswith(text) and not whole:
            return
        else:
            self.screen.line("· That reply was cut off, and starts again", "dim")
            self.screen.text(text)
        self._shown = text

    def _ended(self, entry: Json) -> None:
        if entry["problem"]:
            self.lines(problem_lines(entry["problem"]))
        words = _ENDINGS.get(entry["state"], "Ended")
        if entry["by"] and entry["by"]["kind"] != "user":
            words += f" by {entry['by']['name']}"
        took = span(seconds_between(entry["started"], entry["at"]))
        spent = f" · {spending(self._usages)}" if self._usages else ""
        self.screen.line(f"{words} {'in' if entry['state'] == 'done' else 'after'} {took}{spent}", "dim")
        self._usages, self._running, self._shown, self._heard = [], {}, "", ""

    def _waits(self, chat: Json) -> None:
        """A run of one failure is a single entry, so each wait is told from the chat's own state."""
        problem = chat["error"] if chat["until"] or chat["state"] == "parked" else None
        wait = problem and (problem["code"], problem["code"] == "offline" or chat["until"])
        if problem:
            self.start_again()
            if wait != self._wait:
                when = f"Trying again at {local_time(chat['until'])}." if chat["until"] else problem["next"]
                self.screen.line(f"… {problem['message']} {when}", "yellow")
            self._wait = wait
        if chat["state"] == "queued":
            self.screen.status("Waiting to start…")
        elif chat["state"] != "running":
            self.screen.status("")
        question = chat["questions"][0] if chat["questions"] else None
        if question and question["question"] != self._asked:
            self._asked = question["question"]
            self.lines(question_lines(question))
