"""Measuring an agent, and turning it into a sealed archive."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import closing
from pathlib import Path

from pydantic import Field

import lookout
from lookout.agents.roster import Agent, Roster
from lookout.moves import archive, rows
from lookout.moves.archive import LeftProject, Manifest
from lookout.moves.deposits import KEPT_IN_THE_ACCOUNT
from lookout.moves.folders import Survey, survey
from lookout.moves.records import Moves
from lookout.moves.sealing import sealed
from lookout.operations.router import Machine
from lookout.projects.projects import Projects
from lookout.store.database import Database
from lookout.store.migrations import known_migrations
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape

_MOST_NAMED = 50


class Size(Shape):
    total: int = Field(description="In bytes, like the next three.")
    folder: int = Field(description="Its home, checkpoints and photo.")
    memory: int
    chats: int
    files: int
    routines: int
    secrets: int = Field(description="How many secrets and logins it has.")


class Packing:
    def __init__(
        self, db: Database, clock: Clock, machine: Machine, projects: Projects, roster: Roster, moves: Moves
    ) -> None:
        self._db = db
        self._clock = clock
        self._machine = machine
        self._projects = projects
        self._roster = roster
        self._moves = moves

    async def measure(self, agent: Agent) -> tuple[Size, Survey]:
        found = await asyncio.to_thread(survey, self._roster.folder_of(agent))
        said = await asyncio.to_thread(_transcripts, self._db.path, agent.agent)
        on_disk, memory, output = (
            sum(found.sizes.values()),
            *(found.sizes.get(each, 0) for each in ("memory", "chats")),
        )

        def count(table: str) -> int:
            return int(self._db.value(f"SELECT count(*) FROM {table} WHERE agent = ?", agent.agent))

        size = Size(
            total=on_disk + said,
            folder=on_disk - memory - output,
            memory=memory,
            chats=said + output,
            files=found.files,
            routines=count("routines"),
            secrets=count("secrets") + count("logins"),
        )
        return size, found

    def projects_of(self, agent: Agent) -> list[LeftProject]:
        found = filter(None, map(self._projects.find, agent.projects))
        return [LeftProject(project=each.project, name=each.name) for each in found]

    def commands_of(self, agent: str) -> list[str]:
        return [
            row[0]
            for row in self._db.all(f"SELECT command FROM commands WHERE chat IN {rows.ITS_CHATS}", agent)
        ]

    async def pieces(
        self, agent: Agent, key_id: str, key: bytes, size: int
    ) -> AsyncGenerator[tuple[bytes, float], None]:
        """The archive in pieces of about `size` bytes, each with the share of the agent that is packed so far."""
        measured, found = await self.measure(agent)
        manifest, done = self._manifest(agent, measured, found), 0
        root, tables = self._roster.folder_of(agent), rows.travelling(self._db)

        def counted() -> Iterator[bytes]:
            nonlocal done
            with closing(archive.pack(manifest, self._db.path, tables, root, found.links)) as records:
                for record in records:
                    done += len(record)
                    yield record

        frames, packs = sealed(key_id, key, counted()), _git_packs(root)
        while piece := await asyncio.to_thread(_gather, frames, size):
            yield piece, min(done / max(measured.total, 1), 1)
        if _git_packs(root) != packs:
            raise Refusal(
                "agent_changed", "Its checkpoints were being tidied as it was packed.", "Try again."
            )

    def _manifest(self, agent: Agent, size: Size, found: Survey) -> Manifest:
        section = self._roster.sections.find(agent.section) if agent.section else None
        kept = self._db.all(
            f"SELECT slot, name FROM vault WHERE agent = ? AND {KEPT_IN_THE_ACCOUNT}", agent.agent
        )
        departure = self._moves.going(agent.agent)
        return Manifest(
            agent=agent.agent,
            name=agent.name,
            machine=self._machine.name,
            home=str(self._roster.home_of(agent)),
            made=self._clock.now(),
            version=lookout.__version__,
            migrations=sorted(known_migrations()),
            generation=self._moves.generation(agent.agent),
            size=size.total,
            section=section.name if section else None,
            projects=self.projects_of(agent),
            secrets=dict(map(tuple, kept)),
            outward_links=named_links(found),
            commands=departure.commands if departure else self.commands_of(agent.agent),
        )


def named_links(found: Survey) -> dict[str, str]:
    """The links that stay behind, fit to be shown. An open browser's socket is nothing to miss."""
    some = sorted(each for each in found.outward.items() if not each[0].startswith("browser/"))[:_MOST_NAMED]
    return {_printable(path): _printable(target) for path, target in some}


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _transcripts(database: Path, agent: str) -> int:
    sizes = {"entries": "length(CAST(entry AS BLOB)) + coalesce(length(words), 0)", "blobs": "length(data)"}
    with rows.reader(database) as connection:
        return sum(
            int(
                connection.execute(
                    f"SELECT total({size}) FROM {table} WHERE chat IN {rows.ITS_CHATS}", [agent]
                ).fetchone()[0]
            )
            for table, size in sizes.items()
        )


def _git_packs(root: Path) -> set[Path]:
    """The daily sweep moves objects between files, and a walk could miss them in both."""
    return set(root.glob("checkpoints/objects/pack/*.pack"))


def _gather(frames: Iterator[bytes], size: int) -> bytes:
    gathered: list[bytes] = []
    while size > 0 and (frame := next(frames, None)):
        gathered.append(frame)
        size -= len(frame)
    return b"".join(gathered)
