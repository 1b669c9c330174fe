"""What a benchmark found, in the form that docs/performance.md holds."""

from collections.abc import Iterable, Sequence


class Table:
    """The first column names the row; the others hold figures."""

    def __init__(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        self.header, self.rows = header, list(rows)

    def __str__(self) -> str:
        head, *rows = (f"| {' | '.join(map(str, row))} |" for row in (self.header, *self.rows))
        return "\n".join((head, "|---|" + "--:|" * (len(self.header) - 1), *rows))


class Report:
    def __init__(self, *parts: Table | str, faults: Iterable[str] = ()) -> None:
        """A fault is something that went wrong, such as a lost event. A slow figure is not one."""
        self.parts, self.faults = parts, list(faults)

    def __str__(self) -> str:
        return "\n\n".join(map(str, (*self.parts, *(f"**Fault:** {fault}" for fault in self.faults))))


def duration(seconds: float) -> str:
    if seconds >= 120:
        return f"{seconds / 60:.0f} min"
    figure, unit = (seconds, "s") if seconds >= 1 else (seconds * 1000, "ms")
    return f"{figure:.{0 if figure >= 10 else 1}f} {unit}"
