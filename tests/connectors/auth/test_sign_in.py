"""Browser sign-in by MCP authorization."""

import subprocess
import sys
from pathlib import Path

import httpx2
import pytest

from tests.connectors.auth.conftest import Ops
from tests.support.files import bytes_in
from tests.support.guarded_server import GuardedServer
from tests.support.model_server import call


def way(row):
    return row["state"], row["signIn"]


def test_lookout_registers_only_on_the_click_and_the_connector_is_then_ready(ops, server):
    assert way(ops.test()) == ("needs_sign_in", "browser")
    assert server.clients == {}
    assert not any("lookout" in str(each).lower() for each in server.seen if each[0] != "/mcp")

    assert "go back to Lookout" in ops.sign_in().text
    assert [each["client_name"] for each in server.clients.values()] == ["Lookout"]
    assert (server.asked[0]["resource"], server.asked[0]["scope"]) == (server.url, "fleet.read")
    assert ops.do("connector")["state"] == "ready"
    assert ops.do("connector_credentials")["signIn"] == {"issuer": server.issuer, "scopes": ["fleet.read"]}
    assert "status done with [secret:CONNECTOR_TOKEN]" in ops.use()

    ops.sign_in()
    assert len(server.clients) == 1


def test_tokens_are_sealed_and_masked_and_outlive_a_restart(new_host, server, repo):
    ops = Ops(host := new_host(), server, repo)
    ops.sign_in()
    host.restart()
    tokens = [*server.access, *server.refresh]
    (repo / "found").write_text(" ".join(tokens))
    host.model.script(call("Bash", command="cat found"), "Done.")
    host.run(repo)
    assert host.model.requests[-1].results == ["[secret:CONNECTOR_TOKEN] [secret:CONNECTOR_TOKEN]"]
    assert "status done" in ops.use()
    stored = bytes_in(host.home)
    assert not [token for token in tokens if token.encode() in stored]


def test_it_renews_by_itself_until_the_server_stops_taking_it(ops, server):
    ops.sign_in()
    server.access.clear()
    assert "status done with [secret:CONNECTOR_TOKEN]" in ops.use()
    assert server.grants == ["authorization_code", "refresh_token"]

    server.access.clear()
    server.refresh.clear()
    assert "status done" not in ops.use()
    assert way(ops.do("connector")) == ("needs_sign_in", "browser")
    assert ops.do("connector_credentials")["signIn"] is None
    ops.sign_in()
    assert "status done" in ops.use()


def test_an_outage_of_the_sign_in_keeps_the_tokens(ops, server):
    ops.sign_in()
    server.access.clear()
    server.token_outage = True
    tested = ops.test()
    assert tested["state"] == "cant_connect"
    assert "sign-in can't be reached" in tested["message"]
    assert ops.do("connector_credentials")["signIn"]


def test_more_scopes_wait_for_the_user_and_are_asked_with_the_old(ops, server):
    ops.sign_in()
    server.deploy_scope = "fleet.write"
    assert "fleet.write" in ops.use("deploy")
    assert way(ops.do("connector")) == ("needs_sign_in", "browser")
    assert len(server.asked) == 1
    ops.sign_in()
    assert server.asked[-1]["scope"] == "fleet.read fleet.write"
    assert "deploy done" in ops.use("deploy")


def test_sign_out_revokes_and_forgets(ops, server):
    ops.sign_in()
    assert ops.do("sign_out_connector") == {"revoked": True}
    assert server.refresh == {}
    assert ops.do("connector_credentials")["signIn"] is None
    assert way(ops.test()) == ("needs_sign_in", "browser")
    assert ops.do("sign_out_connector") == {"revoked": False}


def test_a_saved_key_stays_in_charge(ops, server):
    ops.do("set_connector_key", value="a-key-that-it-refuses")
    assert "saved key stays in charge" in ops.sign_in().text
    assert way(ops.test()) == ("needs_sign_in", "key")
    assert ops.do("connector_credentials")["keyed"]
    assert not [headers for _, headers, _ in server.seen if "Bearer at-" in headers.get("Authorization", "")]


def test_a_server_with_no_sign_in_takes_a_key(ops, server):
    server.guard = "key"
    tested = ops.test()
    assert way(tested) == ("needs_sign_in", "key")
    assert "takes an API key" in tested["message"]
    assert "/register" not in [path for path, _, _ in server.seen]


def test_another_address_or_a_new_connector_of_that_id_inherits_nothing(ops, server, host):
    ops.sign_in()
    with GuardedServer() as other:
        ops.do("configure_connector", url=other.url)
        assert way(ops.test()) == ("needs_sign_in", "browser")
        assert not [headers for _, headers, _ in other.seen if "Authorization" in headers]
    started = ops.do("configure_connector", url=server.url) and ops.do("sign_in_connector")
    ops.do("remove_connector")
    host.call("add_connector", id="ops", url=server.url)
    assert host.refused("finish_sign_in", address=ops.allow(started))["code"] == "sign_in_cancelled"
    assert ops.do("connector_credentials")["signIn"] is None


def test_it_comes_back_to_the_windows_address_and_that_can_be_pasted(ops, server, host):
    started = ops.do("sign_in_connector", origin="https://lookout.example.org")
    address = ops.allow(started)
    assert address.startswith("https://lookout.example.org/oauth/callback/")
    for wrong, code in [
        ("", "invalid_address"),
        (started["url"], "invalid_address"),
        ("http://[", "invalid_address"),
    ]:
        assert host.refused("finish_sign_in", address=wrong)["code"] == code
    assert host.refused("finish_sign_in", address=address + "x")["code"] == "unknown_sign_in"
    for _ in range(2):
        assert host.call("finish_sign_in", address=f" <{address}>\r\n")["message"] == "Signed in to ops."
    assert server.grants == ["authorization_code"]


@pytest.mark.parametrize(
    "origin", ["http://lookout.example.org", "https://a.example/b", "javascript:1", "https://"]
)
def test_it_never_comes_back_to_an_unsafe_address(ops, host, origin):
    assert host.refused("sign_in_connector", connector="ops", origin=origin)["code"] == "invalid_origin"


def test_a_denial_is_told_on_the_page_as_text_and_to_whoever_waits(ops, server, host):
    server.denies = True
    started = ops.do("sign_in_connector")
    with host.watch("watch_sign_in_return", signIn=started["signIn"]) as watch:
        assert watch.next()["state"] == "waiting"
        page = httpx2.get(ops.allow(started))
        assert watch.next()["message"] == "Access wasn't allowed. It said: <b>No</b>"
    assert page.status_code == 400
    assert "&lt;b&gt;No" in page.text


def test_a_sign_in_that_was_cancelled_or_left_takes_no_answer(new_host, server, repo):
    ops = Ops(host := new_host(), server, repo)
    started = ops.do("sign_in_connector")
    host.call("cancel_sign_in", signIn=started["signIn"])
    assert host.refused("finish_sign_in", address=ops.allow(started))["code"] == "sign_in_cancelled"
    started = ops.do("sign_in_connector")
    with host.watch("watch_sign_in_return", signIn=started["signIn"]) as watch:
        watch.next()
        host.advance(31 * 60)
        assert "30 minutes" in watch.next()["message"]
    assert host.refused("finish_sign_in", address=ops.allow(started))["code"] == "unknown_sign_in"
    assert server.grants == []


def test_a_client_that_was_registered_by_hand(ops, server, host):
    server.registers = False
    refusal = host.refused("sign_in_connector", connector="ops")
    assert refusal["code"] == "client_needed"
    server.clients["mine"] = {"redirect_uris": [refusal["redirectUri"]], "client_secret": "s3cret-s3cret"}
    ops.sign_in(clientId="mine", clientSecret="s3cret-s3cret\n")
    server.access.clear()
    assert "status done" in ops.use()
    ops.sign_in()


def test_an_untrusted_entry_is_not_signed_in_to(host, server, repo):
    (repo / ".lookout").mkdir()
    (repo / ".lookout/mcp.json").write_text(f'{{"mcpServers": {{"ops": {{"url": "{server.url}"}}}}}}')
    host.refused("sign_in_connector", connector="ops", project=str(repo))
    host.refused("save_connector_client", connector="ops", project=str(repo), clientId="x")
    assert server.seen == []


def test_a_chats_shell_can_neither_sign_in_nor_get_a_key(ops, host, repo):
    names = ["sign_in_connector", "sign_out_connector", "rotate_connector_key", "connector_public_key"]
    host.model.script(call("Bash", command="; ".join(f"lookout call {name} '{{}}'" for name in names)), "No.")
    host.run(repo)
    assert host.model.requests[-1].results[0].count("not_allowed") == len(names)


def test_the_cli_takes_the_pasted_address(ops, host):
    command = [Path(sys.executable).with_name("lookout"), "connector", "sign-in", "ops", "--no-browser"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=host.env, cwd=host.user_home, text=True, **pipes) as cli:
        cli.stderr.readline()
        address = ops.allow({"url": cli.stderr.readline().strip()})
        said, noted = cli.communicate(f"oops\n{address}\n", 60)
    assert (cli.returncode, said) == (0, "Signed in to ops.\n")
    assert "isn't the address" in noted
    assert host.cli("connector", "sign-out", "ops").stdout == "Signed out.\n"


def test_a_window_on_one_machine_signs_in_a_connector_of_another(machines, server, repo):
    hub, laptop = machines.start("hub", "laptop")
    ops = Ops(laptop, server, repo)
    started = hub.call("sign_in_connector", connector="ops", machine="laptop", origin=hub.url)
    with hub.watch("watch_sign_in_return", signIn=started["signIn"], machine=started["machine"]) as watch:
        assert watch.next()["state"] == "waiting"
        assert (address := ops.allow(started)).startswith(hub.url)
        assert "Signed in to ops." in httpx2.get(address, timeout=60).text
        assert watch.next()["state"] == "done"
    assert ops.do("connector")["state"] == "ready"
    assert "No such sign-in" in httpx2.get(address + "x", timeout=60).text


def test_metadata_that_names_another_issuer_is_believed_only_on_the_servers_own_origin(ops, server, host):
    with GuardedServer() as other:
        published = server.metadata() | {"issuer": f"{server.origin}/old"}
        server.metadata = lambda: published | {"token_endpoint": f"{other.origin}/token"}
        assert "different issuer" in host.refused("sign_in_connector", connector="ops")["message"]
        assert other.seen == [] and server.clients == {}
    server.metadata = lambda: published
    ops.sign_in()
