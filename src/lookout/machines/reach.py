"""Takes each call to the machine that it is for.

That is the `machine` it names; else the owner of its chat, agent, project or the like; else all of them, when it
is a list that merges; else this one.
"""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial

from lookout.machines.crossing import Crossing
from lookout.machines.directory import UNREACHABLE, Directory
from lookout.machines.following import Following
from lookout.machines.whereabouts import PATIENCE, Whereabouts, first_project_of, target_of
from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

ABOUT_MACHINES = {"machines", "use_machine"}
"""These are answered here, whichever machine they name."""
_NOT_THERE = {"unknown_chat", "unknown_agent"}

Proceed = Callable[[Json], Awaitable[Json]]
StandIn = Callable[[str, Json], Json | None]
"""Answers a read from what was last heard of the machine with the given id, if that is enough."""


class Reach:
    def __init__(
        self,
        router: Router,
        directory: Directory,
        whereabouts: Whereabouts,
        crossing: Crossing,
        following: Following,
    ) -> None:
        self._router = router
        self._table = router.table
        self._directory = directory
        self._whereabouts = whereabouts
        self._crossing = crossing
        self._following = following
        self.carriers = crossing.carriers
        self.send = crossing.send
        self.wrappers: dict[str, Callable[[Caller, Json, Proceed], Awaitable[Json]]] = {}
        """Each may choose a call's machine, or change its input to suit that machine."""
        self.stand_ins: dict[str, StandIn] = {}
        self.merged_watches: dict[str, Callable[[Caller, Json], AsyncGenerator[Json, None]]] = {}

    async def call(self, caller: Caller, name: str, payload: Json) -> Json:
        if name in self.wrappers:
            return await self.wrappers[name](caller, payload, partial(self._call, caller, name))
        return await self._call(caller, name, payload)

    async def _call(self, caller: Caller, name: str, payload: Json) -> Json:
        named = payload.get("machine")
        if named is None and self._directory.alone:
            return await self._table.call(caller, name, payload)
        if named is not None:
            machine = self._named(named)
            return await self._on(None if name in ABOUT_MACHINES else machine, caller, name, payload)
        if target := (first_project_of if name == "create_agent" else target_of)(payload):
            machine = await self._whereabouts.of(caller, target)
            try:
                return await self._on(machine, caller, name, payload)
            except Refusal as refusal:
                moved = machine and refusal.code in _NOT_THERE
                now = await self._whereabouts.of(caller, target, afresh=True) if moved else machine
                if now == machine:
                    raise
            return await self._on(now, caller, name, payload)
        if isinstance(payload.get("chats"), list) and payload["chats"]:
            return await self._on_each_owner(caller, name, payload)
        if gather := self._router.gathers.get(name):
            return await gather(caller, payload)
        return await self._table.call(caller, name, payload)

    async def watch(self, caller: Caller, name: str, payload: Json) -> AsyncGenerator[Json, None]:
        named, target = payload.get("machine"), target_of(payload)
        if named is None and name in self.merged_watches and caller.kind == "user":
            events = self.merged_watches[name](caller, payload)
        elif named is None and target:
            events = self._following.owner(target, caller, name, payload)
        elif named is not None and (machine := self._named(named)):
            events = self._following.machine(machine, caller, name, payload)
        else:
            events = self._table.watch(caller, name, payload)
        async with aclosing(events):
            async for event in events:
                yield event

    async def everywhere(self, caller: Caller, name: str, payload: Json) -> dict[str, Json]:
        """One read on every machine, by id, this one first."""
        here = await self._table.call(caller, name, payload)
        return {self._router.machine.id: here} | await self.from_others(caller, name, payload)

    async def from_others(self, caller: Caller, name: str, payload: Json) -> dict[str, Json]:
        """A machine that gives no answer in time is stood in for, or else left out."""

        async def ask(machine: str) -> Json | None:
            with suppress(Refusal, TimeoutError):
                async with asyncio.timeout(PATIENCE):
                    return await self.send(machine, caller, name, payload)
            return self._stand_in(machine, caller, name, payload)

        others = [peer.id for peer in self._directory.machines()]
        found = await asyncio.gather(*map(ask, others))
        return {id: answer for id, answer in zip(others, found, strict=True) if answer is not None}

    def _named(self, named: object) -> str | None:
        """The id of another machine. What is not text is left for the table to refuse."""
        if not isinstance(named, str) or self._router.machine.is_called(named):
            return None
        return self._directory.machine(named).id

    async def _on(self, machine: str | None, caller: Caller, name: str, payload: Json) -> Json:
        if machine is None:
            return await self._table.call(caller, name, payload)
        self._table.permitted(caller, name)
        self._crossing.check(caller, name)
        if caller.is_model and name in self.carriers:
            return await self.carriers[name](caller, machine, payload)
        try:
            answer = await self.send(machine, caller, name, payload)
        except Refusal as refusal:
            if refusal.code == UNREACHABLE and (last := self._stand_in(machine, caller, name, payload)):
                return last
            raise
        if name == "projects":
            answer["projects"] = [
                each | {"machine": self._directory.name_of(machine)} for each in answer["projects"]
            ]
        if name == "delegate":
            self._whereabouts.remember(("chat", answer["chat"]), machine)
        return answer

    def _stand_in(self, machine: str, caller: Caller, name: str, payload: Json) -> Json | None:
        if name not in self.stand_ins:
            return None
        self._table.checked(caller, name, payload)
        last = self.stand_ins[name](machine, payload)
        return last and self._table.screened(caller, name, payload, last)

    async def _on_each_owner(self, caller: Caller, name: str, payload: Json) -> Json:
        """A change to several chats. It starts only if all their machines are there, and its lists are joined."""
        self._table.checked(caller, name, payload)
        shares: dict[str | None, list[str]] = {}
        for chat in payload["chats"]:
            shares.setdefault(await self._whereabouts.of(caller, ("chat", chat)), []).append(chat)
        for other in filter(None, shares):
            self._directory.check_online(other)
        answer: Json = {}
        done: list[str] = []
        # This machine goes first: it is the one that refuses a chat which no machine has.
        for machine in sorted(shares, key=bool):
            try:
                part = await self._on(machine, caller, name, payload | {"chats": shares[machine]})
            except Refusal as refusal:
                if done:
                    refusal.message += f" The {len(done)} on other machines went through."
                    refusal.details["done"] = done
                raise
            done += shares[machine]
            for field, value in part.items():
                answer[field] = answer.get(field, []) + value if isinstance(value, list) else value
        return answer
