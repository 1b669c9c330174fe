import shutil

from tests.support.model_server import call
from tests.support.skills import write_plugin


def skills(host):
    return {each["name"]: each["plugin"] for each in host.call("skills")["skills"] if each["plugin"]}


def state(host):
    kit = host.call("plugins")["plugins"][1]
    return kit["state"], kit["version"], kit["on"]


def test_a_plugin_from_install_to_uninstall(new_host, repo, tmp_path):
    host, kit = new_host(), write_plugin(tmp_path / "kit", enabledByDefault=False)
    assert "Skill triage" in host.cli("plugin", "check", "kit", cwd=tmp_path).stdout
    assert "Installed team-kit 1.0.0. It is off" in host.cli("plugin", "install", "kit", cwd=tmp_path).stdout
    assert skills(host) == {}
    host.cli("plugin", "on", "team-kit")
    assert skills(host) == {"triage": "Team kit"}
    assert host.refused("save_skill", name="triage", text="Mine")["code"] == "read_only"

    write_plugin(kit, version="2.0.0", skills=["skills/absent"])
    assert host.refused("install_plugin", folder=str(kit))["code"] == "invalid_plugin"
    shutil.rmtree(kit)
    assert state(host) == ("installed", "1.0.0", True)
    host.model.script(call("Skill", name="triage"), "Done.")
    host.run(repo)
    seen = host.model.requests[-1]
    assert "- triage: Sort new issues" in seen.system and "Label each issue." in seen.results[0]

    write_plugin(kit, version="2.0.0", skills=[], enabledByDefault=False)
    assert "Updated team-kit from 1.0.0 to 2.0.0" in host.cli("plugin", "install", kit).stdout
    assert state(host) == ("installed", "2.0.0", True) and skills(host) == {}

    copy = host.home / "plugins/team-kit"
    (copy / "plugin.json").write_text("{")
    assert state(host)[0] == "broken"
    shutil.rmtree(copy)
    assert "Copy missing here" in host.cli("plugin", "list").stdout
    host.model.script("Done.")
    assert host.run(repo)["state"] == "done"
    assert host.call("install_plugin", folder=str(write_plugin(kit)))["replaces"] is None
    assert skills(host) == {"triage": "Team kit"}

    assert host.cli("plugin", "uninstall", "team-kit", "--yes").returncode == 0
    assert skills(host) == {} and list(copy.parent.iterdir()) == [] and (kit / "plugin.json").exists()
    assert host.refused("set_plugin", name="team-kit", on=True)["code"] == "unknown_plugin"
    assert "Traceback" not in host.log()


def test_browser_is_built_in_and_its_switch_reaches_subagents(new_host, repo, tmp_path):
    host = new_host()
    assert [(each["name"], each["state"], each["on"]) for each in host.call("plugins")["plugins"]] == [
        ("browser", "built_in", True)
    ]
    assert host.refused("uninstall_plugin", name="browser")["code"] == "built_in"
    assert (
        host.refused("install_plugin", folder=str(write_plugin(tmp_path / "kit", name="browser")))["code"]
        == "name_taken"
    )

    host.model.script("Hello.", call("Task", prompt="a side job"), "Looked.", "Done.", "Back.")
    chat = host.run(repo)["chat"]
    host.call("set_plugin", name="browser", on=False)
    host.restart().say(chat, "Again.")
    host.call("set_plugin", name="browser", on=True)
    host.say(chat, "Once more.")
    assert ["Browser" in seen.tools for seen in host.model.requests] == [True, False, False, False, True]
