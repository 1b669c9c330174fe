"""The tools, as the official client sees them over HTTP."""

import asyncio
import json
from pathlib import Path

import httpx2
import jsonschema
import pytest
from mcp.shared.exceptions import MCPError

from tests.mcp_server.rig import ACCEPT, SignIn, over_http, ping, through_a_browser
from tests.support.host import MODEL, PATIENCE, git, make_repository
from tests.support.model_server import Hold, call, fail
from tests.web.client import error_of, visitor

VERDICT = {"type": "object", "properties": {"sound": {"type": "boolean"}}, "required": ["sound"]}


async def test_the_official_client_signs_in_and_calls_every_tool(new_host, repo):
    host, browsing = new_host(), []

    async def consent(url):
        async with httpx2.AsyncClient(trust_env=False) as browser:
            while "/connect/" not in url:
                url = str(httpx2.URL(url).join((await browser.get(url)).headers["location"]))
            given = {"request": url.rpartition("/")[2], "allow": True, "addsProjects": True}
            await browser.get(host.call("answer_app_request", **given)["redirect"])

    async def open_url(url):
        browsing.append(asyncio.create_task(consent(url)))

    async with through_a_browser(host, "Reviewer", open_url) as tool:
        listed = await tool.listed()
        await looks_around(tool, repo)
        chat = await lands_work(tool, host, repo)
        await steers(tool, host, chat)
        await follows_subagents(tool, host, repo)
        await tidies_up(tool, host, chat)
    await asyncio.gather(*browsing)

    assert tool.called == set(listed) and len(listed) == 37
    actions = host.call("app_actions")["actions"]
    assert {each["name"] for each in actions} == {"Reviewer"}
    assert ("lookout_merge_worktree", chat) in [(each["tool"], each["target"]) for each in actions]
    assert {each["tool"] for each in actions} == {
        name for name, each in listed.items() if not each.annotations.read_only_hint
    }
    assert "Traceback" not in host.log()


async def looks_around(tool, repo):
    await tool("create_project", folder=str(repo), name="Site")
    status = await tool("status")
    assert (status["models"], status["projectNames"]) == ([MODEL], ["Site"])
    assert status["plans"] == (await tool("usage"))["providers"]
    assert [(each["model"], each["planState"]) for each in (await tool("models"))["models"]] == [
        (MODEL, "open")
    ]
    assert (await tool("configure_project", project="Site", worktreeByDefault=True))["worktreeByDefault"]
    assert [each["name"] for each in (await tool("projects"))["projects"]] == ["Site"]
    [machine] = (await tool("machines"))["machines"]
    assert (await tool("use_machine", machine=machine["name"]))["machine"] == machine["machine"]
    assert (await tool("configure_machine", most=7))["most"] == 7
    assert (await tool("doctor"))["takesNewChats"]
    assert await tool.refused("install_line") == await tool.refused("open_add_link") == "stands_alone"


async def lands_work(tool, host, repo):
    git(repo.parent, "init", "-q", "--bare", "remote.git")
    git(repo, "remote", "add", "origin", str(repo.parent / "remote.git"))
    host.model.script(
        call("Bash", command="echo hello > a.txt && git add . && git commit -qm Greet"),
        call("Submit", sound=True),
    )
    done = await tool.run("Site", schema=VERDICT)
    chat = done["chat"]
    assert (done["result"], done["startedBy"]["kind"]) == ({"sound": True}, "app")
    assert done["startedBy"]["name"] == "Reviewer"
    [file] = (await tool("changes", chat=chat))["files"]
    assert (file["path"], file["hunks"][0]["lines"]) == ("a.txt", ["+hello"])
    assert [each["chat"] for each in (await tool("worktrees", project="Site"))["worktrees"]] == [chat]
    await tool("push_worktree", chat=chat)
    assert done["worktree"]["branch"] in git(repo.parent / "remote.git", "branch")
    await tool("merge_worktree", chat=chat)
    assert (repo / "a.txt").read_text() == "hello\n"
    return chat


async def steers(tool, host, chat):
    async def settled():
        return await tool("check", chat=chat, wait=PATIENCE)

    host.model.script(
        call("Write", path="b.txt", content="b"), call("AskUser", question="Which?"), fail("sign_in")
    )
    assert (await tool("steer", chat=chat, message="More.", schema=None))["delivered"] == "started"
    asking = await settled()
    assert asking["state"] == "question"
    await tool("answer", chat=chat, answer="That one.")
    assert (await settled())["state"] == "failed"
    await tool("retry", chat=chat)
    assert (await settled())["state"] == "done"
    assert (await tool("restore", chat=chat, turn=2))["deleted"] == ["b.txt"]
    assert not (Path(asking["folder"]) / "b.txt").exists()
    host.model.script("Less it is.")
    await tool("rewind", chat=chat, turn=2, message="Less.")
    assert (await settled())["reply"] == "Less it is."
    assert (await tool("compact", chat=chat))["compacted"]
    assert (await tool("configure", chat=chat, title="Greet the world"))["title"] == "Greet the world"
    assert (await tool("usage_local", by="project"))["groups"][0]["name"] == "Site"


async def follows_subagents(tool, host, repo):
    looking, parent = Hold(), Hold()
    host.model.script(call("Task", prompt="Look around."), parent, when="Split it.")
    host.model.script(looking, when="Look around.")
    chat = (await tool("delegate", project="Site", prompt="Split it.", title="Split", worktree=False))["chat"]
    await asyncio.to_thread(looking.reached.wait, PATIENCE)
    [task] = (await tool("tasks", chat=chat))["tasks"]
    read = await tool("task_transcript", chat=chat, task=task["task"])
    assert "Look around." in read["transcript"][0]["text"]
    assert len((await tool("cancel_task", chat=chat))["tasks"]) == 1
    await asyncio.to_thread(parent.reached.wait, PATIENCE)
    assert (await tool("stop", chat=chat))["state"] == "stopped"


async def tidies_up(tool, host, chat):
    await tool("mark_read", chats=[chat])
    assert not next(each for each in (await tool("fleet"))["chats"] if each["chat"] == chat)["unread"]
    agent = host.call("create_agent", name="Hazel")
    assert (await tool("configure_agent", agent="Hazel", description="Tends it."))[
        "description"
    ] == "Tends it."
    assert (await tool("handoff", to="Hazel", chats=[chat]))["agent"] == agent["agent"]
    await tool("archive", chats=[chat])
    assert [each["chat"] for each in (await tool("fleet", archived=True))["chats"]] == [chat]
    await tool("delete_thread", chat=chat)
    assert await tool.refused("check", chat=chat) == "unknown_chat"
    await tool("delete_project", project="Site")
    assert host.call("projects")["projects"] == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_token_acts_as_the_user_and_a_wait_tells_its_progress(host, model, repo, mode):
    hold, heard = Hold("Finished."), []
    model.script(hold)

    async def progress(step, total, message):
        heard.append(message)
        hold.release()

    async with over_http(host, host.call("token")["token"], mode) as tool:
        assert (tool.client.protocol_version == "2026-07-28") == (mode == "auto")
        chat = (await tool("delegate", project=str(repo), prompt="Go.", title="A test"))["chat"]
        done = await tool("check", progress, chat=chat, wait=PATIENCE)

    assert (done["reply"], done["startedBy"]["kind"]) == ("Finished.", "user")
    assert heard and all(heard)
    assert done == host.call("check", chat=chat)


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_earlier_revision_is_answered_in_kind(host, version):
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "Old", "version": "1"}}
    with visitor(host, Authorization=f"Bearer {host.call('token')['token']}", **ACCEPT) as http:
        answer = http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    assert json.loads(answer.text.partition("data:")[2])["result"]["protocolVersion"] == version


async def test_every_tool_is_described_with_schemas_that_any_model_api_takes(host):
    async with over_http(host, host.call("token")["token"]) as tool:
        listed = await tool.listed()
        refusal = await tool.client.call_tool("lookout_check", {"chat": "none"})
    for each in listed.values():
        assert len(each.description) > 40
        for schema in (each.input_schema, each.output_schema):
            jsonschema.Draft202012Validator.check_schema(schema)
        assert "$ref" not in json.dumps(each.input_schema)
        jsonschema.validate(refusal.structured_content, each.output_schema)
        assert not (each.annotations.read_only_hint and each.annotations.destructive_hint)
    assert listed["lookout_delete_thread"].annotations.destructive_hint
    assert list(listed["lookout_delegate"].input_schema["properties"])[:2] == ["project", "prompt"]


async def test_answers_are_small_until_more_is_asked_for(host, model, repo):
    model.script(call("Bash", command="seq 3000 > long.txt; for n in $(seq 120); do echo $n > n$n.txt; done"))
    async with over_http(host, host.call("token")["token"]) as tool:
        done = await tool.run(repo, "word " * 5000)
        chat = done["chat"]
        assert len(done["transcript"][0]["text"]) < 2100
        assert len((await tool("check", chat=chat, longest=None))["transcript"][0]["text"]) > 24000

        first, rest = await tool("changes", chat=chat), await tool("changes", chat=chat, offset=100)
        assert [(len(each["files"]), each["more"]) for each in (first, rest)] == [(100, True), (21, False)]
        assert (first["count"], first["files"][0]["path"], first["files"][0]["hunks"]) == (
            121,
            "long.txt",
            None,
        )
        for given, lines in (({}, 601), ({"lines": 5000}, 3000)):
            [file] = (await tool("changes", chat=chat, path="long.txt", **given))["files"]
            assert len(file["hunks"][0]["lines"]) == lines

        assert (await tool("models", query="no such"))["models"] == []
        await tool("create_project", scratch=True)
        page = await tool("projects", limit=1)
        assert (len(page["projects"]), page["more"]) == (1, True)


async def test_bad_input_is_refused_and_changes_nothing(host, repo):
    token, start = host.call("token")["token"], {"project": str(repo), "prompt": "Go."}
    before = host.call("status")
    async with over_http(host, token) as tool:
        for code, name, given in [
            ("invalid_input", "delegate", start | {"prompt": 7}),
            ("invalid_input", "delegate", start | {"colour": "red"}),
            ("invalid_input", "check", {"chat": ["a"], "wait": "long"}),
            ("invalid_schema", "delegate", start | {"schema": {"type": "nonsense"}}),
            ("invalid_schema", "delegate", start | {"schema": {"$ref": "https://example.invalid/schema"}}),
            ("unknown_chat", "check", {"chat": "none", "wait": 5}),
            ("unknown_project", "delegate", start | {"project": "none"}),
            ("unknown_machine", "use_machine", {"machine": "elsewhere"}),
        ]:
            assert await tool.refused(name, **given) == code
        with pytest.raises(MCPError, match="no tool called"):
            await tool("token")

    assert error_of(ping(host, token, Origin="https://example.org")) == (403, "wrong_origin")
    with visitor(
        host, Authorization=f"Bearer {token}", **ACCEPT, **{"Content-Type": "application/json"}
    ) as http:
        assert error_of(http.post("/mcp", content=b" " * (5 << 20))) == (413, "too_large")
        assert http.post("/mcp", content=iter([b" " * (5 << 20)])).status_code == 413
        assert http.post("/mcp", content=b"{").status_code == 400
        assert http.get("/mcp").status_code == 405
    after = host.call("status")
    assert (after["projects"], after["chats"]) == (before["projects"], before["chats"])


async def test_every_road_to_a_new_project_needs_the_grant(host, repo, tmp_path):
    other, copy = make_repository(tmp_path / "other"), tmp_path / "copy"
    host.call("create_project", folder=str(repo))
    agent = host.call("create_agent")["agent"]
    (repo / "inside").mkdir()
    before = host.call("projects")["projects"]
    async with over_http(host, SignIn(host, "Adder").tokens()["access_token"]) as tool:
        for name, given in [
            ("create_project", {"folder": str(other)}),
            ("create_project", {"clone": str(other), "folder": str(copy)}),
            ("delegate", {"project": str(other), "prompt": "Go.", "worktree": True}),
            ("configure_agent", {"agent": agent, "projects": [str(repo), str(other)]}),
        ]:
            assert await tool.refused(name, **given) == "grant_needed"
        assert host.call("projects")["projects"] == before and not copy.exists()
        assert (await tool.run(repo / "inside"))["state"] == (await tool.run("Scratch"))["state"] == "done"

        assert (
            host.cli("apps", "configure", "adder", "--add-projects").stdout
            == "Adder: every tool, adds projects.\n"
        )
        assert (await tool.run(other))["state"] == "done"
    assert "grant_needed" in host.cli("apps", "log", "Adder").stdout


@pytest.mark.parametrize("cut", ["tool_off", "revoked", "token"])
async def test_access_ends_in_the_middle_of_a_wait(host, model, repo, cut):
    hold, name = Hold("Finished."), f"Waiter {cut}"
    model.script(hold)
    chat = host.delegate(repo)
    token = (
        host.call("token", name=name)["token"]
        if cut == "token"
        else SignIn(host, name).tokens()["access_token"]
    )
    ends = [
        {
            "tool_off": lambda: host.call("configure_app", app=name, turnOff=["check"]),
            "revoked": lambda: host.call("revoke_app", app=name),
            "token": lambda: host.call("revoke_device", device=host.call("devices")["devices"][-1]["id"]),
        }[cut]
    ]

    async def progress(*_):
        while ends:
            ends.pop()()

    async with over_http(host, token) as tool:
        await tool.listed()
        code = await tool.refused("check", progress, chat=chat, wait=PATIENCE)
        assert code == ("tool_off" if cut == "tool_off" else "revoked")
        if cut == "tool_off":
            assert len(await tool.listed()) == 36 and await tool.refused("check", chat=chat) == "tool_off"
    assert ping(host, token).status_code == (200 if cut == "tool_off" else 401)
    hold.release()
    assert host.settled(chat)["reply"] == "Finished."


async def test_status_asks_no_provider_unless_told_to_and_leaves_out_a_spent_model(new_host, repo):
    host = new_host()
    host.model.models = [f"m{number:02}" for number in range(50)]
    assert host.call("status")["models"] == []
    async with over_http(host, host.call("token")["token"]) as tool:
        assert (await tool("status"))["models"] == [f"openai/m{number:02}" for number in range(20)]
        pages = [await tool("models"), await tool("models", offset=40)]
        assert [(len(each["models"]), each["more"]) for each in pages] == [(40, True), (10, False)]

        host.model.script(fail("spent"))
        assert (await tool.run(repo))["state"] == "quota"
        status = await tool("status")
        assert "openai/m00" not in status["models"] and status["plans"][0]["accounts"][0]["closed"]
        assert await tool.refused("delegate", project=str(repo), prompt="Go.") == "plan_spent"
