"""Kills a machine or the plane, or cuts a link, at a step of a move. The suite tries a few pairs;
LOOKOUT_EVERY_FAULT=1 tries them all."""

import os
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest

from tests.machines.views import listed
from tests.moves.lived_in import TOKEN, arm, end_of_move, go_on, leftovers, query, tripped, write_to
from tests.support.files import found_in
from tests.support.host import eventually

STEPS = {
    "before finishing": "source",
    "after finishing": "source",
    "after uploading": "source",
    "before offering": "source",
    "after offering": "source",
    "after downloading": "target",
    "before taking": "target",
    "after taking": "target",
    "before writing": "target",
    "after writing": "target",
    "before settling": "target",
    "after settling": "target",
    "before deleting": "source",
    "after forgetting": "source",
    "after deleting": "source",
}
FAULTS = ("kill source", "kill target", "kill plane", "cut source", "cut target")
FEW = [
    ("after uploading", "cut source"),
    ("after offering", "kill source"),
    ("after downloading", "kill plane"),
    ("after writing", "kill target"),
]
MAY_RUN = (
    "SELECT 1 FROM agents WHERE agent = ?1 AND NOT EXISTS (SELECT 1 FROM departures"
    " WHERE agent = ?1 AND phase NOT IN ('finishing', 'cancelled', 'failed'))"
)


@pytest.fixture(scope="module")
def pair(_account):
    """An agent that goes back and forth, and one on the hub that writes to it."""
    hub, laptop = _account.hosts[:2]
    nomad = laptop.call("create_agent", name="Nomad")
    laptop.call("set_secret", agent="Nomad", name="TOKEN", value=TOKEN)
    (Path(nomad["home"]) / "load").write_bytes(load := os.urandom(5 << 20))
    listed(hub, nomad["agent"])
    return nomad, hub.call("create_agent", name="Penpal"), load


@pytest.mark.parametrize(
    ("step", "fault"), list(product(STEPS, FAULTS)) if os.environ.get("LOOKOUT_EVERY_FAULT") else FEW
)
def test_one_machine_runs_it_and_each_message_is_read_once(account, pair, step, fault):
    (hub, source, target), (nomad, penpal, load) = account.hosts[:3], pair
    id, chat = nomad["agent"], nomad["chat"]
    if query(target, MAY_RUN, id):
        source, target = target, source
    hosts, (harm, victim) = {"source": source, "target": target}, fault.split()
    stopped, victim, notes = hosts[STEPS[step]], hosts.get(victim), []

    def write(when):
        write_to(hub, penpal, "Nomad", note := f"{step}, {fault}: {when}.")
        notes.append(note)
        assert not (query(target, MAY_RUN, id) and query(source, MAY_RUN, id))

    for host in (hub, source, target):
        host.advance(601)  # Or this many messages would pause all agents.
    arm(stopped, step)
    with source.watch("move_agent", agent=id, to=target.name):
        tripped(stopped)
    write("at the step")
    if victim is None:
        account.kill_plane()
    else:
        victim.kill() if harm == "kill" else victim.proxy.cut()
    with suppress(ProcessLookupError):
        go_on(stopped)
    write("during the fault")
    if victim:
        victim.start() if harm == "kill" else victim.proxy.mend()
    write("as it comes back")

    assert end_of_move(source, id)["phase"] == "landed"
    account.settle()
    write("afterwards")
    assert query(target, MAY_RUN, id) and not query(source, "SELECT 1 FROM chats WHERE agent = ?", id)

    def heard():
        return [each["text"] for each in target.entries(chat, "message") if each["text"] in notes]

    eventually(lambda: len(heard()) >= len(notes), "the messages")
    assert target.settled(chat)["state"] == "done" and sorted(heard()) == sorted(notes)
    assert source.model.requests == []
    assert query(target, "SELECT DISTINCT state FROM turns WHERE chat = ?", chat) == [("done",)]
    assert (target.home / "agents" / id / "home" / "load").read_bytes() == load
    assert not target.call("secrets", agent=id)["secrets"][0]["missing"]
    eventually(lambda: not (leftovers(source) or leftovers(target) or (source.home / "agents" / id).exists()))
    eventually(lambda: not found_in(hub.home, "OBJ_*"), "the plane to drop the archive")
