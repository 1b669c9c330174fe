"""Turns `provider/model` into a `Model`, and keeps the user's choices about models."""

import asyncio
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from lookout.models.endpoint import Endpoint
from lookout.models.facts import Facts, ModelDetails, Overrides, gather
from lookout.models.model import Model, ModelFailure
from lookout.models.providers import HOW_TO_ADD, PRESETS, Provider, Providers
from lookout.models.report import Report
from lookout.models.served import ServedModel
from lookout.models.source import Source
from lookout.models.titles import provider_title
from lookout.models.training import Training
from lookout.models.workshop import Workshop
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks
from lookout.vault.vault import Vault

logger = logging.getLogger(__name__)
STALL_SECONDS = 300
CHOICES = {"default": "default_model", "helper": "helper_model"}
LOCAL_REPORT_SECONDS, REMOTE_REPORT_SECONDS = 60, 3600
"""How long a server's report is trusted. A local server is often restarted with another window."""


@dataclass
class _Known:
    """What has been learnt of one provider. Any change to the set-up throws it away."""

    provider: Provider
    models: dict[str, ServedModel] = field(default_factory=dict)
    endpoints: dict[str, Endpoint] = field(default_factory=dict)
    """By account."""
    report: Report | None = None
    due: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Models:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        vault: Vault,
        events: Events,
        clock: Clock,
        environ: Mapping[str, str],
        *,
        stall_seconds: float = STALL_SECONDS,
    ) -> None:
        self.providers = Providers(db, vault, environ)
        self.training = Training(db, self.providers)
        self._db = db
        self._settings = settings
        self._events = events
        self._clock = clock
        self._assumed_context = _assumed_context(environ)
        self._workshop = Workshop(stall_seconds)
        self._tasks = Tasks()
        self._warming: asyncio.Task[None] | None = None
        self._known: dict[str, _Known] = {}
        self._source: Source | None = None
        self.describe: list[Callable[[str], Json]] = []
        """Fields of a model's row in `models`."""
        self.on_change: list[Callable[[], None]] = []
        """In the transaction that adds, changes or removes a provider or an account."""

    async def start(self) -> None:
        self.providers.mask_keys()
        if apis := list(dict.fromkeys(provider.api for provider in self.providers.all().values())):
            self._warming = self._tasks.spawn(self._workshop.warm(apis))

    async def warmed(self) -> None:
        if self._warming:
            await asyncio.wait([self._warming])

    async def close(self) -> None:
        await self._tasks.close()
        await self._workshop.close()

    def add_source(self, source: Source) -> None:
        self._source, self.providers.others = source, source.accounts

    def has_providers(self) -> bool:
        return bool(self.providers.names())

    def check(self, ref: str) -> None:
        if not re.fullmatch(r"[^/\s]{1,60}/\S(.{0,298}\S)?", ref) or not ref.isprintable():
            raise Refusal(
                "invalid_model",
                f"{ref[:100]!r} is not a model's name, which is written provider/model.",
                "`lookout models` lists them.",
            )
        self.providers.known(ref.partition("/")[0])

    async def open(self, ref: str, account: str | None = None) -> Model:
        """On its provider's first account, unless `account` has the id of another."""
        if source := self._source_of(ref):
            return source.open(ref)
        served = await self._served(ref)
        if account is None:
            return served
        known = self._know(served.info.provider)
        if account not in known.endpoints:
            known.endpoints[account] = await self.providers.endpoint(known.provider, account)
        endpoint = known.endpoints[account]
        if endpoint.base_url != served.endpoint.base_url:  # The provider was replaced meanwhile.
            return await self.open(ref, account)
        return replace(served, endpoint=endpoint)

    async def details(self, ref: str) -> ModelDetails:
        source = self._source_of(ref)
        return source.details(ref) if source else (await self._served(ref)).facts.details

    def of_source(self) -> list[ModelDetails]:
        return [self._source.details(ref) for ref in self._source.listed()] if self._source else []

    def _source_of(self, ref: str) -> Source | None:
        return self._source if ref.partition("/")[0] in self.providers.others() else None

    async def listed(self) -> list[str]:
        """Every model that the providers list, asking only those that haven't been asked yet."""

        async def of(provider: str) -> list[str]:
            known = self._know(provider)
            try:
                async with known.lock:
                    report = known.report or await self._ask(known)
            except Refusal:
                return []
            return [f"{provider}/{name}" for name in report.names]

        # A gateway's hundreds come last, so that a list that is cut short still has every other provider.
        lists = await asyncio.gather(*map(of, self.providers.all()))
        lists.append(self._source.listed() if self._source else [])
        return [ref for refs in sorted(lists, key=len) for ref in refs]

    def known(self) -> list[str]:
        """The default, the models in use and those that providers have listed, with no one asked."""
        providers = self.providers.all()
        usual = [f"{name}/{each.service.model}" for name, each in providers.items() if each.service]
        used = [f"{name}/{model}" for name, known in self._known.items() for model in known.models]
        reports = {name: known.report for name, known in self._known.items() if known.report}
        lists = [[f"{name}/{model}" for model in report.names] for name, report in reports.items()]
        lists.append(self._source.listed() if self._source else [])
        listed = [ref for refs in sorted(lists, key=len) for ref in refs]
        return list(dict.fromkeys(filter(None, [self.chosen("default"), *used, *usual, *listed])))

    async def _served(self, ref: str) -> ServedModel:
        provider, _, name = ref.partition("/")
        known = self._known.get(provider)
        if known is None or name not in known.models:
            self.check(ref)
            known = self._know(provider)
            async with known.lock:
                if name not in known.models:
                    known.models[name] = await self._build(known, name)
        elif self._clock.now() > known.due:
            known.due = self._clock.now() + LOCAL_REPORT_SECONDS
            self._tasks.spawn(self._refresh(known))
        return known.models[name]

    async def default(self) -> str:
        if chosen := self.chosen("default"):
            return chosen
        if not (providers := self.providers.all()):
            if others := self.providers.others():
                return f"{next(iter(others))}/default"
            raise Refusal("no_model", "No model is set up.", HOW_TO_ADD)
        known = self._know(next(iter(providers)))
        name, service = known.provider.name, known.provider.service
        if service:
            return f"{name}/{service.model}"
        async with known.lock:
            fresh = known.report and known.report.names and self._clock.now() <= known.due
            report = known.report if known.report and fresh else await self._ask(known)
        # A gateway to a hosted service runs that service's models, whether or not it lists them.
        usual = PRESETS[name].model if name in PRESETS else None
        if usual and (usual in report.names or (not report.names and name != "openai")):
            return f"{name}/{usual}"
        if report.names:
            return f"{name}/{report.names[0]}"
        if report.failure:
            raise refusal_for(report.failure)
        raise Refusal(
            "no_model",
            f"{provider_title(name)} lists no model to use by default.",
            f"Load one there, or name it with `lookout models --default {name}/MODEL`.",
        )

    def helper(self) -> str | None:
        """The model for titles and other small jobs; None means each chat's own."""
        return self.chosen("helper")

    def chosen(self, role: str) -> str | None:
        ref: str | None = self._settings.get(CHOICES[role])
        return ref

    def choose(self, role: str, ref: str | None) -> None:
        if ref is not None:
            self.check(ref)
        self._settings.set(CHOICES[role], ref)
        self._events.changed("models")

    def overrides(self) -> dict[str, Overrides]:
        return {row["model"]: Overrides(**dict(row)) for row in self._db.all("SELECT * FROM model_overrides")}

    def override(self, ref: str, changes: Mapping[str, float | None]) -> Overrides:
        self.check(ref)
        values = dict(self.overrides().get(ref, Overrides())) | dict(changes)
        self._db.run("DELETE FROM model_overrides WHERE model = ?", ref)
        if any(value is not None for value in values.values()):
            self._db.insert("model_overrides", {"model": ref, **values})
        self._changed(ref.partition("/")[0])
        return Overrides(**values)

    async def probe(self, endpoint: Endpoint) -> Report:
        return await self._workshop.ask(endpoint)

    def add_provider(self, endpoint: Endpoint) -> None:
        self.providers.store(endpoint)
        self._changed(endpoint.provider)

    def remove_provider(self, name: str, account: str | None = None) -> None:
        self.providers.remove(name, account)
        self.provider_changed(name)

    def provider_changed(self, name: str) -> None:
        """What was chosen of a provider goes when it does."""
        if name not in self.providers.names():
            self._db.run("DELETE FROM model_overrides WHERE instr(model, ?) = 1", f"{name}/")
            for role in CHOICES:
                if (self.chosen(role) or "").startswith(f"{name}/"):
                    self.choose(role, None)
        self._changed(name)

    async def survey(self, provider: str) -> list[Facts]:
        """The models that a provider lists now, its usual one first, and those that the user has named."""
        known = self._know(provider)
        async with known.lock:
            report = await self._ask(known)
        if report.failure:
            raise refusal_for(report.failure)
        refs = [ref for ref in (*map(self.chosen, CHOICES), *self.overrides()) if ref]
        named = [ref.partition("/")[2] for ref in refs if ref.startswith(f"{provider}/")]
        service = known.provider.service
        usual = [name for name in report.names if service and name == service.model]
        return await self._facts(known, list(dict.fromkeys(usual + report.names + named)))

    def _changed(self, provider: str) -> None:
        self._db.after_commit(lambda: self._known.pop(provider, None))
        self._events.changed("models")
        for listener in self.on_change:
            listener()

    def _know(self, provider: str) -> _Known:
        if provider not in self._known:
            self._known[provider] = _Known(self.providers.get(provider))
        return self._known[provider]

    async def _build(self, known: _Known, name: str) -> ServedModel:
        endpoint = await self.providers.endpoint(known.provider)
        if known.report is None:
            await self._ask(known)
        adapter = await self._workshop.adapter(endpoint.api, endpoint.base_url, name)
        [facts] = await self._facts(known, [name])
        return ServedModel(adapter, endpoint, facts, self._clock)

    async def _refresh(self, known: _Known) -> None:
        async with known.lock:
            await self._ask(known)

    async def _ask(self, known: _Known) -> Report:
        """Ask the server afresh, and bring the open models up to date. Hold `known.lock`."""
        endpoint = await self.providers.endpoint(known.provider)
        report = await self._workshop.ask(endpoint)
        brief = report.failure or not known.provider.service
        known.due = self._clock.now() + (LOCAL_REPORT_SECONDS if brief else REMOTE_REPORT_SECONDS)
        known.report = (
            replace(known.report, failure=report.failure) if report.failure and known.report else report
        )
        if known.models:
            for model, facts in zip(
                known.models.values(), await self._facts(known, list(known.models)), strict=True
            ):
                model.facts = facts
        return report

    async def _facts(self, known: _Known, names: list[str]) -> list[Facts]:
        provider, report, overrides = known.provider, known.report or Report(), self.overrides()

        def of(name: str) -> Facts:
            own = overrides.get(f"{provider.name}/{name}") or Overrides()
            return gather(provider, name, own, report, self._assumed_context, self._clock.now())

        return await self._workshop.run(lambda: [of(name) for name in names])


def refusal_for(failure: ModelFailure) -> Refusal:
    return Refusal(failure.kind, f"{failure.message} {failure.words}".strip(), failure.next)


def _assumed_context(environ: Mapping[str, str]) -> int | None:
    given = re.sub(r"[\s_,]", "", environ.get("LOOKOUT_CONTEXT_TOKENS", ""))
    if re.fullmatch(r"[1-9][0-9]{0,8}", given):
        return int(given)
    if given:
        logger.warning(
            "LOOKOUT_CONTEXT_TOKENS is ignored: it must be a whole number of tokens, such as 32768"
        )
    return None
