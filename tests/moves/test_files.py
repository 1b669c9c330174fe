from pathlib import Path

import httpx2
import pytest

from lookout.account.keys import derive_from_recovery_key
from lookout.moves.files import PURPOSE
from lookout.moves.sealing import Opener
from tests.moves.lived_in import PASSWORD, TOKEN, leftovers, live_in, query, rows, tree
from tests.support.host import Host, eventually
from tests.support.model_server import Hold, ModelServer, call


@pytest.fixture(scope="module")
def _hosts(tmp_path_factory):
    with ModelServer() as server:
        hosts = [Host(tmp_path_factory.mktemp("apart"), server).start() for _ in range(2)]
        yield hosts
        for host in hosts:
            host.close()


@pytest.fixture
def apart(_hosts):
    """Two machines that share no account."""
    _hosts[0].model.reset()
    yield _hosts
    assert _hosts[0].model.violations == []
    assert not any("Traceback" in host.log() for host in _hosts)


def export(host, agent, folder):
    return Path(host.call("export_agent", agent=agent["agent"], path=str(folder))["path"])


def recovery_key(host):
    return host.call("recovery_key")["recoveryKey"]


def test_the_recovery_key_brings_a_whole_agent_to_a_machine_that_never_knew_it(apart, tmp_path, repo):
    old, new = apart
    agent = live_in(old, "Keeper", section="Coast", projects=[str(repo)])
    id, chat, home = agent["agent"], agent["chat"], Path(agent["home"])
    (home / "inside").symlink_to(home / "log.txt")
    (home / "outside").symlink_to(repo)
    new.call("create_agent", name="keeper")
    new.run(repo)  # So that its rows have taken the first row ids.

    assert "Keeper.lookout-agent" in old.cli("agent", "export", "Keeper", cwd=tmp_path).stdout
    file = tmp_path / "Keeper.lookout-agent"
    refused = new.cli("agent", "import", file)
    assert refused.returncode == 1 and "--recovery-key-file" in refused.stderr
    assert (
        new.refused("import_agent", path=str(file), recoveryKey=recovery_key(new))["code"]
        == "wrong_recovery_key"
    )
    typed = "\ufeff" + old.cli("recovery-key").stdout.lower().replace("\n", "\r\n")
    said = new.cli("agent", "import", file, "--recovery-key-file", "-", stdin=typed)

    assert "Imported Keeper 2" in said.stdout and "PASSWORD, TOKEN" in said.stdout, said.stderr
    found = new.call("agent", agent=id)
    there, before = Path(found["home"]), tree(home.parent)
    del before["home/outside"]
    assert tree(there.parent) == before | {"home/inside": Path("log.txt")}
    assert rows(new, id) == rows(old, id) | {"entries": rows(old, id)["entries"] + 2}
    assert new.entries(chat)[:-1] == old.entries(chat)
    assert (found["projects"], found["instructions"]) == ([], "Keep the lighthouse.")
    assert [(each["section"], each["name"]) for each in new.call("sections")["sections"]] == [
        (found["section"], "Coast")
    ]
    assert new.call("photo", agent=id) == old.call("photo", agent=id)
    assert new.call("secrets", agent=id)["secrets"] == [{"name": "TOKEN", "missing": True, "asked": False}]
    assert [hit["chat"] for hit in new.call("search", query="zeppelin")["hits"]] == [chat]

    new.call("restore", chat=chat, turn=1)
    assert (there / "log.txt").read_text() == "before\n"
    new.say(chat, "Where are you?")
    told = new.model.requests[-1].text
    assert f"your folder is {there}" in told and f"home/outside -> {repo}" in told
    assert "until the user adds them here: project." in told
    new.advance(3600)
    eventually(
        lambda: [run["state"] for run in new.call("routine", routine=agent["routine"])["runs"]] == ["ran"] * 2
    )
    assert leftovers(new) == []

    opener = Opener(lambda _: derive_from_recovery_key(recovery_key(old), PURPOSE))
    plain = b"".join(opener.feed(file.read_bytes()))
    assert b"TOKEN" in plain and TOKEN.encode() not in plain and PASSWORD.encode() not in plain
    assert b'"table","vault"' not in plain and b"zeppelin" not in file.read_bytes()


def test_going_back_to_a_file_keeps_what_was_here_as_a_read_only_copy(apart, tmp_path):
    host = apart[0]
    agent = live_in(host, "Warden")
    file = export(host, agent, tmp_path)
    host.say(agent["chat"], "This came after the export.")
    (Path(agent["home"]) / "later.txt").write_text("later")
    assert host.refused("import_agent", path=str(file))["code"] == "agent_exists"
    assert host.refused("export_agent", agent="Warden", path=str(file))["code"] == "file_exists"

    imported = host.call("import_agent", path=str(file), replace=True)

    assert (imported["agent"], imported["name"], imported["missing"]) == (agent["agent"], "Warden", [])
    assert not (Path(agent["home"]) / "later.txt").exists()
    copy = host.call("agent", agent="Warden (copy)")
    assert copy["archived"] and copy["runsOn"] and (Path(copy["home"]) / "later.txt").read_text() == "later"
    said = [each["text"] for each in host.entries(copy["chat"], "message")]
    assert said == ["begin, Warden", "This came after the export."]
    [routine] = host.call("routines", agent=copy["agent"])["routines"]
    for operation, given in (
        ("steer", {"chat": copy["chat"], "message": "Go."}),
        ("archive_agent", {"agent": copy["agent"], "restore": True}),
        ("configure_agent", {"agent": copy["name"], "description": "Mine"}),
        ("run_routine", {"routine": routine["routine"]}),
        ("restore", {"chat": copy["chat"][:8], "turn": 1}),
    ):
        assert host.refused(operation, **given)["code"] == "read_only_copy"
    assert query(host, "SELECT 1 FROM timers WHERE agent = ?", copy["agent"]) == []

    whole = rows(host, agent["agent"])
    host.call("delete_agent", agent=copy["agent"])
    assert rows(host, agent["agent"]) == whole and whole["subagents"] == whole["routines"] == 1
    host.model.script(call("Bash", command="echo $TOKEN"))
    host.say(agent["chat"], "Still there?")
    assert host.model.requests[-1].results[-1] == "[secret:TOKEN]\n"


def test_an_export_in_the_middle_of_a_turn_runs_nothing_by_itself_and_only_the_user_makes_one(
    apart, tmp_path
):
    old, new = apart
    agent, hold = old.call("create_agent", name="Busy"), Hold()
    asks = f"lookout agent export Busy {tmp_path}; lookout recovery-key; lookout agent import x"
    old.model.script(call("Bash", command=asks), call("Bash", command="sleep 600", background=True), hold)
    old.call("steer", chat=agent["chat"], message="Go.")
    assert old.model.wait_for(3).results[0].count("Only the user can call") == 3
    file = export(old, agent, tmp_path)

    new.call("import_agent", path=str(file), recoveryKey=recovery_key(old))

    checked = new.call("check", chat=agent["chat"])
    assert (checked["state"], checked["shells"], len(new.model.requests)) == ("stopped", [], 3)
    new.call("retry", chat=agent["chat"])
    assert new.settled(agent["chat"])["state"] == "done"
    assert "not running here: sleep 600" in new.model.requests[-1].text
    old.call("stop", chat=agent["chat"])


def test_a_bad_file_is_refused_with_its_cause_and_nothing_changes(apart, tmp_path):
    host = apart[0]
    agent = host.call("create_agent", name="Fragile")
    (Path(agent["home"]) / "large").write_bytes(b"x" * 900_000)
    whole = export(host, agent, tmp_path).read_bytes()
    host.call("delete_agent", agent="Fragile")
    before = host.call("agents")

    for content, cause in (
        (b"", "empty"),
        (b"PK\x03\x04 a zip", "not an agent that Lookout exported"),
        (whole[:-1], "cut short"),
        (whole[:-40] + b"?" + whole[-39:], "altered"),
        (whole + b"\n", "past its end"),
        (whole.replace(b"agent 1 ", b"agent 2 ", 1), "newer Lookout"),
    ):
        (tmp_path / "bad").write_bytes(content)
        assert cause in host.refused("import_agent", path=str(tmp_path / "bad"))["message"]
    assert host.refused("import_agent", path=str(tmp_path))["code"] == "missing_file"
    assert (host.call("agents"), leftovers(host), rows(host, agent["agent"])) == (before, [], {})


def test_a_file_goes_down_and_up_over_http(apart):
    old, new = apart
    old.call("create_agent", name="Café/Owl")
    signed = {host: {"Authorization": f"Bearer {host.call('token')['token']}"} for host in apart}
    with httpx2.Client(trust_env=False, timeout=60) as client:
        address = f"{old.url}/agent-file/{old.call('agent', agent='Café/Owl')['agent']}"
        assert client.get(address).status_code == client.put(f"{new.url}/agent-file").status_code == 401
        assert client.get(f"{old.url}/agent-file/nobody", headers=signed[old]).status_code == 404
        download = client.get(address, headers=signed[old])
        first, second = (
            client.put(f"{new.url}/agent-file", content=download.content, headers=signed[new]).json()
            for _ in "12"
        )

    assert download.headers["content-disposition"].endswith("''Caf%C3%A9-Owl.lookout-agent")
    assert new.refused("import_agent", **first)["code"] == "unknown_key"
    assert new.call("import_agent", **first, recoveryKey=recovery_key(old))["name"] == "Café/Owl"
    new.advance(3600)
    assert new.refused("import_agent", **second)["code"] == "missing_file" and leftovers(new) == []
