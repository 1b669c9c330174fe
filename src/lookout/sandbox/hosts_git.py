"""The host's own git, in folders that a sandbox can write.

git runs what a repository's settings and hooks name, and looks into the repositories inside it. So whatever reads
such a folder's files is confined too, and so is all git in a repository that a sandbox may have made or redirected.
The rest needs the user's keys or the state folder, and runs outside with no hook but a confined `pre-push`.
"""

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from lookout.projects.rules import down_to
from lookout.sandbox.bounds import Bounds, git_parts, hidden_from_all, real, unmoved
from lookout.sandbox.confining import confined
from lookout.sandbox.pre_push import stand_in_for_pre_push
from lookout.store.database import Database
from lookout.system.git import QUIETLY
from lookout.worktrees.pool import POOL

_READ_FILES = {"add", "commit", "diff-files", "diff-index", "status", "update-index"}
_HARMLESS = re.compile(r"PATH|HOME|USER|LOGNAME|EMAIL|TZ|LANG|LC_\w+|XDG_CONFIG_HOME|GIT_\w+")
_OUTSIDE = QUIETLY | {"safe.bareRepository": "explicit", "push.recurseSubmodules": "no"}
_USERS_SETTINGS = (".gitconfig", ".config/git")


class HostsGit:
    def __init__(self, db: Database, home: Path, network_of: Callable[[str], bool | None]) -> None:
        self._db = db
        self._home = home
        self._worktrees = home / "worktrees"
        self._network_of = network_of

    def note(self, owner: str, checkout: Path, repository: str | None) -> None:
        """Before the sandbox can write there. Worktrees move between folders, so one stands for its project's."""
        if checkout.is_relative_to(self._worktrees):
            checkout = self._worktrees / checkout.relative_to(self._worktrees).parts[0]
        stored = checkout.relative_to(self._home) if checkout.is_relative_to(self._home) else checkout
        self._db.run("INSERT OR IGNORE INTO sandbox_folders VALUES (?, ?, ?)", owner, str(stored), repository)

    @contextmanager
    def guard(self, folder: Path, argv: Sequence[str], env: dict[str, str]) -> Iterator[Sequence[str]]:
        named = env.get("GIT_DIR")
        if (named and real(named).is_relative_to(self._home)) or not (found := self._around(folder)):
            yield argv  # Checkpoints have a repository of their own.
            return
        checkout, repository, network = found
        verb = _verb(argv)
        outside = repository and not named and verb not in _READ_FILES and self._leads_to(folder, repository)
        if outside and verb != "push":
            yield _with(argv, _OUTSIDE)
            return
        with tempfile.TemporaryDirectory(prefix="lookout-", ignore_cleanup_errors=True) as scratch:
            bounds = self._bounds(checkout, repository, real(scratch), network)
            if index := env.get("GIT_INDEX_FILE"):
                bounds = replace(bounds, writable=(*bounds.writable, real(index).parent))
            harmless = {name: value for name, value in env.items() if _HARMLESS.fullmatch(name)}
            harmless["TMPDIR"] = str(bounds.scratch / "tmp")
            if outside:
                stand_in_for_pre_push(folder, bounds, harmless)
                yield _with(argv, _OUTSIDE | {"core.hooksPath": str(bounds.scratch)})
            else:
                env.clear()
                env |= harmless
                yield confined(argv, bounds, Path("/"), os.environ.get("PATH"))

    def _around(self, folder: Path) -> tuple[Path, Path | None, bool] | None:
        """The innermost folder of a sandbox that holds this one, with its repository and its network."""
        found = []
        for row in self._db.all("SELECT * FROM sandbox_folders"):
            top = self._home / row["folder"]
            within = next((each for each in (real(folder), folder) if each.is_relative_to(top)), None)
            if within and (network := self._network_of(row["owner"])) is not None:
                parts = within.relative_to(top).parts if top.parent == self._worktrees else ()
                top = top.joinpath(*parts[: 2 if POOL in parts[:1] else 1])
                found.append((top, Path(row["repository"]) if row["repository"] else None, network))
        return min(found, key=lambda each: (-len(each[0].parts), bool(each[1]), each[2]), default=None)

    def _leads_to(self, folder: Path, repository: Path) -> bool:
        """Whether git, started there, reads that repository's settings, which no sandbox can write."""
        top = down_to(real(folder), self._home)[0]
        own = top / ".git"
        with suppress(OSError, ValueError):
            if own.is_file():
                own = top / _link(own).removeprefix("gitdir: ")
            if os.path.lexists(own / "commondir"):
                own /= _link(own / "commondir")
            return real(own) == repository
        return False

    def _bounds(self, checkout: Path, repository: Path | None, scratch: Path, network: bool) -> Bounds:
        (scratch / "tmp").mkdir()
        checkout = unmoved(checkout, self._home)
        more, guarded = git_parts(checkout, repository) if repository else ([], [])
        settings = tuple(real(Path.home() / each) for each in _USERS_SETTINGS)
        writable = (scratch / "tmp", checkout, *more)
        return Bounds(writable, settings, hidden_from_all(self._home), scratch, network).guarding(guarded)


def _with(argv: Sequence[str], settings: dict[str, str]) -> list[str]:
    return [argv[0], *(part for each in settings.items() for part in ("-c", "=".join(each))), *argv[1:]]


def _link(file: Path) -> str:
    """A command may have put a pipe there, which would never end."""
    if not file.is_file() or file.stat().st_size > 8192:
        raise ValueError(file)
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")


def _verb(argv: Sequence[str]) -> str:
    words = iter(argv[1:])
    for word in words:
        if word in ("-C", "-c"):
            next(words)
        elif not word.startswith("-"):
            return word
    return ""
