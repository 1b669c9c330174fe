"""Showing a chat's file on this machine's own screen."""

import asyncio
import os
import sys
from pathlib import Path
from typing import Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.operations.folders import InFolder
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Done, Input, operation
from lookout.system.desktop import launch, opener
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.web.visit import VISIT

_LAUNCHERS = {".app", ".appimage", ".command", ".desktop", ".exe", ".fileloc", ".inetloc", ".jar", ".pkg"}
_LAUNCHERS |= {".scpt", ".sh", ".terminal", ".tool", ".webloc", ".workflow"}
_PATIENCE = 2


class Reveal(InFolder):
    action: Literal["reveal", "open"] = Field(
        "reveal", description="Show it in the file manager, or open it in its app."
    )


class Desktop(Shape):
    available: bool = Field(description="Whether `reveal` works for this window.")
    file_manager: str = Field(description="What to call it, as in `Show in Finder`.")


class DesktopOperations:
    def __init__(self, environment: Environment, chats: Chats) -> None:
        self._environment = environment
        self._chats = chats

    @operation(ONLY_YOU, reads=True)
    async def desktop(self, caller: Caller, given: Input) -> Desktop:
        """Whether files can be shown on the screen that the caller sits at."""
        available = VISIT.get().local and opener(await self._environment.for_terminals()) is not None
        return Desktop(available=available, file_manager="Finder" if sys.platform == "darwin" else "folder")

    @operation(ONLY_YOU, target="chat")
    async def reveal(self, caller: Caller, given: Reveal) -> Done:
        """Show a file of a chat's folder in this machine's file manager, or open it. Programs are never run."""
        env, instead = await self._environment.for_terminals(), "Open it in the Files panel instead."
        if not VISIT.get().local:
            raise Refusal("not_this_machine", "This window is not on the machine that has the file.", instead)
        if not (program := opener(env)):
            raise Refusal("no_desktop", "Lookout runs with no desktop to show files on.", instead)
        path = _within(self._chats.folder_of(self._chats.get(given.chat)), given.path)
        if given.action == "open" and _is_program(path):
            raise Refusal(
                "is_a_program", f"Opening {path.name} could run it.", "Show it in its folder instead."
            )
        if given.action == "open" or (path.is_dir() and not _is_program(path)):
            argv = [program, str(path)]
        else:
            argv = [program, "-R", str(path)] if sys.platform == "darwin" else [program, str(path.parent)]
        if code := await asyncio.to_thread(launch, argv, env, _PATIENCE):
            raise Refusal("not_opened", f"No app opened {path.name} (exit code {code}).", instead)
        return Done()


def _within(root: Path, named: str) -> Path:
    path = Path(os.path.normpath(root / named))
    if "\0" in named or not path.is_relative_to(root):
        raise Refusal(
            "outside_folder", f"{named[:300]!r} is outside {root}.", "Give a path inside that folder."
        )
    if not path.exists():
        raise Refusal("not_found", f"{path} does not exist.", "List its folder to see what is there.")
    return path


def _is_program(path: Path) -> bool:
    real = path.resolve()
    return real.suffix.lower() in _LAUNCHERS or (real.is_file() and bool(real.stat().st_mode & 0o111))
