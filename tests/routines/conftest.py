"""One host for all of these tests, apart from the shared one, since they move its clock by days."""

import pytest

from tests.routines.rig import Rig
from tests.support.host import Host
from tests.support.model_server import ModelServer


@pytest.fixture(scope="package")
def _clocked_host(tmp_path_factory):
    with ModelServer() as server:
        host = Host(tmp_path_factory.mktemp("routines"), server).start()
        yield host
        host.close()


@pytest.fixture
def host(_clocked_host):
    host = _clocked_host
    host.model.reset()
    logged = len(host.log())
    yield host
    for archived in (False, True):
        for agent in host.call("agents", archived=archived)["agents"]:
            host.call("delete_agent", agent=agent["agent"])
    for routine in host.call("routines")["routines"]:
        host.call("delete_routine", routine=routine["routine"])
    assert host.model.violations == []
    assert "Traceback" not in host.log()[logged:]


@pytest.fixture
def rig(host):
    return Rig(host)
