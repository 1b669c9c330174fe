"""Lists as aligned columns. On a terminal the widest text gives way; in a pipe nothing is cut to fit."""

import sys
from collections.abc import Sequence

from lookout.cli import output
from lookout.cli.client import call
from lookout.cli.output import cells, fitted, one_line, paint

Table = tuple[Sequence[str], Sequence[Sequence[str]]]

_NARROWEST = 20
"""No column is squeezed below this, so an id stays whole."""
_STATE_STYLES = {
    "running": "cyan",
    "background": "cyan",
    "question": "yellow",
    "parked": "yellow",
    "held": "yellow",
    "quota": "yellow",
    "failed": "red",
    "unreachable": "red",
}


def listing(value: object, heads: Sequence[str], rows: Sequence[Sequence[str]], empty: str) -> None:
    """`value` under `--json`; else the rows, or the words for there being none."""
    if output.wants_json():
        output.print_json(value)
        return
    if not rows:
        output.note(empty)
        return
    grid = [[head.upper() for head in heads], *([one_line(cell, 300) for cell in row] for row in rows)]
    widths = [max(map(cells, column)) for column in zip(*grid, strict=True)]
    if sys.stdout.isatty():
        room = output.columns(sys.stdout) - 2 * (len(widths) - 1)
        while sum(widths) > room and max(widths) > _NARROWEST:
            widths[widths.index(max(widths))] -= 1
    for number, row in enumerate(grid):
        line = ""
        for head, cell, width in zip(heads, row, widths, strict=True):
            style = "dim" if number == 0 else _STATE_STYLES.get(cell) if head == "state" else None
            text = fitted(cell, width)
            line += paint(text, style, sys.stdout) + " " * (width - cells(text) + 2)
        print(line.rstrip())
    sys.stdout.flush()


def with_machines(
    heads: Sequence[str], rows: Sequence[Sequence[str]], machines: Sequence[str | None]
) -> Table:
    """A second column that says where each row is, unless all are on the machine that you are connected to."""
    if len(set(machines)) < 2 and (
        not any(machines) or machines[0] == call("status", machine=None)["machine"]
    ):
        return heads, rows
    places = zip(rows, machines, strict=True)
    return (heads[0], "machine", *heads[1:]), [(row[0], machine or "", *row[1:]) for row, machine in places]


def facts(**fields: str | None) -> str:
    """One thing's fields, a line each. Empty ones are left out."""
    width = max(map(len, fields)) + 2
    return "\n".join(f"{name.capitalize():<{width}}{value}" for name, value in fields.items() if value)
