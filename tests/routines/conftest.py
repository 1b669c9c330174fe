"""One host for all of these tests, apart from the shared one, since they move its clock by days."""

import pytest

from tests.routines.rig import Rig
from tests.support.days import clear_of_midnight
from tests.support.sharing import delete_agents, delete_routines, one_test_on, running_host


@pytest.fixture(scope="package")
def _clocked_host(tmp_path_factory):
    with running_host(tmp_path_factory, "routines") as host:
        yield host


@pytest.fixture
def host(_clocked_host):
    with one_test_on(clear_of_midnight(_clocked_host)) as host:
        yield host
        delete_agents(host)
        delete_routines(host)


@pytest.fixture
def rig(host):
    return Rig(host)
