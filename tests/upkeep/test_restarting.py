import fcntl
import json
import os
import signal
import subprocess
import sys
import sysconfig
import zipfile
from contextlib import suppress
from pathlib import Path

import lookout
from lookout.system import home
from tests.support.host import PATIENCE, eventually
from tests.support.model_server import Hold, call
from tests.upkeep.test_service import managed


def test_a_restart_waits_for_each_step_and_cuts_nothing_off(new_host, repo):
    host = new_host()
    model = host.model
    model.script(call("Task", prompt="a job"), "Parent done.", when="the parent")
    model.script(call("Bash", command="mkfifo gate; cat gate"), "Job done.", when="a job")
    model.script(streaming := Hold(call("Bash", command="echo late")), "Streamed.", when="streaming")
    model.script(call("AskUser", question="Which?"), when="asking")
    chats = [host.delegate(repo, prompt) for prompt in ("the parent", "streaming", "asking")]
    eventually((repo / "gate").exists)
    assert streaming.reached.wait(60) and host.settled(chats[2])["state"] == "question"
    before = host.call("status")

    with host.watch("restart") as restarting:
        host.until(host.delegate(repo, "newcomer"), lambda chat: chat["until"])
        streaming.release()
        (repo / "gate").write_text("whole output")
        assert restarting.next() == {"cutOff": 0}
    eventually(lambda: host.log().count("is up at") == 2)

    assert [host.settled(chat)["reply"] for chat in chats] == ["Parent done.", "Streamed.", None]
    assert model.conversation("a job")[-1].results == ["whole output"]
    assert (
        model.conversation("streaming")[-1].results == ["late\n"]
        and len(model.conversation("streaming")) == 2
    )
    assert not any("cut your turn off" in seen.text for seen in model.conversation("a job"))
    assert host.call("status")["pid"] == before["pid"]

    model.script(stuck := Hold("never"), "Resumed.", when="stuck")
    chat = host.delegate(repo, "stuck")
    stuck.reached.wait()
    assert json.loads(host.cli("restart", "--grace", 0, "--json").stdout)["cutOff"] == 1
    assert host.settled(chat)["reply"] == "Resumed."


def test_a_restart_never_lets_go_of_the_lock_and_gives_way_to_a_signal(new_host, repo):
    host = new_host()

    def is_back():
        with suppress(BlockingIOError), (host.home / "host.lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            raise AssertionError("Another host could have started.")
        return host.log().count("is up at") == 2

    host.call("restart")
    eventually(is_back)

    host.model.script(stuck := Hold("never"), when="stuck")
    host.delegate(repo, "stuck")
    assert stuck.reached.wait(PATIENCE)
    with host.watch("restart"):
        host.until(host.delegate(repo, "newcomer"), lambda chat: chat["until"])
        os.kill(host.pid, signal.SIGTERM)
        assert host.process.wait(PATIENCE) == 0


def build_wheel(path, version, changes=()):
    """This source as a wheel with no dependencies."""
    source, info = Path(lookout.__file__).parent, f"lookout_agents-{version}.dist-info"
    files = {
        f"lookout/{file.relative_to(source)}": file.read_text()
        for file in source.rglob("*")
        if file.suffix in (".py", ".sql", ".md")
    }
    files["lookout/__init__.py"] = f'__version__ = "{version}"\n'
    files[f"{info}/METADATA"] = f"Metadata-Version: 2.1\nName: lookout-agents\nVersion: {version}\n"
    files[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files |= dict(changes)
    files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
    wheel = path / f"lookout_agents-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return wheel


def test_an_upgrade_that_will_not_start_is_taken_back_and_a_good_one_holds(new_host, repo, tmp_path):
    host = managed(new_host, "systemd")  # Its key is not stored, so the host must stay outside its service.
    host.env |= {"PIP_NO_INDEX": "1", "PIP_NO_COMPILE": "0", "UV_OFFLINE": "1"}
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv" / "bin" / "python"
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    zipfile.ZipFile(build_wheel(tmp_path, "1.0")).extractall(packages)
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib") + os.linesep)

    def cli(*arguments):
        ran = subprocess.run(
            [python, "-m", "lookout", *arguments, "--json"],
            env=host.env,
            input="",
            capture_output=True,
            text=True,
        )
        return json.loads(ran.stdout)

    assert cli("up")["version"] == "1.0"
    chat = host.run(repo)["chat"]
    migration = {"lookout/chats/sql/900_new.sql": "ALTER TABLE chats ADD COLUMN novelty TEXT;\n"}
    fails_late = {"lookout/host/upkeep.py": "def wire_upkeep(*_):\n    raise RuntimeError('a bad release')\n"}

    error = cli("upgrade", "--from", build_wheel(tmp_path, "2.0", migration | fails_late))["error"]
    assert "a bad release" in error["message"] and "1.0 is back" in error["next"]
    assert host.call("status")["version"] == "1.0" and host.say(chat, "Still there?")["turn"] == 2

    assert cli("upgrade", "--from", build_wheel(tmp_path, "3.0", migration)) == {"from": "1.0", "to": "3.0"}
    assert not host.call("status")["service"]
    assert host.say(chat, "And now?")["turn"] == 3 and list(tmp_path.glob(".venv*")) == []
    assert len(list((host.home / "backups").glob("before-migration-*.db"))) == 2
    assert "runs from a checkout" in host.cli("upgrade").stderr

    framing = {"lookout/system/home.py": Path(home.__file__).read_text() + "PROTOCOL += 1\n"}
    try:
        assert cli("upgrade", "--from", build_wheel(tmp_path, "4.0", migration | framing))["to"] == "4.0"
    finally:
        cli("down")
