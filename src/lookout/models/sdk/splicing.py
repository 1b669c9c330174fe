"""Keeps a long chat's step as cheap as its first.

The library would translate the whole history for every request. So it is handed only the end, from a reply on,
and what it made of the rest in earlier requests is put back into the body.
"""

from itertools import pairwise

from lookout.models.loose import dumped, parsed, with_list
from lookout.models.messages import Message, Text
from lookout.models.sdk.vendors import Vendor

_STAND_IN = Message("user", (Text(text="…"),))


class Splice:
    """Each reply keeps, in `wire`, what was sent ahead of it, from the reply before it on."""

    def __init__(self, messages: list[Message], vendor: Vendor, model: str) -> None:
        self._vendor = vendor
        self._slot = slot = f"spliced {vendor.HISTORY} {model}"
        known = (index for index in reversed(range(len(messages))) if slot in messages[index].wire)
        start = next(known, 0)
        self._earlier: list[bytes] = [each.wire[slot] for each in messages[: start + 1] if slot in each.wire]
        self.tail = [_STAND_IN, *messages[start:]] if self._earlier else messages
        """For the library."""

    def whole(self, body: bytes) -> bytes:
        """Given the body that the library made of `tail`."""
        request = parsed(body)
        sent = request.pop(self._vendor.HISTORY)
        models = [False, *map(self._vendor.is_the_models, sent)]  # One reply may be several items.
        replies = [index for index, (before, it) in enumerate(pairwise(models)) if it and not before]
        ours = [each for each in self.tail if each.role == "assistant"]
        if len(replies) == len(ours):
            for reply, (start, end) in zip(ours, pairwise([0, *replies]), strict=True):
                reply.wire.setdefault(self._slot, dumped(sent[start:end])[1:-1])
        rest = sent[replies[0] :] if self._earlier else sent
        return with_list(dumped(request), self._vendor.HISTORY, [*self._earlier, dumped(rest)[1:-1]])
