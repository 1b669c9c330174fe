"""Runs one request through `pydantic_ai.direct`."""

import logging
from dataclasses import replace
from typing import cast

import httpx2
from pydantic_ai import messages as theirs
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings, ThinkingLevel
from pydantic_ai.tools import ToolDefinition

from lookout.models import failures
from lookout.models.adapter import whole_characters
from lookout.models.endpoint import Api, Endpoint
from lookout.models.messages import Reply, Request, Stop, Usage
from lookout.models.model import FailureKind, OnDelta
from lookout.models.sdk.relay import EXCHANGE, Exchange, Relay
from lookout.models.sdk.splicing import Splice
from lookout.models.sdk.translation import history, parts_of
from lookout.models.sdk.vendors import vendor_for
from lookout.models.transport import Transport

logger = logging.getLogger(__name__)
_REFUSALS = ("refusal", "content_filter", "safety", "recitation", "blocklist", "prohibited_content", "spii")
STOPS: dict[str, Stop] = {"max_tokens": "length", "max_output_tokens": "length"}
STOPS |= dict.fromkeys(_REFUSALS, "refusal")
FAILED_ENDINGS: dict[str, FailureKind] = {
    "model_context_window_exceeded": "overflow",
    "malformed_function_call": "overload",
    "unexpected_tool_call": "overload",
}


class SdkAdapter:
    """Slow to make: do that off the event loop."""

    def __init__(self, transport: Transport, api: Api, base_url: str, model: str) -> None:
        self._name = model
        self._vendor = vendor_for(api)
        client = httpx2.AsyncClient(transport=Relay(transport), timeout=3600)
        self._model = self._vendor.build(model, base_url, client)

    async def respond(self, endpoint: Endpoint, request: Request, on_delta: OnDelta) -> Reply:
        splice = Splice(request.messages, self._vendor, self._name)
        exchange = Exchange(endpoint, self._vendor.ending, splice)
        token = EXCHANGE.set(exchange)
        try:
            response = await self._stream(replace(request, messages=splice.tail), on_delta)
        except Exception as error:
            if exchange.failure is None and exchange.ending not in FAILED_ENDINGS:
                logger.warning("The SDK failed on a request to %s", endpoint.provider, exc_info=True)
                kind: FailureKind = "overload" if exchange.answer else "rejected"
                raise failures.failure(kind, endpoint, f"{type(error).__name__}: {error}") from error
            response = theirs.ModelResponse([])
        finally:
            EXCHANGE.reset(token)
            await exchange.aclose()
        if exchange.failure:
            raise exchange.failure
        headers, ending = exchange.answer.headers if exchange.answer else {}, exchange.ending or ""
        if ending in FAILED_ENDINGS:
            raise failures.failure(FAILED_ENDINGS[ending], endpoint, f"It finished with {ending}.", headers)
        counts = response.usage
        read, written = counts.cache_read_tokens, counts.cache_write_tokens
        fresh = max(counts.input_tokens - read - written, 0)
        usage = Usage(input=fresh, cache_read=read, cache_write=written, output=counts.output_tokens)
        return Reply(parts_of(response), STOPS.get(ending, "end"), usage, headers)

    async def _stream(self, request: Request, on_delta: OnDelta) -> theirs.ModelResponse:
        parameters = ModelRequestParameters(
            instruction_parts=[theirs.InstructionPart(request.system)] if request.system else None,
            function_tools=[
                ToolDefinition(
                    name=tool.name,
                    description=tool.description,
                    parameters_json_schema=tool.parameters,
                    strict=False,
                )
                for tool in request.tools
            ],
        )
        async with model_request_stream(
            self._model,
            history(request.messages, self._model.system),
            model_settings=self._settings(request),
            model_request_parameters=parameters,
            instrument=False,
        ) as stream:
            async for event in stream:
                _tell(event, on_delta)
            return stream.get()

    def _settings(self, request: Request) -> ModelSettings:
        # Left to itself, the library edits the system prompt once any text looks like one of its own
        # tags. In the middle of an epoch that would void the cache and all signed thinking.
        settings = ModelSettings(framing_announcement="never", thinking_summary=True)
        if request.effort:
            settings["thinking"] = request.effort != "none" and cast(ThinkingLevel, request.effort)
        if request.max_output:
            settings["max_tokens"] = request.max_output
        return settings | self._vendor.settings(self._name, request)


def _tell(event: object, on_delta: OnDelta) -> None:
    match event:
        case (
            theirs.PartStartEvent(part=theirs.TextPart(content=text))
            | theirs.PartDeltaEvent(delta=theirs.TextPartDelta(content_delta=text))
        ) if text:
            on_delta("text", whole_characters(text))
        case (
            theirs.PartStartEvent(part=theirs.ThinkingPart(content=thought))
            | theirs.PartDeltaEvent(delta=theirs.ThinkingPartDelta(content_delta=str(thought)))
        ) if thought:
            on_delta("thinking", whole_characters(thought))
        case (
            theirs.PartStartEvent(part=theirs.ToolCallPart(args=arguments))
            | theirs.PartDeltaEvent(delta=theirs.ToolCallPartDelta(args_delta=arguments))
        ) if arguments:
            on_delta("arguments", str(arguments))
