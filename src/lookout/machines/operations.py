"""Operations on machines. This one stands alone, so it is the only one that they know."""

import os
import platform
import shutil
from pathlib import Path

import psutil
from pydantic import Field

import lookout
from lookout.machines.drain import Drain
from lookout.machines.picks import Picks
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Done, Input, operation
from lookout.operations.router import Machine
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.teams.capacity import Capacity


class MachineLoad(Shape):
    running: int = Field(description="Project chats that run now.")
    queued: int = Field(description="Chats that wait for a place.")
    cores: int
    load_average: float = Field(description="Over the last minute. Above `cores`, work waits for a core.")
    free_memory: int = Field(description="Bytes.")
    free_disk: int = Field(description="Bytes.")


class MachineRow(Shape):
    machine: str
    name: str
    here: bool = Field(description="It is the one that you are connected to.")
    system: str
    version: str
    most: int = Field(description="How many project chats may run at once.")
    takes_new_chats: bool
    drained_by: str | None
    load: MachineLoad


class MachineList(Shape):
    machines: list[MachineRow]
    in_use: str = Field(description="The id of the one that your calls run on.")


class ConfigureMachine(Input):
    most: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="How many project chats run at once; the others queue. Null goes by the machine's memory.",
    )
    drain: bool | None = Field(None, description="True refuses new chats until it is set to false.")


class AskInstallLine(Input):
    approve: bool = Field(False, description="The code carries the user's approval.")


class InstallLine(Shape):
    line: str
    code: str


class OpenAddLink(Input):
    link: str | None = Field(None, max_length=2000, description="The link that the server printed.")


class MachineOperations:
    def __init__(
        self, db: Database, home: Path, machine: Machine, capacity: Capacity, drain: Drain, picks: Picks
    ) -> None:
        self._db = db
        self._home = home
        self._machine = machine
        self._capacity = capacity
        self._drain = drain
        self._picks = picks

    @operation(ANYONE, reads=True)
    def machines(self, caller: Caller, given: Input) -> MachineList:
        """Your machines, with their load and limits. Any other call runs on one when you pass its name as
        `machine`."""
        return MachineList(machines=[self._row()], in_use=self._picks.of(caller) or self._machine.id)

    @operation(YOU_AND_APPS)
    def use_machine(self, caller: Caller, given: Input) -> MachineRow:
        """Make `machine` the one that your later MCP calls run on when they name none. Leave it out to go back
        to the one that you are connected to."""
        self._picks.set(caller, self._machine.id if given.machine else None)
        return self._row()

    @operation(YOU_AND_APPS)
    def configure_machine(self, caller: Caller, given: ConfigureMachine) -> MachineRow:
        """Set how many chats a machine runs at once, or drain it: new chats are then refused as
        `machine_draining`, and those that it has go on. Both outlast a restart."""
        if given.drain is not None:
            self._drain.set(caller, given.drain)
        if given.named("most"):
            self._capacity.set_machine_cap(given.most)
        return self._row()

    @operation(YOU_AND_APPS, receipt=False)
    def install_line(self, caller: Caller, given: AskInstallLine) -> InstallLine:
        """The line to run on a server to add it to your machines. A machine that stands alone has none, and
        refuses with `stands_alone`."""
        raise self._alone()

    @operation(YOU_AND_APPS)
    def open_add_link(self, caller: Caller, given: OpenAddLink) -> Done:
        """Show a server's request to join in the window, for the user to approve. A machine that stands alone
        gets no such request, and refuses with `stands_alone`."""
        raise self._alone()

    def _alone(self) -> Refusal:
        return Refusal(
            "stands_alone",
            f"{self._machine.name} stands alone: this version of Lookout can't join machines together.",
            "Install Lookout on the other machine, and connect to its own MCP server.",
        )

    def _row(self) -> MachineRow:
        return MachineRow(
            machine=self._machine.id,
            name=self._machine.name,
            here=True,
            system=platform.system(),
            version=lookout.__version__,
            most=self._capacity.machine_cap,
            takes_new_chats=not self._drain.by,
            drained_by=self._drain.by,
            load=MachineLoad(
                running=len(self._capacity.running()),
                queued=self._db.value("SELECT count(*) FROM chats WHERE state = 'queued' AND NOT archived"),
                cores=os.cpu_count() or 1,
                load_average=round(os.getloadavg()[0], 2),
                free_memory=psutil.virtual_memory().available,
                free_disk=shutil.disk_usage(self._home).free,
            ),
        )
