"""One finding of `doctor`. Features add their own."""

from typing import Literal

from lookout.system.shapes import Shape


class Finding(Shape):
    name: str
    state: Literal["ok", "warning", "problem"]
    message: str
    next: str | None = None
