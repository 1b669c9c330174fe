"""The commands for chats, agents, projects and models, a story each."""

import json

from tests.cli.shell import Running, as_json, ok, refused
from tests.support.host import KEY
from tests.support.model_server import Hold, call


def test_reading_and_managing_a_chat(host, repo, tmp_path):
    host.model.script(call("Bash", command="echo 'a\033[2Jb' > made.txt"), "The quokka is fine.")
    chat = host.run(repo, "Check the quokka.", title="Quokka check")["chat"]
    short = chat[:8]
    assert ok(host, "ls", "--project", repo).splitlines()[1].split()[:4] == [short, "done", "•", "Quokka"]
    shown = ok(host, "show", short)
    assert "› Check the quokka.\nThe quokka is fine.\n" in shown and "Bash" not in shown
    assert "✓ Bash echo" in ok(host, "show", short, "--steps")
    assert host.call("check", chat=chat)["unread"] is False
    ok(host, "read", short, "--unread")
    assert as_json(host, "show", short)["unread"] is True
    assert short in ok(host, "search", "quokk")
    assert "made.txt" in ok(host, "files", short)
    assert ok(host, "files", short, "made.txt") == "ab\n"
    assert "The quokka is fine." in ok(host, "export", short)
    ok(host, "export", short, "--format", "json", "-o", tmp_path / "chat.json")
    assert json.loads((tmp_path / "chat.json").read_text()) == as_json(host, "export", short)

    changed = as_json(host, "configure", short, "--title", "Renamed", "--mode", "plan", "--no-multitask")
    assert (changed["title"], changed["mode"], changed["multitask"]) == ("Renamed", "plan", False)
    assert "compact" in ok(host, "compact", short).lower()
    ok(host, "archive", short)
    assert short in ok(host, "ls", "--archived")
    assert as_json(host, "archive", short, "--restore")["archived"] is False
    assert refused(host, "delete", short)["code"] == "not_confirmed"
    with Running(host, "delete", short, terminal=True) as delete:
        delete.expect("[y/N]")
        delete.type("y\n")
        assert delete.exit_code() == 0
    assert refused(host, "show", short)["code"] == "unknown_chat"


def test_send_waits_for_the_turn_that_reads_it(host, repo):
    host.model.script(hold := Hold("First."), "Second.", Hold())
    chat = host.delegate(repo)
    assert hold.reached.wait(30)
    with Running(host, "send", chat, "And then?", "--queue", "--wait") as send:
        send.expect("when this turn ends")
        hold.release()
        assert send.exit_code() == 0
    assert "› And then?\nSecond." in send.text
    assert as_json(host, "send", chat, "More.")["delivered"] == "started"
    assert as_json(host, "stop", chat)["state"] == "stopped"


def test_an_agents_life(host, repo):
    options = ("--description", "Keeps the books", "--instructions-file", "-", "--project", ".")
    made = as_json(host, "agent", "new", "Ledger", *options, stdin="Be exact.\r\n", cwd=repo)
    assert made["instructions"] == "Be exact.\n" and len(made["projects"]) == 1
    host.model.script("Hello.")
    assert ok(host, "send", "ledger", "Hi.", "--wait") == "Hello.\n"
    assert "AGENTS.md" in ok(host, "files", "Ledger")
    edited = as_json(host, "agent", "edit", "Ledger", "--name", "Tally", "--project", "")
    assert (edited["name"], edited["projects"], edited["description"]) == ("Tally", [], "Keeps the books")
    assert "Be exact." in ok(host, "agent", "show", "Tally")
    assert as_json(host, "agent", "start-over", "Tally", "--yes")["chat"] != made["chat"]
    ok(host, "agent", "archive", "Tally")
    assert "Tally" in ok(host, "agent", "list", "--archived")
    assert as_json(host, "agent", "restore", "Tally")["archived"] is False
    assert refused(host, "agent", "delete", "Tally")["code"] == "not_confirmed"
    ok(host, "agent", "delete", "Tally", "--yes")
    assert host.refused("agent", agent="Tally")["code"] == "unknown_agent"


def test_a_projects_life(host, repo):
    assert as_json(host, "project", "add", "--name", "Original", cwd=repo)["folder"] == str(repo)
    ok(host, "project", "clone", ".", "../copy", "--name", "Copied", cwd=repo)
    assert as_json(host, "project", "edit", "Copied", "--mode", "plan")["mode"] == "plan"
    assert str(repo.parent / "copy") in ok(host, "project", "list")
    ok(host, "project", "remove", "Copied", "--yes")
    assert host.refused("projects", project="Copied") and (repo.parent / "copy/README.md").exists()


def test_providers_and_models(new_host):
    host = new_host(OPENAI_BASE_URL=None, OPENAI_API_KEY=None)
    host.model.key = KEY
    address = ("--base-url", host.model.base_url("chat"))
    wrong = refused(host, "provider", "add", "local", *address, "--key-stdin", stdin="sk-wrong-0123456789")
    assert wrong["code"] == "sign_in" and "--no-test" in wrong["next"]
    assert "1 model" in ok(host, "provider", "add", "local", *address, "--key-stdin", stdin=f"{KEY}\r\n")
    with Running(host, "provider", "add", "typed", *address, terminal=True) as add:
        add.expect("hidden")
        add.type(f"{KEY}\n")
        assert add.exit_code() == 0
    listed = ok(host, "provider", "list")
    assert "typed" in listed and KEY not in listed + add.text

    ok(host, "models", "--default", "typed/scripted", "--helper", "local/scripted")
    prices = ("--input-price", "1000", "--output-price", "2000")
    ok(host, "models", "set", "typed/scripted", "--context-tokens", "64000", *prices)
    table = " ".join(ok(host, "models").split())
    assert "typed/scripted 64,000 1000, 2000" in table and "Helper: local/scripted" in table
    assert " · $" in host.cli("run", "Go.", "--title", "A test").stderr
    assert as_json(host, "models", "--helper", "default") == {"default": "typed/scripted", "helper": None}
    ok(host, "provider", "remove", "typed")
    assert [each["name"] for each in host.call("providers")["providers"]] == ["local"]
