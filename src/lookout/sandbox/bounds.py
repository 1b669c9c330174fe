"""What a sandboxed chat may write and may see. The commands and the file tools answer to the same `Bounds`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lookout.system.errors import Refusal

KEYS = (  # noqa: SIM905
    ".ssh .gnupg .aws .azure .kube .docker .netrc .git-credentials .npmrc .pypirc .pgpass .password-store .lookout "
    ".cargo/credentials.toml .claude .claude.json .codex .gemini .config/gh .config/gcloud .config/op .config/rclone "
    ".local/share/keyrings .local/share/opencode .bash_history .zsh_history .mozilla .config/google-chrome "
    ".config/chromium Library/Keychains Library/Cookies Library/Safari"
).split()
"""Under the user's home folder."""
SHARED = ("/tmp", "/var/tmp", "/run")
"""Other programs' sockets live here, and some of those would run a command for whoever asks."""
_ITS_OWN = ("/proc", "/dev")
"""A command gets its own. A file tool runs in the host, and would see the machine's."""


@dataclass(frozen=True)
class Bounds:
    """Of the folders that hold a path, the deepest decides."""

    writable: tuple[Path, ...]
    read_only: tuple[Path, ...]
    hidden: tuple[Path, ...]
    scratch: Path
    """Holds `tmp` and `cache`. Those are in `writable` and it is not, so neither can be swapped for a link."""
    network: bool

    def layers(self) -> list[tuple[Path, str]]:
        """Outermost first. Where two name one path, the stricter comes later."""
        kinds = (("writable", self.writable), ("read_only", self.read_only), ("hidden", self.hidden))
        return sorted(
            ((path, kind) for kind, paths in kinds for path in paths), key=lambda each: len(each[0].parts)
        )

    def standing(self, path: Path) -> str:
        elsewhere = "hidden" if any(map(path.is_relative_to, _ITS_OWN)) else "read_only"
        return next(
            (kind for folder, kind in reversed(self.layers()) if path.is_relative_to(folder)), elsewhere
        )

    def guarding(self, paths: Iterable[Path]) -> "Bounds":
        """With these read only. A command may have made one a link, which must not bring what is hidden into view."""
        within = [each for each in map(real, paths) if self.standing(each) == "writable"]
        return replace(self, read_only=(*self.read_only, *within))

    def hides_within(self, path: Path) -> bool:
        return any(each.is_relative_to(path) and each.exists() for each in self.hidden)


def real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def hidden_from_all(home: Path) -> tuple[Path, ...]:
    return tuple(dict.fromkeys([home, *map(real, SHARED), *(real(Path.home() / each) for each in KEYS)]))


def unmoved(folder: Path, home: Path) -> Path:
    """A folder was recorded by its real path. If that now leads elsewhere, a command may have arranged it."""
    for each in (folder, *folder.parents):
        if each.is_symlink() and not home.is_relative_to(each) and each.parent != home:
            raise Refusal(
                "sandboxed",
                f"{each} has become a link, and the sandbox doesn't follow it.",
                "The user can put the folder back, or add the project again where it now is.",
            )
    return real(folder)


def git_parts(checkout: Path, repository: Path) -> tuple[list[Path], list[Path]]:
    """What a commit needs to write, and within that what must not change: git would run it outside the sandbox."""
    with suppress(OSError):
        (repository / "hooks").mkdir(exist_ok=True)  # Only what exists can be made read only.
    dot_git = checkout / ".git"
    own = [dot_git] if dot_git.is_file() else [dot_git / "hooks", dot_git / "config"]
    links = [
        each / name
        for each in repository.glob("worktrees/*")
        for name in ("commondir", "gitdir", "config.worktree")
    ]
    return [repository], [
        repository / "hooks",
        repository / "config",
        *repository.glob("modules"),
        *own,
        *links,
    ]
