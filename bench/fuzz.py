"""Gives each parser of ours damaged input for a while, and reports each place where it raises anything but a refusal."""

import time
import traceback
from pathlib import Path

from bench.report import Report, Table
from tests.fuzz.parsers import PARSERS

SLOW = 1
"""Seconds of processor time that no small input should take."""


def run(seconds: int = 30, seed: int = 1) -> Report:
    rows, faults = [], []
    for name, parser in PARSERS.items():
        inputs, accepted, found, end = 0, 0, dict[str, bytes](), time.process_time() + seconds
        for data in parser.inputs(seed):
            if (began := time.process_time()) > end:
                break
            inputs, fault = inputs + 1, None
            try:
                accepted += parser.take(data)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                fault = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
            if fault := fault or (time.process_time() - began > SLOW and "slow"):
                found[fault] = min(found.get(fault, data), data, key=len)
        rows.append((name.replace("_", " "), f"{inputs:,}", f"{1 - accepted / inputs:.0%}", len(found)))
        faults += [f"{name}: {fault}, given `{data[:1000]!r}`" for fault, data in found.items()]
    return Report(Table(("Parser", "Inputs", "Refused", "Faults"), rows), faults=faults)
