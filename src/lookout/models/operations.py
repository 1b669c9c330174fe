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
from lookout.operations.paging import Paged, Partial
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time

Price = Annotated[float, Field(ge=0, le=1e6, description="Dollars for a million tokens.")]


class Problem(Shape):
    code: str
    message: str
    next: str

    @classmethod
    def of(cls, refusal: Refusal | None) -> "Problem | None":
        return cls(code=refusal.code, message=refusal.message, next=refusal.next) if refusal else None


class AccountView(Shape):
    label: str
    source: Literal["environment", "added"]
    has_key: bool


class ProviderView(Shape):
    name: str
    api: Api
    base_url: str
    source: Literal["environment", "added"]
    has_key: bool
    accounts: list[AccountView]
    error: Problem | None = Field(description="Why it can't be used or listed.")


class ProviderList(Shape):
    providers: list[ProviderView]


class AddProvider(Input):
    name: str = Field(
        description="anthropic, openai, gemini, openrouter, ollama, lmstudio, llamacpp, or any other name."
    )
    api: Api | None = Field(None, description="The wire format. `chat` is OpenAI's Chat Completions.")
    base_url: str | None = Field(None, max_length=2000)
    key: str | None = Field(None, repr=False)
    account: str | None = Field(
        None,
        max_length=100,
        description="A label, such as `work`. The key is then one more account of the provider.",
    )
    test: bool = Field(True, description="List its models first, and store nothing if that fails.")


class AddedProvider(ProviderView):
    models: list[str] = Field(description="What it listed, as provider/model.")


class RemoveProvider(Input):
    name: str
    account: str | None = Field(None, description="Only the account with this label.")


class Choices(Shape):
    default: str | None = Field(description="The default that you chose; null if Lookout picks.")
    helper: str | None = Field(description="The model for titles and memories; null for each chat's own.")


class ListedModel(ModelDetails):
    plan_state: Literal["open", "spent"] = Field(
        "open", description="`spent` when no account can run it now."
    )
    plan_left: float | None = Field(
        None, description="Percent, on its best account. Null with no plan to measure."
    )
    resets_at: Time | None = Field(None, description="When a spent plan opens again, if that is known.")
    billing: Literal["plan", "per_token", "unmetered"] = Field(
        "unmetered",
        description="`plan` on an account that reports a plan's windows; `unmetered` with no key.",
    )


class ListModels(Paged):
    query: str = Field("", description="Only the models whose `provider/model` has these letters.")


class ModelList(Choices, Partial):
    default: str | None = Field(description="What a new chat runs on; null if nothing can.")
    default_chosen: bool = Field(description="Whether you chose the default. If not, it is Lookout's pick.")
    models: list[ListedModel]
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
        return ProviderList(providers=[self._view(one) for one in self._models.providers.all().values()])

    @operation(ONLY_YOU)
    async def add_provider(self, caller: Caller, given: AddProvider) -> Commit[AddedProvider]:
        """Add a provider or one more account of it, or replace the one of that name. Its key goes in the vault."""
        endpoint = await self._models.providers.draft(
            given.name, given.api, given.base_url, given.key, given.account
        )
        report = await self._models.probe(endpoint) if given.test else None
        if report and report.failure and report.failure.kind not in ("rate_limit", "spent"):
            refusal = refusal_for(report.failure)
            check = "the key" if report.failure.kind == "sign_in" else "the address and that the server is up"
            refusal.next = f"Nothing was stored. Check {check}, or add it with `test` off."
            raise refusal

        def commit() -> AddedProvider:
            self._models.add_provider(endpoint)
            view = self._view(self._models.providers.get(given.name))
            return AddedProvider(
                **dict(view), models=[f"{given.name}/{name}" for name in (report.names if report else [])]
            )

        return commit

    @operation(ONLY_YOU)
    def remove_provider(self, caller: Caller, given: RemoveProvider) -> Done:
        """Remove one account; or a provider with its keys and overrides, and its models as the default or the
        helper."""
        self._models.remove_provider(given.name, given.account)
        return Done()

    @operation(ANYONE, reads=True)
    async def models(self, caller: Caller, given: ListModels) -> ModelList:
        """Every model, with its effort levels and how its plan stands. A provider that can't be listed shows its error."""
        surveys = await asyncio.gather(*map(self._survey, self._models.providers.all().values()))
        try:
            default = await self._models.default()
        except Refusal:
            default = None
        served = [details for _, models in surveys for details in models]
        query = given.query.lower()
        found = [each for each in (*self._models.of_source(), *served) if query in each.model.lower()]
        return ModelList(
            default=default,
            default_chosen=self._models.chosen("default") is not None,
            helper=self._models.helper(),
            models=[self._listed(details) for details in given.page(found)],
            more=given.leaves(found),
            providers=[view for view, _ in surveys],
        )

    async def _survey(self, provider: Provider) -> tuple[ProviderView, list[ModelDetails]]:
        try:
            return self._view(provider), [facts.details for facts in await self._models.survey(provider.name)]
        except Refusal as refusal:
            return self._view(provider, refusal), []

    def _view(self, provider: Provider, problem: Refusal | None = None) -> ProviderView:
        accounts = self._models.providers.accounts(provider.name)
        return ProviderView(
            **{name: getattr(provider, name) for name in ("name", "api", "base_url", "source", "has_key")},
            accounts=[
                AccountView(label=each.label, source=each.source, has_key=each.has_key) for each in accounts
            ],
            error=Problem.of(problem or provider.problem),
        )

    def _listed(self, details: ModelDetails) -> ListedModel:
        fields = dict(details)
        for describe in self._models.describe:
            fields |= describe(details.model)
        return ListedModel(**fields)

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
