"""Memory, rules, connectors, skill switches and plugins, between real hosts."""

import shutil

import pytest

from tests.support.connector import Remote
from tests.support.files import bytes_in
from tests.support.host import eventually
from tests.support.skills import write_plugin, write_skill


def folder(host):
    return host.home / "memory" / "everywhere"


def memories(host, word):
    return sorted(each["text"] for each in host.call("memories")["memories"] if word in each["text"])


def rules(host):
    return host.call("rules")["text"]


def connector(host, id):
    return next((each for each in host.call("connectors")["connectors"] if each["id"] == id), None)


def plugins(host):
    return {each["name"]: (each["state"], each["on"]) for each in host.call("plugins")["plugins"]}


def conflict(host):
    [found] = eventually(lambda: host.call("sync_status")["conflicts"], "a conflict")
    return found


def notified(host):
    return host.call("notifications")["notifications"]


def sync(*hosts):
    for host in hosts:
        host.call("sync_now")


def test_a_memory_is_saved_changed_and_forgotten_everywhere(account, hub, laptop):
    laptop.proxy.heard = heard = bytearray()
    id = laptop.call("save_memory", text="Deploys go out on Tuesdays.")["memory"]
    eventually(lambda: memories(hub, "Deploys") == ["Deploys go out on Tuesdays."])
    hub.call("change_memory", memory=id, text="Deploys go out on Mondays.")
    eventually(lambda: memories(laptop, "Deploys") == ["Deploys go out on Mondays."])
    laptop.proxy.heard = None
    stored = bytes_in(hub.home / "plane")
    assert stored and b"eploys" not in stored + heard

    account.cut(hub)
    laptop.call("forget_memory", memory=id)
    sync(laptop)
    assert hub.refused("sync_now")["code"] == "plane_unreachable"
    account.mend(hub)
    eventually(lambda: memories(hub, "Deploys") == [])


def test_files_edited_by_hand_go_within_two_minutes_with_their_saver_and_labels(hub, laptop):
    source = '---\nby: "Scout"\nlabels: [mail, untrusted]\n---\nCafé invoices come monthly.\n'
    sync(laptop)
    folder(laptop).mkdir(parents=True, exist_ok=True)
    (folder(laptop) / "Café.md").write_bytes(source.replace("\n", "\r\n").encode("utf-16"))
    (laptop.home / "AGENTS.md").write_bytes(b"\xef\xbb\xbfBe brief.\r\n")
    laptop.advance(121)
    eventually(lambda: memories(hub, "Café") and rules(hub) == "Be brief.\n")
    assert (folder(hub) / "Café.md").read_text() == source
    assert (folder(laptop) / "Café.md").read_bytes().startswith(b"\xff\xfe")


def test_what_cant_be_read_is_not_taken_for_deleted(hub, laptop):
    laptop.call("save_memory", text="Staging sleeps")
    sync(laptop, hub)
    (folder(laptop) / "staging-sleeps.md").write_bytes(b"\0\1")
    assert "The memory staging-sleeps.md: It is not text." in laptop.cli("sync").stdout
    shutil.rmtree(folder(laptop))
    sync(laptop, hub)
    assert memories(hub, "Staging") == memories(laptop, "Staging") == ["Staging sleeps"]


@pytest.mark.parametrize(("option", "kept"), [("--keep-mine", "Tabs"), ("--use-theirs", "Spaces")])
def test_both_changed_so_both_are_kept_until_the_user_chooses(account, hub, laptop, option, kept):
    hub.call("save_rules", text="Undecided")
    eventually(lambda: rules(laptop) == "Undecided")
    account.cut(laptop)
    before = len(notified(hub))
    laptop.call("save_rules", text="Tabs")
    hub.call("save_rules", text="Two spaces")
    sync(hub)
    account.mend(laptop)
    seen = conflict(laptop)
    assert (seen["mine"], seen["theirs"], seen["other"]) == ("Tabs", "Two spaces", "hub")
    assert "lookout sync --on laptop" in eventually(
        lambda: (out := hub.cli("sync").stdout) != "Synced.\n" and out
    )

    told = eventually(lambda: len(now := notified(hub)) > before and now[0], "a notification")
    assert (told["title"], told["page"]) == ("laptop and another machine changed the same thing", "rules")
    assert told["title"] in hub.cli("notify", "recent").stdout

    (hub.home / "AGENTS.md").write_text("Spaces")
    sync(hub)
    stale = laptop.refused("resolve_sync_conflict", conflict=seen["conflict"], keep="mine")
    assert stale["code"] in ("unknown_conflict", "conflict_changed")
    assert (rules(laptop), rules(hub)) == ("Tabs", "Spaces")

    shown, id = hub.cli("sync", "--on", "laptop").stdout, conflict(laptop)["conflict"]
    assert f"On laptop (--keep-mine {id}):\n    Tabs\n\n  On hub (--use-theirs {id}):\n    Spaces" in shown
    assert hub.cli("sync", "--on", "laptop", option, id).stdout == "Synced.\n"
    eventually(lambda: rules(hub) == rules(laptop) == kept)
    eventually(lambda: not hub.call("sync_status")["elsewhere"])
    withdrawn = told | {"state": "withdrawn"}
    eventually(lambda: withdrawn in notified(hub) and withdrawn in notified(laptop), "it to be taken back")


def test_an_edit_against_a_deletion_is_asked_about_even_after_a_crash(account, hub, laptop):
    id = hub.call("save_memory", text="Pager is Ann's")["memory"]
    sync(hub, laptop)
    account.cut(laptop)
    laptop.call("change_memory", memory=id, text="Pager is Bo's")
    hub.call("forget_memory", memory=id)
    sync(hub)
    laptop.restart()
    account.mend(laptop)
    seen = conflict(laptop)
    assert "Pager is Bo's" in seen["mine"] and seen["theirs"] is None
    laptop.call("resolve_sync_conflict", conflict=seen["conflict"], keep="mine")
    eventually(lambda: memories(hub, "Pager") == ["Pager is Bo's"])


def test_a_write_whose_answer_was_lost_is_no_conflict(account, hub, laptop):
    hub.call("save_rules", text="First")
    sync(hub, laptop)
    laptop.proxy.deaf = True
    laptop.call("save_rules", text="Second")
    eventually(lambda: rules(hub) == "Second")
    laptop.kill()
    laptop.proxy.deaf = False
    hub.call("save_rules", text="Third")
    sync(hub)
    account.mend(laptop.start())
    eventually(lambda: rules(laptop) == "Third")


def test_a_connector_goes_with_its_switches_and_agents_but_not_its_keys_or_projects(hub, laptop, repo):
    server = Remote()
    scout = hub.call("create_agent", name="Scout")
    hub.call("add_connector", id="docs", url=server.url)
    hub.call("set_connector_key", connector="docs", value="key-of-the-hub-1234")
    hub.call("create_project", folder=str(repo))
    hub.call("place_connector", connector="docs", everywhere=False, agents=["Scout"], projects=[str(repo)])
    hub.call("switch_connector", connector="docs", on=False)
    sync(hub, laptop)
    there = laptop.call("connector", connector="docs")
    assert (there["state"], there["entry"]["url"], there["keys"]) == ("off", server.url, [])
    assert (there["agents"], there["projects"]) == ([scout["agent"]], [])

    laptop.call("switch_connector", connector="docs", on=True)
    sync(laptop, hub)
    here = hub.call("connector", connector="docs")
    assert here["state"] != "off" and here["keys"] and here["projects"]
    laptop.model.script("Done.")
    laptop.run(repo)
    assert server.requests == []

    laptop.call("configure_connector", connector="docs", url=f"{server.url}/moved")
    sync(laptop, hub)
    assert hub.call("connector", connector="docs")["keys"] == []
    laptop.call("remove_connector", connector="docs")
    eventually(lambda: not connector(hub, "docs"))
    server.close()


def test_skill_switches_and_the_plugin_list_go_without_their_files(hub, laptop, tmp_path):
    def is_on(host):
        return next(each["on"] for each in host.call("skills")["skills"] if each["name"] == "notes")

    for host in (hub, laptop):
        write_skill(host.home / "skills", "notes")
    for on in (False, True):
        hub.call("set_skill", name="notes", on=on)
        hub.call("set_plugin", name="browser", on=on)
        eventually(lambda: is_on(laptop) == plugins(laptop)["browser"][1] == on)  # noqa: B023

    kit = str(write_plugin(tmp_path / "kit"))
    hub.call("install_plugin", folder=kit)
    eventually(lambda: plugins(laptop).get("team-kit") == ("missing", True))
    laptop.call("set_plugin", name="team-kit", on=False)
    laptop.call("install_plugin", folder=kit)
    eventually(lambda: plugins(hub)["team-kit"] == plugins(laptop)["team-kit"] == ("installed", False))
    laptop.call("uninstall_plugin", name="team-kit")
    eventually(lambda: "team-kit" not in plugins(hub))


def test_a_machine_joins_with_all_of_its_own_and_leaves_with_them(account, hub, laptop):
    old = account.make("old")
    assert "stands alone" in old.cli("sync").stdout
    for host, day in ((hub, "Monday"), (old, "Friday")):
        host.call("save_memory", text=f"The weekly review of the team is on {day}")
        host.call("save_memory", text="Every review is short")
        host.call("add_connector", id="wiki", url=f"http://127.0.0.1:1/{day}")
    hub.call("forget_memory", memory=hub.call("save_memory", text="No review in August")["memory"])
    old.call("save_memory", text="No review in August")
    sync(hub)

    account.settle(account.join(old))

    eventually(
        lambda: len(memories(laptop, "review")) == 4 and memories(old, "review") == memories(laptop, "review")
    )
    seen = conflict(old)
    assert "/Friday" in seen["mine"] and "/Monday" in seen["theirs"]
    old.call("resolve_sync_conflict", conflict=seen["conflict"], keep="theirs")
    assert old.call("connector", connector="wiki")["entry"]["url"].endswith("/Monday")

    account.cut(laptop)
    laptop.call("save_memory", text="Written before the key changed")
    hub.call("remove_machine", name="old")
    hub.call("save_memory", text="Written after the key changed")
    eventually(lambda: not old.call("sync_status")["joined"])
    account.mend(laptop)
    eventually(lambda: len(memories(hub, "key changed")) == len(memories(laptop, "key changed")) == 2)
    assert len(memories(old, "review")) == 4 and not memories(old, "key changed")
