"""Runs the benchmarks, each in a process of its own, and prints their figures as docs/performance.md holds them.

A benchmark is a module here with `run(*numbers) -> Report`.
"""

import argparse
import importlib
import multiprocessing
import os
import platform
import re
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from bench.report import Report, duration

USUAL = ("steps", "load", "size", "window", "worktrees", "masking", "routines", "machines")
LONG = ("move", "fuzz", "torture")
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def chosen(word: str) -> list[str]:
    name, _, numbers = word.partition(":")
    if word == "all":
        return [*USUAL, *LONG]
    if name not in (*USUAL, *LONG) or not re.fullmatch(r"(\d+(,\d+)*)?", numbers):
        raise argparse.ArgumentTypeError(f"{word!r} is not NAME or NAME:NUMBER,…")
    return [word]


def measure(word: str) -> Report:
    name, _, numbers = word.partition(":")
    return importlib.import_module(f"bench.{name}").run(*map(int, filter(None, numbers.split(","))))


def hardware() -> str:
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return f"{os.cpu_count()} cores ({processor}), {platform.system()}, Python {platform.python_version()}"


def write(name: str, figures: str) -> None:
    opening = f"<!-- bench {name} -->"
    before, found, rest = PAGE.read_text().partition(opening)
    assert found, f"{PAGE} has no {opening}"
    PAGE.write_text(f"{before}{opening}\n{figures}\n{rest[rest.index('<!-- end -->') :]}")


def run(word: str, *, writing: bool) -> bool:
    """False if it broke or found a fault. Neither keeps the next one from running."""
    name, load, began = word.partition(":")[0], os.getloadavg()[0], time.monotonic()
    print(f"Running {word}…", file=sys.stderr, flush=True)
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
            report = process.submit(measure, word).result()
    except Exception:
        traceback.print_exc()
        return False
    figures = (
        f"{report}\n\n`uv run python -m bench {word}` took {duration(time.monotonic() - began)}"
        f" on {hardware()}, from a load of {load:.1f}."
    )
    print(f"<!-- bench {name} -->\n{figures}\n<!-- end -->\n", flush=True)
    if writing:
        write(name, figures)
    return not report.faults


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__.partition("\n")[0])
    parser.add_argument(
        "names",
        nargs="*",
        type=chosen,
        metavar="NAME[:NUMBER,…]",
        help=f"by default {', '.join(USUAL)}; `all` adds {', '.join(LONG)}. Numbers set the size",
    )
    parser.add_argument("--write", action="store_true", help="also put the figures in docs/performance.md")
    given = parser.parse_args()
    words = [word for group in given.names for word in group] or USUAL
    sound = [run(word, writing=given.write) for word in words]
    return 0 if all(sound) else 1


if __name__ == "__main__":
    raise SystemExit(main())
