"""Operations on the host itself."""

import asyncio
import os
from contextlib import suppress
from itertools import islice

from pydantic import Field

import lookout
from lookout.host.base import CLOCK_OFFSET, Base
from lookout.operations.caller import ANYONE, ONLY_YOU, Caller, Kind
from lookout.operations.definition import Input, Target, operation
from lookout.system.errors import Refusal
from lookout.system.home import AS_SERVICE
from lookout.system.shapes import Json, Shape, Time
from lookout.usage.operations.plans import ProviderUsage

_AT_A_GLANCE = 20


class AskStatus(Input):
    wait: float = Field(
        0, ge=0, le=60, description="Seconds to give a provider that has not yet listed its models."
    )


class Status(Shape):
    pid: int
    url: str
    service: bool = Field(description="systemd or launchd started it, and brings it back.")
    version: str
    machine: str
    home: str
    started: Time
    now: Time
    providers: bool = Field(description="Whether any model provider is set up.")
    models: list[str] = Field(description="The first few known models that can run now. `models` lists all.")
    plans: list[ProviderUsage]
    projects: int
    project_names: list[str] = Field(description="The first few. `projects` lists all.")
    agents: int
    chats: dict[str, int] = Field(description="How many chats are in each state, archived ones aside.")


class AdvanceClock(Input):
    seconds: float = Field(ge=0, le=100 * 365 * 86400)


class Now(Shape):
    now: Time


class ListOperations(Input):
    name: str | None = Field(None, description="Only this one, with its schemas.")


class Described(Shape):
    name: str
    description: str
    who: list[Kind]
    target: Target
    reads: bool
    streams: bool
    input: Json | None = None
    output: Json | None = None


class OperationList(Shape):
    operations: list[Described]


class HostOperations:
    def __init__(self, base: Base) -> None:
        self._base = base
        self._started = base.clock.now()
        self.url = ""

    @operation(ANYONE, reads=True)
    async def status(self, caller: Caller, given: AskStatus) -> Status:
        """The host at a glance: the models that can run now, plan usage, projects and chat counts."""
        base = self._base
        if given.wait:
            with suppress(TimeoutError):
                await asyncio.wait_for(base.models.listed(), given.wait)
        plans, projects = await base.router.call(caller, "usage", {}), base.projects.all()
        states = base.db.all(
            "SELECT state, count(*) FROM chats WHERE archived = 0 AND parent IS NULL GROUP BY state"
        )
        return Status(
            pid=os.getpid(),
            url=self.url,
            service=AS_SERVICE in base.environ,
            version=lookout.__version__,
            machine=base.machine.name,
            home=str(base.home),
            started=self._started,
            now=base.clock.now(),
            providers=base.models.has_providers(),
            models=list(islice(filter(self._is_open, base.models.known()), _AT_A_GLANCE)),
            plans=plans["providers"],
            projects=len(projects),
            project_names=[project.name for project in projects[:_AT_A_GLANCE]],
            agents=base.db.value("SELECT count(*) FROM agents WHERE NOT archived"),
            chats={row[0]: row[1] for row in states},
        )

    def _is_open(self, model: str) -> bool:
        return all(each(model).get("plan_state") != "spent" for each in self._base.models.describe)

    @operation(ONLY_YOU)
    async def advance_clock(self, caller: Caller, given: AdvanceClock) -> Now:
        """Move the host's clock forward, and fire the timers that come due. For tests."""
        base = self._base
        if not base.test_clock:
            raise Refusal(
                "not_allowed", "This host runs on the real clock.", "Start it with LOOKOUT_TEST_CLOCK=1."
            )
        base.settings.set(CLOCK_OFFSET, base.clock.offset + given.seconds)
        base.clock.advance(given.seconds)
        return Now(now=base.clock.now())

    @operation(ANYONE, reads=True)
    def operations(self, caller: Caller, given: ListOperations) -> OperationList:
        """Every operation; or one, with the JSON Schemas of its input and output."""
        table = self._base.table
        return OperationList(
            operations=[
                Described(
                    **vars(each)
                    | {
                        "who": sorted(each.who),
                        "input": each.input.model_json_schema() if given.name else None,
                        "output": each.output.model_json_schema(mode="serialization") if given.name else None,
                    }
                )
                for each in ([table.find(given.name)] if given.name else table.operations.values())
            ]
        )
