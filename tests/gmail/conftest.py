import pytest

from tests.support.google import Google
from tests.support.sharing import delete_agents, running_host


@pytest.fixture(scope="session")
def _google():
    google = Google()
    yield google
    google.close()


@pytest.fixture(scope="session")
def _shared_host(tmp_path_factory, _google):
    """In place of the usual one: its Google is on loopback."""
    with running_host(tmp_path_factory, "gmail", LOOKOUT_GOOGLE_URL=_google.url) as host:
        yield host


@pytest.fixture
def google(_google, host):
    yield _google
    _google.failures.clear()
    delete_agents(host)
    for account in host.call("gmail")["accounts"]:
        host.call("unlink_gmail", account=account["id"])
    _google.mailboxes.clear()
    _google.calls.clear()
    violations, _google.violations = _google.violations, []
    assert violations == []


@pytest.fixture
def mailbox(google, host):
    """Of me@example.com, whose connector is `gmail_me`."""
    return google.link(host, "me@example.com")
