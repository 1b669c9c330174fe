"""What a project's own files may ask Lookout to run: `.lookout/worktree.json` and `.lookout/hooks.json`."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from lookout.projects.approvals import Approvals
from lookout.projects.files import ProjectFile, Written

_JAVASCRIPT = {
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "yarn.lock": "yarn install --immutable",
}


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("text can't hold a NUL character")
    return text


def _as_text(value: object) -> object:
    """People leave the quotes off a port or a flag. A fraction is refused: 3.10 would lose its zero."""
    return str(value).lower() if isinstance(value, int) else value


Text = Annotated[str, AfterValidator(_without_nul)]
Texts = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class WorktreeCommands(Written):
    setup: Text | None = Field(None, description="Runs in each new worktree, before its chat starts.")
    teardown: Text | None = Field(None, description="Runs when Lookout removes a worktree.")
    path: Texts = Field(default_factory=list, description="Folders put in front of PATH.")
    env: dict[str, Annotated[Text, BeforeValidator(_as_text)]] = Field(default_factory=dict)
    requires: Texts = Field(default_factory=list, description="Commands that `doctor` looks for.")

    @field_validator("setup", "teardown")
    @classmethod
    def _blank_is_none(cls, command: str | None) -> str | None:
        return (command or "").strip() or None

    @field_validator("path")
    @classmethod
    def _one_folder_each(cls, folders: list[str]) -> list[str]:
        if any(":" in folder or not folder.strip() for folder in folders):
            raise ValueError("give each folder as an item of its own, not empty and with no colon")
        return folders

    @field_validator("env")
    @classmethod
    def _settable(cls, env: dict[str, str]) -> dict[str, str]:
        for name in env:
            if name == "PATH":
                raise ValueError('PATH can\'t be set: list folders under "path" instead', name)
            if name.startswith("LOOKOUT_"):
                raise ValueError(f"{name[:80]} can't be set: LOOKOUT_ variables are Lookout's own", name)
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise ValueError(f"{name[:80]!r} is not a variable's name: use letters, digits and _", name)
        return env


class Hook(Written):
    command: Text = Field(min_length=1)
    tools: Texts = Field(
        default_factory=list, description="Tools' names, in which * stands for anything. Every tool if empty."
    )
    timeout: float = Field(60, gt=0, le=600, description="Seconds.")

    @field_validator("tools")
    @classmethod
    def _split(cls, tools: list[str]) -> list[str]:
        """A name that could never match would leave a guard off with nobody the wiser."""
        names = [name for each in tools for name in re.split(r"[\s,|]+", each) if name]
        if odd := next((name for name in names if not re.fullmatch(r"[A-Za-z0-9_*-]+", name)), None):
            raise ValueError(f"{odd[:80]!r} is not a tool's name: use letters, digits, _, - and *")
        return names

    def covers(self, tool: str) -> bool:
        return not self.tools or any(fnmatchcase(tool.lower(), name.lower()) for name in self.tools)


class Hooks(Written):
    before: list[Hook] = Field(default_factory=list, description="One that fails blocks the call.")
    after: list[Hook] = Field(default_factory=list)


class Commands:
    def __init__(self, approvals: Approvals) -> None:
        self.worktree = ProjectFile(approvals, "worktree", WorktreeCommands)
        self.hooks = ProjectFile(approvals, "hooks", Hooks)


def install_command(folder: Path) -> str | None:
    """What installs a folder's dependencies from its lockfiles."""
    javascript = next((command for name, command in _JAVASCRIPT.items() if (folder / name).is_file()), None)
    if javascript == _JAVASCRIPT["yarn.lock"] and not (folder / ".yarnrc.yml").is_file():
        javascript = "yarn install --frozen-lockfile"
    python = "uv sync --frozen" if (folder / "uv.lock").is_file() else None
    return " && ".join(filter(None, (javascript, python))) or None
