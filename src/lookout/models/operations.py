"""Operations on providers and models. None of them ever shows a key."""

import asyncio
from typing import Annotated, Literal

from pydantic import Field

from lookout.models.endpoint import Api
from lookout.models.facts import ModelDetails, Overrides
from lookout.models.providers import Provider
from lookout.models.registry import CHOICES, Models, refusal_for
from lookout.operations.caller import ANYONE, ONLY_YOU, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape

Price = Annotated[float, Field(ge=0, le=1e6, description="Dollars for a million tokens.")]


class Problem(Shape):
    code: str
    message: str
    next: str

    @classmethod
    def of(cls, refusal: Refusal | None) -> "Problem | None":
        return cls(code=refusal.code, message=refusal.message, next=refusal.next) if refusal else None


class ProviderView(Shape):
    name: str
    api: Api
    base_url: str
    source: Literal["environment", "added"]
    has_key: bool
    error: Problem | None = Field(description="Why it can't be used or listed.")

    @classmethod
    def of(cls, provider: Provider, problem: Refusal | None = None) -> "ProviderView":
        fields = {name: getattr(provider, name) for name in cls.model_fields if name != "error"}
        return cls(**fields, error=Problem.of(problem or provider.problem))


class ProviderList(Shape):
    providers: list[ProviderView]


class AddProvider(Input):
    name: str = Field(
        description="anthropic, openai, gemini, openrouter, ollama, lmstudio, llamacpp, or any other name."
    )
    api: Api | None = Field(None, description="The wire format. `chat` is OpenAI's Chat Completions.")
    base_url: str | None = Field(None, max_length=2000)
    key: str | None = Field(None, repr=False)
    test: bool = Field(True, description="List its models first, and store nothing if that fails.")


class AddedProvider(ProviderView):
    models: list[str] = Field(description="What it listed, as provider/model.")


class RemoveProvider(Input):
    name: str


class Choices(Shape):
    default: str | None = Field(description="The default that you chose; null if Lookout picks.")
    helper: str | None = Field(description="The model for titles and summaries; null for each chat's own.")


class ModelList(Choices):
    default: str | None = Field(description="What a new chat runs on; null if nothing can.")
    models: list[ModelDetails]
    providers: list[ProviderView]


class ConfigureModels(Input):
    default: str | None = None
    helper: str | None = None


class ConfigureModel(Input):
    model: str
    context_tokens: int | None = Field(None, ge=1000, le=1_000_000_000)
    input_price: Price | None = None
    output_price: Price | None = None
    cache_read_price: Price | None = None
    cache_write_price: Price | None = None


class ConfiguredModel(Overrides):
    model: str


class ModelOperations:
    def __init__(self, models: Models) -> None:
        self._models = models

    @operation(ANYONE, reads=True)
    def providers(self, caller: Caller, given: Input) -> ProviderList:
        """The providers that are set up on this machine."""
        return ProviderList(providers=[ProviderView.of(one) for one in self._models.providers.all().values()])

    @operation(ONLY_YOU)
    async def add_provider(self, caller: Caller, given: AddProvider) -> Commit[AddedProvider]:
        """Add a provider, or replace the one of that name. Its key goes in the vault."""
        endpoint = await self._models.providers.draft(given.name, given.api, given.base_url, given.key)
        report = await self._models.probe(endpoint) if given.test else None
        if report and report.failure and report.failure.kind != "rate_limit":
            refusal = refusal_for(report.failure)
            check = "the key" if report.failure.kind == "sign_in" else "the address and that the server is up"
            refusal.next = f"Nothing was stored. Check {check}, or add it with `test` off."
            raise refusal

        def commit() -> AddedProvider:
            self._models.add_provider(endpoint)
            view = ProviderView.of(self._models.providers.get(given.name))
            return AddedProvider(
                **dict(view), models=[f"{given.name}/{name}" for name in (report.names if report else [])]
            )

        return commit

    @operation(ONLY_YOU)
    def remove_provider(self, caller: Caller, given: RemoveProvider) -> Done:
        """Remove a provider with its key and overrides, and its models as the default or the helper."""
        self._models.remove_provider(given.name)
        return Done()

    @operation(ANYONE, reads=True)
    async def models(self, caller: Caller, given: Input) -> ModelList:
        """Every model that can run now. A provider that can't be listed shows its error."""
        surveys = await asyncio.gather(*map(self._survey, self._models.providers.all().values()))
        try:
            default = await self._models.default()
        except Refusal:
            default = None
        return ModelList(
            default=default,
            helper=self._models.helper(),
            models=[details for _, models in surveys for details in models],
            providers=[view for view, _ in surveys],
        )

    async def _survey(self, provider: Provider) -> tuple[ProviderView, list[ModelDetails]]:
        try:
            return ProviderView.of(provider), [
                facts.details for facts in await self._models.survey(provider.name)
            ]
        except Refusal as refusal:
            return ProviderView.of(provider, refusal), []

    @operation(ONLY_YOU)
    def configure_models(self, caller: Caller, given: ConfigureModels) -> Choices:
        """Choose the default model and the helper model. A field left out keeps its value; null resets it."""
        for role, ref in given.named(*CHOICES).items():
            self._models.choose(role, ref)
        return Choices(default=self._models.chosen("default"), helper=self._models.helper())

    @operation(ONLY_YOU)
    def configure_model(self, caller: Caller, given: ConfigureModel) -> ConfiguredModel:
        """Override a model's context window or prices. A field left out keeps its value; null resets it."""
        overrides = self._models.override(given.model, given.named(*Overrides.model_fields))
        return ConfiguredModel(model=given.model, **dict(overrides))
