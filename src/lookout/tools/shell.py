"""Starts a shell command for a chat: in its folder, with the environment that features give it."""

import shutil
import signal
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.chats.seams import Seams
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.processes import Process, Processes

LONGEST_COMMAND = 120_000
"""Bytes. Linux takes no longer argument than 128 KB."""


@lru_cache(maxsize=8)
def _bash(path: str) -> str:
    return shutil.which("bash", path=path) or "/bin/sh"


def how_it_ended(code: int) -> str:
    return f"exit code {code}" if code >= 0 else f"signal {-code} ({signal.strsignal(-code)})"


class Shell:
    def __init__(self, environment: Environment, processes: Processes, chats: Chats, seams: Seams) -> None:
        self._environment = environment
        self._processes = processes
        self._chats = chats
        self._seams = seams

    async def env_for(self, chat: Chat) -> dict[str, str]:
        env = await self._environment.for_commands()
        for extend in self._seams.command_env:
            extend(chat, env)
        return env

    def start(
        self,
        chat: Chat,
        command: str,
        env: dict[str, str],
        on_output: Callable[[bytes], None],
        **streams: int,
    ) -> Process:
        """`streams` are descriptors for `stdin` and `stderr`."""
        folder = self._chats.folder_of(chat)
        if "\0" in command or len(command.encode(errors="replace")) > LONGEST_COMMAND:
            raise Refusal(
                "invalid_command",
                f"A command is at most {LONGEST_COMMAND:,} bytes, with no NUL character.",
                "Write it to a script, and run that.",
            )
        if not folder.is_dir():
            raise Refusal("missing_folder", f"The working folder, {folder}, is gone.", "Tell the user.")
        argv = [_bash(env["PATH"]), "-c", command]
        return self._processes.start(
            argv, folder=folder, env=env, chat=chat.chat, on_output=on_output, **streams
        )

    def new_output_file(self, chat: Chat) -> Path:
        """Its stem serves as the command's id."""
        return self.output_file(chat, new_id()[:10])

    def output_file(self, chat: Chat, id: str) -> Path:
        return self._chats.files_of(chat) / "output" / f"{id}.log"

    async def stopping(self, chat: Chat) -> None:
        await self._processes.end_chat(chat.chat)
