"""Kills two machines over and over while they work, then checks that nothing was lost, doubled or left.
The state folders of a run that finds a fault are kept."""

import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.report import Report, Table
from tests.endurance.run import endure
from tests.support.host import Host

KILLS_A_RUN = 50
"""Each run starts afresh with the next seed, so a fault is found among few records."""
RUNS_AT_ONCE = 4


class Folders:
    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="torture"))

    def mktemp(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=name, dir=self.root))


def _endure(seed: int, kills: int) -> tuple[Counter[str], list[str]]:
    Host.may_fork = True
    folders = Folders()
    torture, faults = endure(folders, seed, kills)
    inputs, merges = len(torture.acknowledged), len(torture.merged)
    print(f"Seed {seed}: {inputs} inputs, {merges} merges, {len(faults)} faults", file=sys.stderr)
    if not faults:
        shutil.rmtree(folders.root)
    seen = {name.capitalize(): count for name, count in torture.seen.items()}
    counts = Counter({"Acknowledged inputs": inputs, "Merges": merges, **seen})
    return counts, [f"{fault} (seed {seed}, in {folders.root})" for fault in faults]


def run(kills: int = 1000, first_seed: int = 1) -> Report:
    shares = [min(KILLS_A_RUN, kills - done) for done in range(0, kills, KILLS_A_RUN)]
    seeds = range(first_seed, first_seed + len(shares))
    with ProcessPoolExecutor(RUNS_AT_ONCE) as pool:
        ended = list(pool.map(_endure, seeds, shares))
    counts = sum((each for each, _ in ended), Counter[str]())
    found = [fault for _, faults in ended for fault in faults]
    rows = [(name, f"{count:,}") for name, count in (*counts.items(), ("Faults found", len(found)))]
    return Report(Table((f"Seeds {seeds[0]} to {seeds[-1]}", "Count"), rows), faults=found)
