"""The desktop entry through which a Linux desktop hands `lookout://` links to `lookout open`."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from lookout.system.home import find_home

_KIND = "x-scheme-handler/lookout"


class LinkHandler:
    """The host runs well without one, so a folder that can't be written is no error."""

    def __init__(self, name: str) -> None:
        data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser()
        config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
        self._defaults = config / "mimeapps.list"
        self._path = data / "applications" / f"{name}.desktop"

    def register(self) -> None:
        command = ["env", f"LOOKOUT_HOME={find_home()}", sys.executable, "-P", "-m", "lookout", "open"]
        lines = [
            "[Desktop Entry]",
            "Type=Application",
            "Name=Lookout",
            "NoDisplay=true",
            f"Exec={' '.join(map(_quoted, command))} %u",
            f"MimeType={_KIND};\n",
        ]
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(os.fsencode("\n".join(lines)))
            _run_if_there("update-desktop-database", str(self._path.parent))
            _run_if_there("xdg-mime", "default", self._path.name, _KIND)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
            _run_if_there("update-desktop-database", str(self._path.parent))
            # xdg-mime has no way to take a default back.
            lines, ours = self._defaults.read_bytes().splitlines(keepends=True), f"{_KIND}={self._path.name}"
            kept = [line for line in lines if line.strip().rstrip(b";") != ours.encode()]
            if kept != lines:
                self._defaults.write_bytes(b"".join(kept))


def _run_if_there(name: str, *arguments: str) -> None:
    if program := shutil.which(name):
        with suppress(subprocess.TimeoutExpired):
            subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=30)


def _quoted(word: str) -> str:
    """Only where it must be: without a desktop, `xdg-open` splits the line at spaces and keeps the quotes."""
    if re.fullmatch(r"[\w/.=+@:,-]+", word):
        return word
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + escaped.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'
