import pytest

from tests.support.google import Google
from tests.support.machines import several_machines


@pytest.fixture(scope="session")
def google():
    google = Google()
    yield google
    google.close()


@pytest.fixture(scope="module")
def _account(tmp_path_factory, google):
    with several_machines(tmp_path_factory) as machines:
        machines.start("hub", "laptop", LOOKOUT_GOOGLE_URL=google.url)
        yield machines


@pytest.fixture
def account(_account):
    """Two machines, which each test leaves with nothing to ask."""
    yield _account
    for host in _account.hosts[:2]:
        _account.mend(host)
        status = host.call("sync_now")
        assert (status["conflicts"], status["failures"]) == ([], [])
        assert "ERROR lookout" not in host.log()


@pytest.fixture
def hub(account):
    return account.hosts[0]


@pytest.fixture
def laptop(account):
    return account.hosts[1]
