"""Sends a Chat Completions request and reads its stream."""

from contextlib import aclosing

from lookout.models import failures
from lookout.models.chat.dialect import Dialect, complained_of
from lookout.models.chat.reply import Assembly
from lookout.models.chat.request import encode
from lookout.models.endpoint import Endpoint
from lookout.models.loose import records
from lookout.models.messages import Reply, Request
from lookout.models.model import FailureKind, ModelFailure, OnDelta
from lookout.models.sse import DONE, EventReader
from lookout.models.transport import Answer, Transport
from lookout.system.shapes import Json

FAILED_FINISHES: dict[str, FailureKind] = {
    "error": "overload",
    "network_error": "overload",
    "insufficient_system_resource": "overload",
    "malformed_function_call": "overload",
    "model_context_window_exceeded": "overflow",
}


class ChatAdapter:
    def __init__(self, transport: Transport, model: str) -> None:
        self._transport = transport
        self._model = model
        self._dialect: Dialect = frozenset()

    async def respond(self, endpoint: Endpoint, request: Request, on_delta: OnDelta) -> Reply:
        dialect, url = self._dialect, f"{endpoint.base_url}/chat/completions"
        body = encode(self._model, request, dialect, openrouter=endpoint.is_openrouter)
        while True:
            async with aclosing(await self._transport.request(endpoint, url, body)) as answer:
                if answer.status == 200:
                    self._dialect |= dialect
                    return await _read(answer, Assembly(on_delta))
                failure = failures.answered(endpoint, answer.status, await answer.read(), answer.headers)
            quirk = complained_of(failure.words) if failure.kind in ("rejected", "overload") else None
            if quirk is None:
                raise failure
            dialect |= {quirk}
            refused, body = body, encode(self._model, request, dialect, openrouter=endpoint.is_openrouter)
            if body == refused:
                raise failure


async def _read(answer: Answer, assembly: Assembly) -> Reply:
    reader, done = EventReader(), False
    try:
        async for chunk in answer.chunks:
            if done := _take(reader.feed(chunk), answer, assembly):
                await answer.drain()
                break
    except ModelFailure as failure:
        # Once the reply has its finish reason, a lost connection costs only the token counts.
        if not assembly.finish or failure.kind not in ("network", "stalled"):
            raise
    done = done or _take(reader.finish(), answer, assembly)
    if kind := FAILED_FINISHES.get(assembly.finish.rpartition(" ")[2]):
        raise failures.failure(kind, answer.endpoint, f"It finished with {assembly.finish}.", answer.headers)
    if done or assembly.finish:
        return assembly.reply(answer.headers)
    if reader.other().startswith(b"<"):  # A web page answers every path with 200.
        raise failures.answered(answer.endpoint, 404, reader.other(), answer.headers)
    raise answer.cut_short()


def _take(events: list[Json], answer: Answer, assembly: Assembly) -> bool:
    """Whether these events end the stream."""
    for event in events:
        if event is DONE:
            return True
        for holder in (event, *records(event.get("choices"))):
            if failures.is_error(holder):
                raise failures.answered(answer.endpoint, 200, holder, answer.headers)
        assembly.add(event)
    return False
