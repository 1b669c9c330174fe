"""An operation's way to another machine, and what happens to it there.

The Caller crosses with the call, and the far table checks it as it would a caller of its own. A call that has
crossed is never sent on.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing

from pydantic_core import from_json, to_json

from lookout.chats.log import Log
from lookout.operations.caller import Caller
from lookout.operations.router import Machine
from lookout.operations.table import Table
from lookout.plane.link import Link
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks

STAYS = {
    "token": "A token opens only the machine that made it.",
    "sign_in_link": "A sign-in link opens only the machine that made it.",
    "push_key": "A browser gets its notifications from the machine whose window it shows.",
    "subscribe_push": "A browser gets its notifications from the machine whose window it shows.",
    "desktop": "Files open only on the desktop of the machine whose window you use.",
    "reveal": "Files open only on the desktop of the machine whose window you use.",
    "app_request": "An app signs in on the machine that it connects to.",
    "answer_app_request": "An app signs in on the machine that it connects to.",
    "mcp_tools": "An app talks to the machine that it connects to.",
    "mcp_call": "An app talks to the machine that it connects to.",
}
"""The operations that run only on the machine that their caller is connected to, each with the reason."""

MODELS_MAY_READ = {
    *("status", "doctor", "machines", "capacity", "models", "usage"),
    *("projects", "find_repository", "worktrees", "agents", "agent"),
    *("fleet", "check", "entries", "watch_chat", "search", "changes", "tasks", "task_transcript"),
}
"""Most operations bound a model by the records of its own chat, which another machine lacks. These don't."""

Carrier = Callable[[Caller, str, Json], Awaitable[Json]]
"""Takes a model's call to the machine with the given id, along with whatever bounds it there."""

_CALL, _WATCH = "call", "watch"


class Crossing:
    def __init__(self, table: Table, tasks: Tasks, machine: Machine, link: Link, log: Log) -> None:
        self._table = table
        self._tasks = tasks
        self._machine = machine
        self._link = link
        self._log = log
        self.carriers: dict[str, Carrier] = {}
        link.serve(_CALL, self._answer)
        link.serve_stream(_WATCH, self._events)

    def check(self, caller: Caller, name: str) -> None:
        if name in STAYS:
            raise Refusal("stays_here", STAYS[name], f"Call {name} on that machine itself.")
        if caller.is_model and name not in MODELS_MAY_READ and name not in self.carriers:
            raise Refusal(
                "not_allowed",
                f"An agent or a chat can't call {name} on another machine.",
                "Ask the user, or an agent on that machine.",
            )

    async def send(self, machine: str, caller: Caller, name: str, payload: Json) -> Json:
        return _opened(await self._link.request(machine, _CALL, self._packed(caller, name, payload)))

    async def follow(
        self, machine: str, caller: Caller, name: str, payload: Json
    ) -> AsyncGenerator[Json, None]:
        async with aclosing(
            self._link.stream(machine, _WATCH, self._packed(caller, name, payload))
        ) as events:
            async for event in events:
                yield _opened(event)

    async def _answer(self, sender: str, body: bytes) -> bytes:
        async def run() -> bytes:
            try:
                return to_json({"result": await self._table.call(caller, name, payload)})
            except Refusal as refusal:
                return _refused(refusal)

        async def to_its_end() -> None:
            outcome.set_result(await run())

        try:
            caller, name, payload = self._unpacked(sender, body)
        except Refusal as refusal:
            return _refused(refusal)
        if self._table.find(name).reads:
            return await run()
        # A change runs to its end whether or not its caller is still there.
        outcome: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
        self._tasks.spawn(to_its_end())
        return await asyncio.shield(outcome)

    async def _events(self, sender: str, body: bytes) -> AsyncIterator[bytes]:
        try:
            async with aclosing(self._table.watch(*self._unpacked(sender, body))) as events:
                async for event in events:
                    yield to_json({"result": event})
        except Refusal as refusal:
            yield _refused(refusal)

    def _packed(self, caller: Caller, name: str, payload: Json) -> bytes:
        if caller.is_model:
            caller = caller.model_copy(update={"labels": tuple(self._log.labels_of(caller))})
        return to_json([caller, name, payload])

    def _unpacked(self, sender: str, body: bytes) -> tuple[Caller, str, Json]:
        who, name, payload = from_json(body)
        caller = Caller.model_validate(who | {"machine": sender})
        if name not in self._table.operations:
            raise Refusal(
                "unknown_operation",
                f"The Lookout on {self._machine.name} has no operation called {name!r}.",
                "Run `lookout upgrade` there.",
            )
        self.check(caller, name)
        return caller, name, payload


def _refused(refusal: Refusal) -> bytes:
    return to_json({"error": refusal.as_json()})


def _opened(body: bytes) -> Json:
    answer = from_json(body)
    if "error" in answer:
        raise Refusal(**answer["error"])
    result: Json = answer["result"]
    return result
