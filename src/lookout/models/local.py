"""Finding the model servers that run on this machine. Lookout looks only when it is asked to."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping

from pydantic import Field

from lookout.models.titles import provider_title
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.checkup import Finding
from lookout.operations.definition import Input, operation
from lookout.system.shapes import Shape

VARIABLE = "LOOKOUT_LOCAL_SERVERS"
"""Where to look instead, as `name=URL` with commas between. Empty means nowhere."""
_USUAL = (
    "ollama=http://127.0.0.1:11434/v1,lmstudio=http://127.0.0.1:1234/v1,llamacpp=http://127.0.0.1:8080/v1"
)
_PATIENCE = 2
_LARGEST_LIST = 1 << 20


class LocalServer(Shape):
    name: str = Field(description="With `baseUrl`, what to give `add_provider`.")
    title: str
    base_url: str
    models: list[str]
    added: bool = Field(description="It is a provider already.")


class LocalServers(Shape):
    servers: list[LocalServer]


class LocalOperations:
    def __init__(self, environ: Mapping[str, str], in_use: Callable[[], Iterable[str]]) -> None:
        """`in_use` gives the addresses of the providers."""
        pairs = (each.strip().partition("=") for each in environ.get(VARIABLE, _USUAL).split(","))
        self._places = {name: url.rstrip("/") for name, _, url in pairs if url}
        self._in_use = in_use

    @operation(YOU_AND_APPS, reads=True)
    async def find_local_servers(self, caller: Caller, given: Input) -> LocalServers:
        """Look for Ollama, LM Studio and llama.cpp at their usual ports on this machine."""
        return LocalServers(servers=await self._find())

    async def check(self, caller: Caller) -> AsyncIterator[Finding]:
        for server in await self._find():
            if not server.added:
                yield Finding(
                    name=server.title,
                    state="ok",
                    message=f"It runs at {server.base_url}, and is not a provider yet.",
                    next=f"`lookout provider add {server.name} --base-url {server.base_url}` adds it.",
                )

    async def _find(self) -> list[LocalServer]:
        found = await asyncio.gather(*(asyncio.to_thread(_models_at, url) for url in self._places.values()))
        in_use = {_same_place(url) for url in self._in_use()}
        return [
            LocalServer(
                name=name,
                title=provider_title(name),
                base_url=url,
                models=models,
                added=_same_place(url) in in_use,
            )
            for (name, url), models in zip(self._places.items(), found, strict=True)
            if models is not None
        ]


def _same_place(url: str) -> str:
    return url.rstrip("/").replace("//localhost", "//127.0.0.1")


def _models_at(url: str) -> list[str] | None:
    """None unless what listens there lists models: other programs use these ports too."""
    import httpx2

    body, deadline = b"", time.monotonic() + _PATIENCE * 2
    try:
        with httpx2.stream("GET", f"{url}/models", timeout=_PATIENCE, trust_env=False) as response:
            for chunk in response.raise_for_status().iter_bytes():
                body += chunk
                if len(body) > _LARGEST_LIST or time.monotonic() > deadline:
                    return None
        return [str(model["id"]) for model in json.loads(body)["data"] or ()]
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, KeyError, TypeError):
        return None
