"""What the host adds to a step, and how soon a turn starts: `python -m bench.steps`."""

import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from bench.instant import InstantModel
from bench.meters import megabytes, processes_of
from tests.support.host import Host, make_repository

STEPS = 200
ROUNDS = 3
WARM_UP = 4
"""Seconds in which a host that has just started loads its providers."""
CASES = {
    "Chat Completions, host up": ("chat", "openai/instant", True),
    "Anthropic Messages, host up": ("anthropic", "anthropic/instant", True),
    "Chat Completions, from cold": ("chat", "openai/instant", False),
}


def run_once(api: str, model: str, warm: bool) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, InstantModel(STEPS) as instant:
        host, project = (
            Host(Path(folder), **instant.environment(api)),
            make_repository(Path(folder, "project")),
        )
        command = [Path(sys.executable).with_name("lookout"), "run", "--model", model, "Go."]
        try:
            if warm:
                host.start()
                time.sleep(WARM_UP)
            launched, peak = time.monotonic(), 0.0
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with subprocess.Popen(command, cwd=project, env=host.env, **quiet) as cli:
                while cli.poll() is None:
                    peak = max(peak, megabytes([cli.pid, *processes_of(host)]))
                    time.sleep(0.25)
        finally:
            host.close()
        requests = instant.requests()
    assert len(requests) == STEPS + 1, f"{len(requests)} requests arrived"
    steps = [(after["arrived"] - before["answered"]) * 1000 for before, after in pairwise(requests)]
    return {
        "start ms": (requests[0]["arrived"] - launched) * 1000,
        "step ms": statistics.median(steps),
        "first 20": statistics.median(steps[:20]),
        "last 20": statistics.median(steps[-20:]),
        "first KB": requests[0]["size"] / 1024,
        "peak MB": peak,
    }


def main() -> None:
    for name, case in CASES.items():
        runs = [run_once(*case) for _ in range(ROUNDS)]
        figures = (f"{key} {statistics.median(run[key] for run in runs):.1f}" for key in runs[0])
        print(f"{name}: {', '.join(figures)}")


if __name__ == "__main__":
    main()
