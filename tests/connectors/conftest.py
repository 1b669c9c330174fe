import itertools

import pytest

from tests.support.connector import Local, Remote
from tests.support.sharing import running_host


@pytest.fixture(scope="package")
def _shared_host(tmp_path_factory):
    """These tests leave broken connectors in their projects, which `doctor` would report to other tests."""
    with running_host(tmp_path_factory, "connectors", GITHUB_TOKEN="of-the-host", EDITOR="ed") as host:
        yield host


@pytest.fixture
def host(host):
    yield host
    for each in host.call("connectors")["connectors"]:
        if each["origin"] == "yours":
            host.call("remove_connector", connector=each["key"])


@pytest.fixture
def local(tmp_path):
    numbers = itertools.count()
    return lambda *traits, **given: Local(tmp_path / f"server{next(numbers)}", *traits, **given)


@pytest.fixture
def remote():
    made = []

    def make(*wants, **given):
        made.append(Remote(*wants, **given))
        return made[-1]

    yield make
    for each in made:
        each.close()
