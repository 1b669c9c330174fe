"""Runs a project's approved hooks around each tool call."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import Notices
from lookout.chats.records import Chat
from lookout.chats.seams import Pending, Proceed
from lookout.chats.tool import Outcome
from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding
from lookout.projects.commands import Commands, Hook, Hooks
from lookout.projects.files import Reading
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.system.text import head_and_tail, opening_words
from lookout.tools.script import Finished, Scripts

LONGEST_TOLD = 4000
_APPROVE = "Read and approve them in the project's settings, or with `lookout approve`."


class ToolHooks:
    def __init__(
        self, redactor: Redactor, projects: Projects, chats: Chats, notices: Notices, scripts: Scripts
    ) -> None:
        self._redactor = redactor
        self._projects = projects
        self._chats = chats
        self._notices = notices
        self._scripts = scripts
        self._file = Commands(projects.approvals).hooks
        self._told: dict[str, str] = {}
        """For each chat, why it last showed that hooks don't run."""

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        chat, name = self._chats.get(pending.use.chat), pending.tool.name
        hooks = self._approved(chat)
        for hook in (each for each in hooks.before if each.covers(name)):
            ran = await self._run(chat, hook, pending, {"event": "before"})
            if ran.failure:
                raise Refusal(
                    "blocked_by_hook",
                    f"{name} didn't run: the project's {_told(hook, ran)}",
                    "Follow what the hook says. Don't work around it.",
                )
        outcome = await proceed()
        for hook in (each for each in hooks.after if each.covers(name)):
            if not pending.use.folder.is_dir():
                break  # The call took the folder with it.
            result = {"text": outcome.text, "failed": outcome.failed}
            ran = await self._run(chat, hook, pending, {"event": "after", "result": result})
            if ran.failure or ran.output:
                outcome = replace(
                    outcome, text=f"{outcome.text}\n\n[After the call, the project's {_told(hook, ran)}]"
                )
        return outcome

    async def findings(self, caller: Caller) -> AsyncIterator[Finding]:
        for project in self._projects.all():
            if why := _why_not(self._file.read(project)):
                yield Finding(name=project.name, state="warning", message=why[0], next=why[1])

    def _approved(self, chat: Chat) -> Hooks:
        if not (chat.project and (project := self._projects.find(chat.project))):
            return Hooks()
        file = self._file.read(project)
        if not (why := " ".join(_why_not(file) or ())):
            self._told.pop(chat.chat, None)
        elif self._told.get(chat.chat) != why:
            self._told[chat.chat] = why
            data = {"detail": why, "project": project.project}
            self._notices.post(chat.chat, NoticeEntry(topic="hooks", title="Tool hooks not run", data=data))
        return file.approved

    async def _run(self, chat: Chat, hook: Hook, pending: Pending, event: Json) -> Finished:
        folder, arguments = pending.use.folder, pending.given.model_dump(mode="json", exclude_unset=True)
        variables = {"LOOKOUT_CHAT_ID": chat.chat, "LOOKOUT_TOOL": pending.tool.name}
        access = pending.tool.access(pending.given, folder) if pending.tool.access else None
        variables |= {"LOOKOUT_FILE": str(access.path)} if access and access.path else {}
        call = {"chat": chat.chat, "folder": str(folder), "tool": pending.tool.name, "arguments": arguments}
        stdin = json.dumps(self._redactor.json(event | call)).encode() + b"\n"
        return await self._scripts.run(chat, hook.command, folder, variables, hook.timeout, stdin)


def _told(hook: Hook, ran: Finished) -> str:
    said = f" It printed:\n{head_and_tail(ran.output, LONGEST_TOLD)}\n" if ran.output else ""
    return f"hook `{opening_words(hook.command, 80)}` {ran.failure or 'ran'}.{said}"


def _why_not(file: Reading[Hooks]) -> tuple[str, str] | None:
    if file.error:
        return file.error.message, file.error.next
    if file.trust == "changed":
        return "The project's tool hooks changed since you approved them, so none of them run.", _APPROVE
    return (
        ("The project's tool hooks stay off on this machine until you approve them.", _APPROVE)
        if file.waits
        else None
    )
