"""A request's body. Each message is encoded once, and a step only joins the bytes."""

import base64

from lookout.models.adapter import NO_OUTPUT, fitted_id
from lookout.models.chat.dialect import Dialect
from lookout.models.loose import dumped, with_list
from lookout.models.messages import Call, CallResult, Image, Message, Request, Text, Thinking
from lookout.system.shapes import Json

CALL_ID = r".{1,40}"
UNSEEN_IMAGE = "[An image was left out: this model can't see images.]"
ANY_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


def encode(model: str, request: Request, dialect: Dialect, *, openrouter: bool) -> bytes:
    marks = openrouter and request.cache_key is not None and model.lstrip("~").startswith("anthropic/")
    slot, pieces = " ".join(["chat", *sorted(dialect)]), []
    if request.system:
        pieces.append(_joined([{"role": "system", "content": request.system}], marks))
    for message in request.messages[:-1] if marks else request.messages:
        if (piece := message.wire.get(slot)) is None:
            piece = message.wire[slot] = _joined(_entries(message, dialect), False)
        pieces.append(piece)
    if marks and request.messages:
        pieces.append(_joined(_entries(request.messages[-1], dialect), True))
    head = dumped(_options(model, request, dialect, openrouter))
    return with_list(head, "messages", pieces)


def _joined(entries: list[Json], cache_mark: bool) -> bytes:
    if cache_mark and entries and (content := entries[-1]["content"]):
        blocks: list[Json] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        blocks[-1]["cache_control"] = {"type": "ephemeral"}
        entries[-1]["content"] = blocks
    return dumped(entries)[1:-1]


def _options(model: str, request: Request, dialect: Dialect, openrouter: bool) -> Json:
    options: Json = {"model": model, "stream": True}
    if "no_stream_options" not in dialect:
        options["stream_options"] = {"include_usage": True}
    if request.max_output:
        name = "max_completion_tokens" if "max_completion_tokens" in dialect else "max_tokens"
        options[name] = request.max_output
    effort = "none" if request.tools and "no_effort_with_tools" in dialect else request.effort
    if effort and "no_effort" not in dialect:
        options |= {"reasoning": {"effort": effort}} if openrouter else {"reasoning_effort": effort}
    if openrouter and request.variant == "fast":
        options["provider"] = {"sort": "throughput"}
    if request.tools:
        options["tools"] = [{"type": "function", "function": vars(tool)} for tool in request.tools]
    return options


def _entries(message: Message, dialect: Dialect) -> list[Json]:
    if message.role == "assistant":
        return _assistant(message, dialect)
    entries: list[Json] = []
    shown: list[Text | Image] = []
    for part in message.parts:
        if isinstance(part, CallResult):
            id = fitted_id(part.call, CALL_ID)
            entries.append({"role": "tool", "tool_call_id": id, "content": part.text or NO_OUTPUT})
            if part.images:  # A tool message holds only text, so its images follow as the user's.
                shown += [Text(text=f"From the {part.name} call {id}:"), *part.images]
        elif isinstance(part, Text | Image):
            shown.append(part)
    return [*entries, {"role": "user", "content": _content(shown, dialect)}] if shown else entries


def _content(parts: list[Text | Image], dialect: Dialect) -> str | list[Json]:
    """Plain text unless there is an image to show: every server takes that."""
    if "no_images" in dialect or all(isinstance(part, Text) for part in parts):
        return "\n\n".join(part.text if isinstance(part, Text) else UNSEEN_IMAGE for part in parts)
    return [{"type": "text", "text": part.text} if isinstance(part, Text) else _image(part) for part in parts]


def _image(image: Image) -> Json:
    url = f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _assistant(message: Message, dialect: Dialect) -> list[Json]:
    text = "\n\n".join(part.text for part in message.parts if isinstance(part, Text))
    calls = [_call(part) for part in message.parts if isinstance(part, Call)]
    if not text and not calls:
        return []
    entry: Json = {"role": "assistant", "content": text or None}
    if calls:
        entry["tool_calls"] = calls
        if "signature_required" in dialect:
            calls[0].setdefault("extra_content", ANY_SIGNATURE)
    for part in message.parts:
        if isinstance(part, Thinking) and part.opaque and "no_reasoning_replay" not in dialect:
            if details := part.opaque.get("details"):
                entry["reasoning_details"] = details
            elif field := part.opaque.get("field"):
                entry[field] = part.text
    if "reasoning_required" in dialect:
        entry.setdefault("reasoning_content", " ")
    return [entry]


def _call(call: Call) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    entry: Json = {"id": fitted_id(call.id, CALL_ID), "type": "function", "function": function}
    if extra := (call.opaque or {}).get("extra_content"):
        entry["extra_content"] = extra
    return entry
