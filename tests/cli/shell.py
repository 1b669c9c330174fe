"""The `lookout` command while it runs: on pipes, or on a terminal of its own."""

import json
import os
import pty
import re
import subprocess
import sys
import termios
import threading
from contextlib import suppress
from pathlib import Path

from tests.support.host import PATIENCE, eventually

LOOKOUT = str(Path(sys.executable).with_name("lookout"))
_ON_TERMINAL = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


def ok(host, *arguments, **options):
    """What a command that must succeed prints."""
    ran = host.cli(*arguments, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def as_json(host, *arguments, **options):
    return json.loads(ok(host, *arguments, "--json", **options))


def refused(host, *arguments, **options):
    ran = host.cli(*arguments, "--json", **options)
    assert ran.returncode == 1 and "Traceback" not in ran.stderr, ran.stdout + ran.stderr
    error = json.loads(ran.stdout)["error"]
    assert error["message"] and error["next"]
    return error


class Running:
    """`output` has stdout and stderr together, as a person sees them."""

    def __init__(self, host, *arguments, cwd=None, terminal=False, **env):
        self.output = b""
        self._seen = 0
        self._ours, theirs = pty.openpty() if terminal else os.pipe()
        if terminal:
            termios.tcsetwinsize(theirs, (40, 120))
        self.process = subprocess.Popen(
            [*([sys.executable, "-c", _ON_TERMINAL] if terminal else []), LOOKOUT, *map(str, arguments)],
            env=host.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | env,
            cwd=cwd or host.user_home,
            stdin=theirs if terminal else subprocess.DEVNULL,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with suppress(OSError):
            while more := os.read(self._ours, 65536):
                self.output += more

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]|\r", "", self.output.decode(errors="replace"))

    def expect(self, words):
        """Wait for `words` to be printed after whatever was last expected."""
        try:
            eventually(lambda: words in self.text[self._seen :])
        except AssertionError:
            raise AssertionError(f"{words!r} never came:\n{self.text}") from None
        self._seen = self.text.index(words, self._seen) + len(words)

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def exit_code(self):
        code = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        assert "Traceback" not in self.text, self.text
        return code

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        self._reader.join(PATIENCE)
        os.close(self._ours)
