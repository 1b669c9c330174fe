"""One page of a file or a folder, in bounded memory however large it is. Everything here blocks."""

import codecs
import io
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from threading import Event
from typing import BinaryIO

from lookout.chats.files import LARGEST_IMAGE, check_image, open_regular
from lookout.chats.tool import Outcome
from lookout.models.messages import Image
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.text import image_type
from lookout.tools.lines import Line, Lines
from lookout.tools.text_file import STRAY, encoding_of, legible, not_text

MOST_LINES = 2000
LARGEST_PAGE = 50 << 10
LONGEST_LINE = 2000
_LARGEST_COUNTED = 4 << 20
_CHUNK = 1 << 16


def read_page(path: Path, name: str, offset: int, limit: int, redactor: Redactor, stop: Event) -> Outcome:
    detail = {"path": name}
    if path.is_dir():
        names = _listing(path)
        return Outcome(_page(iter(names), offset, limit, folder=True, counted=True), detail)
    with open_regular(path) as file:
        size = os.fstat(file.fileno()).st_size
        head = file.read(8192)
        if image_type(head):
            data = head + file.read(LARGEST_IMAGE)
            image = Image(check_image(data), data)
            return Outcome(f"{name} ({image.media_type}, {size:,} bytes)", detail, (image,))
        if not (found := encoding_of(head)):
            raise not_text(name, size)
        lines = _lines(_chunks(file, head[len(found[0]) :], stop), found[1], redactor)
        return Outcome(_page(lines, offset, limit, folder=False, counted=size <= _LARGEST_COUNTED), detail)


def _listing(folder: Path) -> list[Line]:
    with os.scandir(folder) as scan:
        names = sorted((not os.path.isdir(each), each.name) for each in scan)  # noqa: PTH112 (never raises)
    return [Line(os.fsencode(name if is_file else f"{name}/"), 0) for is_file, name in names]


def _chunks(file: BinaryIO, head: bytes, stop: Event) -> Iterator[bytes]:
    yield head
    while not stop.is_set() and (chunk := file.read(_CHUNK)):
        yield chunk


def _lines(chunks: Iterator[bytes], encoding: str, redactor: Redactor) -> Iterator[Line]:
    if encoding != "utf-8":
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))
    # A secret of several lines may have either kind of line end, so it is sought before and after.
    as_saved, lines = redactor.stream(), Lines(redactor)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for chunk in chunks:
        yield from lines.feed(newlines.decode(as_saved.feed(chunk).decode("latin-1")).encode("latin-1"))
    yield from lines.feed(newlines.decode(as_saved.close().decode("latin-1"), True).encode("latin-1"))
    yield from lines.close()


def _page(lines: Iterator[Line], offset: int, limit: int, *, folder: bool, counted: bool) -> str:
    what, units = ("folder", "entries") if folder else ("file", "lines")
    number = sum(1 for _ in islice(lines, offset - 1))
    rows: list[str] = []
    notes: list[str] = []
    room = LARGEST_PAGE
    for line in lines:
        number += 1
        text = line.shown(LONGEST_LINE)
        row = legible(text if folder else f"{number}\t{text}")
        room -= len(row.encode()) + 1
        if room < 0 or len(rows) == min(limit, MOST_LINES):
            total = f" of {number + sum(1 for _ in lines):,}" if counted else ""
            notes.append(f"[Showing {units} {offset}-{number - 1}{total}. Continue with offset={number}.]")
            break
        if not notes and (stray := STRAY.search(text)):
            byte = ord(stray[0]) - 0xDC00
            notes.append(
                f"[Not UTF-8: line {number} has byte 0x{byte:02X}. Such bytes are shown as Windows-1252.]"
            )
        rows.append(row)
    if not rows and number:
        raise Refusal(
            "past_the_end",
            f"Offset {offset} is past the end: the {what} has {number:,} {units}.",
            "Use a lower one.",
        )
    return "\n".join(rows + notes) or f"[The {what} is empty.]"
