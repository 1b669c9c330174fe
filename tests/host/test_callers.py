"""Who a call comes from, and what the operations table tells a caller that gets it wrong."""

import json
import socket
import sys

import httpx2

from lookout.system.home import socket_path
from tests.support.model_server import call

# Speaks the socket's protocol with nothing of Lookout's, as any program in a chat's shell could.
CLIENT = """
import json, socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[1])
request = {"protocol": 1, "operation": sys.argv[2], "input": json.loads(sys.argv[3])}
connection.sendall(json.dumps(request).encode() + b"\\n")
print(connection.makefile().readline())
"""


def client(host, repo, operation, **given):
    (repo / "client.py").write_text(CLIENT)
    return f"{sys.executable} client.py {socket_path(host.home)} {operation} '{json.dumps(given)}'"


def test_a_chats_shell_is_never_the_user_even_with_no_mark_and_no_parent(host, model, repo):
    token = client(host, repo, "token")
    model.script(
        call("Bash", command=token),
        call("Bash", command=f"env -i {token}"),
        call("Bash", command=f"mkfifo out; ( (sleep 0.2; exec setsid env -i {token} > out) & ); cat out"),
        call("Bash", command=client(host, repo, "shut_down")),
    )

    host.run(repo)

    assert [json.loads(text)["error"]["code"] for text in model.requests[-1].results] == ["not_allowed"] * 4
    assert host.call("token")["token"]


def test_a_chat_started_from_a_shell_is_recorded_under_it_and_gets_no_more_freedom(host, model, repo):
    start = {"project": str(repo), "prompt": "second chat", "title": "Second"}
    model.script(
        call("Bash", command=client(host, repo, "delegate", **start, mode="auto")),
        call("Bash", command=client(host, repo, "delegate", **start)),
        when="first chat",
    )
    first = host.delegate(repo, "first chat", mode="ask")
    for _ in range(2):
        assert host.settled(first)["state"] == "question"
        host.call("answer", chat=first, answer="allow")
    host.settled(first)

    refused, started = (json.loads(entry["text"]) for entry in host.entries(first, "result"))
    assert refused["error"]["code"] == "not_allowed"
    second = host.settled(started["result"]["chat"])
    assert (second["mode"], second["startedBy"]["kind"], second["startedBy"]["chat"]) == (
        "ask",
        "chat",
        first,
    )
    assert "not from the user" in host.entries(second["chat"], "message")[0]["preface"]


def test_http_needs_a_token_and_the_token_is_not_stored(host):
    token = host.call("token", requestId="again")["token"]
    bearer = {"Authorization": f"Bearer {token}"}

    assert httpx2.post(f"{host.url}/api/status", json={}, timeout=60).status_code == 401
    assert httpx2.post(f"{host.url}/api/status", json={}, headers=bearer).json()["pid"] == host.pid
    missing = httpx2.post(f"{host.url}/api/check", json={"chat": "nothing"}, headers=bearer)
    assert (missing.status_code, missing.json()["error"]["code"]) == (404, "unknown_chat")
    assert not any(token.encode() in path.read_bytes() for path in host.home.glob("lookout.db*"))


def test_a_wrong_call_names_its_fault(host):
    assert "Did you mean delegate?" in host.refused("delegat")["next"]
    assert "chat is required" in host.refused("check")["message"]
    assert host.refused("fleet", machine="elsewhere")["code"] == "unknown_machine"
    assert "chats" in host.call("fleet", machine=host.call("status")["machine"])
    for line in (
        b"not json",
        b"[]",
        b'{"protocol": 1, "operation": "search", "input": {"query": "\\ud800"}}',
    ):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(socket_path(host.home)))
            connection.sendall(line + b"\n")
            assert json.loads(connection.recv(65536))["error"]["code"] == "invalid_input"


def test_every_operation_describes_itself(host):
    for listed in host.call("operations")["operations"]:
        [operation] = host.call("operations", name=listed["name"])["operations"]
        assert operation["description"] and "machine" in operation["input"]["properties"]
        assert operation["output"]["type"] == "object"


def test_doctor_names_what_is_wrong(new_host, repo):
    host = new_host(provider=False)
    host.call("create_project", folder=str(repo))
    repo.rename(repo.with_name("moved"))

    checkup = host.call("doctor")

    states = {finding["name"]: finding["state"] for finding in checkup["findings"]}
    assert not checkup["ok"]
    assert [states[name] for name in ("Models", "git", "Database", "project")] == [
        "problem",
        "ok",
        "ok",
        "warning",
    ]
