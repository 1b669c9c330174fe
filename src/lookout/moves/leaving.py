"""How this machine stops having an agent, or finds that it keeps it after all."""

import asyncio
import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from lookout.agents.names import LONGEST_NAME
from lookout.agents.roster import Agent, Roster
from lookout.chats.cause import LOOKOUT
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import Notices
from lookout.chats.records import Problem
from lookout.chats.runner import Runner
from lookout.moves import rows
from lookout.moves.deposits import Deposits
from lookout.moves.folders import remove
from lookout.moves.records import Departure, Moves
from lookout.moves.standstill import Standstill
from lookout.notifications.record import Notifications
from lookout.operations.router import Machine
from lookout.store.database import Database
from lookout.store.scopes import delete_rows

_POINTERS = {
    "chats": ("agent", "parent", "payer"),
    "agents": ("chat",),
    "subagents": ("parent",),
    "awaited": ("waiter",),
}
"""Columns that name an agent or a chat, besides the one that says whose row it is."""


class Leaving:
    def __init__(
        self,
        db: Database,
        machine: Machine,
        chats: Chats,
        runner: Runner,
        notices: Notices,
        notifications: Notifications,
        roster: Roster,
        moves: Moves,
        deposits: Deposits,
        standstill: Standstill,
    ) -> None:
        self._db = db
        self._machine = machine
        self._chats = chats
        self._runner = runner
        self._notices = notices
        self._notifications = notifications
        self._roster = roster
        self._moves = moves
        self._deposits = deposits
        self._standstill = standstill
        self.on_left: list[Callable[[str], None]] = []
        """In the transaction in which an agent becomes another machine's, while its rows are still here."""

    def stay(self, departure: Departure, problem: Problem | None) -> None:
        """The move is off: cancelled, or failed for `problem`. No machine can still take the agent."""
        with self._db.transaction():
            self._moves.change(departure, phase="failed" if problem else "cancelled", problem=problem)
            agent = self._roster.get(departure.agent)
            if problem:
                title, why = f"Couldn't move to {departure.target_name}", f"{problem.message} {problem.next}"
                self._notices.post(
                    agent.chat, NoticeEntry(topic="moved", title=f"{title}: {problem.message}")
                )
                self._notifications.record(self._chats.get(agent.chat), f"{agent.name} didn't move", why)
            self._standstill.release(agent.agent)

    async def moved(self, departure: Departure) -> None:
        """Delete what is here. Nobody is told of a deletion: the agent and its chats go on elsewhere."""
        agent, trash = self._roster.get(departure.agent), self._moves.scratch / f"left-{departure.move}"
        trash.parent.mkdir(exist_ok=True)
        _rename(self._roster.folder_of(agent), trash)
        with self._db.transaction():
            self._let_go(departure)
            for chat in self._chats.where("agent = ?", agent.agent):
                delete_rows(self._db, "chat", chat.chat)
                self._chats.changed(chat.chat)
            delete_rows(self._db, "agent", agent.agent)
        await asyncio.to_thread(remove, trash)

    async def retire(self, id: str, to: Machine, move: str) -> None:
        """`to` has imported the agent. What is here may be newer than the file, so it is kept: as another agent,
        with ids of its own, which is archived and read-only. The old ids then mean one agent everywhere."""
        departure = self._moves.going(id)
        if not departure or departure.phase != "retiring":
            departure = Departure(agent=id, move=move, target=to.id, target_name=to.name, phase="retiring")
            self._moves.begin(departure)
        roots = self._chats.where("agent = ? AND parent IS NULL", id)
        await asyncio.gather(*(self._runner.stop(chat, LOOKOUT) for chat in roots))
        agent, new = self._roster.get(id), _renaming(departure.move)
        chats, folder = self._chats.where("agent = ?", id), self._roster.folder_of(agent)
        for chat in chats:
            _rename(folder / "chats" / chat.chat, folder / "chats" / new(chat.chat))
        _rename(folder, folder.with_name(new(id)))
        with self._db.transaction():
            replaced = to.id == self._machine.id
            if replaced:
                self._moves.change(departure, phase="landed")
            else:
                self._let_go(departure)
            self._shed(id, spared="vault" if replaced else "")
            self._renumber(id, [chat.chat for chat in chats], new)
            self._label(self._roster.get(new(id)), departure.target_name)
            for chat in chats:
                self._chats.changed(chat.chat)

    def _let_go(self, departure: Departure) -> None:
        self._moves.change(departure, phase="landed")
        self._deposits.left(departure.agent)
        for listener in (*self.on_left, *self._roster.on_deleted):  # What was trusted here is so no longer.
            listener(departure.agent)

    def _shed(self, id: str, spared: str) -> None:
        """Whatever could make it run."""
        tables = rows.owned(self._db, local=True) | {"timers": rows.travelling(self._db)["timers"]}
        for table, condition in tables.items():
            if table != spared:
                self._db.run(f"DELETE FROM {table} WHERE {condition}", id)

    def _renumber(self, id: str, chats: list[str], new: Callable[[str], str]) -> None:
        """Its own id, its chats', and every other that is a table's key, such as a routine's."""

        def renamed(key: str) -> str:
            return new(key) if re.fullmatch(rows.ID, key) else key.replace(id, new(id))

        self._db.connection.create_function("renamed", 1, renamed)
        tables, listed = rows.travelling(self._db), "(SELECT value FROM json_each(?2))"
        keys = {"agent", "chat"} | {key for table in tables if (key := _key_of(self._db, table))}
        ours = {id, *chats}
        for table, condition in tables.items():
            if key := _key_of(self._db, table):
                ours |= {row[0] for row in self._db.all(f"SELECT {key} FROM {table} WHERE {condition}", id)}
        for table in sorted(tables, key=lambda table: table == "chats"):  # The others are found through it.
            columns = keys.union(_POINTERS.get(table, ())).intersection(
                rows.columns_of(self._db.connection, table)
            )
            sets = ", ".join(f"{each} = iif({each} IN {listed}, renamed({each}), {each})" for each in columns)
            self._db.run(f"UPDATE {table} SET {sets} WHERE {tables[table]}", id, list(ours))
        self._db.run("UPDATE chats SET folder = ? WHERE agent = ?", f"agents/{new(id)}/home", new(id))

    def _label(self, copy: Agent, runs_on: str) -> None:
        endings = (f" (copy {each})" if each > 1 else " (copy)" for each in count(1))
        names = (copy.name[: LONGEST_NAME - len(ending)] + ending for ending in endings)
        self._roster.change(copy, name=next(filter(self._roster.is_free, names)), archived=True)
        self._db.run("UPDATE chats SET archived = 1, unread = 0 WHERE agent = ?", copy.agent)
        self._moves.hold(copy.agent, 0, runs_on)
        title = f"{copy.name} was imported on {runs_on}. This copy is read-only"
        self._notices.post(copy.chat, NoticeEntry(topic="moved", title=title))


def _renaming(move: str) -> Callable[[str], str]:
    """The same new ids each time, so that work which a crash cut off can be done again."""
    return lambda old: hashlib.sha256(f"{move} {old}".encode()).hexdigest()[:20]


def _key_of(db: Database, table: str) -> str | None:
    keys = db.all("SELECT name, type FROM pragma_table_info(?) WHERE pk", table)
    return keys[0]["name"] if len(keys) == 1 and keys[0]["type"] == "TEXT" else None


def _rename(old: Path, new: Path) -> None:
    if not new.exists():
        with suppress(FileNotFoundError):
            old.rename(new)
