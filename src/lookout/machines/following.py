"""A watch on another machine. It outlasts that machine's absence, and follows a chat whose agent moves."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress

from lookout.chats.operations.reading import ChatUpdate
from lookout.machines.crossing import Crossing
from lookout.machines.directory import CHANGE, UNREACHABLE, Directory, offline_problem
from lookout.machines.whereabouts import Target, Whereabouts
from lookout.operations.caller import Caller
from lookout.operations.table import Table
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

_AGAIN = 1
"""Seconds before trying a machine that failed to answer though it seems online."""

Locate = Callable[[bool], Awaitable[str | None]]
"""Says which machine to watch, afresh or going by what is known. None is this one."""


class Following:
    def __init__(
        self, table: Table, events: Events, directory: Directory, whereabouts: Whereabouts, crossing: Crossing
    ) -> None:
        self._table = table
        self._events = events
        self._directory = directory
        self._whereabouts = whereabouts
        self._crossing = crossing

    def machine(self, id: str, caller: Caller, name: str, payload: Json) -> AsyncGenerator[Json, None]:
        async def locate(afresh: bool) -> str:
            return self._directory.machine(id).id

        return self._follow(locate, caller, name, payload)

    def owner(self, target: Target, caller: Caller, name: str, payload: Json) -> AsyncGenerator[Json, None]:
        async def locate(afresh: bool) -> str | None:
            return (
                None if self._directory.alone else await self._whereabouts.of(caller, target, afresh=afresh)
            )

        return self._follow(locate, caller, name, payload)

    async def _follow(
        self, locate: Locate, caller: Caller, name: str, payload: Json
    ) -> AsyncGenerator[Json, None]:
        """A machine that is offline at the start is an error: there is nothing to show yet."""
        machine, place, began = await locate(False), _Place(name, payload), False
        while True:
            try:
                async with aclosing(self._open(machine, caller, name, place.resumed())) as events:
                    async for event in events:
                        if place.is_gone(event) and (now := await locate(True)) not in (machine, None):
                            machine = now
                            break
                        if place.is_gone(event) and machine and await self._is_here(caller, payload):
                            machine = None
                            break
                        began = True
                        yield place.seen(event)
                    else:
                        return
            except Refusal as refusal:
                if refusal.code != UNREACHABLE or not (began and machine):
                    raise
                if notice := place.cut_off(self._directory.name_of(machine)):
                    yield notice
                machine = await self._comes_back(machine, locate)

    def _open(
        self, machine: str | None, caller: Caller, name: str, payload: Json
    ) -> AsyncGenerator[Json, None]:
        if machine is None:
            return self._table.watch(caller, name, payload)
        self._table.permitted(caller, name)
        self._crossing.check(caller, name)
        return self._crossing.follow(machine, caller, name, payload)

    async def _is_here(self, caller: Caller, payload: Json) -> bool:
        with suppress(Refusal):
            return bool(await self._table.call(caller, "check", {"chat": payload["chat"], "limit": 0}))
        return False

    async def _comes_back(self, machine: str, locate: Locate) -> str | None:
        if self._directory.is_online(machine):
            await asyncio.sleep(_AGAIN)
        with self._events.subscribe(CHANGE) as changes:
            while (now := await locate(False)) and not self._directory.is_online(now):
                await changes.batch()
        return now


class _Place:
    """How far a watch has got. A chat's goes on from its last entry; every other watch starts with the whole."""

    def __init__(self, name: str, payload: Json) -> None:
        self._of_chat = name == "watch_chat"
        self._payload = dict(payload)
        self._chat: Json | None = None
        self._resumed = False

    def resumed(self) -> Json:
        self._resumed = self._chat is not None
        return self._payload

    def is_gone(self, event: Json) -> bool:
        return self._of_chat and event["gone"]

    def seen(self, event: Json) -> Json:
        if not self._of_chat:
            return event
        self._chat = event["chat"] or self._chat
        if event["entries"]:
            self._payload["after"] = event["entries"][-1]["seq"]
        elif event["after"] is not None:
            self._payload["after"] = event["after"]
        if self._resumed:
            event["resumed"], self._resumed = True, False
        return event

    def cut_off(self, machine: str) -> Json | None:
        if not self._chat or self._chat["state"] == "unreachable":
            return None
        self._chat = self._chat | offline_problem(machine) | {"lastState": self._chat["state"]}
        return ChatUpdate().model_dump(mode="json") | {"chat": self._chat}
