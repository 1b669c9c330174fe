"""Anthropic's Messages API."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2
import orjson
from anthropic import AsyncAnthropic, NotGiven, Omit
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
from pydantic_ai.profiles.anthropic import anthropic_model_profile
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.tools import ToolDefinition

from lookout.models.adapter import USUAL_EFFORTS
from lookout.models.loose import record, string
from lookout.models.messages import Request
from lookout.models.sdk.vendors import NO_KEY
from lookout.system.shapes import Json

HISTORY = "messages"


class _Client(AsyncAnthropic):
    async def post(self, path: str, **given: Any) -> Any:
        """The SDK copies a body value by value before it encodes it. One that is plain JSON needs no copy."""
        body = given.get("body")
        if isinstance(body, dict) and not given.get("options", {}).get("extra_json"):
            with suppress(orjson.JSONEncodeError):
                plain = {key: value for key, value in body.items() if not isinstance(value, NotGiven | Omit)}
                given |= {"body": None, "content": orjson.dumps(plain)}
        return await super().post(path, **given)


class _Model(AnthropicModel):
    _fitted: tuple[list[ToolDefinition], list[ToolDefinition]] = ([], [])

    def customize_request_parameters(self, parameters: ModelRequestParameters) -> ModelRequestParameters:
        """It copies and walks every tool's schema, so the last answer is kept. We send nothing else that it fits."""
        if parameters.function_tools != self._fitted[0]:
            fitted = super().customize_request_parameters(parameters)
            self._fitted = parameters.function_tools, fitted.function_tools
        return replace(parameters, function_tools=self._fitted[1])


def build(name: str, base_url: str, client: httpx2.AsyncClient) -> AnthropicModel:
    sdk = _Client(api_key=NO_KEY, base_url=base_url, http_client=client, max_retries=0)
    _ = sdk.beta.messages  # Imported on first use.
    return _Model(name, provider=AnthropicProvider(anthropic_client=sdk))


def efforts(name: str) -> list[str]:
    profile = anthropic_model_profile(name) or {}
    if not profile.get("anthropic_supports_effort"):  # There, an effort is a budget for thinking.
        return [] if name.startswith(("claude-3-5", "claude-3-haiku", "claude-3-opus")) else USUAL_EFFORTS
    return USUAL_EFFORTS + [
        top for top in ("xhigh", "max") if profile.get(f"anthropic_supports_{top}_effort")
    ]


def settings(name: str, request: Request) -> AnthropicModelSettings:
    chosen = AnthropicModelSettings()
    if not request.effort and (anthropic_model_profile(name) or {}).get(
        "anthropic_supports_adaptive_thinking"
    ):
        chosen["thinking"] = True
    if request.cache_key:
        # Marks on blocks, unlike the newer top-level one, also pass through gateways.
        chosen["anthropic_cache_instructions"] = True
        chosen["anthropic_cache_tool_definitions"] = True
        chosen["anthropic_cache_messages"] = True
    if request.variant == "fast":
        chosen["anthropic_speed"] = "fast"
    return chosen


def is_the_models(item: Json) -> bool:
    return item.get("role") == "assistant"


def ending(event: Json) -> str | None:
    if event.get("type") == "message_delta":
        return string(record(event.get("delta")).get("stop_reason")) or None
    return "end_turn" if event.get("type") == "message_stop" else None
