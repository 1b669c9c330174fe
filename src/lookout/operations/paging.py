"""A list that a caller may take a page at a time."""

from typing import TypeVar

from pydantic import Field

from lookout.operations.definition import Input
from lookout.system.shapes import Shape

Item = TypeVar("Item")


class Paged(Input):
    limit: int | None = Field(None, ge=1, le=10**6, description="At most this many.")
    offset: int = Field(0, ge=0, le=10**9, description="How many to skip.")

    def page(self, items: list[Item]) -> list[Item]:
        return items[self.offset :][: self.limit]

    def leaves(self, items: list[Item]) -> bool:
        return self.limit is not None and len(items) > self.offset + self.limit


class Partial(Shape):
    more: bool = Field(False, description="There are more: call again with a larger `offset`.")
