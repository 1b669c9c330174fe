"""Kills two machines over and over while they work, then checks that nothing was lost, doubled or left:
`python -m bench.torture [KILLS] [SEED]`. The state folders of a run that finds a fault are kept."""

import shutil
import sys
import tempfile
from pathlib import Path

from tests.endurance.run import endure

KILLS_A_RUN = 50
"""Each run starts afresh with the next seed, so a fault is found among few records."""


class Folders:
    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="torture"))

    def mktemp(self, name: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=name, dir=self.root))


def main(kills: int = 1000, first_seed: int = 1) -> int:
    for seed, done in enumerate(range(0, kills, KILLS_A_RUN), first_seed):
        folders = Folders()
        torture, faults = endure(folders, seed, min(KILLS_A_RUN, kills - done))
        inputs, merges = len(torture.acknowledged), len(torture.merged)
        print(f"Seed {seed}: {inputs} inputs, {merges} merges, {dict(torture.seen)}", flush=True)
        if faults:
            print(*faults, f"See {folders.root}", sep="\n")
            return 1
        shutil.rmtree(folders.root)
    return 0


if __name__ == "__main__":
    raise SystemExit(main(*map(int, sys.argv[1:])))
