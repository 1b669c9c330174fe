"""The order that the user drags agents and sections into."""


def placed(ids: list[str], moved: str, before: str | None) -> list[str]:
    """`ids`, with one of them moved in front of another, or to the end."""
    if moved == before:
        return ids
    others = [id for id in ids if id != moved]
    at = others.index(before) if before else len(others)
    return [*others[:at], moved, *others[at:]]
