"""Named agents: a profile, a home and one conversation."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.host import eventually
from tests.support.model_server import Hold, call, say


@pytest.fixture(autouse=True)
def _no_agents_left(host):
    yield
    for archived in (False, True):
        for agent in host.call("agents", archived=archived)["agents"]:
            host.call("delete_agent", agent=agent["agent"])


def test_an_agent_saves_what_it_is_for_and_hears_of_it_at_its_next_step(host, model):
    agent = host.call("create_agent")
    chat, home = agent["chat"], Path(agent["home"])
    assert agent["name"] and home == host.home / "agents" / agent["agent"] / "home"
    model.script(
        say(
            "",
            call("Profile", name="Librarian", description="Keeps the docs\nin order"),
            call("Write", path="AGENTS.md", content="Check every link."),
        ),
        "Saved.",
    )

    checked = host.say(chat, "You keep our docs in order.")

    assert f"Your name is {agent['name']}." in model.requests[0].system
    assert (
        "Your name is Librarian." in model.requests[1].last and "Check every link." in model.requests[1].last
    )
    assert model.breaks() == [] and model.helper_requests == []
    saved = host.call("agent", agent="librarian")
    assert (saved["description"], saved["instructions"]) == ("Keeps the docs in order", "Check every link.")
    assert (saved["chat"], checked["title"], saved["machine"]) == (
        chat,
        "Librarian",
        host.call("status")["machine"],
    )
    assert [each["name"] for each in host.call("files", chat=chat)["entries"]] == ["AGENTS.md"]
    with closing(sqlite3.connect(host.home / "lookout.db")) as db:
        assert db.execute("SELECT folder FROM chats WHERE chat = ?", [chat]).fetchone() == (
            f"agents/{agent['agent']}/home",
        )


def test_names_and_descriptions_keep_to_their_limits(host):
    assert host.call("create_agent", name="Émile", description="d" * 140, section="Docs")["section"]
    assert len({host.call("create_agent")["name"] for _ in range(10)}) == 10
    assert host.call("configure_agent", agent="ÉMILE", name="émile")["name"] == "émile"

    for given, code in [
        ({"name": "ÉMILE"}, "name_taken"),
        ({"name": "User"}, "name_taken"),
        ({"name": " \n"}, "invalid_name"),
        ({"name": "n" * 33}, "name_too_long"),
        ({"description": "d" * 141}, "description_too_long"),
        ({"model": "nobody/x"}, "unknown_provider"),
    ]:
        assert host.refused("create_agent", **given)["code"] == code
    assert len(host.call("agents")["agents"]) == 11
    assert host.refused("agent", agent="Nobody")["code"] == "unknown_agent"


def test_an_agent_for_a_project_takes_its_name_and_reads_its_rules(host, model, repo):
    (repo / "AGENTS.md").write_text("Run the linter first.")
    project = host.call("create_project", folder=str(repo), name="Storefront")

    agent = host.call("create_agent", projects=["Storefront"], instructions="Be terse.", model="openai/own")
    host.say(agent["chat"], "Hello.")

    assert (agent["name"], agent["projects"]) == ("Storefront", [project["project"]])
    assert host.call("create_agent", projects=["Storefront"])["name"] != "Storefront"
    seen = model.requests[0]
    assert seen.model == "own" and all(
        text in seen.system for text in (str(repo), "Run the linter first.", "Be terse.")
    )
    host.call("configure", chat=agent["chat"], model="openai/for-now")
    host.call("delete_project", project="Storefront")
    after = host.call("agent", agent=agent["agent"])
    assert (after["model"], after["projects"]) == ("openai/own", [])


def test_an_agent_that_another_changed_hears_who_did_it(host, model):
    lead, other = host.call("create_agent", name="Lead"), host.call("create_agent", name="Other")
    model.script(call("Profile", agent="Other", instructions="Review pull requests."), when="Set up")

    host.say(lead["chat"], "Set up Other.")
    assert host.call("check", chat=other["chat"])["turn"] == 0
    host.say(other["chat"], "Hello.")

    assert "'Lead' changed your instructions" in model.requests[-1].last
    assert "Review pull requests." in model.requests[-1].system


def test_start_over_archive_and_delete(host, model, repo):
    model.script(call("Write", path="notes.md", content="Kept."), held := Hold("never"))
    agent = host.call("create_agent", name="Keeper", projects=[str(repo)])
    host.call("steer", chat=agent["chat"], message="An old secret plan.")
    held.reached.wait()
    host.call("configure", chat=agent["chat"], mode="ask")
    for operation, given in (
        ("delete_thread", {"chat": agent["chat"]}),
        ("archive", {"chats": [agent["chat"]]}),
    ):
        assert host.refused(operation, **given)["code"] == "agent_chat"

    chat = host.call("start_over", agent="Keeper")["chat"]
    assert host.say(chat, "Hello.")["mode"] == "ask" and "old secret plan" not in model.requests[-1].text
    assert host.refused("check", chat=agent["chat"])["code"] == "unknown_chat"
    assert Path(agent["home"], "notes.md").read_text() == "Kept."

    host.call("archive_agent", agent="Keeper")
    assert host.call("agents")["agents"] == []
    assert host.refused("steer", chat=chat, message="Anyone?")["code"] == "agent_archived"
    host.call("archive_agent", agent="Keeper", restore=True)
    assert host.say(chat, "Back?")["turn"] == 2

    host.call("delete_agent", agent="Keeper")
    eventually(lambda: not Path(agent["home"]).parent.exists())
    assert host.refused("check", chat=chat)["code"] == "unknown_chat" and (repo / "README.md").exists()
