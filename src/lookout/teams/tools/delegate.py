"""The Delegate tool: an agent starts a chat in a project."""

import asyncio
from pathlib import Path
from typing import Literal

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.chats.attachments import MOST_ATTACHMENTS
from lookout.chats.questions import Questions
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.operations.caller import USER
from lookout.operations.router import Router
from lookout.projects.projects import Mode, OnQuota, Projects
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.teams.allowance import Allowance
from lookout.teams.courier import Courier
from lookout.teams.credentials import attachable
from lookout.teams.directing import Directing
from lookout.teams.tools.calling import call_once, compact

_DESCRIPTION = (
    "Start a chat in a project. It answers at once, and you are woken when the chat finishes, fails or asks."
)


class DelegateArguments(Arguments):
    prompt: str
    project: str | None = Field(
        None, description="A name, or a folder's full path. By default the lane's, or your first."
    )
    title: str | None = Field(None, description="2 to 6 words.")
    model: str | None = None
    effort: str | None = None
    mode: Mode | None = None
    worktree: bool | None = Field(None, description="A branch and folder of its own.")
    base: str | None = Field(None, description="The branch that the worktree starts from.")
    lane: str | None = Field(None, description="Your next prompt on this lane goes to the same chat.")
    answer_schema: Json | None = Field(None, alias="schema", description="A JSON Schema for its result.")
    on_quota: OnQuota | None = None
    fallbacks: list[str] | None = None
    attachments: list[str] | None = Field(
        None, max_length=MOST_ATTACHMENTS, description="Paths of files for it to read."
    )
    report_to: Literal["here", "agent"] | None = Field(
        None, description="From a routine's chat: who hears its end."
    )
    machine: str | None = Field(None, description="A name, or `auto` for the one with the most room.")


def delegate_tool(
    router: Router,
    redactor: Redactor,
    home: Path,
    projects: Projects,
    roster: Roster,
    questions: Questions,
    allowance: Allowance,
    directing: Directing,
    courier: Courier,
) -> Tool[DelegateArguments]:
    async def start(use: Use, fields: Json) -> Json:
        """Only the user has a repository cloned onto another machine, so they are asked."""
        try:
            return await call_once(router, use, "delegate", fields)
        except Refusal as refusal:
            missing = refusal.details
            if refusal.code != "project_missing" or not missing["remote"]:
                raise
            if not (
                await questions.approve(use, f"{refusal.message} Clone {missing['remote']} there?")
            ).approved:
                refusal.next = "The user doesn't want it cloned there. Use another machine."
                raise
        await router.call(
            USER, "match_project", {"project": missing["project"], "to": missing["machine"], "clone": True}
        )
        return await call_once(router, use, "delegate", fields)

    async def run(given: DelegateArguments, use: Use) -> Outcome:
        agent = roster.get(use.caller.agent or "")
        project = given.project or (given.lane and directing.project_of_lane(agent.agent, given.lane))
        project = project or next(filter(projects.find, agent.projects), None)
        if not project:
            raise Refusal(
                "unknown_project", "You have no project of your own.", "Name one; Sessions lists them."
            )
        files = [
            await asyncio.to_thread(attachable, path, use.folder, home, roster.folder_of(agent), redactor)
            for path in given.attachments or ()
        ]
        await allowance.make_room(use)
        fields = given.model_dump(exclude_none=True, exclude={"report_to"})
        fields |= {"project": project, "attachments": files, "reportToAgent": given.report_to == "agent"}
        started = await start(use, fields)
        if far := courier.elsewhere.find(started["chat"]):
            started["machine"] = far.machine_name
        hears = "the agent's chat" if given.report_to == "agent" else "you"
        return Outcome(
            f"{compact(started)}\nDon't poll: {hears} will be woken.",
            {"chat": started["chat"], "title": started["title"]},
        )

    return Tool("Delegate", _DESCRIPTION, DelegateArguments, run, "changes", resumable=True)
