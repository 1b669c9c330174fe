"""What a prompt has used so far. An agent says only when the prompt ends, which is too late for a limit."""

from lookout.models.loose import count, string
from lookout.system.shapes import Json

_ENDED = ("completed", "failed")


class Tally:
    """Each round of calls took one request, which read the whole context. So this leaves out what was written."""

    def __init__(self, context: int) -> None:
        self.tokens = 0
        self._context = context
        """As the agent last gave it, or else as Lookout counts it."""
        self._running: set[str] = set()
        self._is_told = self._is_fresh = False

    def follow(self, update: Json) -> bool:
        """True when a round of calls is over, and the agent's next request is due."""
        kind, id = update.get("sessionUpdate"), string(update.get("toolCallId"))
        if kind == "usage_update" and (used := count(update.get("used"))):
            self._is_fresh = self._is_fresh or not self._is_told or used != self._context
            self._context, self._is_told = used, True
        elif kind == "tool_call":
            self._running.add(id)
        if id not in self._running or update.get("status") not in _ENDED:
            return False
        self._running.remove(id)
        if self._running:
            return False
        # The calls of one request may run one after another. Then the context hasn't changed between them.
        if self._is_fresh or not self._is_told:
            self.tokens += self._context
            self._is_fresh = False
        return True
