"""A model's tools for its own routines. Every request of a chat carries them, so their schemas are terse."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

from lookout.chats.records import Chat
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.operations.router import Router
from lookout.routines.book import Book
from lookout.routines.editing import has_routines
from lookout.routines.operations import RoutineList
from lookout.routines.records import Missed, When
from lookout.routines.views import RoutineRow
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.text import opening_words

_DESCRIPTION = (
    "Routines: prompts that run here later or on a schedule, at least 15 minutes apart. Give one of `at` (local "
    "2027-01-31T17:00, or 17:00), `everyMinutes`, `cron`. `check`: a free shell command run first; the prompt runs "
    "only `when` it says. Edit with `old` and `new`. Tell the user the schedule and next fires."
)
_FOR_AGENTS = (
    " Create with `paused` if asked to keep it off. `ownChat` runs it in a chat of its own, as often as every 5 "
    "minutes, and posts its replies here: best for frequent ones. `missed`: whether a time missed while Lookout was "
    "off runs late. `list` with a `name` shows its whole prompt. An empty `check` removes it."
)


class ChatArguments(Arguments):
    action: Literal["create", "list", "edit", "pause", "resume", "delete"]
    name: str | None = None
    prompt: str | None = None
    at: str | None = None
    every_minutes: int | None = None
    cron: str | None = None
    check: str | None = None
    when: When | None = None
    old: str | None = None
    new: str | None = None
    paused: bool | None = None


class AgentArguments(ChatArguments):
    zone: str | None = None
    own_chat: bool | None = None
    missed: Missed | None = None
    rename: str | None = None


class RoutineTools:
    def __init__(self, router: Router, book: Book) -> None:
        self._router = router
        self._book = book
        self._for_chats = self._tool(_DESCRIPTION, ChatArguments)
        self._for_agents = self._tool(_DESCRIPTION + _FOR_AGENTS, AgentArguments)
        self._nothing = Tool(
            "NothingToReport", "End a routine's run without a reply.", Arguments, _end_quietly, "reads"
        )

    def tools(self, chat: Chat) -> Iterator[Tool[Any]]:
        if has_routines(chat):
            yield self._for_agents if chat.agent else self._for_chats
            if chat.agent or self._book.has_any(chat.chat):
                yield self._nothing

    def _tool(self, description: str, arguments: type[ChatArguments]) -> Tool[ChatArguments]:
        return Tool(
            "Routine",
            description,
            arguments,
            self._run,
            "changes",
            only_reads=lambda given: given.action == "list",
        )

    async def _run(self, arguments: ChatArguments, use: Use) -> Outcome:
        given = AgentArguments(**dict(arguments))
        if given.action == "list" and not given.name:
            listed = RoutineList(**await self._router.call(use.caller, "routines", {})).routines
            return Outcome(
                "\n\n".join(_described(each, whole=False) for each in listed) or "You have no routines."
            )
        if not given.name:
            raise Refusal("invalid_arguments", "`name` is required.", "Name the routine.")
        one: Json = {"routine": given.name}
        if given.action == "delete":
            await self._router.call(use.caller, "delete_routine", one)
            return Outcome(f"Deleted {given.name}.")
        if given.action == "create":
            operation, payload = "create_routine", _fields(given, None) | {"name": given.name}
        elif given.action == "list":
            operation, payload = "routine", one
        elif given.action == "edit":
            before = RoutineRow(**await self._router.call(use.caller, "routine", one))
            operation, payload = "configure_routine", one | _fields(given, before)
        else:
            operation, payload = "configure_routine", one | {"paused": given.action == "pause"}
        row = RoutineRow(**await self._router.call(use.caller, operation, payload))
        return Outcome(_described(row, whole=given.action in ("list", "edit")), {"routine": row.routine})


async def _end_quietly(given: Arguments, use: Use) -> Outcome:
    if use.cause.origin != "routine":
        raise Refusal("not_a_run", "This turn is not a routine's run.", "Reply as usual.")
    return Outcome("The run is over.", ends_turn=True)


def _fields(given: AgentArguments, before: RoutineRow | None) -> Json:
    fields = given.model_dump(include={"prompt", "paused", "missed"}, exclude_none=True)
    schedule = {
        name: value
        for name, value in given.model_dump().items()
        if name in ("at", "everyMinutes", "cron") and value
    }
    if before and given.zone and not schedule:
        schedule = before.schedule.model_dump()
    if schedule:
        fields["schedule"] = schedule | ({"zone": given.zone} if given.zone else {})
    elif before is None:
        raise Refusal(
            "invalid_arguments", "A routine needs a schedule.", "Give `at`, `everyMinutes` or `cron`."
        )
    if given.check is not None or given.when:
        had = before.check if before else None
        command = had.command if had and given.check is None else given.check
        fields["check"] = (
            {"command": command, "when": given.when or (had.when if had else "changes")} if command else None
        )
    if given.own_chat is not None:
        fields["runsIn"] = "own" if given.own_chat else "chat"
    if before and given.old:
        fields["edit"] = {"old": given.old, "new": given.new or ""}
    return fields | ({"name": given.rename} if before and given.rename else {})


def _described(row: RoutineRow, *, whole: bool) -> str:
    def say(moment: float) -> str:
        return f"{datetime.fromtimestamp(moment, ZoneInfo(row.zone)):%a %Y-%m-%d %H:%M}"

    where = "its own chat" if row.runs_in == "own" else "the main chat" if row.agent else "this chat"
    lines = [f"{row.name}{' (paused)' if row.paused else ''}: {row.words}, in {where}."]
    if row.fires:
        lines.append(
            f"{'Would fire' if row.paused else 'Next fires'}: {'; '.join(map(say, row.fires))} ({row.zone})."
        )
    if row.check:
        lines.append(f"Check first, when `{row.check.when}`: {row.check.command}")
    if last := row.last_run:
        usage = last.usage
        dollars = f", ${usage.dollars:.4f}" if usage.dollars else ""
        ran_in = (
            "its own chat" if last.in_chat == row.own_chat else "the main chat" if row.agent else "this chat"
        )
        lines.append(
            f"Last fired {say(last.due)} ({last.state}): it read {usage.tokens - usage.output:,} tokens and wrote "
            f"{usage.output:,} in {ran_in}{dollars}. Skipped since: {row.skips}."
        )
    else:
        lines.append(f"It has not fired yet. Skipped: {row.skips}.")
    short = opening_words(row.prompt, 200)
    lines.append(f"Prompt: {row.prompt if whole or len(row.prompt) <= 200 else f'{short} […]'}")
    return "\n".join(lines)
