import base64
import json
from pathlib import Path

from tests.support.files import bytes_in
from tests.support.host import eventually
from tests.support.model_server import call

VALUE = "tok_9f8e7d6c5b4a/+=&'3210"
MASK = "[secret:TOKEN]"


def test_only_its_agents_commands_get_a_secret_and_nothing_ever_shows_it(new_host, repo):
    host = new_host()
    owner, other = (host.call("create_agent", name=name, projects=[str(repo)]) for name in ("Owner", "Other"))
    assert host.cli("secret", "set", "Owner", "TOKEN", stdin=f"{VALUE}\r\n").returncode == 0
    host.restart()
    shows = call("Bash", command='echo "has:${TOKEN:-nothing}"')
    host.model.script(
        call(
            "Bash",
            command=f'echo "$TOKEN"; echo "$TOKEN" | base64; printf %s "${{TOKEN:0:9}}"; sleep 0.2; '
            f'echo "${{TOKEN:9}}"; echo "$TOKEN" > {repo}/leak; seq 9000',
        ),
        call("Read", path=str(repo / "leak")),
        call("Write", path=str(repo / "leak"), content=f"{MASK}\nedited\n"),
        call("Bash", command='echo "later $TOKEN"', background=True),
        call("Task", prompt="a side job"),
        call("Delegate", prompt="a project job", title="Job", worktree=False),
        f"Oops: {VALUE}",
        when="use it",
    )
    for prompt in ("a side job", "a project job", "try it"):
        host.model.script(shows, when=prompt)
    host.model.script(call("Bash", command=f"cat {repo}/leak"), when="try it")
    check = {"command": 'echo "checked $TOKEN"', "when": "output"}
    routine = host.call(
        "create_routine",
        agent="Owner",
        name="Look",
        prompt="Look.",
        schedule={"everyMinutes": 60},
        check=check,
    )

    with host.watch("watch_chat", chat=owner["chat"]) as watch:
        host.call("steer", chat=owner["chat"], message="use it")
        updates = watch.until(lambda update: any(entry["kind"] == "ended" for entry in update["entries"]))
    host.say(other["chat"], "try it")
    eventually(lambda: {row["state"] for row in host.call("fleet")["chats"]} == {"done"})
    host.call("run_routine", routine=routine["routine"])
    eventually(
        lambda: any(
            f"checked {MASK}" in seen.text and f"later {MASK}" in seen.text for seen in host.model.requests
        )
    )

    def results(prompt):
        return host.model.conversation(prompt)[-1].results

    assert results("use it")[0].startswith(f"{MASK}\n{MASK}\n{MASK}\n") and MASK in results("use it")[1]
    assert (repo / "leak").read_text() == f"{VALUE}\nedited\n"
    assert results("a side job") == [f"has:{MASK}\n"] and results("a project job") == ["has:nothing\n"]
    assert results("try it") == ["has:nothing\n", f"{MASK}\nedited\n"]
    everything = [bytes_in(host.home)]
    everything += [
        json.dumps(
            [updates, [seen.body for seen in host.model.requests + host.model.helper_requests]]
        ).encode()
    ]
    for form in (VALUE.encode(), base64.b64encode(VALUE.encode())[:20]):
        assert not any(form in data for data in everything)


def test_a_reports_drawing_is_masked_and_a_file_view_never_opens_the_vaults_key(host, model):
    agent = host.call("create_agent")
    host.call("set_secret", agent=agent["agent"], name="TOKEN", value=VALUE)
    Path(agent["home"], "chart.svg").write_text(f"<svg><text>{VALUE}</text></svg>")
    Path(agent["home"], "key").symlink_to(host.home / "vault.key")
    routine = host.call(
        "create_routine",
        agent=agent["agent"],
        name="Draw",
        prompt="Draw.",
        schedule={"everyMinutes": 60},
        runsIn="own",
    )
    model.script("![Load](chart.svg)")

    host.call("run_routine", routine=routine["routine"])

    def stored():
        return b"".join(path.read_bytes() for path in host.home.glob("lookout.db*"))

    eventually(lambda: b"<svg><text>" in stored())
    assert f"<text>{MASK}</text>".encode() in stored() and VALUE.encode() not in stored()
    assert host.refused("file", chat=agent["chat"], path="key")["code"] == "private_file"
    host.call("delete_agent", agent=agent["agent"])


def test_an_agent_asks_for_a_secret_and_is_woken_when_it_is_added(host, model):
    agent = host.call("create_agent")
    model.script(
        call("AskSecret", name="DEPLOY_KEY", why="To deploy."),
        "Asked.",
        call("Bash", command="echo ${#DEPLOY_KEY}"),
        "Deployed.",
    )

    host.say(agent["chat"], "Deploy.")
    assert host.call("secrets", agent=agent["agent"])["secrets"] == [
        {"name": "DEPLOY_KEY", "missing": True, "asked": True}
    ]
    added = host.call("set_secret", agent=agent["agent"], name="DEPLOY_KEY", value="line one\r\nline two\r\n")

    assert added == {"secrets": [{"name": "DEPLOY_KEY", "missing": False, "asked": False}], "runtimes": False}
    assert host.settled(agent["chat"])["reply"] == "Deployed." and model.requests[-1].results[-1] == "18\n"
    assert "environment variables: DEPLOY_KEY" in model.requests[-1].text
    assert host.call("remove_secret", agent=agent["agent"], name="DEPLOY_KEY")["secrets"] == []
    host.call("delete_agent", agent=agent["agent"])


def test_limits_and_a_value_that_is_lost(new_host):
    host = new_host()
    agent = host.call("create_agent", name="Owner")

    def code(name="TOKEN", value=VALUE):
        error = host.refused("set_secret", agent="Owner", name=name, value=value)
        assert value not in json.dumps(error)
        return error["code"]

    assert (
        code(value="1234567") == code(value="x" * 8193) == code(value="with a \0 in it") == "invalid_secret"
    )
    assert (
        code("2FA")
        == code("A B")
        == code("PATH")
        == code("LD_PRELOAD")
        == code("LOOKOUT_MARK")
        == "invalid_name"
    )
    for number in range(50):
        host.call("set_secret", agent="Owner", name=f"S{number}", value=f"value-number-{number}")
    assert code() == "too_many_secrets" and host.call("set_secret", agent="Owner", name="S0", value=VALUE)

    host.kill()
    Path(host.home, "vault.key").write_text("keyring:locked")
    assert host.start().say(agent["chat"], "Go.")["error"]["code"] == "vault_locked"
    Path(host.home, "vault.key").write_text("ab" * 32)
    host.call("retry", chat=agent["chat"])
    assert host.settled(agent["chat"])["state"] == "done"
    assert all(each["missing"] for each in host.call("secrets", agent="Owner")["secrets"])
