"""The user's controls on agents, and the caps on running chats."""

from pydantic import Field

from lookout.agents.operations import OneAgent
from lookout.agents.roster import Agent, Roster
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.records import FarChat
from lookout.operations.caller import ANYONE, ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Input, operation
from lookout.operations.router import Machine
from lookout.projects.projects import Projects
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.teams.allowance import Allowance
from lookout.teams.capacity import Capacity
from lookout.teams.controls import Controls
from lookout.teams.pausing import Pausing
from lookout.teams.volume import Volume


class AgentOrAll(Input):
    agent: str | None = Field(None, description="The agent's name or id. All agents by default.")


class LockAgent(OneAgent):
    locked: bool = True


class SetAllowance(Input):
    agents_without_asking: int = Field(ge=1, le=10_000)


class TeamControls(Shape):
    all_paused: str | None = Field(description="Why all agents are paused, if they are.")
    paused: list[str] = Field(description="The agents that are paused on their own.")
    locked: list[str] = Field(description="The agents that only you edit.")
    agents_without_asking: int = Field(
        description="How many chats and subagents a turn may start or steer unasked."
    )


class SetCapacity(Input):
    project: str | None = Field(None, description="This machine as a whole by default.")
    most: int | None = Field(
        ge=1, le=10_000, description="Null: no cap for a project, the default for the machine."
    )


class ProjectCapacity(Shape):
    project: str
    name: str
    running: int
    most: int | None
    changed_by: Sender | None


class MachineCapacity(Shape):
    machine: str
    running: int
    most: int = Field(description="How many project chats run at once.")
    by_size: int = Field(description="The default, from the machine's memory.")
    projects: list[ProjectCapacity]


class ControllingOperations:
    def __init__(
        self,
        db: Database,
        roster: Roster,
        controls: Controls,
        allowance: Allowance,
        pausing: Pausing,
        volume: Volume,
    ) -> None:
        self._db = db
        self._roster = roster
        self._controls = controls
        self._allowance = allowance
        self._pausing = pausing
        self._volume = volume

    @operation(ANYONE, reads=True)
    def team_controls(self, caller: Caller, given: Input) -> TeamControls:
        """Which agents are paused or locked, and the allowance of a turn."""
        rows = self._db.all("SELECT * FROM controls")
        return TeamControls(
            all_paused=self._controls.why_all_paused(),
            paused=[row["agent"] for row in rows if row["paused"]],
            locked=[row["agent"] for row in rows if row["locked"]],
            agents_without_asking=self._allowance.size,
        )

    @operation(YOU_AND_APPS, target="agent")
    async def pause(self, caller: Caller, given: AgentOrAll) -> TeamControls:
        """Pause an agent, or all of them. What it runs by itself stops, with its subagents, background commands
        and chats, and messages to it wait. Your own messages still run."""
        if given.agent:
            self._controls.change(self._roster.get(given.agent).agent, paused=True)
        else:
            self._controls.pause_all("All agents are paused.")
        await self._pausing.enforce(Sender.of(caller))
        return self.team_controls(caller, given)

    @operation(ONLY_YOU, target="agent")
    def resume(self, caller: Caller, given: AgentOrAll) -> TeamControls:
        """Lift one agent's own pause, or the pause of all. The turns that it stopped go on."""
        if given.agent:
            self._controls.change(self._roster.get(given.agent).agent, paused=False)
        else:
            self._controls.pause_all(None)
            self._volume.forgive()
        self._pausing.release()
        return self.team_controls(caller, given)

    @operation(ONLY_YOU, target="agent")
    def lock_agent(self, caller: Caller, given: LockAgent) -> TeamControls:
        """Only you edit it: no agent, itself included, may change its profile or its routines."""
        self._controls.change(self._roster.get(given.agent).agent, locked=given.locked)
        return self.team_controls(caller, given)

    @operation(ONLY_YOU)
    def set_allowance(self, caller: Caller, given: SetAllowance) -> TeamControls:
        """Set how many chats and subagents one turn may start or steer before you are asked, on every machine."""
        self._allowance.choose(given.agents_without_asking)
        return self.team_controls(caller, given)

    def guard_profile(self, caller: Caller, agent: Agent) -> None:
        if caller.is_model and self._controls.is_locked(agent.agent):
            raise Refusal(
                "not_allowed", f"Only the user edits {agent.name}.", "Tell them what you would change."
            )


class CapacityOperations:
    def __init__(
        self, machine: Machine, projects: Projects, roster: Roster, chats: Chats, capacity: Capacity
    ) -> None:
        self._machine = machine
        self._projects = projects
        self._roster = roster
        self._chats = chats
        self._capacity = capacity

    @operation(ANYONE, reads=True)
    def capacity(self, caller: Caller, given: Input) -> MachineCapacity:
        """How many chats run on this machine and in each project, and how many may."""
        running = [project for _, project, _ in self._capacity.running()]
        caps = [(project, *self._capacity.project_cap(project.project)) for project in self._projects.all()]
        return MachineCapacity(
            machine=self._machine.name,
            running=len(running),
            most=self._capacity.machine_cap,
            by_size=self._capacity.by_size,
            projects=[
                ProjectCapacity(
                    project=each.project,
                    name=each.name,
                    running=running.count(each.project),
                    most=most,
                    changed_by=by,
                )
                for each, most, by in caps
            ],
        )

    @operation(YOU_AND_APPS | {"agent"}, target="project")
    async def set_capacity(self, caller: Caller, given: SetCapacity) -> Commit[MachineCapacity]:
        """Set how many chats run at once; the others wait in line. An agent may set it for its own projects."""
        project = (await self._projects.get(given.project)).project if given.project else None
        if caller.agent and project not in self._projects_of(caller, caller.agent):
            raise Refusal(
                "not_allowed", "An agent sets this only for a project that it works on.", "Ask the user."
            )

        def commit() -> MachineCapacity:
            if project:
                self._capacity.set_project_cap(project, given.most, Sender.of(caller))
            else:
                self._capacity.set_machine_cap(given.most)
            return self.capacity(caller, given)

        return commit

    def _projects_of(self, caller: Caller, agent: str) -> list[str]:
        chat = self._chats.of(caller)
        return chat.projects if isinstance(chat, FarChat) else self._roster.get(agent).projects
