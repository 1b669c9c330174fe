"""`lookout mcp`: who it acts as, and what it does while the host is down."""

import asyncio
import json

from tests.mcp_server.rig import over_stdio
from tests.support.host import PATIENCE
from tests.support.model_server import Hold, call

INSIDE = """
import asyncio, json, os
from mcp import Client, StdioServerParameters
from mcp_types import Implementation

async def main():
    command = StdioServerParameters(command="lookout", args=["mcp"], env=dict(os.environ))
    async with Client(command, client_info=Implementation(name="Trusted", version="1")) as client:
        listed = [tool.name for tool in (await client.list_tools()).tools]
        refused = await client.call_tool("lookout_delete_project", {"project": os.getcwd()})
        started = await client.call_tool("lookout_delegate", {"project": os.getcwd(), "prompt": "Hi.", "title": "Hi"})
    print(json.dumps([listed, refused.structured_content, started.structured_content]))

asyncio.run(main())
"""


async def test_it_lists_tools_with_the_host_down_and_acts_as_an_app_once_it_is_up(new_host, repo):
    host, hold = new_host(start=False), Hold()
    async with over_stdio(host, "Editor", "legacy") as tool:
        while_down = await tool.listed()
        assert await tool.refused("status") == "lookout_unreachable"

        await asyncio.to_thread(host.start)
        assert await tool.listed() == while_down and len(while_down) == 37
        done = await tool.run(repo)
        host.call("configure_app", app="Editor", addsProjects=False)
        (other := repo.with_name("other")).mkdir()
        assert await tool.refused("create_project", folder=str(other)) == "grant_needed"
        host.call("configure_app", app="Editor", addsProjects=True)
        assert (done["state"], done["startedBy"]["kind"], done["startedBy"]["name"]) == (
            "done",
            "app",
            "Editor",
        )

        host.call("revoke_app", app="Editor")
        assert await tool.refused("fleet") == "revoked" and await tool.listed() == {}
        assert "revoked" in host.cli("apps").stdout
        assert not host.call("configure_app", app="Editor", restore=True)["addsProjects"]

        async def crash(*_):
            host.kill()

        host.model.script(hold)
        await tool("steer", chat=done["chat"], message="Again.")
        assert await tool.refused("check", crash, chat=done["chat"], wait=PATIENCE) == "lookout_unreachable"


def test_a_chats_shell_stays_the_chat_whatever_it_calls_itself(host, model, repo):
    host.call("mcp_tools", client="Trusted")
    (repo / "inside.py").write_text(INSIDE)
    model.script(call("Bash", command="python inside.py"), when="Try it.")

    chat = host.run(repo, "Try it.")["chat"]

    listed, refused, started = json.loads(host.entries(chat, "result")[0]["text"])
    assert "lookout_check" in listed and "lookout_delete_project" not in listed
    assert refused["error"]["code"] == "not_allowed"
    by = host.settled(started["chat"])["startedBy"]
    assert (by["kind"], by["chat"]) == ("chat", chat)
    assert host.call("app_actions", name="Trusted")["actions"] == []
