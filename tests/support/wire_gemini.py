"""Google's Gemini API, as the scripted server speaks it."""

import base64
import json
import re

from tests.support.wire import Item, common_faults, halves, sign

NAMED_EVENTS = False
RPC = "type.googleapis.com/google.rpc."
QUOTA = "You exceeded your current quota, please check your plan and billing details."
ERRORS = {
    "rate_limit": (429, "RESOURCE_EXHAUSTED", QUOTA),
    "spent": (429, "RESOURCE_EXHAUSTED", QUOTA),
    "overload": (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    "sign_in": (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    "overflow": (
        400,
        "INVALID_ARGUMENT",
        "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
    ),
    "rejected": (400, "INVALID_ARGUMENT", "Request contains an invalid argument."),
}
PLACEHOLDER = b"skip_thought_signature_validator"
PLACEHOLDERS = (PLACEHOLDER.decode(), base64.b64encode(PLACEHOLDER).decode())


def error(kind, message=None, retry_after=None):
    code, status, words = ERRORS[kind]
    details = []
    if period := {"rate_limit": "PerMinute", "spent": "PerDay"}.get(kind):
        violation = {"quotaId": f"GenerateRequests{period}PerProjectPerModel"}
        details.append({"@type": RPC + "QuotaFailure", "violations": [violation]})
    if kind == "sign_in":
        details.append({"@type": RPC + "ErrorInfo", "reason": "API_KEY_INVALID"})
    if retry_after is not None:
        details.append({"@type": RPC + "RetryInfo", "retryDelay": f"{retry_after}s"})
    return code, {"error": {"code": code, "message": message or words, "status": status, "details": details}}


def listing(models):
    methods = {"supportedGenerationMethods": ["generateContent"]}
    return {"models": [{"name": f"models/{model['id']}", **methods, **model} for model in models]}


def read(body):
    items = [
        item
        for content in body["contents"]
        for part in content.get("parts") or [{"text": ""}]
        for item in _items("assistant" if content["role"] == "model" else "user", part)
    ]
    system = "\n".join(part["text"] for part in body.get("systemInstruction", {}).get("parts", []))
    return system, [one for tool in body.get("tools", []) for one in tool["functionDeclarations"]], items


def _items(role, part):
    signature = part.get("thoughtSignature", "")
    if made := part.get("functionCall"):
        yield Item(
            role, "call", json.dumps(made.get("args", {})), made["name"], made.get("id", ""), signature
        )
    elif result := part.get("functionResponse"):
        text = "".join(map(str, result["response"].values()))
        yield Item("tool", "result", text, result["name"], result.get("id", ""))
        yield from (item for inner in result.get("parts", []) for item in _items("tool", inner))
    elif image := part.get("inlineData") or part.get("inline_data"):
        yield Item(role, "image", data=image["data"].replace("-", "+").replace("_", "/"))
    else:
        yield Item(role, "thinking" if part.get("thought") else "text", part["text"], signature=signature)


def _signature(name):
    return sign("gemini", name)


def faults(seen):
    yield from common_faults(seen, r".+")
    for item in seen.items:
        if item.signature not in ("", _signature(item.name), *PLACEHOLDERS):
            yield "corrupted thought signature"
    if re.match(r"gemini-([3-9]|\d\d)", seen.model):
        for content in reversed(seen.body["contents"]):
            parts = content.get("parts", [])
            if content["role"] == "user" and not any("functionResponse" in part for part in parts):
                break
            calls = [part for part in parts if "functionCall" in part]
            if calls and not calls[0].get("thoughtSignature"):
                yield "function call is missing a thoughtSignature"


class Stream:
    def __init__(self, seen):
        self.seen = seen
        self.called = False

    def _chunk(self, part, **more):
        candidate = {"content": {"role": "model", "parts": [part]}, "index": 0, **more}
        return {"candidates": [candidate], "modelVersion": self.seen.model, "responseId": "1"}

    def start(self):
        return []

    def thinking(self, text):
        return [self._chunk({"text": piece, "thought": True}) for piece in halves(text)]

    def text(self, text):
        return [self._chunk({"text": piece}) for piece in halves(text)]

    def call(self, id, name, arguments):
        try:
            parsed = json.loads(arguments)
        except ValueError:
            parsed = None
        # This format carries arguments as an object, so broken ones can only arrive as none.
        part = {"functionCall": {"name": name, "args": parsed if isinstance(parsed, dict) else {}}}
        if not self.called:
            part["thoughtSignature"] = _signature(name)
        self.called = True
        return [self._chunk(part)]

    def end(self, stop, usage):
        fresh, read, written, output = usage
        counts = {
            "promptTokenCount": fresh + read + written,
            "cachedContentTokenCount": read,
            "candidatesTokenCount": output - output // 2,
            "thoughtsTokenCount": output // 2,
            "totalTokenCount": sum(usage),
        }
        reason = {"length": "MAX_TOKENS", "refusal": "SAFETY", None: "STOP"}.get(stop, stop)
        return [{**self._chunk({"text": ""}, finishReason=reason), "usageMetadata": counts}]

    def error(self, body):
        return [body]
