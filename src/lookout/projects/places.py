"""Which project a folder belongs to, going by git."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from lookout.system.errors import Refusal
from lookout.system.git import git
from lookout.system.ids import new_id


@dataclass(frozen=True)
class Place:
    folder: Path
    """Where a chat works."""
    root: Path
    """The folder of its project: the repository's main checkout, or `folder` itself."""
    repository: Path | None = None


def looks_like_a_path(text: str) -> bool:
    return text.startswith(("/", "~"))


def full_path(path: str) -> Path:
    try:
        if looks_like_a_path(path):
            return Path(path).expanduser().resolve()
    except (RuntimeError, ValueError):  # An unknown ~user, a loop of links, a NUL.
        pass
    raise Refusal(
        "invalid_folder", f"{path[:300]!r} is not a full path.", "Give one that starts with / or ~/."
    )


async def place_of(path: str) -> Place:
    folder = full_path(path)
    if not folder.is_dir():
        cause = "is a file, not a folder" if folder.exists() else "doesn't exist"
        raise Refusal("missing_folder", f"{folder} {cause}.", "Check the path, or make the folder first.")
    found = await git(folder, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    if not found.ok:
        return Place(folder, folder)
    top, repository = (Path(line).resolve() for line in found.text.splitlines())
    return Place(folder, repository.parent if repository.name == ".git" else top, repository)


async def checkout_of(folder: Path) -> Path:
    """The top of the git checkout that a folder is in."""
    found = await git(folder, "rev-parse", "--show-toplevel")
    if not found.ok:
        raise Refusal(
            "not_a_repository", f"{folder} is not in a git repository.", "Run `git init` there first."
        )
    return Path(found.text)


async def has_commits(folder: Path) -> bool:
    return (await git(folder, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")).ok


def repository_name(url: str) -> str:
    last = re.split(r"[/:]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1]
    return re.sub(r"[^\w.-]+", "-", last).strip(".-") or "project"


async def clone(url: str, folder: Path) -> None:
    """Clone beside `folder`, then rename, so that a clone that was cut short is never taken for a whole one."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(
            "folder_exists",
            f"{folder} already exists and is not empty.",
            "Name another `folder`, or add that one as a project.",
        )
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = folder.with_name(f".clone-{new_id()}")
    try:
        cloned = await git(folder.parent, "clone", "--quiet", "--", url, str(draft), timeout=1800)
        if not cloned.ok:
            raise Refusal(
                "clone_failed",
                f"git couldn't clone that repository: {cloned.words}",
                "Check the address, and that `git clone` works for it on this machine without a prompt.",
            )
        draft.replace(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
