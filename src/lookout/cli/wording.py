"""Numbers, times and outcomes as people read them."""

from datetime import UTC, datetime

from lookout.cli.output import Json

DELIVERED = {
    "started": "Sent. A turn has started.",
    "next_step": "Sent. It is read at the next step.",
    "next_turn": "Queued. It is read when this turn ends.",
    "waiting": "Queued. It is read when the chat can go on.",
}
COMPACTED = {
    "now": "Compacted. The transcript stays whole.",
    "next_step": "It compacts before its next step.",
    "nothing": "There is nothing to compact yet.",
}


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def with_fates(words: str, released: Json) -> str:
    """`words`, then what became of each worktree."""
    return "\n".join([words, *(fate["message"] for fate in released["worktrees"])])


def span(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f}{unit}"
    return f"{max(seconds, 0):.0f}s"


def seconds_between(start: str, end: str | None = None) -> float:
    return (
        (datetime.fromisoformat(end) if end else datetime.now(UTC)) - datetime.fromisoformat(start)
    ).total_seconds()


def ago(moment: str) -> str:
    seconds = seconds_between(moment)
    return "now" if seconds < 10 else f"{span(seconds)} ago"


def local_time(moment: str) -> str:
    soon = abs(seconds_between(moment)) < 12 * 3600
    return datetime.fromisoformat(moment).astimezone().strftime("%H:%M:%S" if soon else "%a %d %b %H:%M")


def size(count: int) -> str:
    for unit, length in (("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10)):
        if count >= length:
            return f"{count / length:.1f} {unit}"
    return f"{count} B"


def spending(usages: list[Json]) -> str:
    """Tokens and cost. The cost is left out if any of it is unknown."""
    fresh, cached, written, out = (
        sum(usage[name] for usage in usages) for name in ("input", "cacheRead", "cacheWrite", "output")
    )
    words = f"{fresh + cached + written:,} tokens in{f' ({cached:,} cached)' if cached else ''}, {out:,} out"
    prices = [usage["dollars"] for usage in usages if usage["input"] or usage["output"]]
    if not prices or None in prices:
        return words
    return f"{words} · ${sum(prices):,.{4 if 0 < sum(prices) < 0.1 else 2}f}"


def tuning(chat: Json) -> str:
    effort = chat.get("effort") and f"effort {chat['effort']}"
    return " · ".join(filter(None, (chat.get("model") or "the default model", effort, chat.get("mode"))))
