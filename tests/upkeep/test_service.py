"""`lookout up` and `down` against stand-ins for systemd and launchd, which start what the service's file says."""

import json
import plistlib
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.host import KEY, eventually
from tests.terminals.test_terminals import enter

MANAGER = """#!{python}
import os, pathlib, plistlib, shlex, subprocess, sys
home, words = pathlib.Path(os.environ["HOME"]), [word for word in sys.argv[1:] if not word.startswith("--")]
with (home / "calls").open("a") as calls:
    print(words[0], file=calls)
if words[0] == "start":
    lines = [line.partition("=") for line in (home / ".config/systemd/user" / words[1]).read_text().splitlines()]
    values = lambda key: [shlex.split(value.replace("%%", "%")) for name, _, value in lines if name == key]
    [command], env = values("ExecStart"), dict(each[0].split("=", 1) for each in values("Environment"))
elif words[0] == "bootstrap":
    job = plistlib.loads(pathlib.Path(words[2]).read_bytes())
    command, env = job["ProgramArguments"], job["EnvironmentVariables"]
else:
    sys.exit(words[0] == "print" and words[1].count("/") > 1)
env |= {{"HOME": str(home), "PYTHON_KEYRING_BACKEND": os.environ["PYTHON_KEYRING_BACKEND"]}}
quiet = subprocess.DEVNULL
subprocess.Popen(command, env=env, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
"""


def managed(new_host, kind):
    host = new_host(start=False, LOOKOUT_SERVICE=kind, LOOKOUT_NOTE='50% of "$it"')
    (tools := host.user_home / "bin").mkdir()
    for name in ("systemctl", "loginctl", "launchctl"):
        (tools / name).write_text(MANAGER.format(python=sys.executable))
        (tools / name).chmod(0o755)
    host.env["PATH"] = f"{tools}:{host.env['PATH']}"
    return host


def service_files(host):
    return [*host.user_home.rglob("*.service"), *host.user_home.rglob("*.plist")]


def link_handlers(host):
    defaults = [each for each in host.user_home.rglob("mimeapps.list") if "lookout" in each.read_text()]
    return [*host.user_home.rglob("*.desktop"), *defaults]


@pytest.mark.parametrize("kind", ["systemd", "launchd"])
def test_up_registers_a_service_that_has_the_keys_and_down_removes_it(new_host, repo, kind):
    host = managed(new_host, kind)

    declined = host.cli("up", "--json")
    assert not json.loads(declined.stdout)["service"] and "--store-keys" in declined.stderr
    assert json.loads(host.cli("up", "--store-keys", "--json").stdout)["service"]

    [file] = service_files(host)
    assert KEY not in file.read_text() and host.run(repo)["state"] == "done"
    assert host.model.requests[0].headers["authorization"] == f"Bearer {KEY}"
    if kind == "launchd":
        assert plistlib.loads(file.read_bytes())["KeepAlive"]
    else:
        assert (
            "enable-linger" in (host.user_home / "calls").read_text() and "Restart=always" in file.read_text()
        )
        entry, *defaults = link_handlers(host)
        assert len(defaults) == bool(shutil.which("xdg-mime"))
        fields = dict(line.split("=", 1) for line in entry.read_text().splitlines()[1:])
        assert fields["MimeType"] == "x-scheme-handler/lookout;"
        clicked = shlex.split(fields["Exec"].replace("%u", "lookout://mcp/install?id=a&command=b"))
        opened = subprocess.run(
            clicked, env={"PATH": host.env["PATH"], "HOME": "/nonexistent"}, capture_output=True, text=True
        )
        assert opened.stdout.startswith(f"{host.call('status')['url']}/mcp/install?link="), opened.stderr
    if kind == "systemd" and shutil.which("systemd-analyze"):
        verified = subprocess.run(["systemd-analyze", "verify", file], capture_output=True, text=True)
        assert verified.returncode == 0 and file.name not in verified.stderr, verified.stderr

    host.close()
    assert host.cli("ls").returncode == 0 and host.call("status")["service"]
    assert "service is removed" in host.cli("down").stdout
    assert service_files(host) == link_handlers(host) == [] and host.cli("status").returncode == 1


def test_with_no_service_or_none_to_be_had_the_host_runs_detached(new_host):
    host = managed(new_host, "systemd")
    assert host.cli("up", "--no-service").returncode == 0 and not (host.user_home / "calls").exists()
    assert link_handlers(host) == []

    (host.user_home / "bin" / "systemctl").write_text("#!/bin/sh\nexit 1\n")
    again = host.cli("up")

    assert again.returncode == 0 and "runs detached" in again.stderr and service_files(host) == []


def test_no_command_in_the_windows_terminal_is_left_half_done_by_stopping_its_host(new_host, repo):
    host = managed(new_host, "systemd").start()
    chat = host.run(repo)["chat"]
    host.call("add_provider", name="openai", key=KEY, baseUrl=host.env["OPENAI_BASE_URL"], test=False)
    host.call("open_terminal", chat=chat, columns=200, rows=30)
    (script := repo / "lookout.sh").write_text(  # A login shell may set a PATH without the stand-ins.
        f'PATH={shlex.quote(host.env["PATH"])} LOOKOUT_SERVICE=systemd exec lookout "$@"'
    )

    enter(host, chat, f"sh {script} upgrade", "leave the upgrade half done")
    enter(host, chat, f"sh {script} up; echo ended$?", r"(?s)to watch over it now.*ended0")
    assert host.call("status")["pid"] == host.pid and len(service_files(host)) == 1

    host.call("type_in_terminal", chat=chat, text=f"sh {script} down\r")
    eventually(lambda: host.process.poll() is not None)
    assert service_files(host) == []
