"""The files of the state folder that no tool or file view may open."""

from pathlib import Path

from lookout.system.errors import Refusal


def is_private(home: Path, path: Path) -> bool:
    """Whether a resolved path is Lookout's key or database, or in its control plane's folder. Case is ignored, as
    some disks ignore it."""
    name = path.name.casefold()
    if (name == "vault.key" or name.startswith("lookout.db")) and _is_in(home, path):
        return True
    return "plane" in str(path).casefold() and any(
        each.name.casefold() == "plane" and _is_in(home, each) for each in (path, *path.parents)
    )


def _is_in(home: Path, path: Path) -> bool:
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
