"""How a tool calls an operation."""

import json

from lookout.chats.tool import Use
from lookout.operations.router import Router
from lookout.system.shapes import Json


def once(use: Use, given: Json) -> Json:
    """The call's own id is the requestId, so that running it again after a restart changes nothing more."""
    return given | {"requestId": f"{use.turn}:{use.call}"}


async def call_once(router: Router, use: Use, operation: str, given: Json) -> Json:
    return await router.call(use.caller, operation, once(use, given))


def compact(value: object) -> str:
    """JSON without the fields that say nothing."""

    def trimmed(node: object) -> object:
        if isinstance(node, dict):
            return {
                key: trimmed(item)
                for key, item in node.items()
                if item not in (None, [], {}, "") and item is not False
            }
        return [trimmed(item) for item in node] if isinstance(node, list) else node

    return json.dumps(trimmed(value), ensure_ascii=False)
