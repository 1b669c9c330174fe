"""Planning a move, starting it, following it and cancelling it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from lookout.agents.operations import OneAgent
from lookout.agents.roster import Agent, Roster
from lookout.chats.directory import Chats
from lookout.chats.notices import some
from lookout.chats.records import Problem
from lookout.machines.directory import Directory, Peer, offline_refusal
from lookout.models.registry import Models
from lookout.moves.archive import check_room
from lookout.moves.custody import Custody
from lookout.moves.packing import Packing, Size, named_links
from lookout.moves.records import Departure, Moves, Phase
from lookout.moves.rows import check_schema
from lookout.moves.transfers import Sending
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, operation
from lookout.operations.router import Machine, Router
from lookout.plane.link import Link
from lookout.projects.projects import Projects
from lookout.projects.remotes import remote_of
from lookout.store.database import Database
from lookout.store.events import Change, Events
from lookout.store.migrations import known_migrations
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape

_MAY_IT_COME = "move_check"
_CANCEL_PATIENCE = 10


class MoveAgent(OneAgent):
    to: str = Field(description="The machine, by name or id.")


class ProjectBehind(Shape):
    project: str
    name: str
    remote: str | None = Field(description="Where `match_project` can clone it from.")
    there: str | None = Field(description="The id of the same repository's project on the other machine.")


class MovePlan(Shape):
    agent: str
    name: str
    source: str = Field(description="The machine that it is on.")
    to: str
    size: Size
    projects: list[ProjectBehind] = Field(description="They stay behind.")
    warnings: list[str]


class MoveState(Shape):
    agent: str
    source: str
    to: str
    phase: Phase = Field(description="`landed`, `cancelled` and `failed` are its ends.")
    percent: int
    problem: Problem | None


class Request(Shape):
    size: int
    archived: bool
    migrations: list[tuple[str, int]]
    models: list[str | None]


class Welcome(Shape):
    warnings: list[str]


class Doorkeeper:
    """The target's answer, before anything has begun."""

    def __init__(self, home: Path, machine: Machine, link: Link, models: Models, roster: Roster) -> None:
        self._home = home
        self._name = machine.name
        self._models = models
        self._roster = roster
        link.serve(_MAY_IT_COME, self._answer)

    async def _answer(self, sender: str, body: bytes) -> bytes:
        request = Request.model_validate_json(body)
        if not request.archived:
            self._roster.check_room()
        check_schema(request.migrations, self._name)
        check_room(self._home, request.size, self._name)
        return (
            Welcome(warnings=list(filter(None, map(self._lack, request.models)))).model_dump_json().encode()
        )

    def _lack(self, model: str | None) -> str | None:
        """It is never put on another model unasked."""
        if model is None:
            return (
                None
                if self._models.has_providers()
                else f"{self._name} has no model yet. Add a provider there."
            )
        try:
            self._models.check(model)
        except Refusal:
            return (
                f"{self._name} can't run {model}. Add its provider or runtime there, or pick another model."
            )
        return None


class MoveOperations:
    def __init__(
        self,
        db: Database,
        events: Events,
        router: Router,
        link: Link,
        directory: Directory,
        projects: Projects,
        chats: Chats,
        roster: Roster,
        moves: Moves,
        packing: Packing,
        sending: Sending,
        custody: Custody,
    ) -> None:
        self._db = db
        self._events = events
        self._router = router
        self._machine = router.machine
        self._link = link
        self._directory = directory
        self._projects = projects
        self._chats = chats
        self._roster = roster
        self._moves = moves
        self._packing = packing
        self._sending = sending
        self._custody = custody

    @operation(YOU_AND_APPS, target="agent", reads=True)
    async def plan_move(self, caller: Caller, given: MoveAgent) -> MovePlan:
        """How much would move with an agent, and what would stay behind. Refuses as `move_agent` would."""
        return await self._plan(caller, self._roster.get(given.agent), self._target(given))

    @operation(ONLY_YOU, target="agent")
    async def move_agent(self, caller: Caller, given: MoveAgent) -> Commit[MovePlan]:
        """Move an agent to another machine, with its folder, memory, routines, chats and secrets. It takes no new
        work from now on, and finishes its turn first. This returns once the move has begun."""
        target = self._target(given)
        plan = await self._plan(caller, self._roster.get(given.agent), target)

        def commit() -> MovePlan:
            agent = self._roster.get(plan.agent)
            if going := self._moves.going(agent.agent):
                raise Refusal(
                    "agent_moving", f"{agent.name} is moving to {going.target_name}.", "Wait for it."
                )
            departure = Departure(
                agent=agent.agent, move=new_id(), target=target.id, target_name=target.name, phase="finishing"
            )
            self._moves.begin(departure)
            self._db.after_commit(lambda: self._sending.start(departure))
            return plan

        return commit

    @operation(ONLY_YOU, target="agent")
    async def cancel_move(self, caller: Caller, given: OneAgent) -> MoveState:
        """Keep an agent where it is. Once it has been sent, this needs the control plane: until that answers, the
        move is `cancelling`."""
        agent = self._roster.get(given.agent)
        if not (departure := self._moves.going(agent.agent)):
            raise Refusal(
                "not_moving",
                f"{agent.name} isn't moving. It is on {self._machine.name}.",
                "Nothing was changed.",
            )
        self._custody.call_off(departure, None)
        self._custody.stir(agent.agent)
        with self._events.subscribe(agent.agent, only=Change) as changes, suppress(TimeoutError):
            async with asyncio.timeout(_CANCEL_PATIENCE):
                while self._state(agent.agent).phase == "cancelling" and self._link.connected:
                    await changes.batch()
        if (state := self._state(agent.agent)).phase in ("landing", "retiring", "landed"):
            raise Refusal(
                "too_late", f"{agent.name} has landed on {state.to}.", "Move it back, if you want it here."
            )
        return state

    @operation(YOU_AND_APPS, target="agent")
    async def watch_move(self, caller: Caller, given: OneAgent) -> AsyncIterator[MoveState]:
        """An agent's latest move, to its end. Give the agent's id, and the move's `source` as `machine`."""
        id = found.agent if (found := self._roster.find(given.agent)) else given.agent
        with self._events.subscribe(id, only=Change) as changes:
            while True:
                yield (state := self._state(id))
                if state.phase in ("landed", "cancelled", "failed"):
                    return
                await changes.batch()

    def _state(self, agent: str) -> MoveState:
        if not (departure := self._moves.latest(agent)):
            raise Refusal(
                "not_moving", f"That agent has not left {self._machine.name}.", "`move_agent` moves one."
            )
        return MoveState(
            agent=agent,
            source=self._machine.name,
            to=departure.target_name,
            phase=departure.phase,
            percent=100 if departure.phase == "landed" else self._moves.percent(agent),
            problem=departure.problem if departure.phase == "failed" else None,
        )

    def _target(self, given: MoveAgent) -> Peer:
        if given.to.casefold() in (self._machine.id, self._machine.name.casefold()):
            name = self._roster.get(given.agent).name
            raise Refusal(
                "already_there", f"{name} is on {self._machine.name} already.", "Name another machine."
            )
        if not (target := self._directory.machine(given.to)).online:
            raise offline_refusal(target.name)
        return target

    async def _plan(self, caller: Caller, agent: Agent, target: Peer) -> MovePlan:
        size, found = await self._packing.measure(agent)
        chats = self._chats.where("agent = ? AND parent IS NULL", agent.agent)
        request = Request(
            size=size.total,
            archived=agent.archived,
            migrations=list(known_migrations()),
            models=list(dict.fromkeys(chat.model for chat in chats)),
        )
        answer = await self._link.request(target.id, _MAY_IT_COME, request.model_dump_json().encode())
        warnings = Welcome.model_validate_json(answer).warnings
        for words, named in (
            ("These background commands will be stopped", self._packing.commands_of(agent.agent)),
            ("These links lead out of its folder, and stay behind", list(named_links(found))),
        ):
            warnings += [f"{words}: {some(named, 5)}."] if named else []
        if (self._roster.home_of(agent) / ".lookout" / "mcp.json").exists():
            warnings.append(
                f"Its folder's connectors need your trust, and any API keys, again on {target.name}."
            )
        return MovePlan(
            agent=agent.agent,
            name=agent.name,
            source=self._machine.name,
            to=target.name,
            size=size,
            projects=[
                await self._behind(caller, each, target)
                for each in agent.projects
                if self._projects.find(each)
            ],
            warnings=warnings,
        )

    async def _behind(self, caller: Caller, id: str, target: Peer) -> ProjectBehind:
        project = await self._projects.get(id)
        remote = await remote_of(Path(project.folder)) if project.repository else None
        asked = {"machine": target.id, "name": project.name, "remote": remote}
        there = (await self._router.call(caller, "find_repository", asked))["project"]
        return ProjectBehind(project=id, name=project.name, remote=remote, there=there and there["project"])
