"""One call of a connector's tool: the switches, the server, the Activity log and what the model reads back."""

import asyncio
import mimetypes
from dataclasses import dataclass
from pathlib import Path

from pydantic import RootModel

from lookout.chats.directory import Chats
from lookout.chats.records import Halt
from lookout.chats.seams import Pending, Proceed
from lookout.chats.tool import Outcome, Use
from lookout.connectors.activity import Activity, Ending
from lookout.connectors.connector import Connector, Listed, Result, ToolCall
from lookout.connectors.directory import Directory, Scope
from lookout.connectors.listings import Unreachable
from lookout.connectors.pool import Pool
from lookout.connectors.seams import ConnectorSeams, Stamp
from lookout.connectors.sites import Sites
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.system.text import head_and_tail
from lookout.tools.output import LARGEST_FILE, prune

LONGEST_RESULT = 50_000
MOST_FILES = 8


class AnyArguments(RootModel[Json]):
    """The server checks them."""


@dataclass(frozen=True)
class Runs:
    """The `run` of one connector's tool."""

    calling: "Calling"
    connector: Connector
    tool: Listed

    async def __call__(self, given: AnyArguments, use: Use) -> Outcome:
        return await self.calling.run(self, given, use)


class Calling:
    def __init__(
        self,
        redactor: Redactor,
        chats: Chats,
        seams: ConnectorSeams,
        directory: Directory,
        sites: Sites,
        pool: Pool,
        activity: Activity,
    ) -> None:
        self._redactor = redactor
        self._chats = chats
        self._seams = seams
        self._directory = directory
        self._sites = sites
        self._pool = pool
        self._activity = activity
        self._on_their_way: set[tuple[str, str]] = set()
        """The calls, by chat, that a mode, a hook or the user may still hold back."""

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        """Outside modes and hooks, so that nobody is asked to approve a tool that is off."""
        if not (isinstance(runs := pending.tool.run, Runs) and isinstance(pending.given, AnyArguments)):
            return await proceed()
        call, id = self._permitted(runs, pending.given, pending.use), (pending.use.chat, pending.use.call)
        self._on_their_way.add(id)
        try:
            return await proceed()
        except (asyncio.CancelledError, Halt):  # It may yet be approved, after a restart.
            self._on_their_way.discard(id)
            raise
        finally:
            if id in self._on_their_way and not runs.tool.reads:
                self._activity.add(call, "stopped")
            self._on_their_way.discard(id)

    async def run(self, runs: Runs, given: AnyArguments, use: Use) -> Outcome:
        self._on_their_way.discard((use.chat, use.call))
        call = self._permitted(runs, given, use)  # An approval may have waited for hours.
        connector = call.connector
        stamp = Stamp() if connector.built_in else await self._seams.credentials.stamp(call)
        line = None if runs.tool.reads else self._activity.add(call, "running", stamp)
        ending: Ending = "failed"
        result = None
        try:
            result = await self._ask(call, stamp)
            ending = "failed" if result.failed else "done"
        except asyncio.CancelledError:
            ending = "stopped"
            raise
        finally:
            if line:
                self._activity.finish(line, ending, result.touched if result else None)
        labels = (*connector.labels, *(("untrusted",) if runs.tool.open_world else ()))
        detail = {"connector": connector.key, "connectorName": connector.name, "tool": call.tool}
        return Outcome(
            self._text(call, result), detail, result.images, result.failed, tuple(dict.fromkeys(labels))
        )

    def _permitted(self, runs: Runs, given: AnyArguments, use: Use) -> ToolCall:
        chat = self._chats.get(use.chat)
        standing = self._directory.standing(runs.connector, Scope.of(chat))
        call = ToolCall(standing.connector, runs.tool.name, given.root, chat, use)
        if standing.veto:
            cause = f"{runs.connector.name} doesn't run here now. {standing.veto.message}"
        elif standing.connector.fingerprint != runs.connector.fingerprint:
            cause = f"{runs.connector.name} was changed after you made this call."
        elif not standing.record.allows(runs.tool.name, chat):
            cause = f"The user has turned off the tool {runs.tool.name} of {runs.connector.name}."
        else:
            return call
        if not runs.tool.reads:
            self._activity.add(call, "off")
        next = "Nothing was sent. Don't do it another way: tell the user what you would have done."
        raise Refusal("tool_off", cause, next)

    async def _ask(self, call: ToolCall, stamp: Stamp) -> Result:
        if call.connector.built_in:
            return await call.connector.built_in.call(call)
        try:
            return await self._pool.call(call, self._sites.of(call.connector, Scope.of(call.chat)), stamp)
        except Unreachable as error:
            if error.trouble.state == "needs_sign_in":
                words = f"needs sign-in. {error.trouble.message} Ask the user to see to it in Settings."
            else:
                words = f"failed. {error.trouble.message} If this call changes something, check before repeating it."
            return Result(f"The connector {call.connector.name} {words}", failed=True)

    def _text(self, call: ToolCall, result: Result) -> str:
        text = self._redactor.text(result.text)
        lines = [head_and_tail(text, LONGEST_RESULT)] if text else []
        if len(text) > LONGEST_RESULT and (path := self._save(call, ".txt", text.encode()[:LARGEST_FILE])):
            lines.append(f"[The whole result, up to {LARGEST_FILE >> 20} MB, is in {path}.]")
        for number, (media_type, data) in enumerate(result.files[:MOST_FILES], 1):
            ending = f"-{number}{mimetypes.guess_extension(media_type) or '.bin'}"
            masked = self._redactor.stream()
            path = (
                self._save(call, ending, masked.feed(data) + masked.close())
                if len(data) <= LARGEST_FILE
                else None
            )
            where = f"is in {path}" if path else "was not kept"
            lines.append(f"[An attachment ({media_type[:100]}, {len(data):,} bytes) {where}.]")
        return "\n".join(lines) or ("It returned an image." if result.images else "It returned nothing.")

    def _save(self, call: ToolCall, ending: str, data: bytes) -> Path | None:
        """A file carries no label, so what must keep one is never written out."""
        if set(call.connector.labels) - {"untrusted"}:
            return None
        path = self._chats.files_of(call.chat) / "output" / f"{call.use.call}{ending}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except OSError:
            return None
        prune(path.parent, {path.stem})
        return path
