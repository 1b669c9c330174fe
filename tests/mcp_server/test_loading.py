"""The SDK is slow and large to load, which a host that no app calls must not pay for."""

import subprocess
import sys

IMPORTS = """
import sys
import lookout.daemon.serving, lookout.web.api, lookout.mcp_server.endpoint, lookout.mcp_server.authorization
import lookout.cli.commands.apps
print(sorted({"mcp", "mcp_types", "httpx2"} & set(sys.modules)))
"""


def test_starting_a_host_loads_none_of_the_sdk():
    assert subprocess.run([sys.executable, "-c", IMPORTS], capture_output=True, text=True).stdout == "[]\n"
