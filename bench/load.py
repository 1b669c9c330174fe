"""A hundred chats streaming at once, and a host with nothing to do: `python -m bench.load`."""

import statistics
import tempfile
import time
from pathlib import Path

from bench.instant import InstantModel
from bench.meters import megabytes, processes_of, processor_seconds
from tests.support.host import Host, make_repository

CHATS, STEPS = 100, 20
WORDS, SECONDS = 40, 2
"""Each reply streams 20 words a second."""
IDLE = 60


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, InstantModel(STEPS, WORDS, SECONDS) as instant:
        host = Host(Path(folder), **instant.environment("chat")).start()
        try:
            host.call("configure_machine", most=CHATS)
            projects = [make_repository(Path(folder, f"project{number}")) for number in range(CHATS)]
            for project in projects:
                host.delegate(project, model="openai/instant")
            streaming(host)
            assert len(instant.requests()) == CHATS * (STEPS + 1)
            idle(host)
        finally:
            host.close()


def streaming(host: Host) -> None:
    waits, peak, most, began = [], 0.0, 0, time.monotonic()
    while True:
        asked = time.monotonic()
        states = [row["state"] for row in host.call("fleet", limit=CHATS)["chats"]]
        waits.append((time.monotonic() - asked) * 1000)
        most = max(most, states.count("running"))
        if set(states) == {"done"}:
            break
        assert set(states) <= {"queued", "running", "done"}, set(states)
        if len(waits) % 10 == 1:
            peak = max(peak, megabytes(processes_of(host)))
        time.sleep(0.1)
    cuts = statistics.quantiles(waits, n=100, method="inclusive")
    print(f"{most} chats at once, done in {time.monotonic() - began:.0f} s; the host peaked at {peak:.0f} MB")
    print(f"fleet, {len(waits)} calls: median {cuts[49]:.0f} ms, 99th percentile {cuts[98]:.0f} ms")


def idle(host: Host) -> None:
    time.sleep(5)
    before = processor_seconds(processes_of(host))
    time.sleep(IDLE)
    print(f"Idle for {IDLE} s: {(processor_seconds(processes_of(host)) - before) / IDLE:.3%} of a core")


if __name__ == "__main__":
    main()
