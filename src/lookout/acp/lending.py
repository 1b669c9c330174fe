"""Runs the chat's own tools for an agent, through the same chain as on our loop."""

import asyncio
import base64
from collections.abc import Iterable

from lookout.acp.scribe import Scribe
from lookout.acp.session import Session
from lookout.chats.calls import Calls
from lookout.chats.context import fenced
from lookout.chats.entries import NoticeEntry, ResultEntry
from lookout.chats.live import LiveTurn
from lookout.chats.log import Log
from lookout.models.messages import Call, ToolSpec
from lookout.system.clock import Clock
from lookout.system.patience import awake_time, first_of
from lookout.system.shapes import Json

THEIR_OWN = {"Bash", "Edit", "Fetch", "Glob", "Grep", "Jobs", "Read", "Todo", "Watch", "Write"}
ANSWER_SECONDS = 50
"""Agents give up on an MCP call after a minute, and a question or a subagent may take hours."""
_LATER = (
    "This call is still going. Don't repeat it. End your reply now, and Lookout will send you its result."
)


def lent(live: LiveTurn) -> list[ToolSpec]:
    return [tool.spec for tool in live.tools.values() if tool.listed and tool.name not in THEIR_OWN]


def late_results(results: Iterable[ResultEntry]) -> Iterable[NoticeEntry]:
    for result in results:
        text = f"Your earlier call of {result.name} has {'failed' if result.failed else 'finished'}:\n{result.text}"
        yield NoticeEntry(
            topic="late", title=f"Given the result of {result.name}", text=text, labels=result.labels
        )


def tool_answer(text: str, *, failed: bool = False) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


class Lending:
    """For one prompt."""

    def __init__(
        self, clock: Clock, log: Log, calls: Calls, live: LiveTurn, session: Session, scribe: Scribe
    ) -> None:
        self._clock = clock
        self._log = log
        self._calls = calls
        self._live = live
        self._session = session
        self._scribe = scribe
        self._owed: dict[asyncio.Task[ResultEntry], Call] = {}
        """The calls whose results the agent has yet to get."""
        self.open = True

    async def call(self, name: str, arguments: Json) -> Json:
        """As MCP's `tools/call` answers."""
        call = self._scribe.log_call(name, arguments)
        task = asyncio.ensure_future(self._calls.run(self._live, call))
        self._owed[task] = call
        deadline = awake_time(self._clock) + ANSWER_SECONDS
        while not task.done() and (left := deadline - awake_time(self._clock)) > 0:
            self._session.touch()
            await first_of(self._clock, [task], left)
        self._session.touch()
        if not (task.done() and self.open) or task.cancelled():
            return tool_answer(_LATER)
        del self._owed[task]
        if isinstance(error := task.exception(), Exception):
            self._session.abort(error)
            return tool_answer("The turn is being ended.", failed=True)
        result = task.result()
        answer = tool_answer(
            fenced(result) + "\nThat ends your turn." * result.ends_turn, failed=result.failed
        )
        for image in result.images:
            media_type, data = self._log.blob(self._live.id, image.blob)
            answer["content"].append(
                {"type": "image", "mimeType": media_type, "data": base64.b64encode(data).decode()}
            )
        return answer

    async def outstanding(self) -> list[ResultEntry]:
        """Wait for the calls that outlasted the prompt."""
        self.open = False
        return list(await asyncio.gather(*self._owed))

    async def close(self) -> None:
        self.open = False
        for task in self._owed:
            task.cancel()
        await asyncio.gather(*self._owed, return_exceptions=True)
