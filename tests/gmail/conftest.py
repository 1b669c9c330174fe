import pytest

from tests.support.google import Google
from tests.support.host import Host
from tests.support.model_server import ModelServer


@pytest.fixture(scope="session")
def _google():
    google = Google()
    yield google
    google.close()


@pytest.fixture(scope="session")
def _shared_host(tmp_path_factory, _google):
    """In place of the usual one: its Google is on loopback."""
    with ModelServer() as server:
        host = Host(tmp_path_factory.mktemp("gmail"), server, LOOKOUT_GOOGLE_URL=_google.url).start()
        yield host
        host.close()


@pytest.fixture
def google(_google, host):
    yield _google
    _google.failures.clear()
    for agent in host.call("agents")["agents"]:
        host.call("delete_agent", agent=agent["agent"])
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
