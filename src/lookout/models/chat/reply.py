"""Puts a reply together from a stream's chunks, or from one whole answer."""

import json
from dataclasses import dataclass, field

from lookout.models.adapter import storable, whole_characters
from lookout.models.loose import count, number, parsed, record, records, string
from lookout.models.messages import Call, Reply, Stop, Text, Thinking, Usage
from lookout.models.model import OnDelta
from lookout.system.shapes import Json

REASONING_FIELDS = ("reasoning_content", "reasoning", "reasoning_text")
STOPS: dict[str, Stop] = {"length": "length", "max_tokens": "length", "content_filter": "refusal"}


@dataclass
class _Call:
    id: str
    index: object
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: object = None


class Assembly:
    def __init__(self, on_delta: OnDelta) -> None:
        self.finish = ""
        """The finish reason; empty until the server gives one."""
        self._on_delta = on_delta
        self._text: list[str] = []
        self._thinking: list[str] = []
        self._thinking_field = ""
        self._details: list[Json] = []
        self._calls: list[_Call] = []
        self._usage: Json = {}
        self._refused = False

    def add(self, chunk: Json) -> None:
        choice = next(iter(records(chunk.get("choices"))), {})
        self._usage = record(chunk.get("usage")) or record(choice.get("usage")) or self._usage
        self.finish = string(choice.get("finish_reason")).lower() or self.finish
        delta = record(choice.get("delta"))
        if "delta" not in choice and (delta := record(choice.get("message"))):
            self.finish = self.finish or "stop"
        self._add_reasoning(delta)
        content = delta.get("content")
        self._refused = self._refused or bool(delta.get("refusal"))
        pieces = [content, delta.get("refusal"), *(block.get("text") for block in records(content))]
        if text := "".join(map(string, pieces)):
            self._text.append(text)
            self._on_delta("text", whole_characters(text))
        for fragment in records(delta.get("tool_calls")):
            self._add_call(fragment)

    def _add_reasoning(self, delta: Json) -> None:
        # Some servers send the same text under two names.
        if name := next((name for name in REASONING_FIELDS if string(delta.get(name))), None):
            self._thinking_field = self._thinking_field or name
            self._thinking.append(delta[name])
            self._on_delta("thinking", whole_characters(delta[name]))
        for detail in records(delta.get("reasoning_details")):
            last = self._details[-1] if self._details else {}
            prose = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(string(detail.get("type")))
            same_block = all(last.get(key) == detail.get(key) for key in ("type", "index"))
            if prose and same_block and not last.get("signature"):
                whole = string(last.get(prose)) + string(detail.get(prose))
                last |= {key: value for key, value in detail.items() if value} | {prose: whole}
            else:
                self._details.append(detail)

    def _add_call(self, fragment: Json) -> None:
        function = record(fragment.get("function"))
        id, name, index = string(fragment.get("id")), string(function.get("name")), fragment.get("index")
        call = self._continued(id, name, index, function.get("arguments"))
        if call is None:
            self._calls.append(call := _Call(id, index))
        call.id, call.name = call.id or id, call.name or name
        call.extra = fragment.get("extra_content") or call.extra
        if (arguments := function.get("arguments")) is not None:
            call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
            self._on_delta("arguments", call.arguments[-1])

    def _continued(self, id: str, name: str, index: object, arguments: object) -> _Call | None:
        """The call that a fragment belongs to. `index` may be missing or always 0, and `id` missing,
        repeated on every fragment, or the same for every call."""
        candidates = [call for call in reversed(self._calls) if index is None or call.index == index]
        call = next((call for call in candidates if not id or call.id in (id, "")), None)
        if call is None:
            return None if name else next(iter(candidates), None)
        begins_another = name and call.name and (name != call.name or arguments)
        return None if begins_another and isinstance(parsed("".join(call.arguments)), dict) else call

    def reply(self, headers: dict[str, str]) -> Reply:
        parts: list[Text | Thinking | Call] = []
        if self._thinking or self._details:
            opaque: Json = {"details": self._details} if self._details else {"field": self._thinking_field}
            parts.append(Thinking(text=whole_characters("".join(self._thinking)), opaque=storable(opaque)))
        if (text := whole_characters("".join(self._text))).strip():
            parts.append(Text(text=text))
        for call in self._calls:
            arguments = whole_characters("".join(call.arguments))
            if call.name or arguments:
                extra = storable({"extra_content": call.extra}) if call.extra else None
                id, name = whole_characters(call.id), whole_characters(call.name)
                parts.append(Call(id=id, name=name, arguments=arguments or "{}", opaque=extra))
        stop = "refusal" if self._refused else STOPS.get(self.finish, "end")
        return Reply(parts, stop, _usage(self._usage), headers)


def _usage(usage: Json) -> Usage:
    details = record(usage.get("prompt_tokens_details"))
    read = count(
        details.get("cached_tokens") or usage.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    )
    written, prompt = count(details.get("cache_write_tokens")), count(usage.get("prompt_tokens"))
    # Gemini and xAI count thinking in the total alone.
    output = max(count(usage.get("completion_tokens")), count(usage.get("total_tokens")) - prompt)
    fresh, cost = max(prompt - read - written, 0), number(usage.get("cost"))
    if cost is not None and usage.get("is_byok"):
        cost += number(record(usage.get("cost_details")).get("upstream_inference_cost")) or 0
    return Usage(input=fresh, cache_read=read, cache_write=written, output=output, dollars=cost)
