import json
import os
from pathlib import Path

import httpx2

from tests.moves.lived_in import (
    PASSWORD,
    TOKEN,
    arm,
    end_of_move,
    go_on,
    leftovers,
    live_in,
    move,
    query,
    rows,
    tree,
    tripped,
    write_to,
)
from tests.routines.rig import Rig
from tests.routines.test_webhooks import Sender
from tests.support.files import bytes_in, found_in
from tests.support.host import eventually, git
from tests.support.model_server import Hold, call, fail
from tests.support.runtime import Runtime


def said(host, chat):
    return [each["text"] for each in host.entries(chat, "message")]


def test_an_agent_moves_whole_and_back_and_leaves_nothing_behind(account, repo, tmp_path):
    hub, laptop, vps = account.hosts[:3]
    git(tmp_path, "clone", "-q", "--bare", str(repo), "origin.git")
    git(repo, "remote", "add", "origin", str(tmp_path / "origin.git"))
    agent = live_in(laptop, "Keeper", section="Coast", projects=[str(repo)])
    id, chat, folder = agent["agent"], agent["chat"], Path(agent["home"]).parent
    (folder / "home" / "large").write_bytes(os.urandom(9 << 20))
    files, records = tree(folder), rows(laptop, id)
    plan = eventually(
        lambda: hub.call("agents")["agents"] and hub.call("plan_move", agent="Keeper", to="vps-1")
    )
    assert plan["size"]["folder"] > 9 << 20 and plan["size"]["memory"] and plan["size"]["chats"]
    assert (plan["size"]["routines"], plan["size"]["secrets"], plan["projects"][0]["there"]) == (1, 2, None)
    assert "--yes" in hub.cli("agent", "move", "Keeper", "vps-1").stderr

    ran = hub.cli("agent", "move", "Keeper", "vps-1", "--clone", "--yes")

    assert ran.stdout == "Keeper now runs on vps-1.\n" and "Keeper is 9." in ran.stderr, ran.stderr
    there = vps.call("agent", agent=id)
    assert (there["machine"], there["move"], len(there["projects"])) == ("vps-1", None, 1)
    assert tree(Path(there["home"]).parent) == files
    assert rows(vps, id) == records | {"entries": records["entries"] + 2}
    eventually(
        lambda: all(each.call("agent", agent="Keeper")["machine"] == "vps-1" for each in (hub, laptop, vps))
    )
    assert rows(laptop, id) == {} and query(laptop, "SELECT 1 FROM vault WHERE agent = ?", id) == []
    assert laptop.call("search", query="zeppelin", machine="laptop")["hits"] == []
    eventually(
        lambda: not (folder.exists() or leftovers(laptop) or leftovers(vps) or found_in(hub.home, "OBJ_*"))
    )

    vps.model.script(call("Bash", command=f"echo $TOKEN {PASSWORD}"))
    laptop.say(chat, "Where are you?")
    assert vps.model.requests[-1].results[-1] == "[secret:TOKEN] [secret:PASSWORD]\n"
    assert (
        f"You now run on the machine vps-1, and your folder is {there['home']}" in vps.model.requests[-1].text
    )
    stored = bytes_in(hub.home / "plane")
    assert TOKEN.encode() not in stored and PASSWORD.encode() not in stored

    laptop.call("remove_secret", agent=id, name="TOKEN")
    move(vps, id, laptop)
    assert laptop.call("secrets", agent=id)["secrets"] == [] and rows(vps, id) == {}
    assert said(laptop, chat) == ["begin, Keeper", "Where are you?"]
    assert query(laptop, "SELECT generation FROM tenures WHERE agent = ?", id) == [(2,)]


def test_it_finishes_its_turn_and_takes_nothing_new_until_it_has_landed(account):
    hub, laptop, vps = account.hosts[:3]
    agent, friend = (laptop.call("create_agent", name=name) for name in ("Runner", "Friend"))
    id, chat, hold = agent["agent"], agent["chat"], Hold(call("Task", prompt="one last job"))
    laptop.call("create_routine", agent=id, name="Tick", prompt="Tick.", schedule={"everyMinutes": 600})
    laptop.model.script(
        call("Bash", command="sleep 600", background=True), hold, "Finished.", when="long work"
    )
    laptop.call("steer", chat=chat, message="long work")
    assert hold.reached.wait(60)

    assert "sleep 600" in laptop.call("move_agent", agent=id, to="vps-1")["warnings"][0]

    assert laptop.call("agent", agent=id)["status"] == "Moving to vps-1 · finishing its turn"
    for operation, given in (
        ("steer", {"chat": chat, "message": "One more thing."}),
        ("set_secret", {"agent": id, "name": "LATE", "value": TOKEN}),
        ("delete_agent", {"agent": id}),
        ("configure_routine", {"routine": "tick", "paused": True, "machine": laptop.name}),
        ("move_agent", {"agent": id, "to": "hub"}),
    ):
        assert laptop.refused(operation, **given)["code"] == "agent_moving"
    write_to(laptop, friend, "Runner", "while it finishes")
    for host in (hub, laptop, vps):
        host.advance(600 * 60 + 300)
    arm(vps, "before taking")
    hold.release()
    tripped(vps)
    write_to(laptop, friend, "Runner", "after it was packed")
    assert laptop.call("agent", agent=id)["move"]["percent"] >= 50
    go_on(vps)

    assert end_of_move(laptop, id)["phase"] == "landed"
    eventually(lambda: said(vps, chat) == ["long work", "while it finishes", "after it was packed"])
    [run] = eventually(
        lambda: [
            each
            for each in query(vps, "SELECT state, late FROM routine_runs WHERE agent = ?", id)
            if each[0] == "ran"
        ]
    )
    assert run == ("ran", 1) and query(
        vps, "SELECT reply FROM turns WHERE chat = ? AND number = 1", chat
    ) == [("Finished.",)]
    assert (
        laptop.model.conversation("one last job")
        and "not running here: sleep 600" in vps.model.requests[0].text
    )
    assert not any("Tick." in each.last for each in laptop.model.requests)


def test_a_cancel_keeps_it_as_it_was_until_it_lands(account):
    _, laptop, vps = account.hosts[:3]
    agent, friend = (laptop.call("create_agent", name=name) for name in ("Homebody", "Neighbour"))
    id, hold = agent["agent"], Hold()
    laptop.model.script(hold, when="work")
    laptop.call("steer", chat=agent["chat"], message="work")
    laptop.call("move_agent", agent=id, to="vps-1")
    assert laptop.cli("agent", "cancel-move", "Homebody").stdout == "Homebody stays on laptop.\n"
    hold.release()
    laptop.settled(agent["chat"])

    arm(vps, "before taking")
    laptop.call("move_agent", agent=id, to="vps-1")
    tripped(vps)
    write_to(laptop, friend, "Homebody", "meanwhile")
    account.cut(laptop)
    assert laptop.call("cancel_move", agent=id)["phase"] == "cancelling"
    assert said(laptop, agent["chat"]) == ["work"]
    account.mend(laptop)
    assert end_of_move(laptop, id)["phase"] == "cancelled"
    go_on(vps)
    eventually(lambda: said(laptop, agent["chat"]) == ["work", "meanwhile"] and not leftovers(vps))
    assert rows(vps, id) == {} and laptop.refused("cancel_move", agent=id)["code"] == "not_moving"

    arm(vps, "after taking")
    laptop.call("move_agent", agent=id, to="vps-1")
    tripped(vps)
    assert laptop.refused("cancel_move", agent=id)["code"] == "too_late"
    go_on(vps)
    assert end_of_move(laptop, id)["phase"] == "landed"


def test_its_webhook_and_the_chats_that_it_started_follow_it(account, repo):
    _, laptop, vps = account.hosts[:3]
    rig, hold = Rig(laptop, "Lead"), Hold("The fix is in.")
    laptop.call("configure_agent", agent=rig.agent, projects=[str(repo)])
    laptop.model.script(
        call("Delegate", prompt="the errand", title="Errand", worktree=False), when="hand it out"
    )
    laptop.model.script(hold, when="the errand")
    laptop.say(rig.chat, "hand it out")
    assert hold.reached.wait(60)
    with httpx2.Client(trust_env=False, timeout=60) as client:
        sender = Sender(rig, client)
        arm(vps, "before taking")
        laptop.call("move_agent", agent="Lead", to="vps-1")
        tripped(vps)
        assert sender.send("during") == 202
        go_on(vps)
        assert end_of_move(laptop, rig.agent)["phase"] == "landed"
        eventually(lambda: any("id during" in each.text for each in vps.model.requests))
        assert (sender.send("during"), sender.send("after")) == (200, 202)
    hold.release()

    told = eventually(
        lambda: "The fix is in." in (text := vps.model.requests[-1].text) and "id after" in text and text
    )
    assert told.count("id during") == told.count("id after") == 1
    assert not any("id during" in each.text for each in laptop.model.requests)


def test_a_turn_that_waits_for_a_plan_goes_on_where_there_is_room(account):
    _, laptop, vps = account.hosts[:3]
    for host in (laptop, vps):
        host.call("add_provider", name="scarce", api="chat", baseUrl=host.model.base_url("chat"), test=False)
    agent = laptop.call("create_agent", name="Patient", model="scarce/scripted")
    laptop.model.script(fail("spent", retry_after=7200), when="Take your time")
    vps.model.script("Went on.", when="Take your time")
    assert laptop.say(agent["chat"], "Take your time.")["state"] == "parked"

    move(laptop, agent["agent"], vps)

    ended = vps.until(agent["chat"], lambda chat: chat["state"] == "done")
    assert (ended["turn"], ended["reply"]) == (1, "Went on.")


def test_an_external_runtime_is_ended_here_and_begins_there_from_the_transcript(account, tmp_path):
    _, laptop, vps = account.hosts[:3]
    runtime = Runtime(laptop, tmp_path)
    agent = laptop.call("create_agent", name="Borrower", model=runtime.model)
    runtime.script(["say", "I will remember plum."])
    laptop.say(agent["chat"], "Remember a fruit.")
    (profile := Path(agent["home"]).with_name("browser")).mkdir()
    (profile / "SingletonSocket").symlink_to(tmp_path)
    [warning] = laptop.call("plan_move", agent="Borrower", to="vps-1")["warnings"]
    assert f"can't run {runtime.model}" in warning

    move(laptop, agent["agent"], vps)
    runtime.until_gone()

    assert f"lookout runtime add {runtime.name}" in vps.say(agent["chat"], "Which?")["error"]["next"]
    vps.call("add_runtime", name=runtime.name, command=runtime.command)
    runtime.script(["say", "Plum."])
    vps.call("retry", chat=agent["chat"])
    assert vps.settled(agent["chat"])["reply"] == "Plum."
    assert all(each in runtime.prompts()[-1] for each in ("remember plum", "the machine vps-1", "Which?"))


def test_a_machine_that_cant_take_it_refuses_first_or_hands_it_back(account):
    hub, laptop, vps = account.hosts[:3]
    id = laptop.call("create_agent", name="Unwanted", model="openai/scripted")["agent"]
    laptop.call("add_provider", name="own", api="chat", baseUrl=laptop.model.base_url("chat"), test=False)
    laptop.call("configure_agent", agent=id, model="own/scripted")
    assert "vps-1 can't run own/scripted" in laptop.call("plan_move", agent=id, to="vps-1")["warnings"][0]

    def refusal(to):
        return laptop.refused("move_agent", agent=id, to=to)["code"]

    hub.call("configure_machine", agents=False)
    assert [refusal(to) for to in ("hub", "laptop", "mars")] == [
        "agents_off",
        "already_there",
        "unknown_machine",
    ]
    hub.call("configure_machine", agents=True, agentsMax=1)
    hub.call("create_agent", name="Only")
    assert refusal("hub") == "too_many_agents"
    hub.call("configure_machine", agentsMax=None)
    account.cut(vps)
    eventually(lambda: not all(each["online"] for each in laptop.call("plane")["members"]))
    assert refusal("vps-1") == "lookout_unreachable"
    vps.proxy.mend()
    account.settle()

    vps.call("create_agent", name="Squatter")
    arm(laptop, "before offering")
    laptop.call("move_agent", agent=id, to="vps-1")
    tripped(laptop)
    vps.call("configure_machine", agentsMax=len(query(vps, "SELECT 1 FROM agents WHERE NOT archived")))
    go_on(laptop)
    assert end_of_move(laptop, id)["problem"]["code"] == "too_many_agents"
    vps.call("configure_machine", agentsMax=None)
    assert "Unwanted didn't move" in json.dumps(laptop.call("notifications"))
    assert laptop.say(laptop.call("agent", agent=id)["chat"], "Still here?")["state"] == "done"
    eventually(lambda: not leftovers(vps))


def test_the_machine_that_had_an_imported_agent_comes_back_and_never_runs_it(account, tmp_path):
    hub, laptop, vps = account.hosts[:3]
    agent = laptop.call("create_agent", name="Castaway")
    id, hold = agent["agent"], Hold()
    laptop.call("set_secret", agent=id, name="TOKEN", value=TOKEN)
    check = {"command": f"touch {tmp_path}/checked", "when": "output"}
    eventually(lambda: query(laptop, "SELECT 1 FROM deposits WHERE agent = ? AND sealed != ''", id))
    file = hub.call("export_agent", agent=id, path=str(tmp_path))["path"]
    laptop.call(
        "create_routine", agent=id, name="Look", prompt="Look.", schedule={"everyMinutes": 15}, check=check
    )
    laptop.model.script(hold)
    laptop.call("steer", chat=agent["chat"], message="cut off")
    assert hold.reached.wait(60)
    laptop.kill()

    account.cut(vps)
    refused = vps.refused("import_agent", path=file)
    assert refused["code"] == "plane_unreachable" and "lookout machines leave --force" in refused["next"]
    assert refused["next"].index("recovery-key") < refused["next"].index("leave")
    account.mend(vps)
    assert vps.call("import_agent", path=file)["missing"] == []
    laptop.start()
    for host in (hub, laptop, vps):
        host.advance(900)

    [(copy,)] = eventually(lambda: query(laptop, "SELECT agent FROM tenures WHERE runs_on = 'vps-1'"))
    found = laptop.call("agent", agent=copy)
    assert (found["name"], found["archived"], said(laptop, found["chat"])) == (
        "Castaway (copy)",
        True,
        ["cut off"],
    )
    assert len(laptop.model.requests) == 1 and not (tmp_path / "checked").exists()
    eventually(lambda: laptop.call("agent", agent="Castaway")["machine"] == "vps-1")
    move(vps, id, laptop)
    assert laptop.call("secrets", agent=id)["secrets"] == [
        {"name": "TOKEN", "missing": False, "asked": False}
    ]


def test_secrets_from_before_a_join_follow_and_a_file_from_before_a_removal_is_refused(account, tmp_path):
    hub, _, vps = account.hosts[:3]
    late = account.make("late")
    id = late.call("create_agent", name="Veteran")["agent"]
    late.call("set_secret", agent=id, name="TOKEN", value=TOKEN)
    account.settle(vps, account.join(late))
    file, key = vps.call("export_agent", agent=id, path=str(tmp_path))["path"], vps.call("recovery_key")
    move(late, id, vps)
    assert not vps.call("secrets", agent=id)["secrets"][0]["missing"]

    bound, hold = hub.call("create_agent", name="Bound"), Hold()
    hub.model.script(hold, when="Pack up")
    hub.call("steer", chat=bound["chat"], message="Pack up.")
    account.settle(hub, late)
    hub.call("move_agent", agent="Bound", to="late")

    hub.call("remove_machine", name="late")
    assert "late was removed" in end_of_move(hub, bound["agent"])["problem"]["message"]
    hold.release()
    assert hub.settled(bound["chat"])["state"] == "done"
    late.close()
    late.proxy.close()
    late.proxy = None
    eventually(lambda: hub.call("recovery_key") == vps.call("recovery_key") != key)

    assert hub.refused("import_agent", path=file)["code"] == "old_key"
    account.settle()
    move(vps, id, hub)
    assert not hub.call("secrets", agent=id)["secrets"][0]["missing"]
