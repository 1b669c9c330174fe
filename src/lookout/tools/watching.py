"""The tools for commands in the background: Watch, and Jobs to list, read and stop them."""

from typing import Any, Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.system.errors import Refusal
from lookout.tools.background import Background, Running
from lookout.tools.output import TAIL
from lookout.tools.pattern import Pattern


class WatchArguments(Arguments):
    pattern: str = Field(description="A regular expression.")
    command: str | None = Field(None, description="Started in the background.")
    id: str | None = Field(None, description="Or a running background command, from now on.")


class JobsArguments(Arguments):
    action: Literal["list", "read", "stop"]
    id: str | None = None


def watching_tools(chats: Chats, background: Background) -> list[Tool[Any]]:
    def listing(use: Use) -> str:
        jobs = background.of(use.chat)
        return "\n".join(f"{job.id}: {job.command}" for job in jobs) or "No background command is running."

    def running(use: Use, id: str | None) -> Running:
        if job := next((job for job in background.of(use.chat) if job.id == id), None):
            return job
        raise Refusal("unknown_command", f"No running background command has the id {id!r}.", listing(use))

    async def watch(given: WatchArguments, use: Use) -> Outcome:
        pattern = Pattern(given.pattern)
        if bool(given.command) == bool(given.id):
            raise Refusal("invalid_arguments", "Watch takes either `command` or `id`.", "Give one of them.")
        if given.command:
            return await background.start(chats.get(use.chat), given.command, use.cause, pattern=pattern)
        background.watch(running(use, given.id), pattern)
        return Outcome(f"You will be woken when {given.id} prints a match or ends.")

    async def jobs(given: JobsArguments, use: Use) -> Outcome:
        if given.action == "list":
            return Outcome(listing(use))
        job = running(use, given.id)
        if given.action == "read":
            return Outcome(job.output.latest(TAIL) or "It has printed nothing yet.")
        await background.stop(job)
        return Outcome(f"Stopped {job.id}. Its output is in {job.output.path}")

    return [
        Tool(
            "Watch",
            "Be woken, once, when a command prints a matching line.",
            WatchArguments,
            watch,
            "changes",
        ),
        Tool(
            "Jobs",
            "List your background commands, read one's latest output, or stop it.",
            JobsArguments,
            jobs,
            "reads",
        ),
    ]
