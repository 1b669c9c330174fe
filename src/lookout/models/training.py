"""Whether a provider may train on what an account sends it. Whatever isn't known counts as may."""

import re
from dataclasses import dataclass
from typing import Literal

from lookout.models.accounts import Account
from lookout.models.endpoint import Endpoint
from lookout.models.providers import PRESETS, Providers
from lookout.store.database import Database

Basis = Literal["local", "terms", "you", "unknown"]

_NOT_BY_THEIR_TERMS = {PRESETS[name].base_url for name in ("anthropic", "openai")}
_GATEWAYS = {"anthropic", "gemini", "openrouter"}
"""A provider of such a name at a local address passes requests on. `openai` is also the usual name for any server."""
_RUNS_ELSEWHERE = re.compile(r"[:-]cloud$")
"""Ollama's name for a model that its local server sends away."""


@dataclass(frozen=True)
class Stance:
    may_train: bool
    basis: Basis


class Training:
    def __init__(self, db: Database, providers: Providers) -> None:
        self._db = db
        self._providers = providers

    def of(self, account: Account, model: str = "") -> Stance:
        off = self._db.value("SELECT off FROM training_words WHERE account = ?", account.id)
        if off is not None:
            return Stance(not off, "you")
        if provider := self._providers.all().get(account.provider) if account.api != "acp" else None:
            if provider.base_url in _NOT_BY_THEIR_TERMS:
                return Stance(False, "terms")
            passes_on = provider.name in _GATEWAYS or _RUNS_ELSEWHERE.search(model)
            if Endpoint(provider.name, provider.api, provider.base_url).is_loopback and not passes_on:
                return Stance(False, "local")
        return Stance(True, "unknown")

    def say(self, account: Account, off: bool | None) -> None:
        """The word is kept by the account's id, so another key or address doesn't inherit it."""
        if off is None:
            self._db.run("DELETE FROM training_words WHERE account = ?", account.id)
        else:
            self._db.insert("training_words", {"account": account.id, "off": off}, replace=True)
