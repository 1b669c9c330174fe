"""What makes a chat an agent's: who it is told that it is, its rules, and its Profile tool."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import Field

from lookout.agents.roster import INSTRUCTIONS, Roster
from lookout.chats.inbox import Envelope
from lookout.chats.prompt import rules_section
from lookout.chats.records import Chat
from lookout.chats.seams import Pending, Proceed, Section
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.operations.router import Router
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.prompts import prompt


class ProfileArguments(Arguments):
    name: str | None = Field(None, description="At most 32 characters.")
    description: str | None = Field(None, description="One line, at most 140 characters.")
    instructions: str | None = Field(None, description=f"Replaces the whole of {INSTRUCTIONS}.")
    agent: str | None = Field(None, description="Another agent, rather than you.")


class Presence:
    def __init__(self, router: Router, projects: Projects, roster: Roster) -> None:
        self._router = router
        self._projects = projects
        self._roster = roster
        self._tool = Tool(
            "Profile", "Change your profile, or another agent's.", ProfileArguments, self._edit, "changes"
        )

    def tools(self, chat: Chat) -> Iterator[Tool[Any]]:
        if chat.agent and not chat.parent:
            yield self._tool

    def sections(self, chat: Chat) -> Iterator[Section]:
        if not chat.agent:
            return
        agent = self._roster.get(chat.agent)
        if not chat.parent:
            yield Section(
                "being an agent", prompt(__package__, "agent"), "Told that its instructions changed"
            )
            profile = f"Your name is {agent.name}. Your description: {agent.description or '(none yet)'}"
            yield Section("your profile", profile, "Its profile changed")
        projects = [project for id in agent.projects if (project := self._projects.find(id))]
        listed = "".join(f"\n- {project.name}: {project.folder}" for project in projects)
        yield Section(
            "your projects", listed and f"You also work in these projects:{listed}", "Its projects changed"
        )
        yield from rules_section(self._roster.home_of(agent), "Your standing instructions")
        for project in projects:
            yield from rules_section(Path(project.folder), f"The rules of the project {project.name}")

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        """An agent may change its AGENTS.md with any tool, and an open profile should show it."""
        agent = self._roster.find(pending.use.caller.agent) if pending.use.caller.agent else None
        before = agent and self._roster.instructions_version(agent)
        try:
            return await proceed()
        finally:
            if agent and self._roster.instructions_version(agent) != before:
                self._roster.changed(agent)

    def admit(self, chat: Chat, envelope: Envelope) -> Refusal | None:
        if chat.agent and (agent := self._roster.get(chat.agent)).archived:
            return Refusal(
                "agent_archived",
                f"{agent.name} is archived.",
                f"Restore it from the archive, or with `lookout agent restore {agent.name!r}`.",
            )
        return None

    async def _edit(self, given: ProfileArguments, use: Use) -> Outcome:
        changes = given.model_dump(exclude_none=True)
        agent = await self._router.call(use.caller, "configure_agent", {"agent": use.caller.agent} | changes)
        saved = {"agent": agent["agent"], "name": agent["name"], "description": agent["description"]}
        return Outcome(f"Saved the profile of {agent['name']}.", {"profile": saved})
