"""The files of the state folder that no tool or file view may open."""

from pathlib import Path

from lookout.system.errors import Refusal


def is_private(home: Path, path: Path) -> bool:
    """Whether a resolved path is Lookout's key or database. Case is ignored, as some disks ignore it."""
    name = path.name.casefold()
    if name != "vault.key" and not name.startswith("lookout.db"):
        return False
    try:
        return path.parent.samefile(home)
    except OSError:
        return False


def refuse_private(home: Path, path: Path) -> None:
    if is_private(home, path):
        raise Refusal(
            "private_file",
            f"{path} holds Lookout's own keys or data, which tools may not read or change.",
            "Use the `lookout` command for what you need, or ask the user.",
        )
