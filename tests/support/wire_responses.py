"""OpenAI's Responses, as the scripted server speaks it."""

import uuid

from tests.support.wire import Item, blocks, common_faults, halves, sign
from tests.support.wire_chat import error, listing

__all__ = ["error", "listing"]
NAMED_EVENTS = True


def read(body):
    system, items = [body["instructions"]] if body.get("instructions") else [], []
    for entry in body["input"]:
        kind = entry.get("type", "message")
        if entry.get("role") in ("system", "developer"):
            system += [block["text"] for block in blocks(entry["content"])]
        elif kind == "message":
            items += [_block(entry["role"], block) for block in blocks(entry["content"])]
        elif kind == "reasoning":
            text = "".join(part["text"] for part in entry["summary"])
            items.append(Item("assistant", "thinking", text, signature=entry.get("encrypted_content") or ""))
        elif kind == "function_call":
            items.append(Item("assistant", "call", entry["arguments"], entry["name"], entry["call_id"]))
        else:
            inside = [_block("tool", block) for block in blocks(entry["output"])]
            items.append(Item("tool", "result", "".join(item.text for item in inside), id=entry["call_id"]))
            items += [item for item in inside if item.kind == "image"]
    return "\n".join(system), body.get("tools", []), items


def _block(role, block):
    if block["type"] == "input_image":
        return Item(role, "image", data=block["image_url"].partition(",")[2])
    return Item(role, "text", block["text"])


def _sealed(seen, text):
    return sign("responses", seen.headers.get("authorization"), text)


def faults(seen):
    yield from common_faults(seen, r".{1,64}")
    for item in seen.items:
        if item.kind == "thinking" and item.signature != _sealed(seen, item.text):
            yield "invalid_encrypted_content: the encrypted content could not be verified"


class Stream:
    def __init__(self, seen):
        self.seen = seen
        self.id = f"resp_{uuid.uuid4().hex}"
        self.output = []
        self.message = None

    def _response(self, status, **more):
        head = {"id": self.id, "object": "response", "created_at": 1, "model": self.seen.model}
        return {**head, "status": status, "output": list(self.output), **more}

    def _event(self, kind, **fields):
        return {"type": f"response.{kind}", "output_index": len(self.output), **fields}

    def _done(self, item):
        event = self._event("output_item.done", item=item)
        self.output.append(item)
        return event

    def _close_text(self):
        message, self.message = self.message, None
        return [self._done({**message, "status": "completed"})] if message else []

    def start(self):
        return [{"type": "response.created", "response": self._response("in_progress")}]

    def thinking(self, text):
        events = self._close_text()
        item = {"type": "reasoning", "id": f"rs_{uuid.uuid4().hex}", "summary": []}
        place, part = {"item_id": item["id"], "summary_index": 0}, {"type": "summary_text", "text": ""}
        events.append(self._event("output_item.added", item=item))
        events.append(self._event("reasoning_summary_part.added", **place, part=part))
        events += [self._event("reasoning_summary_text.delta", **place, delta=bit) for bit in halves(text)]
        whole = {**item, "summary": [{**part, "text": text}]}
        if "reasoning.encrypted_content" in self.seen.body.get("include", []):
            whole["encrypted_content"] = _sealed(self.seen, text)
        return [*events, self._done(whole)]

    def text(self, text):
        events = []
        if not self.message:
            item = {"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "content": []}
            events.append(self._event("output_item.added", item={**item, "status": "in_progress"}))
            self.message = {**item, "content": [{"type": "output_text", "text": "", "annotations": []}]}
        self.message["content"][0]["text"] += text
        place = {"item_id": self.message["id"], "content_index": 0, "logprobs": []}
        return events + [self._event("output_text.delta", **place, delta=piece) for piece in halves(text)]

    def call(self, id, name, arguments):
        events = self._close_text()
        item = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name, "arguments": ""}
        if "/" in name:
            item["namespace"], item["name"] = name.split("/", 1)
        events.append(self._event("output_item.added", item=item))
        for piece in halves(arguments):
            events.append(self._event("function_call_arguments.delta", item_id=item["id"], delta=piece))
        return [*events, self._done({**item, "arguments": arguments, "status": "completed"})]

    def end(self, stop, usage):
        fresh, read, written, output = usage
        counts = {
            "input_tokens": fresh + read + written,
            "input_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            "output_tokens": output,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": sum(usage),
        }
        events, status = self._close_text(), "incomplete" if stop else "completed"
        why = {"reason": "max_output_tokens" if stop == "length" else "content_filter"} if stop else None
        response = self._response(status, usage=counts, incomplete_details=why)
        return [*events, {"type": f"response.{status}", "response": response}]

    def error(self, body):
        fault = {name: body["error"][name] for name in ("code", "message")}
        return [{"type": "response.failed", "response": self._response("failed", error=fault)}]
