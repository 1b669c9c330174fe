"""What a machine says of itself: its limits and its load."""

import os
import platform
import shutil
from pathlib import Path

import psutil
from pydantic import Field

import lookout
from lookout.machines.drain import Drain
from lookout.machines.hosting import Hosting
from lookout.store.database import Database
from lookout.system.shapes import Shape
from lookout.teams.capacity import Capacity


class MachineLoad(Shape):
    running: int = Field(0, description="Project chats that run now.")
    queued: int = Field(0, description="Chats that wait for a place.")
    cores: int = 0
    load_average: float = Field(0, description="Over the last minute. Above `cores`, work waits for a core.")
    free_memory: int = Field(0, description="Bytes.")
    free_disk: int = Field(0, description="Bytes.")


class MachineCard(Shape):
    """The defaults stand for a machine that has not been heard from yet."""

    system: str = ""
    version: str = ""
    most: int = Field(0, description="How many project chats may run at once.")
    most_by_size: int = Field(0, description="What `most` is when it goes by the machine's memory.")
    takes_new_chats: bool = False
    drained_by: str | None = None
    agents: bool = Field(False, description="It runs agents.")
    agents_only: bool = Field(False, description="It takes no new chat but those that its own agents start.")
    agents_max: int | None = Field(None, description="How many agents it may have.")
    agent_count: int = Field(0, description="How many it has, archived ones aside.")
    load: MachineLoad = Field(default_factory=MachineLoad)

    @property
    def running(self) -> int:
        return self.load.running

    @property
    def queued(self) -> int:
        return self.load.queued

    @property
    def takes_agents(self) -> bool:
        return self.agents and (self.agents_max is None or self.agent_count < self.agents_max)


class OwnCard:
    def __init__(self, db: Database, home: Path, capacity: Capacity, drain: Drain, hosting: Hosting) -> None:
        self._db = db
        self._home = home
        self._capacity = capacity
        self._drain = drain
        self._hosting = hosting

    def read(self) -> MachineCard:
        return MachineCard(
            system=platform.system(),
            version=lookout.__version__,
            most=self._capacity.machine_cap,
            most_by_size=self._capacity.by_size,
            takes_new_chats=not (self._drain.by or self._hosting.only),
            drained_by=self._drain.by,
            agents=self._hosting.on,
            agents_only=self._hosting.only,
            agents_max=self._hosting.most,
            agent_count=self._hosting.count(),
            load=MachineLoad(
                running=len(self._capacity.running()),
                queued=self._db.value("SELECT count(*) FROM chats WHERE state = 'queued' AND NOT archived"),
                cores=os.cpu_count() or 1,
                load_average=round(os.getloadavg()[0], 2),
                free_memory=psutil.virtual_memory().available,
                free_disk=shutil.disk_usage(self._home).free,
            ),
        )
