"""Runs one tool call, from the model's raw arguments to its recorded result."""

import difflib
import logging
from collections.abc import Awaitable
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from lookout.chats.context import parse_arguments
from lookout.chats.directory import Chats
from lookout.chats.entries import ReplyEntry, ResultEntry, StartedEntry, interruption, unanswered
from lookout.chats.live import LiveTurn
from lookout.chats.log import Log
from lookout.chats.records import Halt
from lookout.chats.seams import Pending, Seams
from lookout.chats.tool import Access, Outcome, Tool, Use
from lookout.models.messages import Call
from lookout.store.database import Database
from lookout.system.errors import Refusal, explain
from lookout.system.redactor import Redactor
from lookout.system.shapes import faults
from lookout.system.text import head_and_tail

logger = logging.getLogger(__name__)

LONGEST_RESULT = 100_000
"""Characters. Tools keep to smaller limits of their own; this catches the one that doesn't."""


class Calls:
    def __init__(self, db: Database, redactor: Redactor, chats: Chats, log: Log, seams: Seams) -> None:
        self._db = db
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._seams = seams

    def due(self, live: LiveTurn) -> list[Call]:
        """The calls that still need a result. One that was cut off mid-run is never run again."""
        due = []
        for call, started in unanswered(live.context.entries):
            tool = live.tools.get(call.name)
            if started and not (tool and tool.resumable):
                live.record(interruption(call, started))
            else:
                due.append(call)
        return due

    def access(self, live: LiveTurn, call: Call) -> Access:
        try:
            tool, given = _understood(live, call)
            if tool.access:
                return tool.access(given, self._chats.folder_of(live.chat))
        except (Refusal, OSError, ValueError, RuntimeError):
            return Access(writes=False)  # It will fail the same way when it runs.
        return Access(writes=tool.effect == "changes")

    async def run(self, live: LiveTurn, call: Call) -> ResultEntry:
        try:
            outcome = await self._attempt(live, call)
        except Halt:
            raise
        except Exception as error:
            refusal = explain(error)
            if refusal.code == "internal":
                logger.exception("The tool %s failed", call.name)
            outcome = Outcome(
                f"{refusal.message} {refusal.next}".strip(), {"code": refusal.code}, failed=True
            )
        with self._db.transaction_in_stride():
            result = ResultEntry(
                call=call.id,
                name=call.name,
                text=head_and_tail(self._redactor.text(outcome.text), LONGEST_RESULT),
                images=[
                    self._log.keep(live.id, "image", each.media_type, each.data) for each in outcome.images
                ],
                detail=self._redactor.json(outcome.detail),
                failed=outcome.failed,
                ends_turn=outcome.ends_turn,
                labels=list(outcome.labels),
            )
            live.record(result)
            self._db.run("DELETE FROM questions WHERE chat = ? AND call = ?", live.id, call.id)
        live.stream.printed.pop(call.id, None)
        return result

    def step_finished(self, live: LiveTurn) -> None:
        """A whole step came through, so the restarts before it were no loop."""
        if (turn := live.turn).resumes:
            self._chats.change_turn(turn, resumes=0)

    async def _attempt(self, live: LiveTurn, call: Call) -> Outcome:
        tool, given = _understood(live, call)
        folder, progress = self._chats.folder_of(live.chat), partial(live.stream.show, call.id)
        pending = Pending(
            tool, given, Use(live.id, live.number, call.id, folder, live.chat.caller, live.cause, progress)
        )
        return await self._proceed(live, pending, 0)

    def _proceed(self, live: LiveTurn, pending: Pending, depth: int) -> Awaitable[Outcome]:
        if depth < len(self._seams.around_tool):
            return self._seams.around_tool[depth](pending, partial(self._proceed, live, pending, depth + 1))
        live.record(StartedEntry(call=pending.use.call))
        return pending.tool.run(pending.given, pending.use)


def _understood(live: LiveTurn, call: Call) -> tuple[Tool[Any], BaseModel]:
    reply = next((each for each in reversed(live.context.entries) if isinstance(each, ReplyEntry)), None)
    if reply and reply.stop == "length":
        raise Refusal(
            "cut_off",
            "Your reply reached the output limit and this call was cut off, so nothing ran.",
            "Send less at a time: write a long file in several parts.",
        )
    tool = live.tools.get(call.name)
    if tool is None:
        names = [each.name for each in live.tools.values() if each.listed]
        near = difflib.get_close_matches(call.name[:64].title(), names, n=1)
        hint = f"Did you mean {near[0]}? " if near else ""
        raise Refusal(
            "unknown_tool",
            f"There is no tool called {call.name[:100]!r}.",
            f"{hint}Your tools are {', '.join(names)}.",
        )
    try:
        given = tool.arguments.model_validate(parse_arguments(call.arguments))
        return tool.stands_for(given) if tool.stands_for else (tool, given)
    except ValidationError as error:
        cause = f"The arguments of {tool.name} are wrong: {faults(error)}."
    except ValueError as error:
        cause = f"The arguments of {tool.name} are not a valid JSON object: {error}."
    raise Refusal("invalid_arguments", cause, "Nothing ran. Call it again, following its schema.")
