"""A real host process in a temporary home, called over its socket as the CLI would."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from lookout.system.home import PROTOCOL, socket_path
from lookout.system.plane_process import end_plane
from tests.support.nursery import Forked

PATIENCE = 60
MODEL = "openai/scripted"
KEY = "sk-test-0123456789abcdef"
MODELS = {
    "chat": MODEL,
    "responses": "responses/gpt-5.6",
    "anthropic": "anthropic/claude-opus-5-5",
    "gemini": "gemini/gemini-3.5-flash",
}


class Refused(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']} {error['next']}")
        self.error = error
        self.code = error["code"]


def eventually(probe, what="the condition"):
    """The first true value of `probe`, for what no event announces."""
    began = time.monotonic()
    while not (value := probe()):
        waited = time.monotonic() - began
        assert waited < PATIENCE, f"Gave up waiting for {what}"
        time.sleep(min(0.01 + waited / 10, 0.2))  # Asking often takes the core from what is awaited.
    return value


def is_alive(pid):
    with suppress(psutil.Error):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def git(folder, *arguments):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    ran = subprocess.run(
        ["git", "-C", folder, *identity, *arguments], env=env, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def make_repository(folder):
    folder.mkdir(parents=True)
    (folder / "README.md").write_text("A project.\n")
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start")
    return folder


class Watch:
    def __init__(self, connection):
        self.connection = connection
        self._lines = connection.makefile("rb")

    def next(self):
        line = json.loads(self._lines.readline())
        if "error" in line:
            raise Refused(line["error"])
        return line["event"] if "event" in line else line["result"]

    def until(self, wanted):
        """Every event up to the first that is `wanted`."""
        events = [self.next()]
        while not wanted(events[-1]):
            events.append(self.next())
        return events

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._lines.close()
        self.connection.close()


class Host:
    may_fork = False
    """Whether the nursery starts hosts. Benchmarks leave it off: they measure a start as a user's is."""

    def __init__(self, folder, model=None, *, cold=False, **env):
        """With `model`, a scripted server is the `openai` provider. A variable set to None is left out.
        A `cold` host starts in a new interpreter whatever `may_fork` says."""
        self.cold = cold or not self.may_fork or sys.platform != "linux"
        self.user_home = folder / "user"
        self.home = self.user_home / ".lookout"
        self.user_home.mkdir(parents=True)
        (self.user_home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.org\n")
        self.model = model
        provider = {"OPENAI_BASE_URL": model.base_url("chat"), "OPENAI_API_KEY": KEY} if model else {}
        env = {
            "HOME": str(self.user_home),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "GIT_CONFIG_NOSYSTEM": "1",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
            "LOOKOUT_HOME": str(self.home),
            "LOOKOUT_PORT": "0",
            "LOOKOUT_SERVICE": "none",
            "LOOKOUT_KEEP_AWAKE": "0",
            "LOOKOUT_TEST_CLOCK": "1",
            "LOOKOUT_LOCAL_SERVERS": "",
            "LOOKOUT_NOTIFIER": "none",
            **provider,
            **env,
        }
        self.env = {name: value for name, value in env.items() if value is not None}
        self.arguments = []
        self.process = None

    def start(self):
        read, write = os.pipe()
        if self.cold:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "lookout.daemon", "--ready-fd", str(write), *self.arguments],
                env=self.env,
                stdin=subprocess.DEVNULL,
                pass_fds=[write],
                start_new_session=True,
            )
        else:
            self.process = Forked(self.arguments, self.env, write)
        os.close(write)
        with os.fdopen(read) as pipe:
            ready = json.loads(pipe.readline())
        if "error" in ready:
            self.process.wait(PATIENCE)
            raise Refused(ready["error"])
        self.url = ready["url"]
        self.pid = int((self.home / "host.lock").read_text())
        return self

    def kill(self):
        """`kill -9` the host."""
        with suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGKILL)
        self.process.wait(PATIENCE)

    def restart(self):
        self.kill()
        return self.start()

    def close(self):
        """Stop this home's host, whoever started it."""
        with suppress(OSError, ValueError):
            pid = self.call("status")["pid"]
            os.kill(pid, signal.SIGKILL)
            eventually(lambda: not is_alive(pid), "the host to end")
        if self.process:
            self.process.wait(PATIENCE)
        end_plane(self.home)

    def watch(self, operation, /, **given):
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(PATIENCE + 10)
            connection.connect(str(socket_path(self.home)))
            request = {"protocol": PROTOCOL, "operation": operation, "input": given}
            connection.sendall(json.dumps(request).encode() + b"\n")
        except OSError:
            connection.close()
            raise
        return Watch(connection)

    def call(self, operation, /, **given):
        with self.watch(operation, **given) as answer:
            return answer.next()

    def refused(self, operation, /, **given):
        """The error of a call that must be refused."""
        try:
            answer = self.call(operation, **given)
        except Refused as refusal:
            assert refusal.error["message"] and refusal.error["next"]
            return refusal.error
        raise AssertionError(f"{operation} was not refused: {answer}")

    def cli(self, *arguments, cwd=None, stdin=""):
        command = [str(Path(sys.executable).with_name("lookout")), *map(str, arguments)]
        return subprocess.run(
            command,
            env=self.env,
            cwd=cwd or self.user_home,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def add_provider(self, api):
        """Make the scripted server a provider in one wire format. Returns a model of it."""
        if api != "chat":
            self.call(
                "add_provider", name=api, api=api, baseUrl=self.model.base_url(api), key=KEY, test=False
            )
        return MODELS[api]

    def delegate(self, project, prompt="Go.", **given):
        """Start a chat, with a title so that no request for one outlives the test."""
        return self.call("delegate", project=str(project), prompt=prompt, **{"title": "A test"} | given)[
            "chat"
        ]

    def settled(self, chat):
        checked = self.call("check", chat=chat, wait=PATIENCE)
        assert checked["state"] not in ("queued", "running"), checked
        return checked

    def run(self, project, prompt="Go.", **given):
        return self.settled(self.delegate(project, prompt, **given))

    def say(self, chat, message, **given):
        self.call("steer", chat=chat, message=message, **given)
        return self.settled(chat)

    def until(self, chat, wanted):
        """The chat's detail, once it is as `wanted`."""
        with self.watch("watch_chat", chat=chat, limit=0) as watch:
            return watch.until(lambda update: update["chat"] and wanted(update["chat"]))[-1]["chat"]

    def entries(self, chat, kind=None):
        found = self.call("entries", chat=chat, limit=2000)["entries"]
        return [entry for entry in found if kind in (None, entry["kind"])]

    def advance(self, seconds):
        self.call("advance_clock", seconds=seconds)

    def log(self):
        return (self.home / "logs" / "host.log").read_text()
