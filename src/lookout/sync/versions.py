"""The account's version of each item, in a sealed bucket, and this machine's view of them."""

import logging
from collections.abc import AsyncIterator
from contextlib import aclosing

from pydantic import Field, ValidationError

from lookout.plane.buckets import Bucket
from lookout.system.shapes import Shape

logger = logging.getLogger(__name__)


class Version(Shape, frozen=True):
    value: str | None = None
    """None once deleted. A deletion is written down, so a bucket that has lost its records deletes nothing."""
    by: str = ""
    offers: dict[str, str] = Field(default_factory=dict)
    """Each machine's last write. By it a machine that never heard back learns that its write arrived."""
    revision: int = Field(0, exclude=True)


class Versions:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket
        self._known: dict[str, dict[str, Version]] = {}

    def of(self, kind: str) -> dict[str, Version]:
        return self._known.setdefault(kind, {})

    def get(self, kind: str, name: str) -> Version:
        return self.of(kind).get(name) or Version()

    def clear(self) -> None:
        self._known = {}

    async def read_all(self) -> None:
        found = await self._bucket.items()
        self.clear()
        for key, (data, revision) in found.items():
            self._note(key, data, revision)

    async def read(self, kind: str, name: str) -> None:
        found = await self._bucket.get(f"{kind}/{name}")
        self.of(kind).pop(name, None)
        if found:
            self._note(f"{kind}/{name}", *found)

    async def write(self, kind: str, name: str, version: Version, over: Version) -> bool:
        """False if another machine was first. Either way, the view is then up to date."""
        key, data = f"{kind}/{name}", version.model_dump_json().encode()
        bucket = self._bucket
        revision = await (
            bucket.update(key, data, over.revision) if over.revision else bucket.create(key, data)
        )
        if revision:
            self._note(key, data, revision)
        else:
            await self.read(kind, name)
        return bool(revision)

    async def news(self) -> AsyncIterator[str]:
        """The kind of each item that changes."""
        async with aclosing(self._bucket.watch()) as entries:
            async for key, data, revision in entries:
                if data and self._note(key, data, revision):
                    yield key.partition("/")[0]

    def _note(self, key: str, data: bytes, revision: int) -> bool:
        kind, _, name = key.partition("/")
        if revision <= self.get(kind, name).revision:
            return False
        try:
            self.of(kind)[name] = Version.model_validate_json(data).model_copy(update={"revision": revision})
        except ValidationError:
            logger.warning("The account's %s is ignored: it can't be read", key)
            return False
        return True
