"""Wires this machine's load, limits and drain."""

from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.doctor import Doctor
from lookout.machines.drain import Drain
from lookout.machines.operations import MachineOperations
from lookout.machines.picks import Picks
from lookout.teams.capacity import Capacity


def wire_machines(base: Base, parts: ChatParts, capacity: Capacity, doctor: Doctor) -> None:
    drain = Drain(base.settings, base.events, base.machine)
    parts.starting.steps.insert(0, drain.starting)
    doctor.checks["New chats"] = drain.check
    doctor.takes_new_chats = lambda: not drain.by
    base.table.add(MachineOperations(base.db, base.home, base.machine, capacity, drain, Picks(base.settings)))
