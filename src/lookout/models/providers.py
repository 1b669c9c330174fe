"""The providers that this machine may call: those in the host's environment and those the user added."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from lookout.models.accounts import FIRST_LABEL, Account, checked_label
from lookout.models.endpoint import Api, Endpoint, checked_key, checked_url, trimmed_key
from lookout.models.titles import provider_title
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.vault.vault import Vault

NAME = r"[a-z0-9][a-z0-9_.-]{0,39}"


@dataclass(frozen=True, slots=True)
class Preset:
    api: Api
    base_url: str
    model: str | None = None
    """A current coding model. Only hosted services have one, and they all need a key."""


PRESETS = {
    "anthropic": Preset("anthropic", "https://api.anthropic.com", "claude-opus-5-5"),
    "openai": Preset("responses", "https://api.openai.com/v1", "gpt-6.2-sol"),
    "gemini": Preset("gemini", "https://generativelanguage.googleapis.com", "gemini-3.8-flash"),
    "openrouter": Preset("chat", "https://openrouter.ai/api/v1", "anthropic/claude-opus-5.5"),
    "ollama": Preset("chat", "http://localhost:11434/v1"),
    "lmstudio": Preset("chat", "http://localhost:1234/v1"),
    "llamacpp": Preset("chat", "http://localhost:8080/v1"),
}
VARIABLES = {
    name: (f"{name.upper()}_API_KEY", f"{name.upper()}_BASE_URL")
    for name, preset in PRESETS.items()
    if preset.model
}
PROVIDER_VARIABLES = frozenset(variable for pair in VARIABLES.values() for variable in pair)
"""Kept out of every command's environment."""

HOW_TO_ADD = (
    "Add a key in Settings or with `lookout provider add NAME`, see `lookout runtime list` for a subscription, "
    "or start the host with one of "
    f"{', '.join(key for key, _ in VARIABLES.values())} set."
)


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    api: Api
    base_url: str
    source: Literal["environment", "added"]
    has_key: bool
    problem: Refusal | None = None
    """Why its variables can't be used."""

    @property
    def service(self) -> Preset | None:
        """The hosted service that this is, whatever the user called it."""
        hosted = (preset for preset in PRESETS.values() if preset.model)
        return next((preset for preset in hosted if preset.base_url == self.base_url), None)


def _usual_api(name: str, base_url: str) -> Api:
    if (urlsplit(base_url).hostname or "").endswith("api.openai.com"):
        return "responses"
    return PRESETS[name].api if name in PRESETS and name != "openai" else "chat"


def _from_environment(name: str, environ: Mapping[str, str]) -> Provider | None:
    preset, (key_variable, url_variable) = PRESETS[name], VARIABLES[name]
    key, url = trimmed_key(environ.get(key_variable, "")), environ.get(url_variable, "").strip()
    if not key and not url:
        return None
    try:
        url = checked_url(url, preset.api, url_variable) if url else preset.base_url
        if key:
            checked_key(key, key_variable)
    except Refusal as fault:
        problem = Refusal(fault.code, fault.message, "Correct the variable, then restart the host.")
        return Provider(name, preset.api, "", "environment", bool(key), problem)
    return Provider(name, _usual_api(name, url), url, "environment", bool(key))


class Providers:
    def __init__(self, db: Database, vault: Vault, environ: Mapping[str, str]) -> None:
        self._db = db
        self._vault = vault
        self._keys = {name: trimmed_key(environ.get(key, "")) for name, (key, _) in VARIABLES.items()}
        self._given = {name: found for name in VARIABLES if (found := _from_environment(name, environ))}
        self.others: Callable[[], Mapping[str, Account]] = dict
        """The providers of another source, which share these names and have one account each."""

    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.all(), *self.others()]))

    def known(self, name: str) -> str:
        return name if name in self.others() else self.get(name).name

    def mask_keys(self) -> None:
        for name, key in self._keys.items():
            if key:
                self._vault.mask(VARIABLES[name][0], key)

    def all(self) -> dict[str, Provider]:
        """The environment's first, then the added ones, oldest first. An added one hides its namesake."""
        rows = self._db.kept.all(
            "SELECT name, api, base_url, (SELECT max(key_slot) FROM provider_accounts WHERE provider = name)"
            " FROM providers ORDER BY rowid"
        )
        return self._given | {
            name: Provider(name, api, url, "added", bool(slot)) for name, api, url, slot in rows
        }

    def get(self, name: str) -> Provider:
        providers = self.all()
        if name not in providers:
            names = self.names()
            known = f"These are set up: {', '.join(names)}." if names else "None is set up."
            shown = name if re.fullmatch(NAME, name) else "NAME"
            other = (
                f", or start the host with {VARIABLES[name][0]} set"
                if name in VARIABLES
                else f". If it is another vendor's agent, use `lookout runtime add {shown}`"
            )
            raise Refusal(
                "unknown_provider",
                f"There is no provider called {name[:60]!r}. {known}",
                f"Add it in Settings or with `lookout provider add {shown}`{other}.",
            )
        return providers[name]

    def accounts(self, name: str) -> list[Account]:
        """Oldest first. None for a provider that isn't set up; at least one for any other."""
        if other := self.others().get(name):
            return [other]
        if (provider := self.all().get(name)) is None:
            return []
        sql = "SELECT id, label, key_slot FROM provider_accounts WHERE provider = ? AND base_url = ? ORDER BY rowid"
        rows = self._db.kept.all(sql, name, provider.base_url)
        added = [Account(id, name, label, provider.api, "added", bool(slot)) for id, label, slot in rows]
        if provider.source == "added":
            return added
        id = hashlib.sha256(
            f"{name} {provider.base_url} {self._keys[name]}".encode(errors="replace")
        ).hexdigest()
        return [Account(id[:12], name, FIRST_LABEL, provider.api, "environment", provider.has_key), *added]

    async def endpoint(self, provider: Provider, account_id: str | None = None) -> Endpoint:
        """With the first account's key, unless another is named."""
        name, accounts = provider.name, self.accounts(provider.name)
        if provider.problem:
            raise provider.problem.with_traceback(None)
        account = next((each for each in accounts if account_id in (None, each.id)), None)
        if account is None:
            raise Refusal(
                "unknown_account",
                f"That account of {provider_title(name)} was just changed or removed.",
                "Try again.",
            )
        label = None if account.label == FIRST_LABEL else account.label
        endpoint = Endpoint(name, provider.api, provider.base_url, account=label)
        if account.source == "environment":
            return replace(endpoint, key=self._keys[name], key_variable=VARIABLES[name][0])
        if not account.has_key:
            return endpoint
        await self._vault.unlock()
        if (key := self._vault.get(_slot(name, account.label))) is None:
            raise Refusal(
                "key_lost",
                f"The key of {account.title} can't be read from the vault.",
                f"Enter it again in Settings or with `lookout provider add {name}{f' --account {label}' if label else ''}`.",
            )
        return replace(endpoint, key=key)

    async def draft(
        self, name: str, api: Api | None, base_url: str | None, key: str | None, label: str | None = None
    ) -> Endpoint:
        """What adding this would store. A new key alone keeps the address; an old key is never kept.
        With no label, it is the provider's first account."""
        if not re.fullmatch(NAME, name):
            raise Refusal(
                "invalid_name",
                "A provider's name is 1 to 40 lower-case letters, digits, dots, dashes or underscores.",
                f"Use a name of your own, or one of {', '.join(PRESETS)}.",
            )
        if name in self.others():
            raise Refusal("name_taken", f"A runtime is called {name}.", "Give the provider another name.")
        earlier = self.all().get(name)
        known = earlier if earlier and not earlier.problem else PRESETS.get(name)
        if base_url is not None:
            api = api or (earlier.api if earlier and name not in PRESETS else None)
            api = api or _usual_api(name, checked_url(base_url, "chat"))
            base_url = checked_url(base_url, api)
            if api in ("chat", "responses") and not urlsplit(base_url).path:
                base_url += "/v1"
        elif known:
            api, base_url = api or known.api, checked_url(known.base_url, api or known.api)
        else:
            raise Refusal(
                "base_url_needed",
                f"{name} is not one of {', '.join(PRESETS)}, so Lookout doesn't know its address.",
                f"Give its address, as in `lookout provider add {name} --base-url URL`.",
            )
        if key is not None:
            key = checked_key(key)
            await self._vault.unlock()
        elif Provider(name, api, base_url, "added", False).service:
            raise Refusal(
                "key_needed",
                f"{provider_title(name)} needs an API key.",
                f"Give one, as in `lookout provider add {name} --key-stdin`.",
            )
        if label is not None and earlier and (api, base_url) != (earlier.api, earlier.base_url):
            raise Refusal(
                "address_differs",
                f"Every account of {provider_title(name)} uses the provider's own address and wire format.",
                "Leave those out, or add the other server as a provider with a name of its own.",
            )
        return Endpoint(name, api, base_url, key, account=None if label is None else checked_label(label))

    def store(self, endpoint: Endpoint) -> None:
        name, earlier = endpoint.provider, self.all().get(endpoint.provider)
        stored = self.accounts(name) if earlier and earlier.base_url == endpoint.base_url else []
        label = endpoint.account or (stored[0].label if stored else FIRST_LABEL)
        if not (earlier and earlier.source == "environment" and label != FIRST_LABEL):
            self._db.run("INSERT OR IGNORE INTO providers (name, api, base_url) VALUES (?, '', '')", name)
            self._db.update("providers", {"name": name}, {"api": endpoint.api, "base_url": endpoint.base_url})
        self._drop_accounts("provider = ? AND base_url != ?", name, endpoint.base_url)
        slot = _slot(name, label)
        if endpoint.key:
            self._vault.put(slot, re.sub(r"\W", "_", name.upper()) + "_API_KEY", endpoint.key)
        else:
            self._vault.remove(slot)
        self._db.run("INSERT OR IGNORE INTO provider_accounts VALUES (?, ?, '', '', NULL)", name, label)
        row = {"id": new_id(), "base_url": endpoint.base_url, "key_slot": slot if endpoint.key else None}
        self._db.update("provider_accounts", {"provider": name, "label": label}, row)

    def remove(self, name: str, label: str | None = None) -> None:
        """One account; or the provider, which also goes with its last account."""
        provider, accounts = self.get(name), self.accounts(name)
        account = next((each for each in accounts if each.label == (label or "").strip().lower()), None)
        if label is not None and account is None:
            raise Refusal(
                "unknown_account",
                f"{provider_title(name)} has no account called {label[:60]!r}.",
                f"Its accounts are: {', '.join(each.label for each in accounts)}.",
            )
        if (account or provider).source == "environment":
            raise Refusal(
                "from_environment",
                f"{provider_title(name)} comes from the host's environment.",
                f"Unset {' and '.join(VARIABLES[name])}, then restart the host.",
            )
        if account and len(accounts) > 1:
            self._drop_accounts("provider = ? AND label = ?", name, account.label)
        else:
            self._drop_accounts("provider = ?", name)
            self._db.run("DELETE FROM providers WHERE name = ?", name)

    def _drop_accounts(self, condition: str, *values: object) -> None:
        for name, label in self._db.all(
            f"SELECT provider, label FROM provider_accounts WHERE {condition}", *values
        ):
            self._vault.remove(_slot(name, label))
        self._db.run(f"DELETE FROM provider_accounts WHERE {condition}", *values)


def _slot(name: str, label: str) -> str:
    return f"provider/{name}/{label}"
