"""A backup is one gzipped tar of the state folder, around a snapshot of the database. All of this blocks."""

import io
import json
import os
import shutil
import sqlite3
import tarfile
import time
import zlib
from contextlib import closing, suppress
from gzip import BadGzipFile
from pathlib import Path
from tempfile import TemporaryDirectory

import lookout
from lookout.chats.directory import is_throwaway
from lookout.store.migrations import open_database
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Json
from lookout.vault.key import vault_key

FORMAT = 1
MANIFEST, DATABASE, KEY = "lookout-backup.json", "lookout.db", "vault.key"
STAYS = {"backups", "logs", "moves", "worktrees", "plane", "host.lock", "host.sock"}
"""Neither saved nor replaced. A worktree belongs to its repository, and is made again from its branch. What a
control plane stores belongs to all its machines, and must not go back in time."""


def write_backup(home: Path, target: Path, now: float) -> None:
    """The file appears whole or not at all. It holds the vault's key, so only its owner can read it."""
    draft = target.with_name(f".{new_id()}.tmp")
    (home / "backups").mkdir(exist_ok=True)
    try:
        with (
            TemporaryDirectory(dir=home / "backups") as scratch,
            os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file,
        ):
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=3) as tar:
                manifest = {"format": FORMAT, "version": lookout.__version__, "home": str(home), "made": now}
                _add_bytes(tar, MANIFEST, json.dumps(manifest).encode())
                with closing(sqlite3.connect(home / DATABASE)) as live:
                    live.execute("VACUUM INTO ?", [str(snapshot := Path(scratch, DATABASE))])
                tar.add(snapshot, DATABASE)
                if (home / KEY).exists():
                    _add_bytes(tar, KEY, vault_key(home).hex().encode())
                for path in sorted(home.iterdir()):
                    if path.name not in {*STAYS, KEY} and not path.name.startswith(DATABASE):
                        _add_tree(tar, home, path, draft)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _add_bytes(tar: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = len(data), 0o600, int(time.time())
    tar.addfile(member, io.BytesIO(data))


def _add_tree(tar: tarfile.TarFile, home: Path, path: Path, spared: Path) -> None:
    """Agents go on working meanwhile, so a file may vanish or shrink as it is read.

    A link in the state folder itself is followed: it stands for state that the user keeps elsewhere.
    """
    if is_throwaway(name := str(path.relative_to(home))):
        return
    with suppress(FileNotFoundError):
        if path.is_symlink() and path.parent != home:
            tar.add(path, name, recursive=False)
        elif path.is_dir():
            tar.add(path.resolve(), name, recursive=False)
            for child in sorted(path.iterdir()):
                _add_tree(tar, home, child, spared)
        elif path.is_file() and path.name != spared.name:
            with path.open("rb") as file:
                member, found = tarfile.TarInfo(name), os.fstat(file.fileno())
                member.size, member.mode, member.mtime = found.st_size, found.st_mode & 0o777, found.st_mtime
                tar.addfile(member, _Padded(file))


class _Padded:
    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file

    def read(self, size: int = -1, /) -> bytes:
        return self._file.read(size).ljust(size, b"\0")


def restore_backup(home: Path, source: Path) -> Json:
    """Hold the host's lock. Nothing is replaced until the whole backup has been unpacked and checked."""
    backups = home / "backups"
    backups.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=backups) as scratch:
        unpacked = Path(scratch)
        manifest = _unpack(source, unpacked)
        _adopt(unpacked / DATABASE, manifest["home"], str(home), source)
        aside = backups / f"before-restore-{time.strftime('%Y%m%d-%H%M%S')}-{new_id()[:4]}"
        aside.mkdir()
        for origin, destination in ((home, aside), (unpacked, home)):
            for path in list(origin.iterdir()):
                if path.name not in {*STAYS, MANIFEST}:
                    shutil.move(path, destination / path.name)
    return {"made": manifest["made"], "version": manifest["version"], "previous": str(aside)}


def _unpack(source: Path, folder: Path) -> Json:
    try:
        with tarfile.open(source, "r:gz") as tar:
            _extract(tar, folder)
            while tar.fileobj.read(1 << 20):  # gzip checks its sum only at the very end.
                pass
        if not (folder / MANIFEST).is_file() or not (folder / DATABASE).is_file():
            raise ValueError("it is not a backup of Lookout")
        manifest: Json = json.loads((folder / MANIFEST).read_text())
    except (tarfile.TarError, EOFError, zlib.error, ValueError, BadGzipFile, FileExistsError) as error:
        raise _unusable(source, str(error)) from error
    if manifest.get("format") != FORMAT:
        raise _unusable(source, "a newer Lookout made it")
    return manifest


def _extract(tar: tarfile.TarFile, folder: Path) -> None:
    """Writes only into folders that it made, so never through a link. Debian 12's `tarfile` has no filters."""
    made = {folder}
    for member in tar:
        if (path := folder / member.name) == folder:
            continue
        if path.parent not in made:
            raise ValueError(f"{member.name!r} lies outside its folders")
        if member.isdir():
            path.mkdir(member.mode & 0o755 | 0o700)
            made.add(path)
        elif member.issym() and path.parent != folder:
            path.symlink_to(member.linkname)
        elif member.isfile() and (data := tar.extractfile(member)):
            with path.open("xb") as file:
                shutil.copyfileobj(data, file)
            path.chmod(member.mode & 0o755)
            os.utime(path, (member.mtime, member.mtime))
        else:
            raise ValueError(f"{member.name!r} is not a plain file")


def _adopt(database: Path, old_home: str, home: str, source: Path) -> None:
    """Check the database, and point the projects that lay in the old state folder at this one."""
    with closing(open_database(database)) as db:
        if (verdict := db.value("PRAGMA quick_check(1)")) != "ok":
            raise _unusable(source, verdict)
        for column in ("folder", "repository"):
            db.run(
                f"UPDATE projects SET {column} = ?2 || substr({column}, length(?1) + 1)"
                f" WHERE instr({column}, ?1 || '/') = 1",
                old_home,
                home,
            )


def _unusable(source: Path, why: str) -> Refusal:
    return Refusal(
        "bad_backup", f"{source} can't be restored: {why}.", "Nothing was changed. Use another backup."
    )
