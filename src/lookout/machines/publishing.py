"""Writes this machine's rows to the bucket that the others follow: only those that changed."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import aclosing, suppress
from itertools import count
from pathlib import Path

from pydantic_core import to_json

from lookout.agents.sidebar import RECENT
from lookout.machines.cards import OwnCard
from lookout.machines.directory import CHANGE, Key
from lookout.machines.listening import BUCKET, Slots, together
from lookout.machines.sidebar import IDS
from lookout.operations.caller import USER
from lookout.operations.router import Router
from lookout.plane.link import Link
from lookout.projects.remotes import remote_of
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Json

logger = logging.getLogger(__name__)

CHATTER = 2.0
"""Seconds between writes of a row in which only a turn's progress is different."""
_PROGRESS = {"doing", "updated", "shells", "status", "load", "usage", "plans", "checkpoint", "workflow"}
_UNSHARED = {CHANGE, "link", "drafts", "notification"}
_AT_A_TIME = 32


class Publishing:
    def __init__(self, router: Router, link: Link, card: OwnCard) -> None:
        self._router = router
        self._link = link
        self._card = card
        self.subjects: dict[str, Callable[[], Json]] = {}
        """What else this machine says of itself, read again after each change."""
        self._wanted: dict[Key, Json] = {}
        self._written: dict[Key, Json] = {}
        self._slots: dict[Key, int] = {}
        self._stale: set[Key] = set()
        self._quiet_until: dict[Key, float] = {}
        self._stirred = asyncio.Event()

    async def run(self, held: Slots) -> None:
        """`held` is what the bucket has of this machine's."""
        self._written = dict(held.values())
        self._slots = {key: number for number, (key, _) in held.items()}
        self._stale.clear()
        await together(self._read_own(), self._write())

    async def _read_own(self) -> None:
        async with aclosing(self._router.table.watch(USER, "watch_sidebar", {})) as updates:
            async for update in updates:
                while update["more"]:  # Taken in part, the state would withdraw the rows still to come.
                    page = await anext(updates)
                    update |= {kind: update[kind] + page[kind] for kind in IDS} | {"more": page["more"]}
                kinds = set(update["changed"]) - _UNSHARED
                if kinds or any(value for name, value in update.items() if name != "changed"):
                    await self._take(update, kinds)

    async def _take(self, update: Json, kinds: set[str]) -> None:
        for project in update["projects"]:
            project["remote"] = await remote_of(Path(project["folder"])) if project["repository"] else None
        rows: dict[Key, Json] = {(kind, row[id]): row for kind, id in IDS.items() for row in update[kind]}
        rows["about", "card"] = self._card.read().model_dump(mode="json")
        rows |= {("about", subject): read() for subject, read in self.subjects.items()}
        rows["about", "changed"] = self._wanted.get(("about", "changed"), {}) | dict.fromkeys(kinds, new_id())
        if update["reset"]:
            self._stale |= self._written.keys()
            self._wanted = {key: row for key, row in self._wanted.items() if key[0] == "about"}
        self._wanted |= rows
        gone: list[Key] = [(kind, id) for id in update["removed"] for kind in IDS]
        for key in gone + (self._old_chats() if update["chats"] else []):
            self._wanted.pop(key, None)
            self._stale.add(key)
        self._stale |= rows.keys()
        self._stirred.set()

    def _old_chats(self) -> list[Key]:
        """The same ones that a sidebar leaves out when it opens."""
        by_project = defaultdict(list)
        for (kind, _), row in self._wanted.items():
            if kind == "chats":
                by_project[row["project"]].append(row)
        return [
            ("chats", row["chat"])
            for rows in by_project.values()
            for row in sorted(rows, key=lambda row: row["updated"], reverse=True)[RECENT:]
            if row["state"] in ("done", "stopped") and not row["unread"]
        ]

    async def _write(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            self._stirred.clear()
            now = loop.time()
            self._quiet_until = {key: at for key, at in self._quiet_until.items() if at > now}
            self._stale = {key for key in self._stale if _differences(key, self._wanted, self._written)}
            due = sorted(key for key in self._stale if key not in self._quiet_until or self._is_news(key))
            self._stale -= set(due)
            await self._flush(due)
            self._quiet_until |= dict.fromkeys(due, now + CHATTER)
            with suppress(TimeoutError):
                async with asyncio.timeout_at(
                    min((self._quiet_until.get(key, 0) for key in self._stale), default=None)
                ):
                    await self._stirred.wait()

    def _is_news(self, key: Key) -> bool:
        return not _differences(key, self._wanted, self._written) <= _PROGRESS

    async def _flush(self, keys: list[Key]) -> None:
        """A new row takes the lowest free slot, which spares deleting one that has just been left."""
        rows = {key: self._wanted.get(key) for key in keys}
        values: dict[int, bytes | None] = {self._slots.pop(key): None for key in keys if rows[key] is None}
        taken = set(self._slots.values())
        free = (number for number in count() if number not in taken)
        for key, row in rows.items():
            if row is None:
                del self._written[key]
            else:
                self._slots[key] = self._slots[key] if key in self._slots else next(free)
                self._written[key], values[self._slots[key]] = row, to_json([*key, row])
        writes = list(values.items())
        for start in range(0, len(writes), _AT_A_TIME):
            await together(*(self._put(*each) for each in writes[start : start + _AT_A_TIME]))

    async def _put(self, number: int, value: bytes | None) -> None:
        bucket, slot = self._link.bucket(BUCKET), f"{self._router.machine.id}/{number}"
        try:
            await (bucket.put(slot, value) if value else bucket.delete(slot))
        except Refusal as refusal:
            if refusal.code != "too_large":
                raise
            logger.warning("A row is not shown on other machines: %s", refusal.message)
            await bucket.delete(slot)


def _differences(key: Key, wanted: dict[Key, Json], written: dict[Key, Json]) -> set[str]:
    """The fields that differ. A card's free memory and the like ride along when something else does."""
    one, other = wanted.get(key), written.get(key)
    if one is None or other is None:
        return set() if one is other else {"all"}
    fields = {name for name in one.keys() | other.keys() if one.get(name) != other.get(name)}
    if key == ("about", "card") and all(one["load"][n] == other["load"][n] for n in ("running", "queued")):
        fields.discard("load")
    return fields
