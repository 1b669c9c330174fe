"""What the host adds to a step, and how soon a turn starts: `steps:STEPS,ROUNDS`."""

import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from bench.instant import InstantModel
from bench.meters import at_rest, megabytes, processes_of
from bench.report import Report, Table
from tests.support.host import Host, make_repository

CASES = {
    "Chat Completions, host up": ("chat", "openai/instant", True),
    "Anthropic Messages, host up": ("anthropic", "anthropic/instant", True),
    "OpenAI Responses, host up": ("responses", "responses/instant", True),
    "Gemini, host up": ("gemini", "gemini/instant", True),
    "Chat Completions, from cold": ("chat", "openai/instant", False),
}
COLUMNS = ("Start ms", "Step ms", "First 20 steps", "Last 20 steps", "First request KB", "Peak MB")


def run(steps: int = 200, rounds: int = 3) -> Report:
    rows = []
    for name, case in CASES.items():
        runs = [run_once(steps, *case) for _ in range(rounds)]
        start, *times, peak = map(statistics.median, zip(*runs, strict=True))
        rows.append((name, f"{start:,.0f}", *(f"{each:.1f}" for each in times), f"{peak:.0f}"))
    return Report(Table(("", *COLUMNS), rows))


def run_once(steps: int, api: str, model: str, warm: bool) -> tuple[float, ...]:
    with tempfile.TemporaryDirectory() as folder, InstantModel(steps) as instant:
        host = Host(Path(folder), **instant.environment(api))
        project = make_repository(Path(folder, "project"))
        command = [Path(sys.executable).with_name("lookout"), "run", "--model", model, "Go."]
        try:
            if warm:
                host.start()
                if api in ("responses", "gemini"):  # No variable points these at another server.
                    host.call("add_provider", name=api, api=api, baseUrl=instant.url, key="k", test=False)
                    host.kill()
                    host.start()
                at_rest(host)
            launched, peak = time.monotonic(), 0.0
            with (printed := Path(folder, "printed")).open("w") as out:
                cli = subprocess.Popen(
                    command, cwd=project, env=host.env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
                )
            while cli.poll() is None:
                peak = max(peak, megabytes([cli.pid, *processes_of(host)]))
                time.sleep(0.25)
        finally:
            host.close()
        requests = instant.requests()
        assert (cli.returncode, len(requests)) == (0, steps + 1), printed.read_text()[-2000:]
    gaps = [(after["arrived"] - before["answered"]) * 1000 for before, after in pairwise(requests)]
    times = map(statistics.median, (gaps, gaps[:20], gaps[-20:]))
    return (requests[0]["arrived"] - launched) * 1000, *times, requests[0]["size"] / 1024, peak
