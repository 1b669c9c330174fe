"""The small ACP agent, added to a host as a runtime."""

import itertools
import json
import sys
from pathlib import Path

from tests.support.host import eventually, is_alive

AGENT = Path(__file__).with_name("acp_agent.py")
_numbers = itertools.count(1000)


class Runtime:
    def __init__(self, host, folder, *traits, **given):
        self.name = f"fake{next(_numbers)}"
        self.folder = folder / self.name
        for kind in ("script", "jobs"):
            (self.folder / kind).mkdir(parents=True)
        (self.folder / "heard").touch()
        self.command = [sys.executable, "-I", "-S", str(AGENT), str(self.folder), *traits]
        self.model = host.call("add_runtime", name=self.name, command=self.command, **given)["model"]

    def script(self, *steps, kind="script"):
        """The steps of one prompt: each a method of the agent, then its arguments."""
        (self.folder / kind / str(next(_numbers))).write_text(json.dumps(steps))

    def heard(self, method=None):
        lines = (self.folder / "heard").read_text().split("\n")[:-1]
        return [each for each in map(json.loads, lines) if method in (None, each.get("method"))]

    def prompts(self):
        blocks = [each["params"]["prompt"] for each in self.heard("session/prompt")]
        return ["".join(block["text"] for block in prompt) for prompt in blocks]

    def running(self):
        return [pid for pid in {each["pid"] for each in self.heard()} if is_alive(pid)]

    def until_gone(self):
        eventually(lambda: not self.running(), "the runtime's processes to end")
