"""An agent as a `.lookout-agent` file: exporting one, and importing one."""

import asyncio
import base64
import os
import re
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator
from contextlib import aclosing
from functools import partial
from pathlib import Path

from pydantic import Field

from lookout.account.keys import AccountKeys, derive_from_recovery_key, id_of_recovery_key
from lookout.agents.operations import OneAgent
from lookout.agents.roster import Roster
from lookout.agents.rows import AgentRow, Rows
from lookout.moves.archive import Manifest
from lookout.moves.custody import Custody
from lookout.moves.landing import Landing
from lookout.moves.packing import Packing
from lookout.moves.records import Arrival, Moves
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Input, operation
from lookout.operations.router import Router
from lookout.plane.errors import PLANE_UNREACHABLE
from lookout.plane.link import Link
from lookout.projects.places import full_path
from lookout.store.database import Database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape, Time

SUFFIX = ".lookout-agent"
PURPOSE = "agent file"
_PIECE = 256 << 10
_UPLOAD, _UPLOAD_KEPT = "upload", 3600


class ExportAgent(Input):
    agent: str = Field(description="The agent's name or id.")
    path: str = Field(max_length=4096, description="A full path: a new file, or the folder to put it in.")


class Exported(Shape):
    path: str
    bytes: int


class FilePiece(Shape):
    name: str = Field(description="A name for the file.")
    data: str = Field(description="In base64.")


class ImportAgent(Input):
    path: str | None = Field(None, max_length=4096, description="The file's full path.")
    upload: str | None = Field(
        None, pattern="^[0-9a-f]{20}$", description="Or what `PUT /agent-file` answered."
    )
    recovery_key: str | None = Field(
        None, max_length=500, repr=False, description="For a file that this account's key doesn't open."
    )
    replace: bool = Field(
        False, description="If the agent is on this machine, keep that as a read-only copy."
    )


class Imported(AgentRow):
    exported: Time
    missing: list[str] = Field(description="The secrets that it had, and that have no value here.")


class Uploads:
    """A file from the window waits here, so that a second try with the recovery key needn't send it again."""

    def __init__(self, clock: Clock, timers: Timers, moves: Moves) -> None:
        self._clock = clock
        self._timers = timers
        self._folder = moves.scratch
        timers.on(_UPLOAD, self.drop)

    async def take(self, pieces: AsyncIterable[bytes]) -> str:
        self._folder.mkdir(exist_ok=True)
        try:
            with self.path_of(id := new_id()).open("xb") as file:
                async for piece in pieces:
                    await asyncio.to_thread(file.write, piece)
        except BaseException:
            self.drop(id)
            raise
        self._timers.set(_UPLOAD, id, self._clock.now() + _UPLOAD_KEPT)
        return id

    def path_of(self, id: str) -> Path:
        return self._folder / f"upload-{id}"

    def drop(self, id: str) -> None:
        self.path_of(id).unlink(missing_ok=True)


class FileOperations:
    def __init__(
        self,
        db: Database,
        router: Router,
        account: AccountKeys,
        link: Link,
        roster: Roster,
        rows: Rows,
        moves: Moves,
        packing: Packing,
        landing: Landing,
        custody: Custody,
        uploads: Uploads,
    ) -> None:
        self._db = db
        self._router = router
        self._account = account
        self._link = link
        self._roster = roster
        self._rows = rows
        self._moves = moves
        self._packing = packing
        self._landing = landing
        self._custody = custody
        self._uploads = uploads

    @operation(ONLY_YOU, target="agent")
    async def agent_file(self, caller: Caller, given: OneAgent) -> AsyncIterator[FilePiece]:
        """An agent's `.lookout-agent` file, a piece at a time. `GET /agent-file/<agent>` downloads it."""
        await self._account.ready()
        agent, key_id, key = (
            self._roster.get(given.agent),
            self._account.key_id,
            self._account.derive(PURPOSE),
        )
        name = (re.sub(r"[^\w()]+", "-", agent.name).strip("-") or "agent") + SUFFIX
        async with aclosing(self._packing.pieces(agent, key_id, key, _PIECE)) as pieces:
            async for piece, _ in pieces:
                yield FilePiece(name=name, data=base64.b64encode(piece).decode())
        if not self._roster.find(agent.agent):
            raise Refusal(
                "agent_gone", f"{agent.name} moved or was deleted as it was exported.", "Try again."
            )

    @operation(ONLY_YOU)
    async def export_agent(self, caller: Caller, given: ExportAgent) -> Exported:
        """Save an agent of any machine as one file, sealed with the account's key: its folder, memory, routines
        and chats, and the names of its secrets. It goes on working meanwhile."""
        path = full_path(given.path)
        folder = path if path.is_dir() else path.parent
        if not folder.is_dir():
            raise Refusal("missing_folder", f"There is no folder {folder}.", "Name a place that exists.")
        if (agent := self._roster.find(given.agent)) and folder.is_relative_to(self._roster.folder_of(agent)):
            raise Refusal(
                "invalid_input", "The file can't go in the agent's own folder.", "Name another place."
            )
        draft = folder / f".{new_id()}.tmp"
        try:
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                async with aclosing(
                    self._router.watch(caller, "agent_file", {"agent": given.agent})
                ) as pieces:
                    async for piece in pieces:
                        if (target := path / Path(piece["name"]).name if path == folder else path).exists():
                            raise Refusal(
                                "file_exists", f"{target} exists already.", "Remove it, or name another file."
                            )
                        await asyncio.to_thread(file.write, base64.b64decode(piece["data"]))
                file.flush()
                await asyncio.to_thread(os.fsync, file.fileno())
            return Exported(path=str(draft.rename(target)), bytes=target.stat().st_size)
        finally:
            draft.unlink(missing_ok=True)

    @operation(ONLY_YOU, receipt=False)
    async def import_agent(self, caller: Caller, given: ImportAgent) -> Imported:
        """Run an agent on this machine from its file. The machine that had it keeps a read-only copy. Its secrets
        come from the account."""
        path = self._file_of(given)
        await self._account.ready()
        await self._check_plane()
        manifest = await self._landing.stage(
            move := new_id(), _read(path), partial(self._key_for, given.recovery_key)
        )
        arrival = Arrival(agent=manifest.agent, move=move, source=None)
        try:
            await self._check_plane()
            self._check_place(arrival, manifest, given.replace)
        except BaseException:
            await self._landing.discard(arrival)
            raise
        self._moves.expect(arrival)
        if given.upload:
            self._uploads.drop(given.upload)
        await self._land(arrival)
        held = {row[0] for row in self._db.all("SELECT slot FROM vault WHERE agent = ?", manifest.agent)}
        missing = sorted({name for slot, name in manifest.secrets.items() if slot not in held})
        row = self._rows.row(self._roster.get(manifest.agent))
        return Imported(**dict(row), exported=manifest.made, missing=missing)

    def _file_of(self, given: ImportAgent) -> Path:
        if bool(given.path) == bool(given.upload):
            raise Refusal("invalid_input", "An import needs `path` or `upload`.", "Give one of the two.")
        path = self._uploads.path_of(given.upload) if given.upload else full_path(given.path or "")
        if not path.is_file():
            cause = "That upload is no longer kept." if given.upload else f"There is no file {path}."
            raise Refusal("missing_file", cause, f"Pick a {SUFFIX} file.")
        return path

    def _key_for(self, recovery_key: str | None, key_id: str) -> bytes:
        if key_id == self._account.key_id:
            return self._account.derive(PURPOSE)
        if recovery_key and id_of_recovery_key(recovery_key) == key_id:
            return derive_from_recovery_key(recovery_key, PURPOSE)
        if recovery_key:
            raise Refusal(
                "wrong_recovery_key",
                "That recovery key is not the one that this file was sealed with.",
                "Use the one that the account had when the file was exported. Nothing was changed.",
            )
        if self._account.had(key_id):
            raise Refusal(
                "old_key",
                "This file was exported before the account's key changed, as it does when a device is removed.",
                "Export the agent again, or give the recovery key of that time. Nothing was changed.",
            )
        raise Refusal(
            "unknown_key",
            "This file was sealed with a key that this machine doesn't have, or its first line was altered.",
            "Give the recovery key of the account that exported it. Nothing was changed.",
        )

    async def _check_plane(self) -> None:
        await self._link.connection.settled()
        if self._link.joined and not self._link.connected:
            raise Refusal(
                PLANE_UNREACHABLE,
                "The control plane can't be reached, so the machine that has this agent can't be told to let it go.",
                "Try again when it is back. If it is gone for good, save what `lookout recovery-key` prints, run "
                "`lookout machines leave --force`, which changes that key, and import with the saved one.",
            )

    def _check_place(self, arrival: Arrival, manifest: Manifest, replace: bool) -> None:
        if self._moves.going(arrival.agent) or self._moves.arrival(arrival.agent):
            raise Refusal("agent_moving", f"{manifest.name} is moving.", "Wait until it has landed.")
        if (here := self._roster.find(arrival.agent)) and not replace:
            raise Refusal(
                "agent_exists",
                f"{here.name} is on this machine already.",
                "To go back to the file, import it with --replace. What is here now is kept as a read-only copy.",
            )
        self._landing.check_room_for(arrival)

    async def _land(self, arrival: Arrival) -> None:
        """From here on the import is on record, and is finished whatever happens to this call."""
        try:
            await self._custody.review(arrival.agent)
        except BaseException as error:
            self._custody.stir(arrival.agent)
            if not isinstance(error, Refusal):
                raise
            if self._moves.arrival(arrival.agent):
                raise Refusal(
                    error.code, error.message, "The import goes on by itself when it can."
                ) from error


async def _read(path: Path) -> AsyncGenerator[bytes, None]:
    with path.open("rb") as file:
        while piece := await asyncio.to_thread(file.read, 4 * _PIECE):
            yield piece
