"""The version of what machines say to each other. Adjacent versions talk, so that they can be upgraded one by one."""

from lookout.system.errors import Refusal

PROTOCOL = 1


def mismatch(name: str, theirs: int, here: str) -> Refusal | None:
    """Why the machine called `here` can't talk with the one called `name`, if it can't."""
    if abs(theirs - PROTOCOL) <= 1:
        return None
    return Refusal(
        "incompatible_version",
        f"{name} speaks protocol {theirs} and {here} speaks {PROTOCOL}: their versions are too far apart.",
        f"Run `lookout upgrade` on {name if theirs < PROTOCOL else here}.",
    )
