"""Turns a tool call into an operation, for a client whose standing is checked before it and during it."""

import asyncio
import difflib
from collections.abc import Callable, Collection
from contextlib import aclosing, suppress
from dataclasses import dataclass

from lookout.machines.picks import Picks
from lookout.mcp_server.apps import App, Apps
from lookout.mcp_server.catalogue import OFFERS, Offer
from lookout.mcp_server.listing import listing
from lookout.mcp_server.toolset import Progress
from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.store.events import Events
from lookout.system.errors import Refusal, explain
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks

HEARTBEAT = 15
"""Seconds between signs of life from a slow call. A client may give up on one that is silent."""


@dataclass(frozen=True)
class Guest:
    """A client that was let in: the `Toolset` of one app, token or chat."""

    gateway: "Gateway"
    caller: Caller
    id: str
    """The record whose changes may end its access."""
    tools_off: Callable[[], Collection[str] | None]
    """As they stand now. None once it is revoked."""

    async def tools(self) -> list[Json]:
        return await self.gateway.tools(self)

    async def call(self, tool: str, arguments: Json, progress: Progress) -> Json:
        return await self.gateway.call(self, tool, arguments, progress)

    def refusal(self, tool: str) -> Refusal | None:
        off = self.tools_off()
        if off is None:
            return Refusal(
                "revoked",
                "The user has revoked this app's access. A change that was under way may still finish.",
                "Stop calling Lookout, and tell the user. They manage apps in Settings › App access.",
            )
        if tool in off:
            return Refusal(
                "tool_off",
                f"The user has turned {tool} off for {self.caller.name}.",
                "Do without it, or ask the user to turn it on in Settings › App access.",
            )
        return None


class Gateway:
    def __init__(
        self, router: Router, events: Events, tasks: Tasks, redactor: Redactor, apps: Apps, picks: Picks
    ) -> None:
        self._router = router
        self._events = events
        self._tasks = tasks
        self._redactor = redactor
        self._apps = apps
        self._picks = picks
        self._listing: list[Json] = []

    def for_app(self, app: App) -> Guest:
        def tools_off() -> list[str] | None:
            now = self._apps.find(app.app)
            return now.tools_off if now and not now.revoked else None

        self._apps.touch(app)
        return Guest(self, app.caller, app.app, tools_off)

    async def tools(self, guest: Guest) -> list[Json]:
        operations = self._router.table.operations
        self._listing = self._listing or await asyncio.to_thread(listing, operations)
        if (off := guest.tools_off()) is None:
            return []
        return [
            tool
            for tool in self._listing
            if tool["name"] not in off and guest.caller.kind in operations[OFFERS[tool["name"]].operation].who
        ]

    async def call(self, guest: Guest, tool: str, arguments: Json, progress: Progress) -> Json:
        offer = offer_of(tool)
        if refusal := guest.refusal(tool):
            raise refusal
        given = {**offer.defaults, **arguments}
        found_anywhere = offer.operation == "use_machine" or any(map(given.get, ("chat", "chats", "agent")))
        if not found_anywhere and (picked := self._picks.of(guest.caller)):
            given.setdefault("machine", picked)
        outcome: asyncio.Future[Json | Refusal] = asyncio.get_running_loop().create_future()
        running = self._tasks.spawn(self._run(guest.caller, offer, given, outcome))
        beside = [self._cut_off(guest, tool, outcome), self._beat(progress)]
        if offer.operation == "check" and given.get("wait"):
            beside.append(self._narrate(guest.caller, given, progress))
        ending = [self._tasks.spawn(each) for each in beside]
        # A change runs to its end whoever stops waiting for it: half a merge is worse than a whole one.
        ending += [running] if self._router.table.find(offer.operation).reads else []
        try:
            answer = await outcome
        finally:
            for task in ending:
                task.cancel()
        if isinstance(answer, Refusal):
            raise answer
        return answer

    async def _run(
        self, caller: Caller, offer: Offer, given: Json, outcome: asyncio.Future[Json | Refusal]
    ) -> None:
        answer: Json | Refusal
        try:
            answer = await self._router.call(caller, offer.operation, given)
        except Exception as error:
            answer = explain(error)
        if not outcome.done():
            outcome.set_result(answer)
        if caller.kind == "app" and not self._router.table.find(offer.operation).reads:
            refused = answer.code if isinstance(answer, Refusal) else None
            target = _target(given | (answer if isinstance(answer, dict) else {}))
            self._apps.record(caller.name, offer.tool, target and self._redactor.text(target)[:200], refused)

    async def _cut_off(self, guest: Guest, tool: str, outcome: asyncio.Future[Json | Refusal]) -> None:
        with self._events.subscribe(guest.id) as changes:
            while not (refusal := guest.refusal(tool)):
                await changes.batch()
        if not outcome.done():
            outcome.set_result(refusal)

    async def _beat(self, progress: Progress) -> None:
        while True:
            await asyncio.sleep(HEARTBEAT)
            await progress("Still waiting.")

    async def _narrate(self, caller: Caller, given: Json, progress: Progress) -> None:
        """Says what a chat does while `check` waits for it. Whatever is wrong with the call, `check` reports."""
        said, watched = "", {"chat": given.get("chat"), "machine": given.get("machine"), "limit": 0}
        with suppress(Refusal):
            async with aclosing(self._router.watch(caller, "watch_chat", watched)) as updates:
                async for update in updates:
                    chat = update["chat"]
                    if chat and (words := chat["doing"] or chat["state"].capitalize()) != said:
                        await progress(said := words)


def offer_of(tool: str) -> Offer:
    if tool not in OFFERS:
        near = difflib.get_close_matches(tool[:100], OFFERS, n=1, cutoff=0.5)
        next = f"Did you mean {near[0]}?" if near else "`tools/list` lists them."
        raise Refusal("unknown_tool", f"There is no tool called {tool[:100]!r}.", next)
    return OFFERS[tool]


def _target(fields: Json) -> str | None:
    for name in ("chats", "agent", "chat", "project", "folder"):
        if value := fields.get(name):
            return ", ".join(map(str, value[:10])) if isinstance(value, list) else str(value)
    return None
