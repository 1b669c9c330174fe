"""One torture from start to audit, on two machines. The first also runs the plane, which goes down with it."""

from functools import partial

from tests.endurance.actor import Actor
from tests.endurance.audit import faults_of
from tests.endurance.torture import Torture
from tests.support.machines import several_machines


def endure(folders, seed, kills):
    ledger = folders.mktemp("commands") / "ledger"
    with several_machines(folders, partial(Actor, seed, ledger)) as machines:
        torture = Torture(seed, machines.start("hub", "laptop"))
        for _ in range(kills):
            torture.round()
            if torture.chance.random() < 0.7:
                machines.settle()
        machines.settle()
        torture.calm_down()
        return torture, faults_of(torture, ledger)
