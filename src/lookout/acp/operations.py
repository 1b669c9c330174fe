"""Operations on runtimes. None of them reads or shows a vendor's credentials."""

from typing import Literal

from pydantic import Field

from lookout.acp.catalogue import Catalogue, missing
from lookout.acp.installing import Installer
from lookout.acp.links import Links
from lookout.acp.offers import DEFAULT
from lookout.acp.presets import PRESETS
from lookout.acp.starting import Starter
from lookout.chats.records import Problem
from lookout.chats.retries import problem_of
from lookout.models.model import ModelFailure
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape

_ASKS_IF_IT_DOES = "They hold only for what it asks leave to do. Lookout can't make it ask."


class OneRuntime(Input):
    name: str = Field(max_length=100)


class AddRuntime(Input):
    name: str = Field(
        max_length=100, description=f"{', '.join(PRESETS)}, or any other name with a `command`."
    )
    command: list[str] | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="The program that speaks ACP on stdio, and its arguments.",
    )
    variables: dict[str, str] = Field(
        default_factory=dict,
        max_length=100,
        repr=False,
        description="For its environment. One whose name has KEY, TOKEN, SECRET or the like goes in the vault.",
    )


class RuntimeView(Shape):
    name: str
    title: str
    state: Literal["missing", "installing", "found", "added"] = Field(
        description="`found` is installed, and not yet added."
    )
    added: bool
    preset: bool = Field(description="Lookout can install it.")
    plan: str | None = Field(description="The subscription that it runs on.")
    model: str = Field(description="The model that runs on it with its own default.")
    models: int = Field(description="How many it last listed.")
    command: list[str] | None
    variables: dict[str, str | None] = Field(description="Null for a value that is in the vault.")
    sign_in: list[str] | None = Field(
        description="The vendor's own sign-in, to run in a terminal on its machine."
    )
    modes: str = Field(description="What ask and plan mode come to there.")
    problem: Problem | None = Field(description="Why it last failed to work.")


class RuntimeList(Shape):
    runtimes: list[RuntimeView]


class AddedRuntime(Shape):
    name: str
    model: str


class RuntimeOperations:
    def __init__(
        self, redactor: Redactor, catalogue: Catalogue, starter: Starter, installer: Installer, links: Links
    ) -> None:
        self._redactor = redactor
        self._catalogue = catalogue
        self._starter = starter
        self._installer = installer
        self._links = links

    @operation(ONLY_YOU, reads=True)
    async def runtimes(self, caller: Caller, given: Input) -> RuntimeList:
        """The runtimes that are added, and the presets with whether each is installed. It starts none of them."""
        names = dict.fromkeys([*PRESETS, *(each.name for each in self._catalogue.all())])
        return RuntimeList(runtimes=[await self._view(name) for name in names])

    @operation(ONLY_YOU)
    async def add_runtime(self, caller: Caller, given: AddRuntime) -> Commit[AddedRuntime]:
        """Add an ACP agent, or replace the one of that name. The model `<name>/default` then runs on it."""
        await self._catalogue.check(given.name, given.command, given.variables)
        if given.command is None and not await self._catalogue.located(given.name, None):
            raise missing(given.name, None)

        def commit() -> AddedRuntime:
            self._catalogue.add(given.name, given.command, given.variables)
            self._links.close_idle(given.name)
            return AddedRuntime(name=given.name, model=f"{given.name}/{DEFAULT}")

        return commit

    @operation(ONLY_YOU)
    async def install_runtime(self, caller: Caller, given: OneRuntime) -> Commit[AddedRuntime]:
        """Install or update a preset with npm, into the state folder, and add it."""
        if given.name in PRESETS:
            await self._catalogue.check(given.name, None, {})
        await self._installer.install(given.name)

        def commit() -> AddedRuntime:
            if not self._catalogue.find(given.name):
                self._catalogue.add(given.name, None, {})
            self._links.close_idle(given.name)
            return AddedRuntime(name=given.name, model=f"{given.name}/{DEFAULT}")

        return commit

    @operation(ONLY_YOU, receipt=False)
    async def check_runtime(self, caller: Caller, given: OneRuntime) -> RuntimeView:
        """Start a runtime to learn its models. It sends no prompt, so some show that they are signed out only later."""
        runtime, problem = self._catalogue.get(given.name), None
        try:
            await self._starter.check(runtime.name)
        except (ModelFailure, Refusal) as error:
            found = Problem.of(error) if isinstance(error, Refusal) else problem_of(error, runtime.name, 0)
            problem = Problem(**self._redactor.json(found.model_dump()))
        self._catalogue.note(runtime, problem=problem)
        self._links.close_idle(runtime.name)  # They may hold an earlier sign-in.
        return await self._view(runtime.name)

    @operation(ONLY_YOU)
    def remove_runtime(self, caller: Caller, given: OneRuntime) -> Done:
        """Remove a runtime, and its models as the default or the helper. Its program and its sign-in stay."""
        self._catalogue.remove(given.name)
        self._links.close_idle(given.name)
        return Done()

    async def _view(self, name: str) -> RuntimeView:
        runtime = self._catalogue.find(name)
        own, preset = (runtime.command, runtime.preset) if runtime else (None, PRESETS.get(name))
        command = await self._catalogue.located(name, own) if own or preset else None
        problem = runtime and (runtime.problem if command else Problem.of(missing(name, own)))
        installing = name in self._installer.under_way
        return RuntimeView(
            name=name,
            title=name if own or not preset else preset.title,
            state="installing"
            if installing
            else "missing"
            if not command
            else "added"
            if runtime
            else "found",
            added=bool(runtime),
            preset=own is None,
            plan=preset.plan if preset and (not runtime or runtime.subscription) else None,
            model=f"{name}/{DEFAULT}",
            models=len(self._catalogue.offers(name).models),
            command=command or own,
            variables=runtime.variables if runtime else {},
            sign_in=await self._catalogue.sign_in_command(runtime) if runtime else None,
            modes=preset.asks if preset else _ASKS_IF_IT_DOES,
            problem=problem or None,
        )
