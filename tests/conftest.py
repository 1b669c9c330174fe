"""Fixtures for tests that drive a host. Most tests share one."""

import gc
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support.host import Host, make_repository
from tests.support.machines import several_machines
from tests.support.model_server import ModelServer
from tests.support.nursery import open_nursery
from tests.support.sharing import delete_routines, one_test_on, running_host

gc.set_threshold(50_000)  # Most of what a worker makes is imports, which it keeps.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
Host.may_fork = True
# A shell starts a background job deaf to Ctrl-C, and every command that the tests run would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SLOWEST = (
    *("upkeep", "browser", "endurance", "window", "machines", "post", "acp", "models", "sync", "connectors"),
    *("moves", "cli", "mcp_server", "gmail", "worktrees", "plane", "routines", "chats", "teams", "host"),
)


def pytest_xdist_setupnodes():
    if sys.platform == "linux":
        open_nursery()


def pytest_collection_modifyitems(items):
    """The packages with the longest files go first, so that the workers finish together."""
    places = {name: place for place, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: places.get(item.nodeid.removeprefix("tests/").partition("/")[0], len(places)))


def pytest_collection_finish():
    gc.freeze()  # What the tests import would otherwise be looked over at every full collection.


@pytest.fixture(scope="session", autouse=True)
def _no_real_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
        patch.setenv("LOOKOUT_NOTIFIER", "none")
        patch.setenv("LOOKOUT_SERVICE", "none")
        for name in ("LOOKOUT_HOME", "LOOKOUT_MARK"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def _shared_host(tmp_path_factory):
    with running_host(tmp_path_factory, "shared", cold=True) as host:
        yield host


@pytest.fixture
def host(_shared_host):
    """The shared host. A test that restarts a host, or changes it for every chat, takes `new_host`."""
    with one_test_on(_shared_host) as host:
        yield host
        for chat in host.call("fleet", limit=2000)["chats"]:
            if chat["state"] not in ("done", "stopped", "failed", "quota") or chat["shells"]:
                host.call("stop", chat=chat["chat"])
        delete_routines(host)  # A next run would take another test's replies.
        host.call("recheck_plans")


@pytest.fixture
def model(host):
    """The scripted server behind the shared host."""
    return host.model


@pytest.fixture
def new_host(tmp_path_factory):
    """Makes hosts of the test's own, each with its own scripted server as `.model`."""
    hosts = []

    def make(*, start=True, provider=True, **env):
        hosts.append(Host(tmp_path_factory.mktemp("host"), ModelServer() if provider else None, **env))
        return hosts[-1].start() if start else hosts[-1]

    yield make
    for host in hosts:
        host.close()
        if host.model:
            host.model.close()
    assert [violation for host in hosts if host.model for violation in host.model.violations] == []


@pytest.fixture
def machines(tmp_path_factory):
    """Makes hosts that meet on a real control plane."""
    with several_machines(tmp_path_factory) as made:
        yield made


@pytest.fixture
def repo(tmp_path):
    return make_repository(tmp_path.resolve() / "project")
