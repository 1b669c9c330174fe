"""A command's output, in flat memory however much it prints: its head, its tail, and a capped file."""

import re
from contextlib import suppress
from io import FileIO
from pathlib import Path

HEAD, TAIL = 10_000, 20_000
LARGEST_FILE = 10 * 1024 * 1024
FILES_KEPT = 30

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)")


def readable(data: bytes | bytearray) -> str:
    """As a terminal would leave it: no colours, and only the last state of a progress bar."""
    text = _ESCAPES.sub("", data.decode(errors="replace")).replace("\0", "\ufffd")
    if "\r" not in text:
        return text
    return "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))


def tail_of(path: Path, size: int) -> str:
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(path.stat().st_size - size, 0))
        return readable(file.read(size))
    return ""


def prune(folder: Path, spared: set[str]) -> None:
    """Keep a chat's newest output files, and those of the commands in `spared`."""
    with suppress(OSError):
        files = sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime, reverse=True)
        for path in files[FILES_KEPT:]:
            if path.stem not in spared:
                path.unlink()


class Output:
    def __init__(self, path: Path, *, always_saved: bool = False) -> None:
        """The file is written only once there is more than fits in a result, unless `always_saved`."""
        self.path = path
        self.size = 0
        self._head = bytearray()
        self._tail = bytearray()
        self._file: FileIO | None = None
        self._saved = 0
        self._fault: str | None = None
        if always_saved:
            self._save(b"")

    @property
    def is_cut(self) -> bool:
        return self.size > HEAD + TAIL

    def add(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if self._file:
            self._save(chunk)
        elif self.is_cut and not self._fault:
            self._save(bytes(self._head + self._tail) + chunk)
        room = HEAD - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[:-TAIL]

    def latest(self, size: int) -> str:
        return readable((self._tail if self.is_cut else self._head + self._tail)[-size:])

    def text(self) -> str:
        if not self.is_cut:
            return readable(self._head + self._tail)
        if self._fault:
            where = f"They could not be saved: {self._fault}."
        elif self.size > self._saved:
            where = f"The first {LARGEST_FILE >> 20} MB and the end are in {self.path}"
        else:
            where = f"All of it is in {self.path}"
        gap = f"[… {self.size - HEAD - TAIL:,} bytes left out. {where} …]"
        return f"{readable(self._head)}\n{gap}\n{readable(self._tail)}"

    def close(self) -> None:
        if self._file:
            with suppress(OSError), self._file:
                if self.size > self._saved:
                    self._file.write(b"\n[... cut; the output ends with ...]\n" + self._tail)

    def _save(self, data: bytes) -> None:
        try:
            if self._file is None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._file = self.path.open("wb", buffering=0)
            if self._saved < LARGEST_FILE and not self._fault:
                self._saved += self._file.write(data[: LARGEST_FILE - self._saved])
        except OSError as error:
            self._fault = error.strerror
