"""Brings this machine into line with the record of who owns an agent, one step at a time.

Each step reads the record and what is here, and does the one thing that follows. So a move that goes well, a
restart and a return after a week are all the same path. The source runs nothing from before it offers until it
has replaced its offer, and the target nothing until it has taken it: never both.
"""

import asyncio
import logging
from contextlib import aclosing, suppress
from weakref import WeakValueDictionary

from lookout.agents.roster import Roster
from lookout.chats.records import Problem
from lookout.machines.directory import Directory
from lookout.moves.folders import remove
from lookout.moves.landing import Landing
from lookout.moves.leaving import Leaving
from lookout.moves.owners import Offer, Owners, Ownership
from lookout.moves.records import Arrival, Departure, Moves
from lookout.moves.transfers import Receiving, Sending, parcel_of
from lookout.operations.router import Machine
from lookout.plane.errors import PLANE_UNREACHABLE
from lookout.plane.link import Link
from lookout.system.errors import DISK_PROBE, Refusal
from lookout.system.ids import new_id
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)
_LONGEST_PAUSE = 60
_HAS = "move_has"


class Custody:
    def __init__(
        self,
        tasks: Tasks,
        machine: Machine,
        link: Link,
        directory: Directory,
        roster: Roster,
        moves: Moves,
        owners: Owners,
        sending: Sending,
        receiving: Receiving,
        landing: Landing,
        leaving: Leaving,
    ) -> None:
        self._tasks = tasks
        self._me = machine.id
        self._link = link
        self._directory = directory
        self._roster = roster
        self._moves = moves
        self._owners = owners
        self._sending = sending
        self._receiving = receiving
        self._landing = landing
        self._leaving = leaving
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        sending.on_done = receiving.on_done = self.stir
        link.serve(_HAS, self._has)

    def start(self) -> None:
        """What needs no plane goes on at once."""
        arrivals = self._moves.arrivals()
        for left in self._moves.scratch.glob("*"):
            if left.name not in {each.move for each in arrivals}:
                with suppress(OSError):  # Out of the way of a download that begins again.
                    self._tasks.spawn(
                        asyncio.to_thread(remove, left.rename(left.with_name(f"left-{new_id()}")))
                    )
        for departure in self._moves.all_going():
            if departure.phase in ("finishing", "sending"):
                self._sending.start(departure)
        self.look_again()

    def look_again(self) -> None:
        """The machines of the account have changed, or this one has left it."""
        for agent in self._moves.unfinished():
            self.stir(agent)

    def directory_changed(self) -> None:
        for each in self._moves.where("phase = 'landing'") if self._moves.any else ():
            if self._link.online(each.target) or self._directory.owner_of_agent(each.agent):
                self.stir(each.agent)

    async def catch_up(self) -> None:
        """Before anything starts by itself: is each agent here still this machine's?"""
        agents = {*self._moves.newcomers(), *self._moves.unfinished()}
        for agent, found in (await self._owners.bucket.items()).items():
            if self._concerns(agent, self._owners.heard(agent, *found)):
                agents.add(agent)
        for agent in agents:
            try:
                await self.review(agent)
            except Exception as error:
                if isinstance(error, Refusal) and error.code == PLANE_UNREACHABLE:
                    raise
                self.stir(agent)

    async def follow(self) -> None:
        async with aclosing(self._owners.bucket.watch()) as entries:
            async for agent, value, revision in entries:
                if value and self._concerns(agent, self._owners.heard(agent, value, revision)):
                    self.stir(agent)

    def stir(self, agent: str) -> None:
        self._tasks.spawn(self._review_until_done(agent))

    async def review(self, agent: str) -> None:
        async with self._locks.setdefault(agent, asyncio.Lock()):
            while await self._step(agent):
                pass
            departure = self._moves.latest(agent)
            if departure and departure.is_over and departure.stored and self._link.joined:
                await parcel_of(self._link, departure.move).delete()
                self._moves.change(departure, stored=False)

    def call_off(self, departure: Departure, problem: Problem | None) -> None:
        """Before the offer that takes no more than saying so. After it, the record has to be changed."""
        if departure.phase in ("finishing", "sending"):
            self._sending.halt(departure.agent)
            self._leaving.stay(departure, problem)
        elif departure.phase == "offered":
            self._moves.change(departure, phase="cancelling", problem=problem)

    def _concerns(self, agent: str, ownership: Ownership) -> bool:
        offered = ownership.offer and ownership.offer.to == self._me
        return bool(
            offered or self._receiving.awaits(agent) or self._roster.find(agent) or self._moves.arrival(agent)
        )

    async def _review_until_done(self, agent: str) -> None:
        pause = DISK_PROBE
        while True:
            try:
                return await self.review(agent)
            except Exception as error:
                if not isinstance(error, Refusal) or error.code != PLANE_UNREACHABLE:
                    logger.exception("The move of agent %s is stuck, and will be tried again", agent)
                elif not self._link.connected:
                    return None  # Catching up will see to it.
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    async def _step(self, agent: str) -> bool:
        """False once there is nothing more to do."""
        if not self._link.joined:
            return await self._step_alone(agent)
        departure = self._moves.going(agent)
        if (
            departure
            and departure.phase in ("finishing", "sending", "offered")
            and not self._is_member(departure.target)
        ):
            self.call_off(departure, _removed(departure))
        held, revision = await self._owners.read(agent)
        if arrival := self._moves.arrival(agent):
            await self._arrive(arrival, held, revision)
            return True
        if not self._roster.find(agent):
            return await self._receive(agent, held, revision)
        self._receiving.want(agent, None)
        if held and held.machine != self._me and held.generation >= self._moves.generation(agent):
            return await self._give_up(agent, held, revision)
        return await self._keep(agent, held, revision)

    async def _step_alone(self, agent: str) -> bool:
        self._receiving.want(agent, None)
        if (arrival := self._moves.arrival(agent)) and arrival.source:
            await self._landing.discard(arrival)
        elif arrival:
            await self._landing.land(arrival, self._next_generation(arrival, 0))
        elif not (departure := self._moves.going(agent)):
            return False
        elif departure.phase in ("finishing", "sending"):
            self.call_off(departure, _ALONE)
        else:  # The target may have taken it, and now there is no asking.
            await self._leaving.retire(
                agent, Machine(departure.target, departure.target_name), departure.move
            )
        return True

    async def _receive(self, agent: str, held: Ownership | None, revision: int) -> bool:
        offer = held and held.offer
        if not (held and offer and offer.to == self._me and held.is_open(offer.move)) or offer.refused:
            self._receiving.want(agent, None)
        elif problem := self._receiving.problems.get(offer.move):
            await self._refuse(agent, held, revision, problem)
            return True
        else:
            self._receiving.want(agent, held)
        return False

    async def _arrive(self, arrival: Arrival, held: Ownership | None, revision: int) -> None:
        agent, me = arrival.agent, self._me
        if held and held.is_taken(arrival.move):
            await self._landing.land(arrival, held.generation)
        elif arrival.source is None:
            before = held or Ownership(machine=me, generation=0)
            generation = self._next_generation(arrival, before.generation)
            taken = before.settled(machine=me, generation=generation, offer=Offer(move=arrival.move, to=me))
            await self._owners.swap(agent, taken, revision)
        elif held and held.offer and held.is_open(arrival.move) and not held.offer.refused:
            try:
                self._landing.check_room_for(arrival)
            except Refusal as refusal:
                await self._refuse(agent, held, revision, Problem.of(refusal))
                return
            taken = held.model_copy(update={"machine": me, "generation": held.generation + 1})
            await self._owners.swap(agent, taken, revision)
        else:
            await self._landing.discard(arrival)

    async def _refuse(self, agent: str, held: Ownership, revision: int, problem: Problem) -> None:
        assert held.offer
        refused = held.offer.model_copy(update={"refused": problem})
        await self._owners.swap(agent, held.model_copy(update={"offer": refused}), revision)

    async def _give_up(self, agent: str, held: Ownership, revision: int) -> bool:
        self._sending.halt(agent)
        departure, names = self._moves.going(agent), {each.id: each.name for each in self._link.members()}
        if departure and departure.phase != "retiring":
            taken, landed = held.is_taken(departure.move), departure.move in held.landed
            if held.machine in names and (taken or landed):
                return await self._hand_over(departure, held)
            if taken:
                self._moves.change(departure, phase="cancelling", problem=_removed(departure))
                back = {"machine": self._me, "generation": held.generation + 1, "offer": None}
                await self._owners.swap(agent, held.model_copy(update=back), revision)
                return True
        to = Machine(held.machine, names.get(held.machine, "a machine that has left the account"))
        await self._leaving.retire(agent, to, new_id())
        return True

    async def _hand_over(self, departure: Departure, held: Ownership) -> bool:
        """This copy goes only once the other is in place and listed, so that its name is never unknown."""
        agent = departure.agent
        if departure.phase != "landing":
            self._moves.change(departure, phase="landing")
        if departure.move not in held.landed:
            return False
        if not self._directory.owner_of_agent(agent):
            try:
                if await self._link.request(held.machine, _HAS, agent.encode()):
                    return False
            except Refusal:
                return False
        await self._leaving.moved(departure)
        return True

    async def _has(self, sender: str, agent: bytes) -> bytes:
        return agent if self._roster.find(agent.decode()) else b""

    async def _keep(self, agent: str, held: Ownership | None, revision: int) -> bool:
        generation, departure = self._moves.generation(agent), self._moves.going(agent)
        if departure and departure.phase in ("finishing", "sending"):
            departure = None  # Nothing of it is on record yet.
        if held is None and not generation and not departure:
            return False
        if held is None or held.machine != self._me or held.generation < generation:
            before = held or Ownership(machine=self._me, generation=0)
            await self._owners.swap(agent, before.settled(machine=self._me, generation=generation), revision)
        elif held.generation > generation:
            self._moves.hold(agent, held.generation)
        elif departure:
            return await self._offer(departure, held, revision)
        elif held.offer:
            await self._owners.swap(agent, held.settled(), revision)
        else:
            return False
        return True

    async def _offer(self, departure: Departure, held: Ownership, revision: int) -> bool:
        agent, ready = departure.agent, self._sending.offers.get(departure.agent)
        if departure.phase == "offered" and held.offer and held.is_open(departure.move):
            if held.offer.refused:
                self.call_off(departure, held.offer.refused)
            return bool(held.offer.refused)
        if departure.phase == "offered" and ready:
            await self._owners.swap(agent, held.settled(offer=ready), revision)
        # Written even if it holds no offer: one that is still on its way must fail.
        elif await self._owners.swap(agent, held.settled(), revision) and (now := self._moves.going(agent)):
            self._sending.halt(agent)
            if now.phase == "offered":  # A restart lost the archive's key.
                self._sending.start(self._moves.change(now, phase="sending"))
            else:
                self._leaving.stay(now, now.problem)
        return True

    def _next_generation(self, arrival: Arrival, on_record: int) -> int:
        packed = self._landing.manifest_of(arrival).generation
        return max(on_record, packed, self._moves.generation(arrival.agent)) + 1

    def _is_member(self, machine: str) -> bool:
        return any(each.id == machine for each in self._link.members())


_ALONE = Problem(
    code="stands_alone", message="This machine has left the account.", next="The agent stays here."
)


def _removed(departure: Departure) -> Problem:
    message = f"{departure.target_name} was removed from your account."
    return Problem(code="unknown_machine", message=message, next="The agent stays where it was.")
