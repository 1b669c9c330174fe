import json
import re
import shlex

import pytest

from lookout.machines.joining.codes import Code, read_code
from lookout.plane.roster import Plane
from lookout.system.errors import Refusal
from tests.support.host import eventually, git
from tests.support.model_server import call


def names(host):
    return [each["name"] for each in host.call("plane")["members"]]


def speaking(protocol, folder):
    """The environment of a Lookout of another version."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(f"import lookout.plane.protocol as p\np.PROTOCOL = {protocol}\n")
    return {"PYTHONPATH": str(folder)}


def test_one_line_and_an_approval_add_a_server_which_doctor_then_checks(machines, repo, tmp_path):
    hub, vps = machines.make("hub", start=False), machines.make("vps", start=False)
    assert (
        "The control plane is up at tls://127.0.0.1:"
        in hub.cli("plane", "up", "--listen", "127.0.0.1:0").stdout
    )
    git(tmp_path, "init", "-q", "--bare", "origin.git")
    git(repo, "remote", "add", "origin", str(tmp_path / "origin.git"))
    assert hub.cli("project", "add", repo).returncode == 0

    line = shlex.split(hub.cli("machines", "add", "vps-1").stdout)
    asked = vps.cli(*line[1:], "--no-service")
    number, link = re.search(r"number is (\d{3} \d{3}).*(lookout://\S+)", asked.stderr, re.DOTALL).groups()
    assert (asked.returncode, vps.call("plane")["state"]) == (0, "waiting")
    assert hub.call("open_add_link", link=link)["request"]["number"] == number
    assert names(vps) == []
    assert vps.cli("restart").returncode == 0
    assert hub.cli("machines", "approve").returncode == 1  # Nobody has compared the number.
    assert hub.refused("answer_join", request="12", approve=True)["code"] == "unknown_request"
    assert "vps-1 is approved" in hub.cli("machines", "approve", *number.split()).stdout

    assert vps.call("await_join")["state"] == "connected"
    assert vps.call("recovery_key") == hub.call("recovery_key")
    assert re.search(r"vps-1 +online +\S+ +off +0 of", hub.cli("machines").stdout)

    def found():
        return {each["name"]: each["state"] for each in hub.call("doctor", machine="vps-1")["findings"]}

    eventually(lambda: found().get("Pushing project") == "ok", "it to hear of the project")
    assert git(tmp_path / "origin.git", "branch") == ""
    (tmp_path / "origin.git").rename(tmp_path / "moved.git")
    assert found().items() >= {"Control plane": "ok", "Models": "ok", "Pushing project": "warning"}.items()


def test_a_bad_code_changes_nothing_and_a_good_one_keeps_what_the_laptop_has(machines):
    hub, vps = machines.start("hub", "vps")
    laptop = machines.make("laptop")
    agent = laptop.call("create_agent", name="Keeper")
    laptop.call("set_secret", agent="Keeper", name="TOKEN", value="a-long-secret-value")
    own_key = laptop.call("recovery_key")

    def code(**given):
        return hub.call("install_line", **given)["code"]

    def refused(code):
        error = laptop.refused("join_plane", code=code, name="other")
        assert (laptop.call("plane")["state"], laptop.call("status")["machine"]) == ("alone", "laptop")
        return error["code"]

    expired = code(approve=True)
    hub.advance(15 * 60 + 1)
    assert refused(expired) == "code_expired"
    assert refused(code(approve=True)[:-3]) == "bad_code"
    good = read_code(code(approve=True))
    assert refused(Code(good.id, good.issuer, bytes(16), good.plane).written()) == "bad_code"
    elsewhere = good.plane.model_copy(update={"pin": "0" * 64})
    assert refused(Code(good.id, good.issuer, good.secret, elsewhere).written()) == "wrong_certificate"

    denied = code()
    number = laptop.call("join_plane", code=denied)["waiting"]["number"]
    vps.call("answer_join", request=number, approve=False)
    assert laptop.call("await_join")["problem"]["code"] == "join_denied"
    assert refused(denied) == "code_used"
    laptop.call("join_plane", code=code())
    hub.advance(15 * 60 + 1)
    assert laptop.call("await_join")["problem"]["code"] == "code_expired"
    assert (names(hub), laptop.call("recovery_key")) == (["hub", "vps"], own_key)

    # The machine that made the code is asleep, and the name is taken.
    vps.advance(2 * (15 * 60 + 1))
    made_on_vps = vps.call("install_line", approve=True)["code"]
    machines.cut(vps)
    joined = laptop.cli("up", "--no-service", "--join", made_on_vps, "--name", "VPS", "--json")
    assert json.loads(joined.stdout)["machine"] == "VPS-2"
    assert laptop.refused("join_plane", code=code())["code"] == "already_joined"
    laptop.model.script(call("Bash", command="echo ${#TOKEN}"), "Done.")
    laptop.say(agent["chat"], "How long is it?")
    assert ["19\n"] in [request.results for request in laptop.model.requests]
    eventually(lambda: "Keeper" in [each["name"] for each in hub.call("agents")["agents"]])
    machines.mend(vps)
    assert names(vps) == ["hub", "vps", "VPS-2"]


def test_removal_cuts_a_machine_off_and_changes_the_key_for_those_that_were_off(machines):
    hub, laptop, asleep, stolen = machines.start("hub", "laptop", "asleep", "stolen")
    agent = stolen.call("create_agent", name="Stays")
    first_key, open_code = hub.call("recovery_key"), stolen.call("install_line", approve=True)["code"]
    assert laptop.refused("remove_machine", name="hub")["code"] == "runs_the_plane"
    assert laptop.refused("remove_machine", name="laptop")["code"] == "is_this_machine"
    assert hub.refused("leave_plane")["code"] == "runs_the_plane"
    machines.cut(asleep)
    machines.cut(stolen)

    assert laptop.cli("machines", "remove", "stolen").returncode == 1
    assert "stolen is removed" in laptop.cli("machines", "remove", "stolen", "--yes").stdout
    second_key = hub.call("recovery_key")
    assert laptop.cli("machines", "leave", "--yes").stdout == "laptop stands alone.\n"
    eventually(lambda: names(hub) == ["hub", "asleep"])
    machines.mend(asleep)
    stolen.proxy.mend()
    eventually(lambda: stolen.call("plane")["state"] == "removed")

    keys = [first_key, second_key, *(each.call("recovery_key") for each in (hub, laptop, stolen))]
    assert len({key["recoveryKey"] for key in keys}) == 5
    assert asleep.call("recovery_key") == hub.call("recovery_key")
    assert asleep.call("status", machine="hub")["machine"] == "hub"
    assert "stolen was removed from your machines" in stolen.cli("plane", "status").stdout
    assert stolen.refused("status", machine="hub")["code"] == "unknown_machine"
    assert stolen.refused("join_plane", code=open_code)["code"] == "code_withdrawn"
    stolen.model.script("Still here.")
    assert stolen.say(agent["chat"], "Hello?")["reply"] == "Still here."

    machines.join(laptop)
    assert hub.call("status", machine="laptop")["machine"] == "laptop"
    assert not [host.log() for host in machines.hosts if "Traceback" in host.log()]


def test_adjacent_versions_talk_and_others_are_told_which_to_upgrade(machines, tmp_path):
    [hub] = machines.start("hub")
    near = machines.join(machines.make("near", **speaking(2, tmp_path / "2")))
    assert hub.call("status", machine="near")["machine"] == "near"

    near.env |= speaking(3, tmp_path / "3")
    near.restart()
    eventually(lambda: hub.call("plane")["members"][1]["problem"])
    machines.settle()
    for asking, asked in ((hub, "near"), (near, "hub")):
        error = asking.refused("status", machine=asked)
        assert (error["code"], error["next"]) == ("incompatible_version", "Run `lookout upgrade` on hub.")
    near.call("leave_plane")
    eventually(lambda: names(hub) == ["hub"])
    code = hub.call("install_line", approve=True)["code"]
    assert near.refused("join_plane", code=code)["code"] == "incompatible_version"


def test_a_code_reads_however_it_was_pasted():
    for addresses in (["tls://a:1"], ["tls://ab:1"], ["tls://abc:1", "wss://[::1]:2"]):
        code = Code(
            "1" * 20, "2" * 20, b"\xfb" * 16, Plane(addresses=addresses, pin="3" * 64, guest="4" * 32)
        )
        text = code.written()
        for pasted in (
            f"lookout up --join {text} --name 'a b' --agents-host",
            f"\ufeff“{text}”.",
            f"`{text[:50]}\r\n  {text[50:]}`\n",
        ):
            assert read_code(pasted) == code
    with pytest.raises(Refusal, match="can't read"):
        read_code(text.replace("lookout1", "lookout2"))
