"""Asks a server which models it has, and what it knows of them."""

import asyncio
import re
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

from lookout.models import failures
from lookout.models.adapter import EFFORTS, USUAL_EFFORTS
from lookout.models.endpoint import Endpoint
from lookout.models.loose import count, number, parsed, record, records, string
from lookout.models.model import ModelFailure
from lookout.models.prices import prices_from
from lookout.models.report import Listed, Report
from lookout.models.transport import Transport
from lookout.system.shapes import Json

SECONDS = 10
_PATHS = {"anthropic": "/v1/models?limit=1000", "gemini": "/v1beta/models?pageSize=1000"}
_WINDOWS = (
    "loaded_context_length max_model_len context_length context_window max_context_length max_input_tokens "
    "inputTokenLimit"
)
_PRICES = {
    "input": "prompt",
    "output": "completion",
    "cache_read": "input_cache_read",
    "cache_write": "input_cache_write",
}
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|whisper|moderation|transcribe|realtime|dall-e|nano-banana|^(babbage|davinci)|turbo-instruct"
    r"|(^|[-/])(tts|audio|image|imagen|live|sora|veo|lyria|bge|aqa)($|[-:])"
)
_OLLAMA_EFFORTS = ["none", "low", "medium", "high", "max"]


async def ask(transport: Transport, endpoint: Endpoint) -> Report:
    try:
        async with asyncio.timeout(SECONDS):
            return await _Inquiry(transport, endpoint).report()
    except TimeoutError:
        return Report(failure=failures.failure("network", endpoint, f"No answer in {SECONDS} seconds."))
    except ModelFailure as failure:
        return Report(failure=failure)


class _Inquiry:
    def __init__(self, transport: Transport, endpoint: Endpoint) -> None:
        self._transport = transport
        self._endpoint = endpoint

    async def report(self) -> Report:
        endpoint = self._endpoint
        if endpoint.is_openrouter:  # Its list is public, and so says nothing of the key.
            await self._get(f"{endpoint.base_url}/key")
        page = await self._get(endpoint.base_url + _PATHS.get(endpoint.api, "/models"))
        entries = records(page) or records(record(page).get("data")) or records(record(page).get("models"))
        models = {name: _listed(entry) for entry in entries if (name := _name(entry))}
        owners = {endpoint.provider, *(string(entry.get("owned_by")) for entry in entries)}
        window = None
        if "llamacpp" in owners:
            window = count(
                record((await self._own("/props")).get("default_generation_settings")).get("n_ctx")
            )
        elif owners & {"lmstudio", "organization_owner"}:
            models |= {
                _name(one): _listed(one) for one in records((await self._own("/api/v0/models")).get("data"))
            }
        elif owners & {"ollama", "library"}:
            loaded = {_name(one): _listed(one) for one in records((await self._own("/api/ps")).get("models"))}
            models = {
                name: replace(loaded.get(name, listed), efforts=_OLLAMA_EFFORTS)
                for name, listed in models.items()
            }
        return Report(models, window or None)

    async def _get(self, url: str) -> Any:
        """The page; None if the server has no such page."""
        async with aclosing(await self._transport.request(self._endpoint, url)) as answer:
            body = await answer.read()
        if answer.status in (200, 404, 405, 501):
            return parsed(body) if answer.status == 200 else None
        raise failures.answered(self._endpoint, answer.status, body, answer.headers)

    async def _own(self, path: str) -> Json:
        """A page of the server's own API, which a proxy in front of it may not pass on."""
        with suppress(ModelFailure):
            return record(await self._get(self._endpoint.base_url.removesuffix("/v1") + path))
        return {}


def _name(entry: Json) -> str:
    return (string(entry.get("id")) or string(entry.get("name"))).removeprefix("models/")


def _listed(entry: Json) -> Listed:
    windows = [*map(entry.get, _WINDOWS.split()), record(entry.get("meta")).get("n_ctx")]
    per_token = {name: number(record(entry.get("pricing")).get(theirs)) for name, theirs in _PRICES.items()}
    stated = {name: None if price is None else round(price * 1e6, 9) for name, price in per_token.items()}
    return Listed(
        context_tokens=next(filter(None, map(count, windows)), None),
        prices=prices_from(stated),
        efforts=_efforts(entry),
        chats=_chats(entry),
    )


def _efforts(entry: Json) -> list[str] | None:
    if isinstance(named := record(entry.get("reasoning")).get("supported_efforts"), list):
        return [effort for effort in EFFORTS if effort in named]
    if isinstance(parameters := entry.get("supported_parameters"), list):
        return USUAL_EFFORTS if "reasoning" in parameters else []
    return None


def _chats(entry: Json) -> bool:
    """Whether it is a model to work with, rather than one for embeddings, sound or pictures."""
    methods, made = (
        entry.get("supportedGenerationMethods"),
        record(entry.get("architecture")).get("output_modalities"),
    )
    return not (
        _NOT_FOR_CHAT.search(_name(entry).lower())
        or entry.get("type") in ("embeddings", "embedding", "image", "audio", "rerank", "moderation")
        or (isinstance(methods, list) and "generateContent" not in methods)
        or (isinstance(made, list) and made != ["text"])
    )
