"""The host as a service of the user's own: a systemd unit, or a launchd agent."""

import getpass
import os
import plistlib
import shutil
import subprocess
import sys
import zlib
from abc import ABC, abstractmethod
from pathlib import Path

from lookout.cli.link_handler import LinkHandler
from lookout.system.errors import Refusal
from lookout.system.home import AS_SERVICE, MARK, find_home

_CARRIED = ("PATH", "LANG", "TZ", "SHELL", "SSL_CERT_FILE", "SSL_CERT_DIR", "NO_PROXY", "no_proxy")
"""Along with Lookout's own settings. Keys never go into a service's file."""


def _environment() -> dict[str, str]:
    kept = {
        name: value for name, value in os.environ.items() if name in _CARRIED or name.startswith("LOOKOUT_")
    }
    kept.pop(MARK, None)
    return kept | {"LOOKOUT_HOME": str(find_home()), AS_SERVICE: "1"}


def _suffix() -> str:
    """Each state folder has a service of its own."""
    home = find_home()
    return "" if home == Path("~/.lookout").expanduser().resolve() else f"-{zlib.crc32(bytes(home)):08x}"


def _run(*command: str, check: bool = True) -> bool:
    try:
        ran = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=90)
        words = "" if ran.returncode == 0 else ran.stderr.strip() or f"exit code {ran.returncode}"
    except (OSError, subprocess.TimeoutExpired) as error:
        words = str(error)
    if words and check:
        raise Refusal(
            "service_failed",
            f"`{' '.join(command)}` failed: {words}",
            "`lookout up --no-service` does without.",
        )
    return not words


class Service(ABC):
    name: str
    path: Path

    @abstractmethod
    def works(self) -> bool:
        """Whether this user has such a service manager to talk to."""

    @abstractmethod
    def definition(self, command: list[str]) -> bytes: ...

    @abstractmethod
    def enable(self) -> str | None:
        """Have it start at login. Returns what the user still has to do, if anything."""

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def stop(self) -> None: ...

    @abstractmethod
    def disable(self) -> None: ...

    def register(self, command: list[str]) -> str | None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.definition(command))
        try:
            return self.enable()
        except Refusal:
            self.path.unlink()
            raise

    def remove(self) -> None:
        self.disable()
        self.path.unlink(missing_ok=True)
        self.stop()


class Systemd(Service):
    name = "systemd"

    def __init__(self) -> None:
        self._unit = f"lookout{_suffix()}.service"
        config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
        self.path = config / "systemd" / "user" / self._unit
        self._links = LinkHandler(f"lookout{_suffix()}")

    def works(self) -> bool:
        return bool(shutil.which("systemctl")) and _run(
            "systemctl", "--user", "show-environment", check=False
        )

    def definition(self, command: list[str]) -> bytes:
        def quoted(text: str) -> str:
            return (
                '"'
                + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
                + '"'
            )

        program, *arguments = command
        lines = [
            "[Unit]",
            "Description=Lookout",
            "StartLimitIntervalSec=0",
            "\n[Service]",
            f"ExecStart={' '.join([quoted(program), *(quoted(each).replace('$', '$$') for each in arguments)])}",
            *(f"Environment={quoted(f'{name}={value}')}" for name, value in _environment().items()),
            "Restart=always",
            "RestartSec=3",
            "KillMode=mixed",
            "OOMPolicy=continue",  # A command that runs out of memory must not take the host with it.
            "\n[Install]",
            "WantedBy=default.target\n",
        ]
        return os.fsencode("\n".join(lines))

    def enable(self) -> str | None:
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self._unit)
        self._links.register()
        if _run("loginctl", "--no-ask-password", "enable-linger", check=False):
            return None
        return f"It stops when you log out, until you run `sudo loginctl enable-linger {getpass.getuser()}`."

    def start(self) -> None:
        _run("systemctl", "--user", "start", self._unit)

    def stop(self) -> None:
        _run("systemctl", "--user", "stop", self._unit, check=False)

    def disable(self) -> None:
        _run("systemctl", "--user", "disable", self._unit, check=False)
        self._links.remove()


class Launchd(Service):
    name = "launchd"

    def __init__(self) -> None:
        self._label = f"local.lookout{_suffix()}"
        self._domain = f"gui/{os.getuid()}"
        self.path = Path(f"~/Library/LaunchAgents/{self._label}.plist").expanduser()

    def works(self) -> bool:
        return _run("launchctl", "print", self._domain, check=False)

    def definition(self, command: list[str]) -> bytes:
        return plistlib.dumps(
            {
                "Label": self._label,
                "ProgramArguments": command,
                "EnvironmentVariables": _environment(),
                "RunAtLoad": True,
                "KeepAlive": True,
                "ThrottleInterval": 3,
                "ProcessType": "Interactive",  # Or builds and tests would be throttled.
            }
        )

    def enable(self) -> str | None:
        _run("launchctl", "enable", f"{self._domain}/{self._label}")
        return None

    def start(self) -> None:
        if not _run("launchctl", "print", f"{self._domain}/{self._label}", check=False):
            _run("launchctl", "bootstrap", self._domain, str(self.path))

    def stop(self) -> None:
        _run("launchctl", "bootout", f"{self._domain}/{self._label}", check=False)

    def disable(self) -> None:
        """launchd loads what is in the folder, so deleting the file is enough."""


def service_here() -> Service | None:
    """`LOOKOUT_SERVICE` names the kind, or `none`."""
    kind = os.environ.get("LOOKOUT_SERVICE") or ("launchd" if sys.platform == "darwin" else "systemd")
    return Systemd() if kind == "systemd" else Launchd() if kind == "launchd" else None


def registered() -> Service | None:
    service = service_here()
    return service if service and service.path.exists() and service.works() else None
