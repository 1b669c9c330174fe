import json
import shutil
import sys

from tests.support import connector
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


def test_a_plugins_connector_runs_from_its_copy_and_keeps_its_key_until_uninstalled(new_host, repo, tmp_path):
    host, key = new_host(), "plugin/team-kit/docs"
    server = {"transport": "stdio", "command": sys.executable, "args": ["server.py", str(tmp_path)]}
    kit = write_plugin(tmp_path / "kit", server)
    shutil.copy(connector.__file__, kit / "server.py")

    def install_and_ask():
        host.call("install_plugin", folder=str(kit))
        host.model.script(call("mcp__docs__about"), "Done.")
        host.run(repo)
        return json.loads(host.model.requests[-1].results[0])

    assert install_and_ask()["cwd"] == str(host.home / "plugins/team-kit")
    [row] = host.call("connectors")["connectors"]
    assert (row["key"], row["origin"], row["source"]) == (key, "plugin", "Team kit")
    host.call("set_connector_key", connector=key, kind="variable", name="DOCS_KEY", value="a-long-enough-key")
    one, updated = install_and_ask(), install_and_ask()
    assert "DOCS_KEY" in updated["env"] and one["pid"] != updated["pid"]

    assert (
        host.refused("configure_connector", connector=key, identity="signed")["code"] == "invalid_connector"
    )
    assert host.refused("configure_connector", connector=key, command="sh")["code"] == "not_editable"

    host.call("set_plugin", name="team-kit", on=False)
    host.model.script("Done.")
    host.run(repo)
    assert "mcp__docs__about" not in host.model.requests[-1].tools
    host.call("uninstall_plugin", name="team-kit")
    assert host.call("connectors")["connectors"] == []
    assert "DOCS_KEY" not in install_and_ask()["env"]
    assert "Traceback" not in host.log()
