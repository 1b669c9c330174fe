"""OpenAI's Chat Completions, as the scripted server speaks it."""

from tests.support.wire import Item, blocks, common_faults, halves

NAMED_EVENTS = False
ERRORS = {
    "rate_limit": (429, "requests", "rate_limit_exceeded", "Rate limit reached for requests."),
    "spent": (429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."),
    "overload": (503, "server_error", "server_is_overloaded", "The server is overloaded."),
    "sign_in": (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
    "overflow": (
        400,
        "invalid_request_error",
        "context_length_exceeded",
        "Your input exceeds the context window of this model.",
    ),
    "rejected": (400, "invalid_request_error", "invalid_value", "The request is not valid."),
}


def error(kind, message=None, retry_after=None):
    status, type_, code, words = ERRORS[kind]
    return status, {"error": {"message": message or words, "type": type_, "param": None, "code": code}}


def listing(models):
    return {"object": "list", "data": [{"object": "model", **model} for model in models]}


def read(body):
    system, items = [], []
    for message in body["messages"]:
        role, content = message["role"], blocks(message.get("content"))
        if role in ("system", "developer"):
            system += [block["text"] for block in content]
        elif role == "tool":
            text = "".join(block["text"] for block in content)
            items.append(Item("tool", "result", text, id=message["tool_call_id"]))
        else:
            items += _spoken(message, content)
    return "\n".join(system), [tool["function"] for tool in body.get("tools", [])], items


def _spoken(message, content):
    role, calls = message["role"], message.get("tool_calls", [])
    if message.get("reasoning_content"):
        yield Item(role, "thinking", message["reasoning_content"])
    for block in content or ([] if calls else blocks("")):
        if block["type"] == "image_url":
            yield Item(role, "image", data=block["image_url"]["url"].partition(",")[2])
        elif block["text"] or not calls:
            yield Item(role, "text", block["text"])
    for made in calls:
        yield Item(role, "call", made["function"]["arguments"], made["function"]["name"], made["id"])


def faults(seen):
    return common_faults(seen, r".{1,40}")


class Stream:
    def __init__(self, seen):
        self.seen = seen
        self.calls = 0

    def _chunk(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1}
        return {**head, "model": self.seen.model, "choices": [choice]}

    def start(self):
        return [self._chunk({"role": "assistant", "content": ""})]

    def thinking(self, text):
        return [self._chunk({"reasoning_content": piece}) for piece in halves(text)]

    def text(self, text):
        return [self._chunk({"content": piece}) for piece in halves(text)]

    def call(self, id, name, arguments):
        fragments = [{"id": id, "type": "function", "function": {"name": name, "arguments": ""}}]
        fragments += [{"function": {"arguments": piece}} for piece in halves(arguments)]
        self.calls += 1
        return [self._chunk({"tool_calls": [{"index": self.calls - 1, **part}]}) for part in fragments]

    def end(self, stop, usage):
        fresh, read, written, output = usage
        finish = {"length": "length", "refusal": "content_filter"}.get(stop)
        events = [self._chunk({}, finish or ("tool_calls" if self.calls else "stop"))]
        if self.seen.body.get("stream_options", {}).get("include_usage"):
            counts = {
                "prompt_tokens": fresh + read + written,
                "completion_tokens": output,
                "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            }
            events.append({**self._chunk({}), "choices": [], "usage": counts})
        return [*events, "[DONE]"]

    def error(self, body):
        return [body]
