"""An adapter speaks one wire format for one model. It is told the endpoint with each request."""

import hashlib
import json
import re
from typing import Any, Protocol

from lookout.models.endpoint import Endpoint
from lookout.models.messages import Reply, Request
from lookout.models.model import OnDelta
from lookout.system.shapes import nests_too_deeply

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
USUAL_EFFORTS = ["low", "medium", "high"]
NO_OUTPUT = "(no output)"


class Adapter(Protocol):
    async def respond(self, endpoint: Endpoint, request: Request, on_delta: OnDelta) -> Reply: ...


def fitted_id(id: str, pattern: str) -> str:
    """A call's id as this format allows it: another provider may have made it."""
    return id if re.fullmatch(pattern, id) else "call_" + hashlib.sha256(id.encode()).hexdigest()[:24]


def whole_characters(text: str) -> str:
    """Join surrogate pairs that a stream split, and replace lone halves, which nothing can store."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def storable(value: object) -> Any:
    """A provider's own data, with whole characters throughout. None if it can't be kept."""
    return (
        None
        if nests_too_deeply(value)
        else json.loads(whole_characters(json.dumps(value, ensure_ascii=False)))
    )
