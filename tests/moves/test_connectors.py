"""What an agent keeps of its connectors when it moves, and what stays on the machine."""

from contextlib import closing
from pathlib import Path

from tests.moves.lived_in import move, query
from tests.support.connecting import declare, trust_all, turn
from tests.support.connector import Remote
from tests.support.host import eventually
from tests.support.model_server import call


def test_a_chosen_connector_follows_it_and_no_machine_connects_before_it_comes(account, tmp_path):
    _, laptop, vps = account.hosts[:3]
    agent = laptop.call("create_agent", name="Chosen")
    with closing(Remote()) as server:
        laptop.call("add_connector", id="docs", url=server.url)
        laptop.call("place_connector", connector="docs", everywhere=False, agents=["Chosen"])
        eventually(lambda: [each for each in vps.call("connectors")["connectors"] if not each["everywhere"]])
        vps.model.script("Hello.")
        vps.run(tmp_path)
        assert server.requests == []

        move(laptop, agent["agent"], vps)
        turn(vps, agent["chat"], call("mcp__docs__echo"))
        assert server.calls == ["echo"]
        laptop.call("remove_connector", connector="docs")


def test_its_own_keeps_its_switches_and_its_secret_but_not_trust_or_keys(account):
    _, laptop, vps = account.hosts[:3]
    agent = laptop.call("create_agent", name="Owner")
    id = agent["agent"]
    ops = {"connector": "ops", "agent": id}
    with closing(Remote()) as server:
        entry = {"url": server.url, "headers": {"X-Key": "${secret:OPS}"}, "lookout": {"identity": "signed"}}
        declare(Path(agent["home"]), ops=entry)
        trust_all(laptop, agent=id)
        laptop.call("set_connector_key", **ops, kind="secret", name="OPS", value="secret-of-the-agent")
        laptop.call("set_connector_key", **ops, value="key-of-the-laptop")
        kid = laptop.call("connector_public_key", **ops)["kid"]
        laptop.call("test_connector", **ops)
        laptop.call("switch_connector_tool", **ops, tool="echo", on=False, forAgent=id)

        move(laptop, id, vps)

        assert vps.call("connector", **ops)["state"] == "needs_trust"
        assert query(vps, "SELECT slot FROM vault WHERE slot GLOB 'signing-key/*'") == []
        trust_all(vps, agent=id)
        [refused] = turn(vps, agent["chat"], call("mcp__ops__echo"))
        assert "turned off" in refused and server.calls == []
        headers = server.requests[-1]["headers"]
        assert (headers["X-Key"], headers["Authorization"]) == ("secret-of-the-agent", None)
        assert vps.call("connector_public_key", **ops)["kid"] != kid
