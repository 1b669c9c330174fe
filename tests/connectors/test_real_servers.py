"""Against servers that others wrote: the reference server, and the Python SDK's, on both transports."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.connecting import rows, turn
from tests.support.host import eventually
from tests.support.model_server import call

EVERYTHING = (
    Path(__file__).parents[2] / "window/node_modules/@modelcontextprotocol/server-everything/dist/index.js"
)
ON_LOOPBACK = (
    "data:text/javascript,import {Server} from 'node:net'; const {listen} = Server.prototype;"
    "Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, '127.0.0.1', ...rest) }"
)
NEWER = """
import sys
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("newer", instructions="Add before you subtract.")

@server.tool()
async def add(a: int, b: int, context: Context) -> int:
    server.add_tool(lambda: "minus", name="subtract")
    await context.notify_tools_changed()
    return a + b

server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
"""


@contextmanager
def listening(*command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    argv = [each.replace("PORT_NUMBER", str(port)) for each in command]

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(answers, "the server to listen")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def everything_over(transport):
    return listening("env", "PORT=PORT_NUMBER", "node", "--import", ON_LOOPBACK, str(EVERYTHING), transport)


def test_the_reference_server_works_on_both_transports(host, model, repo):
    with everything_over("streamableHttp") as url:
        for id, entry in {
            "near": {"command": "node", "args": [str(EVERYTHING)]},
            "far": {"url": f"{url}/mcp"},
        }.items():
            host.call("add_connector", id=id, **entry)
            found = host.call("test_connector", connector=id, project=str(repo))
            assert found["state"] == "ready" and found["toolCount"] >= 13, found["message"]
            results = turn(
                host,
                repo,
                call(f"mcp__{id}__get-sum", a=2, b=3),
                call(f"mcp__{id}__get-sum", a="two"),
                call(f"mcp__{id}__get-tiny-image"),
                call(f"mcp__{id}__get-structured-content", location="Chicago"),
                call(f"mcp__{id}__get-resource-links", count=2),
                call(f"mcp__{id}__get-resource-reference"),
                call(f"mcp__{id}__trigger-long-running-operation", duration=0.1, steps=2),
            )
            wanted = (
                "is 5",
                "validation error",
                "image",
                "temperature",
                "demo://",
                "Resource 1",
                "completed",
            )
            assert [words for words, result in zip(wanted, results, strict=True) if words not in result] == []
            assert sum(item.kind == "image" for item in model.requests[-1].items) == 1
            host.call("remove_connector", connector=id)


def test_the_reference_server_on_sse_alone_is_named_as_such(host):
    with everything_over("sse") as url:
        host.call("add_connector", id="old", url=f"{url}/sse")
        assert "only the older SSE transport" in host.call("test_connector", connector="old")["message"]


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_newer_generation_works_and_tells_of_new_tools(host, model, repo, transport):
    def check(**entry):
        host.call("add_connector", id="new", **entry)
        assert host.call("test_connector", connector="new", project=str(repo))["protocol"] >= "2026-07-28"
        assert "5" in turn(host, repo, call("mcp__new__add", a=2, b=3))[0]
        assert "Add before you subtract." in model.requests[0].system
        eventually(lambda: rows(host)["new"]["toolCount"] == 2)

    if transport == "stdio":
        return check(command=sys.executable, args=["-c", NEWER])
    with listening(sys.executable, "-c", NEWER, "PORT_NUMBER") as url:
        return check(url=f"{url}/mcp")
