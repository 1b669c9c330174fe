"""Streamed text comes out clean, whole and once, however it was cut up."""

import re

from hypothesis import given
from hypothesis import strategies as st

from lookout.cli.output import cells, clean, fitted
from lookout.cli.printer import Printer, Screen

USAGE = {"input": 1, "cacheRead": 0, "cacheWrite": 0, "output": 1, "dollars": None}
PIECES = ["a", " ", "\n", "\r\n", "界", "\x1b[31m", "\x1b]52;c;aGk=\x07", "\x1b]0;t\x1b\\", "\x1bc", "\x08"]


class Recording(Screen):
    def __init__(self):
        super().__init__()
        self.said, self.lines = "", []

    def text(self, text):
        self.said += text

    def line(self, text, style=None):
        self.lines.append(text)


def stream(printer, text, size):
    for at in range(0, len(text), size):
        printer.update(
            {"chat": None, "entries": [], "deltas": [{"kind": "text", "text": text[at : at + size]}]}
        )


def finish(printer, text):
    printer.entry({"kind": "reply", "parts": [{"kind": "text", "text": text}], "usage": USAGE})


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.integers(1, 9), st.integers(0, 60))
def test_a_reply_is_printed_once_across_a_lost_connection(text, size, lost_at):
    printer = Printer(screen := Recording())
    stream(printer, text[:lost_at], size)
    printer.start_again()
    stream(printer, text, size + 1)
    finish(printer, text)
    assert (screen.said, screen.lines) == (clean(text).lstrip("\n"), [])


def test_a_reply_that_starts_again_differently_says_so():
    printer = Printer(screen := Recording())
    stream(printer, "One way", 3)
    printer.start_again()
    finish(printer, "Another.")
    assert screen.said == "One wayAnother." and "starts again" in screen.lines[0]


@given(st.text(st.sampled_from("\x1b\x9b\x9d\x07\r[]\\0;m界\u202e")), st.integers(1, 10))
def test_no_control_code_survives_and_text_fits(text, width):
    assert not re.search("[\x1b\x9b\x9d\x07\r\u202e]", clean(text))
    assert cells(fitted(clean(text), width)) <= width
