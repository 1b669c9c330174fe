"""These tests move the clock and add providers, so they share a host of their own."""

import pytest

from tests.support.days import clear_of_midnight
from tests.support.model_server import APIS
from tests.support.sharing import delete_agents, delete_projects, one_test_on, running_host


@pytest.fixture(scope="package")
def _own_host(tmp_path_factory):
    with running_host(tmp_path_factory, "usage") as host:
        for api in APIS:
            host.add_provider(api)
        yield host


@pytest.fixture
def host(_own_host):
    with one_test_on(clear_of_midnight(_own_host)) as host:
        yield host
        delete_agents(host)  # Whatever is left would be woken by the next test's clock.
        delete_projects(host)
        host.call("recheck_plans")
