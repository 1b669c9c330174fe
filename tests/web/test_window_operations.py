"""The folder picker, rules, drafts, the desktop and the look for local model servers."""

import os
import sys

from tests.support.model_server import ModelServer
from tests.web.client import put_program, visitor


def test_browsing_folders(host, repo):
    for name in (".hidden", "Zebra", "apple"):
        (repo.parent / name).mkdir()
    (repo.parent / "loop").symlink_to("loop")
    listed = host.call("browse_folders", path=str(repo.parent))
    assert [(each["name"], each["repository"]) for each in listed["folders"]] == [
        ("apple", False),
        ("project", True),
        ("Zebra", False),
    ]
    assert len(host.call("browse_folders", path=str(repo.parent), hidden=True)["folders"]) == 4
    assert host.call("browse_folders")["path"] == str(host.user_home.resolve())
    assert host.call("browse_folders", path="/")["parent"] is None
    assert host.refused("browse_folders", path=str(repo / "README.md"))["code"] == "missing_folder"
    assert host.refused("browse_folders", path="relative")["code"] == "invalid_folder"


def test_rules_reach_the_model_and_drafts_outlive_a_restart(new_host, repo):
    host = new_host()
    assert host.call("rules")["text"] == ""
    (host.home / "AGENTS.md").write_bytes(b"\xef\xbb\xbfBe brief.\r\nUse tabs.\r\n")
    saved = host.call("save_rules", base="Be brief.\nUse spaces.\n", text="Be terse.\nUse spaces.\n")
    assert saved["text"] == "Be terse.\nUse tabs.\n"
    clash = host.refused("save_rules", base="Be brief.\nUse tabs.\n", text="Be kind.\nUse tabs.\n")
    assert (clash["code"], clash["theirs"]) == ("rules_conflict", saved["text"])
    assert "Be terse." in host.entries(host.run(repo)["chat"], "epoch")[0]["prompt"]

    host.call("save_new_chat_draft", project=str(repo), text="Half a thought")
    host.call("save_new_chat_draft", text="No project yet")
    host.restart()
    assert host.call("new_chat_draft", project="project")["text"] == "Half a thought"
    assert host.call("new_chat_draft")["text"] == "No project yet"


def test_reveal_needs_a_desktop_and_never_runs_a_program(host, new_host, repo, tmp_path):
    if sys.platform != "darwin":
        assert not host.call("desktop")["available"]
        assert host.refused("reveal", chat=host.run(repo)["chat"])["code"] == "no_desktop"
    for name in ("xdg-open", "open"):
        put_program(tmp_path / "bin", name, f'echo "$*" > {tmp_path}/opened')
    host = new_host(DISPLAY=":test", PATH=f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    chat = host.run(repo)["chat"]
    host.call("reveal", chat=chat, path="README.md", action="open")
    assert (tmp_path / "opened").read_text() == f"{repo}/README.md\n"
    put_program(repo, "tool", "true")
    assert host.refused("reveal", chat=chat, path="tool", action="open")["code"] == "is_a_program"
    assert host.refused("reveal", chat=chat, path="../bin")["code"] == "outside_folder"
    with visitor(host, Authorization=f"Bearer {host.call('token')['token']}") as client:
        assert client.post("/api/desktop").json()["available"]
        for far in ({"X-Forwarded-For": "192.0.2.1"}, {"Host": "localhost:1"}):
            assert not client.post("/api/desktop", headers=far).json()["available"]


def test_local_servers_are_found_on_request(host, new_host):
    assert host.call("find_local_servers") == {"servers": []}
    with ModelServer() as ollama, ModelServer() as other:
        other.models = None
        host = new_host(
            provider=False, LOOKOUT_LOCAL_SERVERS=f"ollama={ollama.url}/v1, llamacpp={other.url}/v1"
        )
        [found] = host.call("find_local_servers")["servers"]
        assert (found["title"], found["models"], found["added"]) == ("Ollama", ["scripted"], False)
        assert "Ollama" in [each["name"] for each in host.call("doctor")["findings"]]
        host.call("add_provider", name=found["name"], baseUrl=found["baseUrl"])
        assert host.call("find_local_servers")["servers"][0]["added"]
