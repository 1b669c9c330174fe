"""Many chats streaming at once, then a host with nothing to do: `load:CHATS,STEPS,IDLE_SECONDS`."""

import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.instant import InstantModel
from bench.meters import at_rest, megabytes, processes_of, processor_seconds
from bench.report import Report, Table, duration
from lookout.notifications.record import GRACE
from tests.support.host import Host, make_repository

WORDS, SECONDS = 40, 2
"""Each reply streams 20 words a second."""


def run(chats: int = 100, steps: int = 20, idle: int = 30) -> Report:
    with tempfile.TemporaryDirectory() as folder, InstantModel(steps, WORDS, SECONDS) as instant:
        projects = [make_repository(Path(folder, f"project{number}")) for number in range(chats)]
        host = Host(Path(folder), **instant.environment("chat")).start()
        try:
            host.call("configure_machine", most=chats)
            at_rest(host)
            rows, states = streaming(host, projects)
            rows.append((f"Idle for {idle} s", f"{resting(host, idle):.2%} of a core"))
        finally:
            host.close()
        arrived = len(instant.requests())
    faults = [f"{count} chats ended {state}." for state, count in states.items() if state != "done"]
    if arrived != chats * (steps + 1):
        faults.append(f"{arrived} of {chats * (steps + 1)} requests arrived.")
    return Report(Table(("", "Measured"), rows), faults=faults)


def streaming(host: Host, projects: list[Path]) -> tuple[list[tuple[str, str]], Counter[str]]:
    """`fleet` is timed from the first chat's start to the last one's end."""
    pids, waits, peak, most = processes_of(host), [], 0.0, 0
    began, spent = time.monotonic(), processor_seconds(pids)
    with ThreadPoolExecutor(1) as starter:
        starting = starter.submit(lambda: [host.delegate(each, model="openai/instant") for each in projects])
        while True:
            all_started, asked = starting.done(), time.monotonic()
            states = Counter(row["state"] for row in host.call("fleet", limit=len(projects))["chats"])
            waits.append(time.monotonic() - asked)
            most = max(most, states["running"])
            if all_started and not states["running"] + states["queued"]:
                break
            if len(waits) % 10 == 1:
                peak = max(peak, megabytes(pids))
            time.sleep(0.1)
        starting.result()
    took, cuts = time.monotonic() - began, statistics.quantiles(waits, n=100, method="inclusive")
    return [
        ("Chats running at once", str(most)),
        ("All done in", duration(took)),
        ("The host's share of a core", f"{(processor_seconds(pids) - spent) / took:.0%}"),
        ("The host's peak memory", f"{peak:.0f} MB"),
        (f"`fleet`, median of {len(waits)} calls", duration(cuts[49])),
        ("`fleet`, 99th percentile", duration(cuts[98])),
    ], states


def resting(host: Host, seconds: int) -> float:
    time.sleep(GRACE)  # Until then each chat's notification is still to be sent.
    at_rest(host)
    before = processor_seconds(processes_of(host))
    time.sleep(seconds)
    return (processor_seconds(processes_of(host)) - before) / seconds
