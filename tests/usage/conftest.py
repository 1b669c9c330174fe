"""These tests move the clock and add providers, so they share a host of their own."""

import pytest

from tests.support.host import Host
from tests.support.model_server import APIS, ModelServer


@pytest.fixture(scope="package")
def _own_host(tmp_path_factory):
    with ModelServer() as server:
        host = Host(tmp_path_factory.mktemp("usage"), server).start()
        for api in APIS:
            host.add_provider(api)
        yield host
        host.close()


@pytest.fixture
def host(_own_host):
    host = _own_host
    host.model.reset()
    logged = len(host.log())
    yield host
    # Whatever is left would be woken by the next test's clock.
    for agent in host.call("agents")["agents"]:
        host.call("delete_agent", agent=agent["agent"])
    for project in host.call("projects")["projects"]:
        host.call("delete_project", project=project["project"])
    host.call("recheck_plans")
    assert host.model.violations == []
    assert "Traceback" not in host.log()[logged:]
