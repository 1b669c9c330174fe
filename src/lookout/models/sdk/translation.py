"""Our messages as pydantic-ai's, and its replies as ours. `opaque` keeps the rest of each part."""

from pydantic_ai import messages as theirs
from pydantic_core import to_jsonable_python

from lookout.models.adapter import NO_OUTPUT, fitted_id, whole_characters
from lookout.models.messages import Call, CallResult, Image, Message, Text, Thinking
from lookout.system.shapes import Json

CALL_ID = r"[A-Za-z0-9_-]{1,64}"
_KEPT = ("id", "signature", "provider_name", "provider_details")


def history(messages: list[Message], vendor: str) -> list[theirs.ModelMessage]:
    slot = f"sdk {vendor}"
    for message in messages:
        if slot not in message.wire:
            message.wire[slot] = (
                _response(message, vendor) if message.role == "assistant" else _request(message)
            )
    return [message.wire[slot] for message in messages if message.wire[slot].parts]


def _request(message: Message) -> theirs.ModelRequest:
    parts: list[theirs.ModelRequestPart] = [
        _result(part) for part in message.parts if isinstance(part, CallResult)
    ]
    shown = [part for part in message.parts if isinstance(part, Text | Image)]
    if shown:
        parts.append(
            theirs.UserPromptPart([one.text if isinstance(one, Text) else _image(one) for one in shown])
        )
    return theirs.ModelRequest(parts)


def _image(image: Image) -> theirs.BinaryContent:
    return theirs.BinaryContent(image.data, media_type=image.media_type)


def _result(result: CallResult) -> theirs.ToolReturnPart:
    text = result.text if result.text.strip() else NO_OUTPUT
    return theirs.ToolReturnPart(
        result.name,
        [text, *map(_image, result.images)] if result.images else text,
        fitted_id(result.call, CALL_ID),
        outcome="failed" if result.failed else "success",
    )


def _response(message: Message, vendor: str) -> theirs.ModelResponse:
    parts: list[theirs.ModelResponsePart] = []
    for part in message.parts:
        if isinstance(part, Image | CallResult):
            continue
        kept = part.opaque if part.opaque and part.opaque.get("provider_name") == vendor else {}
        if isinstance(part, Text):
            parts.append(theirs.TextPart(part.text, **kept))
        elif isinstance(part, Call):
            parts.append(theirs.ToolCallPart(part.name, part.arguments, fitted_id(part.id, CALL_ID), **kept))
        elif kept:  # Thinking that the vendor didn't sign would be sent as if the model had said it.
            parts.append(theirs.ThinkingPart(part.text, **kept))
    return theirs.ModelResponse(parts, provider_name=vendor)


def parts_of(response: theirs.ModelResponse) -> list[Text | Thinking | Call]:
    parts: list[Text | Thinking | Call] = []
    for part in response.parts:
        if isinstance(part, theirs.TextPart) and part.content.strip():
            parts.append(Text(text=whole_characters(part.content), opaque=_opaque(part)))
        elif isinstance(part, theirs.ThinkingPart):
            parts.append(Thinking(text=whole_characters(part.content), opaque=_opaque(part)))
        elif isinstance(part, theirs.ToolCallPart):
            written = whole_characters(part.args if isinstance(part.args, str) else part.args_as_json_str())
            parts.append(
                Call(
                    id=part.tool_call_id, name=part.tool_name, arguments=written or "{}", opaque=_opaque(part)
                )
            )
    return parts


def _opaque(part: object) -> Json | None:
    kept = {name: to_jsonable_python(value) for name in _KEPT if (value := getattr(part, name, None))}
    return kept if kept.keys() - {"provider_name"} else None
