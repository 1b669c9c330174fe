"""No two agents share a name, whichever machines run them.

A name is claimed for an agent by compare-and-set. Nothing releases a claim: it stands while that agent bears the
name, so a rename, a deletion or a crash leaves nothing to undo, and a move keeps it. While the plane is down, the
directory is all there is to go by. An agent that then turns out to have lost its name gets another, and the user
is told.
"""

import asyncio
from contextlib import suppress
from itertools import count

from pydantic_core import from_json, to_json

from lookout.agents.names import LONGEST_NAME, key_of
from lookout.agents.roster import Agent, Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.turns import Turns
from lookout.machines.directory import Directory
from lookout.machines.whereabouts import PATIENCE
from lookout.notifications.record import Notifications
from lookout.operations.router import Machine
from lookout.plane.link import Link
from lookout.store.database import Database
from lookout.store.events import CHANGES, Change, Events
from lookout.system.errors import Refusal

BUCKET = "names"
_TOPIC = "bears"


class Names:
    def __init__(self, machine: Machine, link: Link, directory: Directory, roster: Roster) -> None:
        self._machine = machine
        self._link = link
        self._directory = directory
        self._roster = roster
        self._claiming: list[tuple[str, str]] = []
        link.serve(_TOPIC, self._answer)

    async def claim(self, name: str, agent: str) -> None:
        """Refuses a name that another agent has. Give the agent the name before awaiting anything else."""
        holder = None
        if self._link.connected:
            with suppress(Refusal, TimeoutError):
                async with asyncio.timeout(2 * PATIENCE):
                    if not (holder := await self.holder(name, agent)):
                        return
        listed = (each for each in self._directory.agents_called(name) if each.row["agent"] != agent)
        if holder := holder or next((each.machine for each in listed), None):
            raise Refusal(
                "name_taken",
                f"The name {name} is taken by an agent on {self._directory.name_of(holder)}.",
                "Pick another.",
            )

    async def holder(self, name: str, agent: str) -> str | None:
        """Claims the name if it can. Otherwise gives the machine of the agent that has it."""
        bucket, key = self._link.bucket(BUCKET), key_of(name)
        claim = to_json([agent, self._machine.id])
        self._claiming.append((key, agent))
        try:
            while True:
                if (found := await bucket.get(key)) is None:
                    if await bucket.create(key, claim):
                        return None
                    continue
                other, machine = from_json(found[0])
                if other == agent and machine == self._machine.id:
                    return None
                if other != agent and (holder := await self._bearer(key, other, machine)):
                    return holder
                if await bucket.update(key, claim, found[1]):
                    return None
        finally:
            asyncio.get_running_loop().call_soon(self._claiming.remove, (key, agent))

    async def _bearer(self, key: str, agent: str, claimed_on: str) -> str | None:
        if self._bears(key, agent):
            return self._machine.id
        listed = self._directory.find("agents", agent)
        machine = listed.machine if listed else claimed_on
        if self._directory.is_online(machine):
            answer = await self._link.request(machine, _TOPIC, to_json([key, agent]))
            return machine if from_json(answer) else None
        return machine if listed and key_of(listed.row["name"]) == key else None

    def _bears(self, key: str, agent: str) -> bool:
        found = self._roster.find(agent)
        return (key, agent) in self._claiming or (found is not None and key_of(found.name) == key)

    async def _answer(self, sender: str, body: bytes) -> bytes:
        return to_json(self._bears(*from_json(body)))


class Clashes:
    """Claims the name of each agent here, however it came: made with the plane down, imported, or here before
    this machine joined."""

    def __init__(
        self,
        db: Database,
        events: Events,
        directory: Directory,
        names: Names,
        roster: Roster,
        chats: Chats,
        turns: Turns,
        notifications: Notifications,
    ) -> None:
        self._db = db
        self._events = events
        self._directory = directory
        self._names = names
        self._roster = roster
        self._chats = chats
        self._turns = turns
        self._notifications = notifications

    async def settle(self) -> None:
        claimed: dict[str, str] = {}
        with self._events.subscribe(CHANGES) as changes:
            ids = [agent.agent for agent in self._roster.all()]
            while True:
                for id in ids:
                    if (agent := self._roster.find(id)) and claimed.get(id) != agent.name:
                        if holder := await self._names.holder(agent.name, id):
                            self._give_way(agent, holder, await self._another_name(agent))
                        else:
                            claimed[id] = agent.name
                batch = await changes.batch()
                ids = [each.id for each in batch if isinstance(each, Change) and each.kind == "agent"]

    async def _another_name(self, agent: Agent) -> str:
        """It is claimed too: on a machine that has just joined, the directory may still be empty."""
        names = (f"{agent.name[: LONGEST_NAME - len(str(n)) - 1].rstrip()} {n}" for n in count(2))
        while True:
            name = next(filter(self._roster.is_free, names))
            if not await self._names.holder(name, agent.agent) and self._roster.is_free(name):
                return name

    def _give_way(self, agent: Agent, holder: str, name: str) -> None:
        now = self._roster.find(agent.agent)
        if not now or now.name != agent.name:
            return
        title = f"{agent.name} is now called {name}"
        why = f"An agent on {self._directory.name_of(holder)} already had the name {agent.name}."
        with self._db.transaction():
            chat = self._chats.get(self._roster.change(now, name=name).chat)
            self._turns.tell(
                chat, NoticeEntry(topic="profile", title=title, text=f"{why} Yours is now {name}.")
            )
            self._notifications.record(chat, title, f"{why} You can rename either in its profile.")
