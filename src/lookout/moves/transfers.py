"""An agent's archive going up to the plane from one machine, and down to another. `Custody` decides when."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from functools import partial

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Problem
from lookout.chats.seams import Seams
from lookout.moves.deposits import Deposits
from lookout.moves.landing import Landing
from lookout.moves.leaving import Leaving
from lookout.moves.owners import Offer, Ownership
from lookout.moves.packing import Packing
from lookout.moves.records import Arrival, Departure, Moves
from lookout.moves.sealing import damaged
from lookout.moves.standstill import Standstill
from lookout.plane.link import Link
from lookout.plane.objects import PART, Parcel, patiently
from lookout.system.errors import Refusal, explain
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)
_PROGRESS = "move_progress"


def parcel_of(link: Link, move: str) -> Parcel:
    return Parcel(link, f"lookout-move-{move}")


def _problem(error: Exception) -> Problem:
    if not isinstance(error, Refusal | OSError):
        logger.error("A move failed", exc_info=error)
    return Problem.of(explain(error))


class Sending:
    def __init__(
        self,
        tasks: Tasks,
        link: Link,
        seams: Seams,
        chats: Chats,
        roster: Roster,
        moves: Moves,
        standstill: Standstill,
        packing: Packing,
        deposits: Deposits,
        leaving: Leaving,
    ) -> None:
        self._tasks = tasks
        self._link = link
        self._seams = seams
        self._chats = chats
        self._roster = roster
        self._moves = moves
        self._standstill = standstill
        self._packing = packing
        self._deposits = deposits
        self._leaving = leaving
        self._driving: dict[str, asyncio.Task[None]] = {}
        self.offers: dict[str, Offer] = {}
        """By agent: what is up on the plane, whole."""
        self.on_done: Callable[[str], None] = lambda agent: None
        link.serve(_PROGRESS, self._hear_progress)

    def start(self, departure: Departure) -> None:
        self.halt(departure.agent)
        self._driving[departure.agent] = self._tasks.spawn(self._drive(departure))

    def halt(self, agent: str) -> None:
        self.offers.pop(agent, None)
        if task := self._driving.pop(agent, None):
            task.cancel()

    async def _drive(self, departure: Departure) -> None:
        id = departure.agent
        try:
            if departure.phase == "finishing":
                await self._standstill.at_rest(id)
                commands = self._packing.commands_of(id)
                departure = self._moves.change(departure, phase="sending", commands=commands, stored=True)
            await asyncio.shield(self._tasks.spawn(self._end_work(id)))
            await patiently(self._link, self._deposits.flush)
            self.offers[id] = await self._upload(departure)
            self._moves.change(departure, phase="offered")
        except Exception as error:
            self._leaving.stay(departure, _problem(error))
        del self._driving[id]
        self.on_done(id)

    async def _end_work(self, agent: str) -> None:
        """Its background commands, browser and external runtime, which could write as the folder is read."""
        for chat in self._chats.where("agent = ?", agent):
            for end_work in self._seams.stopping:
                if self._standstill.is_frozen(agent):
                    await end_work(chat)

    async def _upload(self, departure: Departure) -> Offer:
        parcel, key, parts = parcel_of(self._link, departure.move), os.urandom(32), 0
        await patiently(self._link, parcel.create)
        async with aclosing(
            self._packing.pieces(self._roster.get(departure.agent), "move", key, PART)
        ) as pieces:
            async for piece, share in pieces:
                await patiently(self._link, partial(parcel.put, parts, piece))
                parts += 1
                self._moves.progressed(departure.agent, int(share * 50))
        return Offer(move=departure.move, to=departure.target, key=key.hex(), parts=parts)

    async def _hear_progress(self, sender: str, body: bytes) -> bytes:
        move, percent = body.decode().split()
        for departure in self._moves.where("move = ? AND target = ?", move, sender):
            self._moves.progressed(departure.agent, min(int(percent), 99))
        return b""


class Receiving:
    def __init__(self, tasks: Tasks, link: Link, moves: Moves, landing: Landing) -> None:
        self._tasks = tasks
        self._link = link
        self._moves = moves
        self._landing = landing
        self._fetching: dict[str, tuple[str, asyncio.Task[None]]] = {}
        self.problems: dict[str, Problem] = {}
        """By move: why it could not be unpacked."""
        self.on_done: Callable[[str], None] = lambda agent: None

    def awaits(self, agent: str) -> bool:
        return agent in self._fetching

    def want(self, agent: str, ownership: Ownership | None) -> None:
        """Fetch what this record offers, and nothing else of the agent."""
        offer = ownership and ownership.offer
        if fetching := self._fetching.get(agent):
            if offer and offer.move == fetching[0]:
                return
            self._fetching.pop(agent)[1].cancel()
        if ownership and offer:
            self._fetching[agent] = (
                offer.move,
                self._tasks.spawn(self._fetch(agent, ownership.machine, offer)),
            )

    async def _fetch(self, agent: str, source: str, offer: Offer) -> None:
        try:
            manifest = await self._landing.stage(
                offer.move, self._parts(source, offer), lambda _: bytes.fromhex(offer.key)
            )
            arrival = Arrival(agent=agent, move=offer.move, source=source)
            if manifest.agent != agent:
                await self._landing.discard(arrival)
                raise damaged("it holds another agent than was offered")
            self._moves.expect(arrival)
        except Exception as error:
            self.problems[offer.move] = _problem(error)
        del self._fetching[agent]
        self.on_done(agent)

    async def _parts(self, source: str, offer: Offer) -> AsyncGenerator[bytes, None]:
        parcel, telling = parcel_of(self._link, offer.move), None
        for number in range(offer.parts):
            yield await patiently(self._link, partial(parcel.get, number))
            if telling is None or telling.done():
                telling = self._tasks.spawn(self._tell(source, offer, 50 + 50 * (number + 1) // offer.parts))

    async def _tell(self, source: str, offer: Offer, percent: int) -> None:
        with suppress(Refusal):  # The source may be asleep by now.
            await self._link.request(source, _PROGRESS, f"{offer.move} {percent}".encode())
