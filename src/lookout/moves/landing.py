"""Unpacking an agent beside the others, and then making it one of them in a single transaction."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from itertools import count
from pathlib import Path

from lookout.agents.names import LONGEST_NAME, key_of
from lookout.agents.roster import Agent, Roster
from lookout.chats.cause import LOOKOUT
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import Notices, some
from lookout.chats.records import Problem
from lookout.chats.turns import Turns
from lookout.moves import rows
from lookout.moves.archive import FOLDER, ROWS, Manifest, Unpacking, manifest_in
from lookout.moves.deposits import Deposits
from lookout.moves.folders import remove, sync_folder
from lookout.moves.leaving import Leaving
from lookout.moves.records import Arrival, Moves
from lookout.moves.sealing import damaged
from lookout.moves.standstill import Standstill
from lookout.operations.router import Machine
from lookout.projects.projects import Projects
from lookout.store.database import Database
from lookout.system.errors import Refusal

_MID_TURN = Problem(
    code="exported",
    message="The agent was exported in the middle of this turn.",
    next="Retry it, or send a message.",
)


class Landing:
    def __init__(
        self,
        db: Database,
        home: Path,
        machine: Machine,
        projects: Projects,
        chats: Chats,
        turns: Turns,
        notices: Notices,
        roster: Roster,
        moves: Moves,
        deposits: Deposits,
        standstill: Standstill,
        leaving: Leaving,
    ) -> None:
        self._db = db
        self._agents = home / "agents"
        self._machine = machine
        self._projects = projects
        self._chats = chats
        self._turns = turns
        self._notices = notices
        self._roster = roster
        self._moves = moves
        self._deposits = deposits
        self._standstill = standstill
        self._leaving = leaving
        self.on_arrived: list[Callable[[str], None]] = []
        """In the transaction that lands an agent, before it starts anything."""

    async def stage(
        self, move: str, pieces: AsyncGenerator[bytes, None], key_for: Callable[[str], bytes]
    ) -> Manifest:
        """Unpack and check an archive. If this refuses, nothing of it is left."""
        stage = self._moves.scratch / move
        await asyncio.to_thread(remove, stage)
        unpacking = Unpacking(stage, key_for)
        try:
            async with aclosing(pieces):
                async for piece in pieces:
                    await _to_its_end(unpacking.feed, piece)
            await _to_its_end(unpacking.finish)
            manifest = manifest_in(stage)
            for id in rows.staged_values(stage / ROWS, "SELECT chat FROM chats"):
                if (chat := self._chats.find(id)) and chat.agent != manifest.agent:
                    raise damaged("it holds a chat that is another's here")
        except BaseException:
            unpacking.close()
            await asyncio.to_thread(remove, stage)
            raise
        return manifest

    def manifest_of(self, arrival: Arrival) -> Manifest:
        return manifest_in(self._moves.scratch / arrival.move)

    def check_room_for(self, arrival: Arrival) -> None:
        here, staged = self._roster.find(arrival.agent), self._moves.scratch / arrival.move / ROWS
        if rows.staged_values(staged, "SELECT agent FROM agents WHERE NOT archived") and not (
            here and not here.archived
        ):
            self._roster.check_room()

    async def discard(self, arrival: Arrival) -> None:
        self._moves.forget(arrival)
        await asyncio.to_thread(remove, self._moves.scratch / arrival.move)

    async def land(self, arrival: Arrival, generation: int) -> None:
        """Each step can be taken again, so a crash anywhere is made good by calling this once more."""
        stage, manifest, id = self._moves.scratch / arrival.move, self.manifest_of(arrival), arrival.agent
        values = await self._deposits.fetch(id, manifest.secrets)
        if self._roster.find(id):
            await self._leaving.retire(id, self._machine, arrival.move)
        if (stage / FOLDER).exists():
            await asyncio.to_thread(_put_in_place, stage / FOLDER, self._agents / id)
        with self._db.transaction():
            rows.copy_in(self._db, stage / ROWS, id, name_key=id)
            self._db.run("DELETE FROM departures WHERE agent = ?", id)
            self._moves.hold(id, generation)
            self._moves.forget(arrival)
            self._deposits.arrived(id, manifest.secrets, values)
            self._tell(self._settle_in(self._roster.get(id), manifest), manifest, arrival)
            self._stop_what_ran(id)  # First: from here on, mail may start turns.
            for listener in self.on_arrived:
                listener(id)
            self._standstill.release(id)
        await asyncio.to_thread(remove, stage)

    def _stop_what_ran(self, agent: str) -> None:
        """Only an export has such turns: a move waits for them."""
        turns = [
            self._chats.open_turn(chat.chat) for chat in self._chats.where("agent = ? ORDER BY rowid", agent)
        ]
        for turn in turns:
            if turn and turn.state != "parked" and not turn.until:
                self._turns.close(turn, "stopped", _MID_TURN, by=LOOKOUT)

    def _settle_in(self, agent: Agent, manifest: Manifest) -> Agent:
        """Its name, section and pin, among this machine's."""
        names = (f"{agent.name[: LONGEST_NAME - 4]} {each}" if each > 1 else agent.name for each in count(1))
        name = next(each for each in names if not self._roster.find(each))
        pinned = False
        with suppress(Refusal):
            self._roster.check_room_to_pin(agent)
            pinned = agent.pinned
        self._db.update("agents", {"agent": agent.agent}, {"name_key": key_of(name)})
        return self._roster.change(
            agent,
            name=name,
            pinned=pinned,
            section=self._roster.section_named(manifest.section) if manifest.section else None,
            projects=[each for each in agent.projects if self._projects.find(each)],
        )

    def _tell(self, agent: Agent, manifest: Manifest, arrival: Arrival) -> None:
        here, home = self._machine.name, self._roster.home_of(agent)
        if arrival.source:
            title, how = (
                f"Moved from {manifest.machine} to {here}",
                f"The user moved you from {manifest.machine}.",
            )
        else:
            title = f"Imported on {here}"
            how = f"The user imported you from a file made on {manifest.machine}. You know nothing of what came after."
        lines = [
            f"{how} You now run on the machine {here}, and your folder is {home} (it was {manifest.home})."
        ]
        projects = [each.name for each in manifest.projects if each.project not in agent.projects]
        links = [f"{path} -> {target}" for path, target in manifest.outward_links.items()]
        for words, found in (
            ("These projects stayed behind, until the user adds them here", projects),
            ("These links led out of your folder, and did not come along", links),
            ("These background commands are not running here", manifest.commands),
        ):
            lines += [f"{words}: {some(found)}."] if found else []
        for chat in self._chats.where("agent = ? AND parent IS NULL", agent.agent):
            self._notices.post(chat.chat, NoticeEntry(topic="moved", title=title, text="\n".join(lines)))


async def _to_its_end(work: Callable[..., object], *arguments: bytes) -> None:
    """A thread can't be cancelled, and its folder must not be removed under it."""
    running = asyncio.ensure_future(asyncio.to_thread(work, *arguments))
    try:
        await asyncio.shield(running)
    finally:
        await asyncio.wait([running])


def _put_in_place(unpacked: Path, folder: Path) -> None:
    remove(folder)  # What a deleted agent with this id may have left.
    folder.parent.mkdir(exist_ok=True)
    unpacked.rename(folder)
    sync_folder(folder.parent)
