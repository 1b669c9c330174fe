"""The desktop entry through which a Linux desktop hands `lookout://` links to `lookout open`."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from lookout.system.home import find_home


class LinkHandler:
    """The host runs well without one, so a folder that can't be written is no error."""

    def __init__(self, name: str) -> None:
        data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser()
        self._path = data / "applications" / f"{name}.desktop"

    def register(self) -> None:
        command = ["env", f"LOOKOUT_HOME={find_home()}", sys.executable, "-P", "-m", "lookout", "open"]
        lines = [
            "[Desktop Entry]",
            "Type=Application",
            "Name=Lookout",
            "NoDisplay=true",
            f"Exec={' '.join(map(_quoted, command))} %u",
            "MimeType=x-scheme-handler/lookout;\n",
        ]
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_bytes(os.fsencode("\n".join(lines)))
            self._tell_the_desktop()

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
            self._tell_the_desktop()

    def _tell_the_desktop(self) -> None:
        if program := shutil.which("update-desktop-database"):
            with suppress(subprocess.TimeoutExpired):
                subprocess.run([program, self._path.parent], capture_output=True, timeout=30)


def _quoted(word: str) -> str:
    """Only where it must be: without a desktop, `xdg-open` splits the line at spaces and keeps the quotes."""
    if re.fullmatch(r"[\w/.=+@:,-]+", word):
        return word
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", word)
    return '"' + escaped.replace("\\", "\\\\").replace("\n", "\\n").replace("%", "%%") + '"'
