"""Which machine a new chat starts on, and which project it is there."""

from contextlib import suppress
from pathlib import Path

from lookout.agents.roster import Agent
from lookout.chats.directory import Chats
from lookout.machines.cards import MachineCard, OwnCard
from lookout.machines.directory import Directory
from lookout.machines.reach import Proceed, Reach
from lookout.machines.repositories import same_repository
from lookout.operations.caller import USER, Caller
from lookout.operations.router import Machine
from lookout.post.charges import Charges
from lookout.projects.projects import SCRATCH, Project, Projects
from lookout.projects.remotes import remote_of
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

MOST_ROOM = "auto"
_REMEMBERED = 7 * 86400
_NOT_THERE = {"unknown_project", "missing_folder", "request_id_reused"}
"""The last is how a repeat fares whose first try ended up in the same repository under another name."""


class Placing:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        machine: Machine,
        reach: Reach,
        directory: Directory,
        card: OwnCard,
        projects: Projects,
        chats: Chats,
        charges: Charges,
    ) -> None:
        self._db = db
        self._clock = clock
        self._machine = machine
        self._reach = reach
        self._directory = directory
        self._card = card
        self._projects = projects
        self._chats = chats
        self._charges = charges
        self._starting: list[str] = []
        """The machine of each start that is on its way, which no card counts yet."""
        reach.wrappers |= {"delegate": self._delegate, "set_capacity": self._in_same_repository}

    async def projects_of(self, agent: Agent, machine: str) -> list[str]:
        """The ids of that machine's projects that the agent works on."""
        found = []
        for id in agent.projects:
            own = self._projects.find(id)
            found.append(await self._twin(own, machine) if own else id)
        return list(filter(None, found))

    async def _delegate(self, caller: Caller, payload: Json, proceed: Proceed) -> Json:
        named, project = payload.get("machine"), payload.get("project")
        if not isinstance(project, str) or not isinstance(named, str | None):
            return await proceed(payload)
        anywhere = named is not None and named.casefold() == MOST_ROOM and not self._is_a_name(named)
        machine = self._of_lane(caller, payload.get("lane"), None if anywhere else named)
        if anywhere and not machine:
            machine = self._picked_before(caller, payload) or self._note(
                caller, payload, await self._roomiest(project)
            )
        if not machine:
            return await self._in_same_repository(caller, payload, proceed)
        self._starting.append(machine)
        try:
            return await self._in_same_repository(caller, payload | {"machine": machine}, proceed)
        finally:
            self._starting.remove(machine)

    async def _in_same_repository(self, caller: Caller, payload: Json, proceed: Proceed) -> Json:
        """A model names projects as its own machine knows them. A person may mean the other machine's name or path."""
        named, project = payload.get("machine"), payload.get("project")
        if not isinstance(named, str) or not isinstance(project, str) or self._machine.is_called(named):
            return await proceed(payload)
        machine, own = self._directory.machine(named).id, await self._own(project)
        if own is None:
            return await proceed(payload)
        if not caller.is_model:
            try:
                return await proceed(payload)
            except Refusal as refusal:
                if refusal.code not in _NOT_THERE:
                    raise
        self._directory.check_online(machine)
        if not (twin := await self._twin(own, machine)):
            raise _missing(own, await _remote(own), self._directory.name_of(machine))
        return await proceed(payload | {"project": twin})

    def _of_lane(self, caller: Caller, lane: object, named: str | None) -> str | None:
        """An agent's lane stays on the machine where it began."""
        if not (caller.agent and lane and isinstance(lane, str)) or self._directory.alone:
            return None
        near = self._chats.where(
            "lane = ? AND payer = ? AND json_extract(started_by, '$.agent') = payer", lane, caller.agent
        )
        far = self._charges.where("agent = ? AND lane = ?", caller.agent, lane)
        if not (near or far):
            return None
        chat, machine = (near[0].chat, self._machine.id) if near else (far[0].chat, far[0].machine)
        if named and machine != (
            self._machine.id if self._machine.is_called(named) else self._directory.machine(named).id
        ):
            raise Refusal(
                "lane_conflict",
                f"The lane {lane!r} is the chat {chat}, on {self._directory.name_of(machine)}.",
                "Leave `machine` out, or use another lane.",
            )
        return machine

    async def _roomiest(self, project: str) -> str:
        """Of the machines that are online, take new chats and have the project. This one, when none does."""
        own = await self._own(project)
        name, remote = (own.name, await _remote(own)) if own else (project, None)
        scratch, card = project.casefold() == SCRATCH.casefold(), self._card.read()
        cards = {self._machine.id: card} if (own or scratch) and card.takes_new_chats else {}
        for peer in self._directory.machines():
            has = scratch or same_repository(name, remote, self._directory.of(peer.id, "projects"))
            if peer.online and peer.card.takes_new_chats and has:
                cards[peer.id] = peer.card
        return max(cards, key=lambda id: _room(cards[id], self._starting.count(id)), default=self._machine.id)

    def _picked_before(self, caller: Caller, payload: Json) -> str | None:
        picked: str | None = self._db.value(
            "SELECT machine FROM placements WHERE request = ?", _request(caller, payload)
        )
        return picked

    def _note(self, caller: Caller, payload: Json, machine: str) -> str:
        if request := _request(caller, payload):
            with self._db.transaction():
                self._db.run("DELETE FROM placements WHERE at < ?", self._clock.now() - _REMEMBERED)
                self._db.run("REPLACE INTO placements VALUES (?, ?, ?)", request, machine, self._clock.now())
        return machine

    def _is_a_name(self, named: str) -> bool:
        names = [self._machine.name, *(each.name for each in self._directory.machines())]
        return named.casefold() in map(str.casefold, names)

    async def _own(self, named: str) -> Project | None:
        with suppress(Refusal):
            project = await self._projects.get(named)
            return None if project.scratch else project
        return None

    async def _twin(self, project: Project, machine: str) -> str | None:
        asked = {"name": project.name, "remote": await _remote(project)}
        found = (await self._reach.send(machine, USER, "find_repository", asked))["project"]
        return found["project"] if found else None


def _request(caller: Caller, payload: Json) -> str | None:
    id = payload.get("requestId")
    return f"{caller.kind} {caller.chat or caller.name} {id}" if id else None


def _room(card: MachineCard, starting: int) -> tuple[bool, float, int]:
    """The share of its places that is free, so that a batch is spread by the machines' sizes."""
    free = card.most - card.running - card.queued - starting
    return free > 0, free / max(card.most, 1), free


async def _remote(project: Project) -> str | None:
    return await remote_of(Path(project.folder)) if project.repository else None


def _missing(project: Project, remote: str | None, machine: str) -> Refusal:
    return Refusal(
        "project_missing",
        f"{machine} doesn't have the project {project.name}.",
        f"The user can clone it there with `lookout project clone {remote} --on {machine}`."
        if remote
        else "It has no remote to clone from. The user can copy its folder there, and add it as a project.",
        project=project.project,
        remote=remote,
        machine=machine,
    )
