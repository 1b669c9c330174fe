"""The short form of `bench/torture.py`."""

from tests.endurance.actor import Actor
from tests.endurance.audit import faults_of
from tests.endurance.torture import Torture
from tests.support.host import Host

KILLS = 6


def test_kills_faults_and_a_full_disk_lose_nothing_and_double_nothing(tmp_path):
    ledger = tmp_path / "ledger"
    with Actor(1, ledger) as model:
        host = Host(tmp_path, model).start()
        try:
            torture = Torture(1, [host])
            for _ in range(KILLS):
                torture.round()
            torture.calm_down()
            assert faults_of(torture, ledger) == []
        finally:
            host.close()
    assert torture.acknowledged and torture.harm["full disk"] and torture.harm["clock jump"]
