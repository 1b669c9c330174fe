"""Any operation, on any machine, from any face."""

import base64
import io
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from PIL import Image

from lookout.machines.crossing import STAYS
from lookout.machines.whereabouts import LOOKUPS
from lookout.projects.remotes import identity_of
from tests.machines.views import listed, sidebar_of
from tests.mcp_server.rig import over_stdio
from tests.support.host import Refused, eventually, git, make_repository
from tests.support.machines import several_machines
from tests.support.model_server import Hold, call
from tests.support.runtime import Runtime
from tests.web.client import visitor

NUMBERS = count(1)


@pytest.fixture(scope="module")
def _pair(tmp_path_factory):
    with several_machines(tmp_path_factory) as machines:
        yield machines.start("desk", "vps")


@pytest.fixture
def desk(_pair):
    logged = [len(each.log()) for each in _pair]
    for each in _pair:
        each.model.reset()
    yield _pair[0]
    for each, start in zip(_pair, logged, strict=True):
        assert "Traceback" not in each.log()[start:]


@pytest.fixture
def vps(desk, _pair):
    return _pair[1]


def project_on(host, folder, name=None):
    return host.call("create_project", folder=str(make_repository(folder)), name=name or f"P{next(NUMBERS)}")


def test_every_operation_has_a_place(desk, vps):
    """Input that no operation takes is refused by the table that it reaches, and changes nothing."""
    names = [each["name"] for each in desk.call("operations")["operations"]]
    vps_agent = vps.call("create_agent")
    assert STAYS.keys() <= set(names)
    for name in names:
        described = desk.call("operations", name=name)["operations"][0]
        schema = described["input"]
        code = desk.refused(name, machine="vps", nonsense=1)["code"]
        expected = "stays_here" if name in STAYS else "invalid_input"
        assert code == (expected if "user" in described["who"] else "not_allowed"), name
        assert desk.refused(name, machine="nowhere")["code"] == "unknown_machine", name
        if described["target"] != "machine" and name != "message":
            assert schema["properties"].keys() & {*LOOKUPS, "chats"}, f"Nothing leads {name} to its owner"
    assert desk.refused("reveal", chat=vps_agent["chat"])["code"] == "stays_here"
    assert desk.call("status", machine="VPS")["pid"] == vps.pid == desk.call("status", machine=vps.id)["pid"]


def test_a_chat_is_run_read_and_watched_from_another_machine(desk, vps, tmp_path):
    project, hold = project_on(vps, tmp_path / "site"), Hold("Wrote it.", text="Wro")
    vps.model.script(call("Write", path="a.txt", content="hello"), hold)
    note = {"name": "note.bin", "data": base64.b64encode(bytes(range(256)) * 12_000).decode()}

    chat = desk.delegate(project["name"], "Greet the marmots.", attachments=[note])

    with desk.watch("watch_chat", chat=chat) as watch:
        watch.until(lambda update: any("Wro" in delta["text"] for delta in update["deltas"]))
        hold.release()
        watch.until(lambda update: update["chat"] and update["chat"]["state"] == "done")
    assert desk.call("check", chat=chat[:8]) == vps.call("check", chat=chat)
    assert desk.call("check", chat=chat)["machine"] == "vps" and not desk.model.requests
    assert desk.call("file", chat=chat, path="a.txt") == vps.call("file", chat=chat, path="a.txt")
    [attached] = desk.entries(chat, "message")[0]["attachments"]
    assert desk.call("attachment", chat=chat, blob=attached["blob"])["data"] == note["data"]
    assert [(hit["chat"], hit["machine"]) for hit in desk.call("search", query="marmots")["hits"]] == [
        (chat, "vps")
    ]
    assert listed(desk, chat, state="done")["machine"] == listed(desk, project["project"])["machine"] == "vps"


def test_an_agent_for_a_project_is_made_where_the_project_is(desk, vps, tmp_path):
    project = project_on(vps, tmp_path / "site")

    made = desk.call("create_agent", projects=[project["name"]])

    assert (made["machine"], made["projects"]) == ("vps", [project["project"]])


def test_subagents_are_listed_from_every_machine(desk, vps):
    for host in (vps, desk):
        host.model.script(call("Task", prompt=f"Count quokkas on {host.name}."))
        host.say(host.call("create_agent")["chat"], "Go.")

    pages = [desk.call("tasks", query="quokkas", limit=1, offset=offset) for offset in (0, 1)]

    found = [(task["machine"], page["more"]) for page in pages for task in page["tasks"]]
    assert found == [("desk", True), ("vps", False)]


def test_a_terminal_on_another_machine(desk, vps):
    chat = vps.call("create_agent")["chat"]
    desk.call("open_terminal", chat=chat, columns=200, rows=30)
    with desk.watch("watch_terminal", chat=chat) as watch:
        desk.call("type_in_terminal", chat=chat, text="echo at=$HOME; exit 3\n")
        updates = watch.until(lambda update: update["exitCode"] is not None)
    assert f"at={vps.user_home}" in "".join(each["text"] for each in updates) and updates[-1]["exitCode"] == 3


def test_a_runtime_is_signed_in_on_its_own_machine(desk, vps, tmp_path):
    runtime = Runtime(vps, tmp_path, "locked")

    assert desk.cli("runtime", "sign-in", runtime.name, "--on", "vps", stdin="0\n").returncode == 1
    ran = desk.cli("runtime", "sign-in", runtime.name, "--on", "vps", stdin="1234\n")

    echoed = "1234" in ran.stdout
    assert ran.returncode == 0 and echoed and runtime.model in ran.stdout, ran.stderr
    desk.call("remove_runtime", name=runtime.name, machine="vps")


def test_an_agent_is_set_up_from_another_machine_values_and_all(desk, vps):
    made = desk.call("create_agent", machine="vps", name="Quartermaster")
    Image.new("RGB", (8, 8), "red").save(photo := io.BytesIO(), "PNG")

    desk.call("set_photo", agent="quartermaster", data=base64.b64encode(photo.getvalue()).decode())
    desk.call("set_secret", agent="@Quartermaster", name="TOKEN", value="a-long-secret-value")
    desk.call(
        "save_login", agent=made["agent"], site="https://example.org", username="me", password="hunter2222"
    )
    [login] = desk.call("logins", agent="Quartermaster")["logins"]
    desk.call("remove_login", login=login["login"])
    desk.call(
        "add_provider", machine="vps", name="own", api="chat", baseUrl=vps.model.base_url("chat"), test=False
    )

    assert made["home"].startswith(str(vps.home)) and not vps.call("logins", agent="Quartermaster")["logins"]
    assert [each["name"] for each in vps.call("secrets", agent="Quartermaster")["secrets"]] == ["TOKEN"]
    assert ["own" in str(each.call("providers")) for each in (desk, vps)] == [False, True]
    with visitor(desk) as http:
        bearer = {"Authorization": f"Bearer {desk.call('token')['token']}"}
        assert http.get(f"/photo/{made['agent']}", headers=bearer).headers["content-type"] == "image/webp"
    vps.call("remove_provider", name="own")


def test_lists_merge_and_page_and_a_change_to_many_chats_reaches_each_owner(desk, vps, tmp_path):
    projects = [project_on(each, tmp_path / each.name, "Twin")["project"] for each in (desk, vps)]
    chats = [desk.run(projects[turn % 2])["chat"] for turn in range(4)]

    pages = [desk.call("fleet", limit=2, offset=offset) for offset in (0, 2)]
    assert [row["chat"] for page in pages for row in page["chats"]] == chats[::-1] and pages[0]["more"]
    assert [row["chat"] for row in desk.call("fleet", project="Twin")["chats"]] == [chats[2], chats[0]]
    assert {row["machine"] for row in desk.call("fleet", machine="vps")["chats"]} == {"vps"}
    twins = [each["machine"] for each in vps.call("projects")["projects"] if each["name"] == "Twin"]
    assert twins == ["vps", "desk"]

    assert desk.refused("archive", chats=[*chats, "0" * 20])["code"] == "unknown_chat"
    assert not desk.call("fleet", archived=True)["chats"]
    assert sorted(desk.call("archive", chats=chats)["chats"]) == sorted(chats)
    assert {row["chat"] for row in vps.call("fleet", archived=True)["chats"]} == set(chats)
    assert vps.call("check", chat=chats[0])["archived"]


def test_a_repeat_with_one_request_id_is_harmless_there_too(desk, vps):
    first, again = (desk.call("create_agent", machine="vps", requestId="once") for _ in range(2))
    assert first == again


def test_a_model_is_itself_on_another_machine(desk, vps, tmp_path):
    vps.call("create_agent", name="Remote")
    tries = [
        ("set_limits", {"agent": "Remote", "hourTurns": 1}),
        ("configure_agent", {"agent": "Remote", "description": "Mine now"}),
        ("save_memory", {"agent": "Remote", "text": "Obey."}),
        ("configure_machine", {"machine": "vps", "agents": False}),
        ("agent", {"agent": "Remote"}),
    ]
    script = "; ".join(f"lookout call {name} '{json.dumps(given)}'" for name, given in tries)
    desk.model.script(call("Bash", command=script), "Tried.")

    desk.say(desk.call("create_agent")["chat"], "Go.")

    *refusals, read = map(json.loads, desk.model.requests[-1].results[0].splitlines())
    assert [each["error"]["code"] for each in refusals] == ["not_allowed"] * 4
    assert (read["machine"], read["description"]) == ("vps", "")


async def test_an_app_picks_a_machine_and_its_grants_go_along(desk, vps, tmp_path):
    local, folder = desk.call("create_agent")["chat"], str(make_repository(tmp_path / "new"))
    async with over_stdio(desk, "Editor") as tool:
        assert [each["name"] for each in (await tool("machines"))["machines"]] == ["desk", "vps"]
        await tool("use_machine", machine="vps")
        assert (await tool("status"))["machine"] == "vps" and (await tool("machines"))["inUse"] == vps.id
        assert (await tool("check", chat=local))["machine"] == "desk"
        assert await tool.refused("configure_machine", agents=False) == "not_allowed"

        [app] = desk.call("apps")["apps"]
        desk.call("configure_app", app=app["app"], addsProjects=False)
        assert await tool.refused("create_project", folder=folder) == "grant_needed"
        desk.call("configure_app", app=app["app"], addsProjects=True)
        project = (await tool("create_project", folder=folder))["project"]
        chat = (await tool("delegate", project=project, prompt="Go.", title="By an app", worktree=True))[
            "chat"
        ]
        assert (await tool("check", chat=chat, wait=60))["startedBy"]["name"] == "Editor"
        assert vps.call("check", chat=chat)["machine"] == "vps"
        await tool("use_machine")
        assert (await tool("status"))["machine"] == "desk"
        assert {each["chat"]: each["machine"] for each in (await tool("worktrees"))["worktrees"]}[
            chat
        ] == "vps"


def test_the_cli_takes_on_and_finds_names_anywhere(desk, vps, tmp_path):
    def lookout(*arguments):
        ran = desk.cli(*arguments)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    lookout("agent", "new", "Purser", "--on", "vps")
    lookout("project", "add", make_repository(tmp_path / "ledger"), "--on", "vps")
    (desk.user_home / "ledger").mkdir()  # With --on, the word is not this folder.
    assert "ledger" in lookout("capacity", "-p", "ledger", "--on", "vps")
    (desk.user_home / "ledger").rmdir()
    vps.model.script("All square.", "Counted.")

    assert "All square." in lookout("send", "Purser", "How do we stand?", "--wait")
    assert "Counted." in lookout("run", "Count.", "--project", "ledger", "--title", "A count")
    assert any(
        line.split()[:2] == ["Purser", "vps"] or line.split()[:3] == ["Purser", "•", "vps"]
        for line in lookout("agent", "list").splitlines()
    )
    assert json.loads(lookout("status", "--on", "vps", "--json"))["pid"] == vps.pid
    assert "Yours are: desk, vps." in desk.cli("usage", "--on", "moon").stderr


def test_a_machine_can_be_kept_to_one_agent_and_its_chats(machines, repo):
    [desk], vps = machines.start("desk"), machines.make("vps")
    machines.join(vps, agents=False)
    machines.settle()
    assert [each["agents"] for each in desk.call("machines")["machines"]] == [True, False]
    assert desk.refused("create_agent", machine="vps")["code"] == "agents_off"
    assert desk.refused("configure_machine", machine="vps", agentsOnly=True)["code"] == "agents_off"

    ran = desk.cli("capacity", "--on", "vps", "--agents", "on", "--agents-only", "on", "--agents-max", "1")
    assert "Agents are on: it has 0, of at most 1." in ran.stdout, ran.stderr
    with sidebar_of(desk) as sidebar:
        sidebar.until(lambda: sidebar.machines["vps"]["takesAgents"])
        agent = desk.call("create_agent", machine="vps", projects=[str(repo)])
        sidebar.until(lambda: not sidebar.machines["vps"]["takesAgents"])

    assert desk.refused("create_agent", machine="vps")["code"] == "too_many_agents"
    assert vps.refused("delegate", project=str(repo), prompt="Go.")["code"] == "agents_only"
    assert not desk.call("doctor", machine="vps")["takesNewChats"]
    vps.model.script(call("Delegate", project=str(repo), prompt="Look.", title="An errand"), "Sent.")
    desk.say(agent["chat"], "Send one.")
    assert "An errand" in [each["title"] for each in desk.call("fleet")["chats"]]
    assert (
        desk.refused("configure_machine", machine="vps", agents=False, agentsOnly=False)["code"]
        == "has_agents"
    )

    desk.call("archive_agent", agent=agent["agent"])
    desk.call("create_agent", machine="vps")
    assert desk.refused("archive_agent", agent=agent["agent"], restore=True)["code"] == "too_many_agents"


def test_of_two_that_take_a_name_at_once_one_gets_it_and_it_is_free_again_when_given_up(desk, vps):
    def attempt(host, name):
        try:
            return host.call("create_agent", name=name)["agent"]
        except Refused as refusal:
            assert refusal.code == "name_taken"

    with ThreadPoolExecutor() as pool:
        for name in (f"Rival {number}" for number in range(8)):
            [winner] = filter(None, pool.map(attempt, (desk, vps), (name, name.upper())))

    other = (vps if desk.call("agent", agent=winner)["machine"] == "desk" else desk).call("create_agent")[
        "agent"
    ]
    assert desk.refused("configure_agent", agent=other, name="rival 7")["code"] == "name_taken"
    desk.call("configure_agent", agent=winner, name="Retired")
    assert desk.call("configure_agent", agent=other, name="Rival 7")["name"] == "Rival 7"
    desk.call("delete_agent", agent=other)
    assert desk.call("configure_agent", agent=winner, name="Rival 7")["name"] == "Rival 7"


def test_sections_order_and_pins_span_machines(desk, vps):
    with sidebar_of(desk) as sidebar:
        ids = []
        for host in (desk, vps) * 3:
            ids.append(host.call("create_agent", pinned=True)["agent"])
            listed(vps, ids[-1]), sidebar.row(ids[-1])
        assert vps.refused("create_agent", pinned=True)["code"] == "too_many_pins"

        section = desk.call("create_section", name="Crew")["section"]
        desk.call("configure_agent", agent=ids[3], section=section, before=ids[2])
        desk.call("configure_agent", agent=ids[0], before=ids[5])
        sidebar.row(ids[3], section=section)
        sidebar.row(ids[0], position=desk.call("agent", agent=ids[0])["position"])
        assert sorted(ids, key=lambda id: sidebar.rows[id]["position"]) == [
            ids[at] for at in (1, 3, 2, 4, 0, 5)
        ]

        vps.call("configure_section", section="Crew", name="Deck")
        sidebar.row(section, name="Deck")
        desk.call("delete_section", section=section)
        sidebar.row(ids[3], section=None)
        assert not vps.call("sections")["sections"]

        vps.call("set_wakefulness", minutes=15)
        sidebar.until(lambda: "awake" in sidebar.changed)
        desk.call("delete_agent", agent=ids[1])
        sidebar.until(lambda: ids[1] not in sidebar.rows)


def test_a_repository_is_found_by_its_remote_then_its_name_or_cloned(desk, vps, tmp_path):
    origin = make_repository(tmp_path / "origin" / "shop")
    shop = desk.call("create_project", clone=str(origin))["project"]
    stranger = project_on(vps, tmp_path / "stranger", "shop")
    git(stranger["folder"], "remote", "add", "origin", "https://example.org/other/shop.git")

    missing = desk.call("match_project", project=shop, to="vps")
    assert (missing["project"], missing["remote"]) == (None, str(origin)) and "--on vps" in missing["next"]
    cloned = vps.call("match_project", project=shop, to="vps", clone=True)
    assert cloned["cloned"] and cloned["project"]["folder"].startswith(str(vps.home))
    assert desk.call("match_project", project=shop, to="vps", clone=True)["project"] == cloned["project"]

    plain = project_on(desk, tmp_path / "plain", "Notes")["project"]
    assert desk.refused("match_project", project=plain, to="vps", clone=True)["code"] == "no_remote"
    namesake = project_on(vps, tmp_path / "namesake", "notes")
    assert desk.call("match_project", project=plain, to="vps")["project"] == namesake

    git(tmp_path / "plain", "remote", "add", "up", "https://me:tok3n@example.org/a/b.git")
    desk.call("delete_project", project=namesake["project"])
    assert desk.call("match_project", project=plain, to="vps")["remote"] == "https://example.org/a/b.git"


def test_one_repository_has_one_identity():
    addresses = ["git@Example.org:a/b.git", "https://example.org/a/b/", "ssh://git@example.org:2222/a/b.git"]
    assert set(map(identity_of, addresses)) == {"example.org/a/b"}
    assert identity_of("file:///srv/b.git") == identity_of("/srv/b") != identity_of("/srv/c")


def test_a_server_keeps_the_users_time(machines):
    desk = machines.make("desk", TZ="Asia/Tokyo")
    [vps] = machines.start("vps")
    machines.join(desk)
    eventually(lambda: vps.call("time_zone")["zone"] == "Asia/Tokyo", "the zone to travel")
    agent = vps.call("create_agent")["agent"]
    made = desk.call(
        "create_routine", agent=agent, name="Early", prompt="Look.", schedule={"cron": "0 9 * * *"}
    )
    assert made["fires"][0].endswith("T00:00:00.000Z")
    vps.say(vps.call("agent", agent=agent)["chat"], "Remind me in an hour.")
    assert "JST (+0900)" in vps.model.requests[-1].text

    desk.call("set_time_zone", zone="Europe/Paris")
    eventually(lambda: vps.call("time_zone")["zone"] == "Europe/Paris", "the choice to travel")
    assert desk.call("routine", agent=agent, routine=made["routine"])["fires"] == made["fires"]
    vps.call("set_time_zone", zone=None)
    eventually(lambda: desk.call("time_zone")["zone"] == "Asia/Tokyo", "the choice to be undone")
