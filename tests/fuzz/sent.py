"""What other programs send."""

import asyncio
import json
import time
from types import SimpleNamespace

from lookout.chats.context import parse_arguments
from lookout.host.listener import _request
from lookout.models import failures
from lookout.models.chat.adapter import _read
from lookout.models.chat.reply import Assembly
from lookout.models.endpoint import Endpoint
from lookout.models.model import ModelFailure
from lookout.routines.signatures import Keys, verified_id
from lookout.system.home import PROTOCOL
from lookout.system.shapes import rfc3339
from lookout.usage.signals import windows_in
from tests.fuzz.harness import finished, parser, storable

ENDPOINT = Endpoint("local", "chat", "http://127.0.0.1/v1")
CALL = {
    "index": 0,
    "id": "c1",
    "function": {"name": "Bash", "arguments": '{"comm'},
    "extra_content": {"a": "b"},
}
USAGE = {
    "prompt_tokens": 9,
    "completion_tokens": 2,
    "prompt_tokens_details": {"cached_tokens": 4},
    "cost": 0.1,
}
THOUGHT = {
    "reasoning": "Hm",
    "reasoning_details": [{"type": "reasoning.text", "text": "Hm", "signature": "s"}],
}


def events(*deltas):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": USAGE})
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


def sound_failure(failure):
    storable([failure.message, failure.words, rfc3339(time.time() + (failure.retry_after or 0))])
    return failure.kind, failure.words


def reply_to(pieces):
    async def chunks():
        for piece in pieces:
            yield piece

    async def drain():
        pass

    answer = SimpleNamespace(endpoint=ENDPOINT, headers={}, chunks=chunks(), drain=drain)
    answer.cut_short = lambda: failures.failure("network", ENDPOINT)
    try:
        reply = finished(_read(answer, Assembly(lambda kind, text: kind == "arguments" or storable(text))))
    except ModelFailure as failure:
        return sound_failure(failure)
    storable(reply.parts)
    assert reply.usage.tokens < 2**53
    return repr(reply)


@parser(
    events(THOUGHT, THOUGHT, {"content": "Hé"}, {"content": [{"text": "llo"}]}),
    events({"tool_calls": [CALL]}, {"tool_calls": [{"index": 0, "function": {"arguments": 'and": "ls"}'}}]}),
    json.dumps({"choices": [{"message": {"content": "Hi", "tool_calls": [CALL]}}], "usage": USAGE}),
    ': ping\r\nevent: x\r\ndata: {"choices":\r\ndata: []}\r\n\r\nerror: {"code": 429, "message": "Try again in 2s"}\n',
)
def streams(data):
    """It reads the same wherever the bytes are cut."""
    size = len(data) // 9 + 1
    assert reply_to([data]) == reply_to(data[at : at + size] for at in range(0, len(data), size))


@parser(
    'retry-after: 20\nretry-after-ms: 5\n\n{"error": {"type": "rate_limit_error", "message": "Retry in 1.5s."}}',
    "x-ratelimit-limit-tokens: 9\nx-ratelimit-remaining-tokens: 0\nx-ratelimit-reset-tokens: 6m0s\n\n<p>Slow down</p>",
    "x-codex-primary-used-percent: 100\nx-codex-primary-window-minutes: 300\nx-codex-primary-reset-at: 1900000000\n\n"
    '{"error": {"type": "usage_limit_reached", "resets_in_seconds": 9}}',
    'retry-after: Wed, 21 Oct 2015 07:28:00 GMT\n\n[{"error": {"details": [{"retryDelay": "7s"}]}}]',
    "anthropic-ratelimit-unified-5h-status: rejected\nanthropic-ratelimit-unified-5h-reset: 2030-01-01T00:00:00Z\n\n",
)
def provider_errors(data):
    head, _, body = data.partition(b"\n\n")
    for status in (400, 429, 503):
        sound_failure(failures.answered(ENDPOINT, status, body, headers_in(head)))
    for window in windows_in(headers_in(head), "model", time.time()):
        storable([window.name, rfc3339(window.resets_at or 0)])


def headers_in(head):
    return dict(line.partition(": ")[::2] for line in head.decode("latin-1").split("\n"))


@parser('{"path": "a.txt", "edits": [{"old": "a\\nb", "new": "é"}], "limit": 2.5}')
def tool_arguments(data):
    try:
        arguments = parse_arguments(data.decode(errors="replace"))
    except ValueError:
        return
    storable(arguments)


@parser(json.dumps({"protocol": PROTOCOL, "operation": "check", "input": {"chat": "abc", "wait": 1}}))
def socket_lines(data):
    reader = asyncio.StreamReader(loop=SimpleNamespace(get_debug=bool))
    reader.feed_data(data + b"\n")
    storable(finished(_request(reader))[0])


@parser(
    "webhook-id: a\nwebhook-timestamp: 100\nwebhook-signature: v1,AAAA v1a,AAAA v2a,AAAA",
    "x-github-delivery: a\nx-hub-signature-256: sha256=00",
)
def webhook_headers(data):
    verified_id(headers_in(data), b"{}", Keys("id", ("whsec_AAAA",), "whpk_" + "B" * 43 + "="), 100)
    raise AssertionError("It passed without a signature.")
