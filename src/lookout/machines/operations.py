"""Listing machines, picking one, and setting what one takes on."""

from pydantic import Field

from lookout.machines.cards import MachineCard, OwnCard
from lookout.machines.directory import Directory
from lookout.machines.drain import Drain
from lookout.machines.hosting import Hosting
from lookout.machines.picks import Picks
from lookout.machines.reach import Reach
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.operations.router import Machine
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.teams.capacity import Capacity


class MachineRow(MachineCard):
    """The rest of an offline machine's row is what it last said."""

    machine: str
    name: str
    here: bool = Field(description="It is the one that you are connected to.")
    online: bool


class MachineList(Shape):
    machines: list[MachineRow] = Field(description="The one that you are connected to comes first.")
    in_use: str = Field(description="The id of the one that your calls run on.")


class ConfigureMachine(Input):
    most: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="How many project chats run at once; the others queue. Null goes by the machine's memory.",
    )
    drain: bool | None = Field(None, description="True refuses new chats until it is set to false.")
    agents: bool | None = Field(
        None, description="Whether it runs agents. Only the user sets this and the next two."
    )
    agents_only: bool | None = Field(
        None, description="True refuses new chats but those that its agents start."
    )
    agents_max: int | None = Field(
        None, ge=1, le=10_000, description="How many agents it may have. Null lifts it."
    )


class MachineOperations:
    def __init__(
        self,
        machine: Machine,
        directory: Directory,
        reach: Reach,
        card: OwnCard,
        capacity: Capacity,
        drain: Drain,
        hosting: Hosting,
        picks: Picks,
    ) -> None:
        self._machine = machine
        self._directory = directory
        self._reach = reach
        self._card = card
        self._capacity = capacity
        self._drain = drain
        self._hosting = hosting
        self._picks = picks

    @operation(ANYONE, reads=True)
    async def machines(self, caller: Caller, given: Input) -> MachineList:
        """Your machines, with their load and limits. Any other call runs on one when you pass its name as
        `machine`."""
        if caller.machine:  # Another machine, putting its own list together.
            return MachineList(machines=[self._row()], in_use=self._machine.id)
        answers = await self._reach.from_others(caller, "machines", {})
        others = [
            MachineRow(**answers[peer.id]["machines"][0] | {"here": False, "name": peer.name})
            if peer.id in answers
            else self._last_row(peer.id, online=False)
            for peer in self._directory.machines()
        ]
        return MachineList(machines=[self._row(), *others], in_use=self._picks.of(caller) or self._machine.id)

    @operation(YOU_AND_APPS)
    def use_machine(self, caller: Caller, given: Input) -> MachineRow:
        """Make `machine` the one that your later MCP calls run on when they name none. Leave it out to go back
        to the one that you are connected to. A chat or an agent is still found wherever it is."""
        if given.machine is None or self._machine.is_called(given.machine):
            self._picks.set(caller, given.machine and self._machine.id)
            return self._row()
        peer = self._directory.machine(given.machine)
        self._picks.set(caller, peer.id)
        return self._last_row(peer.id, online=peer.online)

    @operation(YOU_AND_APPS)
    def configure_machine(self, caller: Caller, given: ConfigureMachine) -> MachineRow:
        """Set how many chats a machine runs at once, whether it runs agents, or drain it: new chats are then
        refused as `machine_draining`, and those that it has go on. All of it outlasts a restart."""
        if given.named("agents", "agents_only", "agents_max"):
            if caller.kind != "user":
                raise Refusal(
                    "not_allowed",
                    "Only the user can say whether a machine runs agents, and how many.",
                    "Ask the user to do it, with `lookout capacity` or in Settings › Machines.",
                )
            self._hosting.configure(
                on=given.agents,
                only=self._hosting.only if given.agents_only is None else given.agents_only,
                most=given.agents_max if given.named("agents_max") else self._hosting.most,
            )
        if given.drain is not None:
            self._drain.set(caller, given.drain)
        if given.named("most"):
            self._capacity.set_machine_cap(given.most)
        return self._row(here=caller.machine is None)

    def _row(self, *, here: bool = True) -> MachineRow:
        machine = self._machine
        return MachineRow(
            **dict(self._card.read()), machine=machine.id, name=machine.name, here=here, online=True
        )

    def _last_row(self, id: str, *, online: bool) -> MachineRow:
        peer = self._directory.machine(id)
        row = MachineRow(**dict(peer.card), machine=id, name=peer.name, here=False, online=online)
        row.takes_new_chats &= online
        return row
