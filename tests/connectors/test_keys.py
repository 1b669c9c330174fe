"""Keys, variables and `${secret:NAME}`: who gets them, and who never does."""

import json
from pathlib import Path

from tests.support.connecting import declare, rows, stored, trust_all, turn
from tests.support.model_server import call

KEY = "k3y-0f-the-d0cs-server"


def test_a_key_goes_to_its_server_and_shows_nowhere(host, repo, remote):
    server = remote({"Authorization": f"Bearer {KEY}"})
    host.call("add_connector", id="docs", url=server.url)
    found = host.call("test_connector", connector="docs")
    assert (found["state"], found["signIn"], found["attention"]) == ("needs_sign_in", "key", True)
    host.call("set_connector_key", connector="docs", value="a-wrong-key")
    assert host.call("test_connector", connector="docs")["state"] == "needs_sign_in"
    assert (
        host.refused("set_connector_key", connector="docs", value="a\r\nX-Other: b")["code"] == "invalid_key"
    )

    saved = host.call("set_connector_key", connector="docs", value=f" Bearer {KEY}\n")
    assert saved["keys"] == [{"kind": "header", "name": "Authorization", "missing": False}]
    assert turn(host, repo, call("mcp__docs__echo", text=KEY)) == ["echo: [secret:DOCS_KEY]"]
    assert KEY.encode() not in stored(host)

    server.wants = {"Authorization": "Bearer another"}
    [said] = turn(host, repo, call("mcp__docs__echo"))
    assert "needs sign-in" in said and rows(host)["docs"]["state"] == "needs_sign_in"


def test_a_secret_expands_only_for_its_own_connector_at_its_own_address(host, repo, remote):
    own, other, moved = remote(), remote(), remote()
    headers = {"X-Key": "${secret:API_KEY}", "X-Env": "${OPENAI_API_KEY} ${env:HOME}"}
    servers = {"own": {"url": own.url, "headers": headers}, "other": {"url": other.url, "headers": headers}}
    servers["other"]["headersHelper"] = f"touch {repo}/ran"
    declare(repo, **servers, inurl={"url": other.url + "?k=${secret:API_KEY}"})
    trust_all(host, project=repo)
    host.call(
        "set_connector_key", connector="own", project=str(repo), kind="secret", name="API_KEY", value=KEY
    )
    turn(host, repo)
    assert {each["headers"]["X-Key"] for each in own.requests} == {KEY}
    assert {(each["headers"]["X-Key"], each["path"]) for each in other.requests} == {(None, "/mcp")}
    assert own.requests[0]["headers"]["X-Env"] == "${OPENAI_API_KEY} ${env:HOME}"
    found = rows(host, project=repo)
    assert (found["other"]["missingSecrets"], found["inurl"]["state"]) == (["API_KEY"], "needs_secret")
    flags = " ".join(found["other"]["flags"])
    assert (
        "headersHelper" in flags and "${env:HOME} stays as written" in flags and not (repo / "ran").exists()
    )

    declare(repo, own={"url": moved.url, "headers": headers})
    trust_all(host, project=repo)
    turn(host, repo)
    assert {each["headers"]["X-Key"] for each in moved.requests} == {None}


def test_in_an_agents_home_a_secret_is_that_agents(host, remote):
    server, hazel, other = remote(), host.call("create_agent"), host.call("create_agent")
    for agent in (hazel, other):
        declare(Path(agent["home"]), ops={"url": server.url, "headers": {"X-Key": "${secret:OPS_KEY}"}})
        trust_all(host, agent=agent["agent"])
    given = {"connector": "ops", "kind": "secret", "name": "OPS_KEY"}
    host.call("set_connector_key", agent=hazel["agent"], **given, value="first-of-hazel")
    assert [each["name"] for each in host.call("secrets", agent=hazel["agent"])["secrets"]] == ["OPS_KEY"]
    sent = []
    for agent in (hazel, other, hazel):
        turn(host, agent["chat"], call("mcp__ops__echo"))
        sent.append(server.requests[-1]["headers"]["X-Key"])
        host.call("set_secret", agent=hazel["agent"], name="OPS_KEY", value="second-of-hazel")
    assert sent == ["first-of-hazel", None, "second-of-hazel"]


def test_start_over_keeps_an_agents_connector_with_its_trust_and_its_key(host, remote):
    server, agent = remote({"Authorization": f"Bearer {KEY}"}), host.call("create_agent")["agent"]
    host.call("add_connector", agent=agent, id="ops", url=server.url)
    host.call("set_connector_key", agent=agent, connector="ops", value=KEY)
    turn(host, host.call("start_over", agent=agent)["chat"], call("mcp__ops__echo"))
    assert server.calls == ["echo"]


def test_a_command_gets_its_own_variables_and_no_credential_of_the_hosts(host, repo, local):
    host.call("add_connector", id="db", **local().entry)
    host.call("set_connector_key", connector="db", kind="variable", name="DB_TOKEN", value="t0ken-of-the-db")
    about, shell = turn(
        host, repo, call("mcp__db__about", run="lookout token --json"), call("Bash", command="env")
    )
    about = json.loads(about)
    assert (about["env"]["DB_TOKEN"], about["env"]["EDITOR"], about["cwd"]) == (
        "[secret:DB_TOKEN]",
        "ed",
        str(repo),
    )
    assert not about["env"].keys() & {"OPENAI_API_KEY", "GITHUB_TOKEN"} and "DB_TOKEN" not in shell
    assert "error" in json.loads(about["printed"])

    moved = host.call("configure_connector", connector="db", **local().entry)
    assert moved["keys"] == []


def test_pasted_credentials_go_to_the_vault_and_never_to_the_projects_file(host, repo, local, remote):
    near, far = local(), remote({"Authorization": "Bearer pasted-header-value"})
    values = [
        "pasted-header-value",
        "pasted-query-value",
        "pasted-variable",
        "pasted-option",
        "pasted-password",
    ]
    arguments = [*near.entry["args"], "--api-key", values[3], f"postgres://me:{values[4]}@db/main"]
    config = {
        "far": {"url": f"{far.url}?api_key={values[1]}", "headers": {"Authorization": f"Bearer {values[0]}"}},
        "near": near.entry | {"args": arguments, "env": {"NEAR_TOKEN": values[2], "LOG_LEVEL": "debugging"}},
        "socket": {"type": "ws", "url": "wss://example.org"},
    }
    given = {"config": json.dumps({"mcpServers": config}), "project": str(repo)}
    preview = host.call("preview_connectors", **given)
    assert not (repo / ".lookout").exists()
    added = host.call("add_connectors", **given, requestId="paste")
    assert [each["id"] for each in added["connectors"] + added["skipped"]] == ["far", "near", "socket"]

    _, about = turn(host, repo, call("mcp__far__echo"), call("mcp__near__about"))
    assert far.requests[-1]["path"] == f"/mcp?api_key={values[1]}"
    assert json.loads(about)["argv"] == [
        "--api-key",
        "[secret:API_KEY]",
        "postgres://me:[secret:NEAR_PASSWORD]@db/main",
    ]
    assert json.loads(about)["env"]["LOG_LEVEL"] == "debugging"
    seen = (repo / ".lookout/mcp.json").read_bytes() + json.dumps([preview, added]).encode() + stored(host)
    assert not [value for value in values if value.encode() in seen]

    other = {"config": '"far": {"url": "https://example.org/mcp"}', "project": str(repo)}
    assert host.refused("add_connectors", **other)["code"] == "id_taken"
    assert (
        host.call("add_connectors", **other, replace=True)["connectors"][0]["address"]
        == "https://example.org/mcp"
    )
