"""Kills two machines over and over while they work, then checks that nothing was lost, doubled or left.
The state folders of a run that finds a fault are kept."""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bench.report import Report, Table
from tests.endurance.run import endure
from tests.support.host import Host

KILLS_A_RUN = 50
"""Each run starts afresh with the next seed, so a fault is found among few records."""


class Folders:
    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="torture"))

    def mktemp(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=name, dir=self.root))


def run(kills: int = 1000, first_seed: int = 1) -> Report:
    Host.may_fork = True
    counts, found = Counter[str](), []
    for seed, done in enumerate(range(0, kills, KILLS_A_RUN), first_seed):
        folders = Folders()
        torture, faults = endure(folders, seed, min(KILLS_A_RUN, kills - done))
        inputs, merges = len(torture.acknowledged), len(torture.merged)
        print(f"Seed {seed}: {inputs} inputs, {merges} merges, {dict(torture.seen)}", file=sys.stderr)
        counts.update({"Acknowledged inputs": inputs, "Merges": merges, **torture.seen})
        if faults:
            found = [f"{fault} (seed {seed}, in {folders.root})" for fault in faults]
            break
        shutil.rmtree(folders.root)
    rows = [
        (name.capitalize(), f"{count:,}") for name, count in (*counts.items(), ("Faults found", len(found)))
    ]
    return Report(Table((f"Seeds {first_seed} to {seed}", "Count"), rows), faults=found)
