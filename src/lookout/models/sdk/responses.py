"""OpenAI's Responses API. Nothing is stored at OpenAI: reasoning comes back encrypted, and is replayed."""

import re

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
from pydantic_ai.providers.openai import OpenAIProvider

from lookout.models.adapter import EFFORTS, USUAL_EFFORTS
from lookout.models.loose import record, string
from lookout.models.messages import Request
from lookout.models.sdk.vendors import NO_KEY
from lookout.system.shapes import Json

HISTORY = "input"
_NEVER_REASONS = re.compile(r"(ft:)?(gpt-[34]|chatgpt)|.*-chat")


def build(name: str, base_url: str, client: httpx2.AsyncClient) -> OpenAIResponsesModel:
    sdk = AsyncOpenAI(api_key=NO_KEY, base_url=base_url, http_client=client, max_retries=0)
    _ = sdk.responses  # Imported on first use.
    # A model newer than the library's profiles is taken to reason, or its reasoning would be lost.
    reasons = OpenAIModelProfile(supports_thinking=True, openai_supports_encrypted_reasoning_content=True)
    profile = reasons if efforts(name) else None
    return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=sdk), profile=profile)


def efforts(name: str) -> list[str]:
    profile = OpenAIProvider.model_profile(name) or openai_model_profile(name)
    if not profile.get("openai_supports_reasoning"):
        return [] if _NEVER_REASONS.match(name) else USUAL_EFFORTS
    if isinstance(named := profile.get("openai_reasoning_efforts"), frozenset):
        return [effort for effort in EFFORTS if effort in named]
    has = {
        "none": profile.get("openai_supports_reasoning_effort_none"),
        "minimal": re.match(r"gpt-5($|-)", name),
        "xhigh": re.match(r"gpt-(5\.[2-9]|[6-9])", name),
        "max": profile.get("openai_responses_supports_max_reasoning_effort"),
    }
    return [effort for effort in EFFORTS if has.get(effort, True)]


def settings(name: str, request: Request) -> OpenAIResponsesModelSettings:
    chosen = OpenAIResponsesModelSettings(openai_store=False)
    if request.cache_key:
        chosen["openai_prompt_cache_key"] = request.cache_key[:64]
    if request.variant == "fast":
        chosen["service_tier"] = "priority"
    return chosen


def is_the_models(item: Json) -> bool:
    return item.get("role") == "assistant" or item.get("type") in ("reasoning", "function_call")


def ending(event: Json) -> str | None:
    if event.get("type") not in ("response.completed", "response.incomplete"):
        return None
    return (
        string(record(record(event.get("response")).get("incomplete_details")).get("reason")) or "completed"
    )
