import shutil

import pytest


@pytest.fixture
def hazel(host):
    """An agent on the shared host, which is left with no agents and nothing Everywhere."""
    yield host.call("create_agent", name="Hazel")
    for agent in host.call("agents")["agents"]:
        host.call("delete_agent", agent=agent["agent"])
    shutil.rmtree(host.home / "memory" / "everywhere", ignore_errors=True)
