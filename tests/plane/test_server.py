import json
import shutil
import socket

import pytest

from lookout.plane.configuration import Serving, configuration
from lookout.plane.roster import Plane, Roster
from lookout.system.plane_process import running_plane
from tests.support.host import eventually, is_alive
from tests.support.machines import Proxy
from tests.support.model_server import call


def test_the_plane_comes_back_outlives_a_crashed_host_and_stops_when_told(machines):
    hub, laptop, vps = machines.start("hub", "laptop", "vps")

    def talk():
        machines.settle()
        assert laptop.call("status", machine="vps")["machine"] == "vps"

    before = {each: each.log().count("Connected to") for each in machines.hosts}
    machines.kill_plane()
    eventually(lambda: all(each.log().count("Connected to") > count for each, count in before.items()))
    talk()

    pid = running_plane(hub.home).pid
    hub.kill()
    assert laptop.call("status", machine="vps")["machine"] == "vps"
    hub.start()
    eventually(lambda: hub.call("plane")["server"]["pid"] == pid, "the host to take it over")

    assert hub.cli("down").returncode == 0
    assert not is_alive(pid)
    eventually(lambda: laptop.call("plane")["state"] == "disconnected")
    assert laptop.call("create_agent", name="Meanwhile")["agent"]
    shutil.rmtree(hub.home / "plane")  # As when a backup is restored on a new disk.
    hub.start()
    talk()

    assert laptop.refused("stop_plane")["next"] == "Stop it on hub."
    assert hub.cli("plane", "down").returncode == 0
    hub.restart()
    status = hub.cli("plane", "status", "--json")
    assert (status.returncode, json.loads(status.stdout)["server"]["state"]) == (1, "stopped")
    assert hub.cli("plane", "up").returncode == 0
    talk()
    assert laptop.call("remove_machine", name="vps")["shutOut"]
    eventually(lambda: vps.call("plane")["state"] == "removed")


def test_a_plane_that_cannot_start_says_why_and_changes_nothing(machines, tmp_path, repo):
    program = tmp_path / "nats-server"
    hub = machines.make("hub", LOOKOUT_NATS_SERVER=str(program))

    def refused(**given):
        error = hub.refused("start_plane", **{"listen": "127.0.0.1:0"} | given)
        assert hub.call("plane")["state"] == "alone"
        return error

    assert "install nats-server" in refused()["next"]
    program.write_text('#!/bin/sh\n[ "$1" = --version ] && echo v2.9.0 || { echo "bad luck"; exit 1; }\n')
    program.chmod(0o755)
    assert refused()["message"] == "nats-server didn't start: bad luck"
    program.unlink()
    program.symlink_to(shutil.which("nats-server"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = f"127.0.0.1:{taken.getsockname()[1]}"
        assert refused(listen=busy)["code"] == "cannot_listen"
        for bad in (
            {"listen": "7464"},
            {"advertise": ["a b"]},
            {"advertise": ["wss://127.0.0.1"]},
            {"replicas": 3},
        ):
            assert refused(**bad)["code"] == "invalid_input"

        before = hub.call("start_plane", listen="127.0.0.1:0")["addresses"]
        assert hub.refused("start_plane", listen=busy)["code"] == "cannot_listen"
    eventually(lambda: hub.call("plane")["state"] == "connected")
    assert hub.call("plane")["addresses"] == before

    hub.model.script(
        call("Read", path=str(hub.home / "plane" / "tls.pem")),
        call("Bash", command="lookout recovery-key; lookout machines add; lookout plane down"),
        "Done.",
    )
    hub.run(repo)
    read, ran = hub.model.requests[-1].results
    assert "Lookout's own keys" in read
    assert ran.count("Only the user can call") == 3

    hub.call("leave_plane")
    eventually(lambda: not (hub.home / "plane").exists(), "the plane to be deleted")


def test_a_machine_joins_over_a_websocket_at_an_advertised_address(machines):
    hub, laptop = machines.make("hub"), machines.make("laptop")
    server = hub.call("start_plane", listen="127.0.0.1:0", websocket="127.0.0.1:0")["server"]
    laptop.proxy = Proxy(int(server["websocket"].split(":")[1]))
    laptop.proxy.heard, address = bytearray(), f"wss://127.0.0.1:{laptop.proxy.port}"
    assert hub.call("start_plane", advertise=[address])["addresses"] == [address]

    assert (
        laptop.call("join_plane", code=hub.call("install_line", approve=True)["code"])["state"] == "connected"
    )
    assert hub.call("status", machine="laptop")["machine"] == "laptop"
    assert laptop.proxy.heard and b"lookout" not in laptop.proxy.heard
    machines.cut(laptop)
    hub.call("remove_machine", name="laptop")
    laptop.proxy.mend()
    eventually(lambda: laptop.call("plane")["state"] == "removed")
    assert "Traceback" not in laptop.log()


@pytest.mark.parametrize(("version", "interval"), [((2, 9, 10), None), ((2, 10, 0), "always")])
def test_it_syncs_each_write_where_the_server_can(tmp_path, version, interval):
    roster = Roster(generation=0, plane=Plane(addresses=[], guest="00" * 16), members=[], salt="")
    said = configuration(tmp_path, Serving(listen="127.0.0.1:1", advertise=[]), roster, version)
    assert json.loads(said)["jetstream"].get("sync_interval") == interval


def test_the_planes_own_machine_waits_for_its_server_at_a_start(machines):
    hub = machines.make("hub")
    hub.call("start_plane", listen="127.0.0.1:0")
    hub.cli("down")
    before = hub.log().count("nothing listens there")
    hub.start()
    assert hub.call("install_line")["code"]
    assert hub.log().count("nothing listens there") == before
