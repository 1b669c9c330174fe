"""Google's Gemini API, which caches prompts by itself."""

import httpx2
from pydantic_ai.models.google import GoogleModel, GoogleModelSettings
from pydantic_ai.profiles.google import google_model_profile
from pydantic_ai.providers.google import GoogleProvider

from lookout.models.adapter import EFFORTS, USUAL_EFFORTS
from lookout.models.loose import record, records, string
from lookout.models.messages import Request
from lookout.models.sdk.vendors import NO_KEY
from lookout.system.shapes import Json

HISTORY = "contents"


def build(name: str, base_url: str, client: httpx2.AsyncClient) -> GoogleModel:
    return GoogleModel(name, provider=GoogleProvider(api_key=NO_KEY, base_url=base_url, http_client=client))


def efforts(name: str) -> list[str]:
    profile = google_model_profile(name) or {}
    if not profile.get("supports_thinking"):
        return []
    if isinstance(levels := profile.get("google_thinking_levels"), frozenset):
        return [effort for effort in EFFORTS if effort.upper() in levels]
    return ["minimal", *USUAL_EFFORTS]


def settings(name: str, request: Request) -> GoogleModelSettings:
    return (
        GoogleModelSettings(service_tier="priority") if request.variant == "fast" else GoogleModelSettings()
    )


def is_the_models(item: Json) -> bool:
    return item.get("role") == "model"


def ending(event: Json) -> str | None:
    if record(event.get("promptFeedback")).get("blockReason"):
        return "safety"
    return (
        next((string(one.get("finishReason")).lower() for one in records(event.get("candidates"))), "")
        or None
    )
