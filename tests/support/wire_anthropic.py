"""Anthropic's Messages, as the scripted server speaks it."""

import json

from tests.support.wire import Item, blocks, common_faults, halves, sign

NAMED_EVENTS = True
ERRORS = {
    "rate_limit": (429, "rate_limit_error", "This request would exceed your organization's rate limit."),
    "spent": (400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
    "overload": (529, "overloaded_error", "Overloaded"),
    "sign_in": (401, "authentication_error", "invalid x-api-key"),
    "overflow": (400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
    "rejected": (400, "invalid_request_error", "The request is not valid."),
}


def error(kind, message=None, retry_after=None):
    status, type_, words = ERRORS[kind]
    return status, {"type": "error", "error": {"type": type_, "message": message or words}}


def listing(models):
    return {"data": [{"type": "model", **model} for model in models], "has_more": False}


def read(body):
    items = [
        item
        for message in body["messages"]
        for block in blocks(message["content"]) or blocks("")
        for item in _items(message["role"], block)
    ]
    tools = [{key: tool[key] for key in tool if key != "cache_control"} for tool in body.get("tools", [])]
    return "\n".join(block["text"] for block in blocks(body.get("system"))), tools, items


def _items(role, block):
    match block["type"]:
        case "text":
            yield Item(role, "text", block["text"])
        case "thinking":
            yield Item(role, "thinking", block["thinking"], signature=block["signature"])
        case "image":
            yield Item(role, "image", data=block["source"]["data"])
        case "tool_use":
            yield Item(role, "call", json.dumps(block["input"]), block["name"], block["id"])
        case "tool_result":
            inside = [item for part in blocks(block.get("content")) for item in _items("tool", part)]
            yield Item("tool", "result", "".join(item.text for item in inside), id=block["tool_use_id"])
            yield from (item for item in inside if item.kind == "image")


def _signature(seen, before, text):
    """Half vouches for the thought, and half binds it to all that came before its message."""
    return sign("anthropic", text) + sign(seen.system, seen.definitions, before)


def faults(seen):
    yield from common_faults(seen, r"[A-Za-z0-9_-]{1,64}")
    if json.dumps(seen.body).count('"cache_control": {') > 4:
        yield "at most 4 blocks may have cache_control"
    start = 0
    for index, item in enumerate(seen.items):
        if item.role != "assistant":
            start = index + 1
        elif item.kind == "thinking":
            right = _signature(seen, seen.items[:start], item.text)
            if item.signature[:48] != right[:48]:
                yield "invalid signature in thinking block"
            elif item.signature != right:
                yield "thinking block is bound to a different conversation"


class Stream:
    def __init__(self, seen):
        self.seen = seen
        self.index = -1
        self.open = None
        self.called = False

    def _close(self):
        was, self.open = self.open, None
        return [{"type": "content_block_stop", "index": self.index}] if was else []

    def _begin(self, **block):
        events = self._close()
        self.index, self.open = self.index + 1, block["type"]
        return [*events, {"type": "content_block_start", "index": self.index, "content_block": block}]

    def _deltas(self, kind, field, pieces):
        head = {"type": "content_block_delta", "index": self.index}
        return [{**head, "delta": {"type": kind, field: piece}} for piece in pieces]

    def start(self):
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": self.seen.model}
        message |= {"content": [], "usage": {"input_tokens": 0, "output_tokens": 1}}
        return [{"type": "message_start", "message": message}, {"type": "ping"}]

    def thinking(self, text):
        events = self._begin(type="thinking", thinking="", signature="")
        events += self._deltas("thinking_delta", "thinking", halves(text))
        return events + self._deltas(
            "signature_delta", "signature", [_signature(self.seen, self.seen.items, text)]
        )

    def text(self, text):
        events = [] if self.open == "text" else self._begin(type="text", text="")
        return events + self._deltas("text_delta", "text", halves(text))

    def call(self, id, name, arguments):
        self.called = True
        events = self._begin(type="tool_use", id=id, name=name, input={})
        return events + self._deltas("input_json_delta", "partial_json", halves(arguments))

    def end(self, stop, usage):
        names = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
        reason = {"length": "max_tokens", None: "tool_use" if self.called else "end_turn"}.get(stop, stop)
        delta = {"stop_reason": reason, "stop_sequence": None}
        last = {"type": "message_delta", "delta": delta, "usage": dict(zip(names, usage, strict=True))}
        return [*self._close(), last, {"type": "message_stop"}]

    def error(self, body):
        return [body]
