"""A connector on a server of the test's own, and a stand-in for the user's browser."""

import httpx2
import pytest

from tests.support.guarded_server import GuardedServer
from tests.support.model_server import call


class Ops:
    """The Everywhere connector `ops`."""

    def __init__(self, host, server, repo):
        self.host, self.server, self.repo = host, server, repo
        host.call("add_connector", id="ops", url=server.url)

    def do(self, operation, /, **given):
        return self.host.call(operation, connector="ops", **given)

    def test(self, **given):
        return self.do("test_connector", **given)

    def allow(self, started):
        """The address that the browser is sent back to."""
        return httpx2.get(started["url"]).headers["location"]

    def sign_in(self, **given):
        page = httpx2.get(self.allow(self.do("sign_in_connector", **given)), timeout=60)
        assert page.status_code == 200, page.text
        return page

    def use(self, tool="status", chat=None, **arguments):
        """What the model reads of one call."""
        self.host.model.script(call(f"mcp__ops__{tool}", **arguments), "Done.")
        self.chat = (self.host.say(chat, "Go.") if chat else self.host.run(self.repo))["chat"]
        return self.host.model.requests[-1].results[-1]


@pytest.fixture
def server():
    with GuardedServer() as server:
        yield server


@pytest.fixture
def ops(host, server, repo):
    ops = Ops(host, server, repo)
    yield ops
    if any(each["id"] == "ops" for each in host.call("connectors")["connectors"]):
        ops.do("remove_connector")
