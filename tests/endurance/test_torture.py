"""The short form of `bench/torture.py`."""

from tests.endurance.run import endure
from tests.endurance.torture import HARMS


def test_kills_faults_and_a_full_disk_lose_nothing_and_double_nothing(tmp_path_factory):
    torture, faults = endure(tmp_path_factory, seed=1, kills=len(HARMS) + 1)
    assert faults == []
    assert torture.acknowledged and torture.seen.keys() >= set(HARMS)
