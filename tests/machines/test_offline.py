"""A machine that is away, and what is settled when it comes back."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lookout.agents.sidebar import RECENT, SCREENFUL
from tests.machines.views import listed, saved, sidebar_of
from tests.support.host import PATIENCE, eventually
from tests.support.model_server import Hold, call


def test_an_offline_machine_stays_listed_even_after_a_restart_with_no_plane(machines, repo):
    desk, mini = machines.start("desk", "studio-mini")
    mini.model.script("Counted.", hold := Hold())
    done, agent = mini.run(repo)["chat"], mini.call("create_agent", name="Hazel")
    running, own = mini.delegate(repo), desk.call("create_agent")["chat"]
    assert hold.reached.wait(PATIENCE)
    with sidebar_of(desk) as sidebar:
        sidebar.row(running, state="running"), sidebar.row(done, state="done"), sidebar.row(agent["agent"])
        saved(desk, running), saved(desk, agent["agent"])
        machines.cut(mini)
        assert sidebar.row(agent["agent"], state="unreachable")["status"] == "studio-mini is offline"
        assert sidebar.row(running, state="unreachable")["lastState"] == "running"
        sidebar.until(lambda: not sidebar.machines["studio-mini"]["online"])

    desk.call("stop_plane")
    desk.restart()

    states = {row["chat"]: row["state"] for row in desk.call("fleet")["chats"]}
    assert states == dict.fromkeys((done, running, agent["chat"]), "unreachable") | {own: "done"}
    checked = desk.call("check", chat=running, wait=PATIENCE)
    assert (checked["state"], checked["error"]["code"]) == ("unreachable", "lookout_unreachable")
    assert checked.keys() == desk.call("check", chat=own).keys()
    assert [row["offline"] for row in desk.call("projects")["projects"]] == [True]
    assert [row["online"] for row in desk.call("machines")["machines"]] == [True, False]
    assert desk.call("search", query="Counted") == {"hits": [], "unsearched": ["studio-mini"]}
    assert "unreachable" in desk.cli("agent", "list").stdout
    for name, given in (
        ("steer", {"chat": agent["chat"], "message": "Hello?"}),
        ("agent", {"agent": "Hazel"}),
        ("create_agent", {"machine": "studio-mini"}),
        ("watch_chat", {"chat": running}),
        ("mark_read", {"chats": [own, done], "unread": True}),
    ):
        refused = desk.refused(name, **given)
        assert refused["code"] == "lookout_unreachable" and "studio-mini" in refused["message"]
    assert not desk.call("check", chat=own)["unread"]
    assert desk.refused("create_agent", name="hazel")["code"] == "name_taken"

    mini.call("delete_thread", chat=done)
    hold.release()
    with sidebar_of(desk) as sidebar:
        desk.call("start_plane")
        mini.proxy.mend()
        sidebar.row(running, state="done", lastState=None)
        sidebar.until(lambda: done not in sidebar.rows)
    assert "lookout/machines/" not in desk.log() + mini.log()


def test_a_watch_goes_on_with_no_gap_and_no_repeat_when_its_machine_is_back(machines, repo):
    desk, vps = machines.start("desk", "vps")
    first, second = Hold(call("Bash", command="echo hi"), text="Look"), Hold("All done.", text="All ")
    vps.model.script(first, second)
    chat = vps.delegate(repo)
    command = [Path(sys.executable).with_name("lookout"), "show", chat, "--follow"]
    with (
        subprocess.Popen(command, env=desk.env, stdout=subprocess.PIPE, text=True) as shown,
        desk.watch("watch_chat", chat=chat) as watch,
    ):
        try:
            updates = watch.until(lambda update: update["deltas"])
            printed = ""
            while "Go." not in printed:
                printed += os.read(shown.stdout.fileno(), 4096).decode() or pytest.fail(printed)
            machines.cut(vps)
            updates += watch.until(lambda update: update["chat"] and update["chat"]["state"] == "unreachable")
            first.release()
            assert second.reached.wait(PATIENCE)
            machines.mend(vps)
            updates += watch.until(lambda update: update["resumed"])
            assert updates[-1]["chat"]["state"] == "running"
            second.release()
            updates += watch.until(lambda update: update["chat"] and update["chat"]["state"] == "done")
            printed += shown.communicate(timeout=PATIENCE)[0]
        finally:
            shown.kill()

    assert [entry for update in updates for entry in update["entries"]] == vps.entries(chat)
    assert "vps is offline" in printed and printed.count("All done.") == 1 and shown.returncode == 0


def test_names_and_sections_that_were_made_apart_are_settled(machines):
    [desk], laptop = machines.start("desk"), machines.make("laptop")
    kept = desk.call("create_agent", name="Hazel", section="Crew")
    desk.call("create_agent", name="Hazel 2")
    newcomer = laptop.call("create_agent", name="hazel", section="crew")

    machines.join(laptop, agents=False)

    listed(desk, newcomer["agent"], name="hazel 3", section=kept["section"], unread=True)
    assert desk.call("agent", agent="Hazel")["agent"] == kept["agent"]
    assert [each["name"] for each in laptop.call("sections")["sections"]] == ["Crew"]
    assert [each["agents"] for each in desk.call("machines")["machines"]] == [True, True]
    told = eventually(lambda: laptop.call("notifications")["notifications"])
    assert [each["title"] for each in told] == ["hazel is now called hazel 3"]

    machines.cut(laptop)
    late, first = (each.call("create_agent", name="Wren")["agent"] for each in (laptop, desk))
    laptop.call("configure_section", section="Crew", name="Deck")
    machines.mend(laptop)

    (
        listed(desk, late, name="Wren 2"),
        listed(laptop, first, name="Wren"),
        listed(desk, kept["section"], name="Deck"),
    )

    desk.call("remove_machine", name="laptop")
    with sidebar_of(desk) as sidebar:
        sidebar.until(lambda: late not in sidebar.rows and list(sidebar.machines) == ["desk"])
    assert desk.call("create_agent", name="Wren 2")


def test_a_machine_is_restarted_from_another(machines):
    desk, vps = machines.start("desk", "vps")
    before = [each.call("status")["started"] for each in (desk, vps)]

    ran = desk.cli("restart", "--on", "vps")

    assert ran.returncode == 0, ran.stderr
    assert [each.call("status")["started"] for each in (desk, vps)] != before
    assert desk.call("status")["started"] == before[0]


def test_only_what_changed_crosses_and_old_chats_are_still_found(machines, repo):
    desk, vps = machines.start("desk", "vps")
    agents = [vps.call("create_agent")["agent"] for _ in range(SCREENFUL + 2)]
    chats = [vps.run(repo)["chat"] for _ in range(RECENT + 2)]
    vps.call("mark_read", chats=chats)
    with sidebar_of(desk) as sidebar:
        sidebar.row(chats[-1], state="done", unread=False)
        sidebar.until(lambda: chats[0] not in sidebar.rows)

        crossed = []
        for agent in agents[:3]:  # The first may share the link with the last of the chats.
            vps.proxy.heard = bytearray()
            vps.call("configure_agent", agent=agent, description="Keeps watch.")
            sidebar.row(agent, description="Keeps watch.")
            crossed.append(len(vps.proxy.heard))

    assert min(crossed) < 20_000
    with desk.watch("watch_sidebar") as watch:
        pages = watch.until(lambda page: not page["more"])
    assert [len(page["agents"]) for page in pages] == [SCREENFUL, 2]
    assert desk.call("check", chat=chats[0])["machine"] == "vps"
