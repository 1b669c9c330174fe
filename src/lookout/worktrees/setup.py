"""What a project's worktree file brings about: setup, teardown, and the environment of its commands."""

import os
import shutil
from collections.abc import AsyncIterator
from pathlib import Path

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import Notices
from lookout.chats.records import Chat
from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding
from lookout.projects.commands import Commands, WorktreeCommands, install_command
from lookout.projects.files import Reading
from lookout.projects.projects import Project, Projects
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.text import head_and_tail
from lookout.tools.script import Finished, Scripts
from lookout.worktrees.records import Worktree

LONGEST_COMMAND = 600
_APPROVE = "Read and approve them in the project's settings, or with `lookout approve`."


class Setup:
    def __init__(
        self,
        machine: str,
        environment: Environment,
        projects: Projects,
        chats: Chats,
        notices: Notices,
        scripts: Scripts,
    ) -> None:
        self._machine = machine
        self._environment = environment
        self._projects = projects
        self._chats = chats
        self._notices = notices
        self._scripts = scripts
        self._file = Commands(projects.approvals).worktree

    def check(self, project: Project) -> None:
        """While the file has an error, no worktree is set up."""
        if error := self._file.read(project).error:
            raise error

    def command_env(self, chat: Chat, env: dict[str, str]) -> None:
        if chat.project and (project := self._projects.find(chat.project)):
            approved = self._file.read(project).approved
            env |= approved.env | {"PATH": _path(approved, self._chats.folder_of(chat), env["PATH"])}

    async def run(self, chat: Chat, worktree: Worktree) -> None:
        """Called as a turn is prepared."""
        file = self._read(worktree)
        if file.error:
            raise file.error
        if command := file.approved.setup:
            ran = await self._run(chat, worktree, command)
            title = "Worktree setup failed" if ran.failure else "Worktree setup"
            self._post(chat, "worktree_setup", title, {"command": command, **vars(ran)})
            if ran.failure:
                raise Refusal(
                    "setup_failed",
                    f"The worktree's setup command {ran.failure}."
                    + (f" It printed:\n{said}" if (said := head_and_tail(ran.output, 1500).strip()) else ""),
                    "Fix the command in the project's settings, then retry. Your message is kept.",
                )
        elif command := file.content.setup or install_command(Path(worktree.root)):
            why = (
                f"The project's worktree commands {_waiting(file)}. {_APPROVE}"
                if file.content.setup
                else "The project has no setup command, so this worktree has no dependencies installed. "
                f"`{command}` installs them: set it as Setup under Worktree in the project's settings."
            )
            data = {"command": command, "detail": why, "project": worktree.project}
            told = "No setup command ran in this worktree, so dependencies may be missing."
            notice = NoticeEntry(topic="worktree_setup", title="Worktree setup not run", text=told, data=data)
            self._notices.post(chat.chat, notice, preparing=True)

    async def teardown(self, chat: Chat, worktree: Worktree) -> tuple[bool, Json]:
        """Whether a command ran, and what to show of it. One that fails doesn't keep the worktree."""
        file = self._read(worktree)
        if command := file.approved.teardown:
            ran = await self._run(chat, worktree, command)
            return True, {"command": command, **vars(ran)}
        if file.error or file.content.teardown:
            why = file.error.message if file.error else f"The project's worktree commands {_waiting(file)}."
            return False, {"command": file.content.teardown, "failure": f"was not run. {why}".rstrip(".")}
        return False, {}

    async def findings(self, caller: Caller) -> AsyncIterator[Finding]:
        path = (await self._environment.for_commands())["PATH"]
        for project in self._projects.all():
            file, name = self._file.read(project), project.name
            if file.error:
                yield Finding(name=name, state="warning", message=file.error.message, next=file.error.next)
            if file.waits:
                message = f"Its worktree commands {_waiting(file)}."
                yield Finding(name=name, state="warning", message=message, next=_APPROVE)
            searched = _path(file.approved, Path(project.folder), path)
            if missing := [each for each in file.content.requires if not shutil.which(each, path=searched)]:
                message = f"It requires commands that are not on PATH: {', '.join(missing)}."
                yield Finding(
                    name=name, state="warning", message=message, next="Install them on this machine."
                )

    def _read(self, worktree: Worktree) -> Reading[WorktreeCommands]:
        project = self._projects.find(worktree.project)
        return self._file.read(project) if project else Reading(Path(), WorktreeCommands(), "none")

    async def _run(self, chat: Chat, worktree: Worktree, command: str) -> Finished:
        variables = {
            "LOOKOUT_BASE_REF": worktree.base or "HEAD",
            "LOOKOUT_CHAT_ID": chat.chat,
            "LOOKOUT_MACHINE": self._machine,
            "LOOKOUT_WORKTREE": worktree.path,
        }
        return await self._scripts.run(chat, command, worktree.folder, variables, LONGEST_COMMAND)

    def _post(self, chat: Chat, topic: str, title: str, data: Json) -> None:
        self._notices.post(chat.chat, NoticeEntry(topic=topic, title=title, data=data))


def _waiting(file: Reading[WorktreeCommands]) -> str:
    return (
        "changed since you approved them"
        if file.trust == "changed"
        else "stay off on this machine until you approve them"
    )


def _path(commands: WorktreeCommands, folder: Path, rest: str) -> str:
    first = [
        Path.home() / each[2:] if f"{each}/".startswith("~/") else folder / each for each in commands.path
    ]
    return os.pathsep.join([*map(str, first), rest])
