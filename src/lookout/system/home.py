"""Where a machine's state lives. The CLI imports this, so it stays light."""

import os
import zlib
from pathlib import Path

MARK = "LOOKOUT_MARK"
"""Set on every command that a host starts, as `<command>:<chat>:<state folder>`."""

AS_SERVICE = "LOOKOUT_AS_SERVICE"
"""Set on a host that systemd or launchd started."""

PROTOCOL = 1
"""The version of the socket's framing."""

_LONGEST_SOCKET_PATH = 100


def find_home() -> Path:
    """`LOOKOUT_HOME`, else the home of the host that started this process, else `~/.lookout`."""
    named = os.environ.get("LOOKOUT_HOME") or os.environ.get(MARK, "::").split(":", 2)[-1]
    return Path(named or "~/.lookout").expanduser().resolve()


def socket_path(home: Path) -> Path:
    """The host's Unix socket: in its home, unless that path is too long for one."""
    path = home / "host.sock"
    if len(bytes(path)) <= _LONGEST_SOCKET_PATH:
        return path
    name = f"{zlib.crc32(bytes(home)):08x}{zlib.adler32(bytes(home)):08x}.sock"
    folder = Path(f"/tmp/lookout-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(13, "This folder must be yours alone, with mode 0700", str(folder))
    return folder / name


def log_path(home: Path) -> Path:
    return home / "logs" / "host.log"
