"""One host for each state folder. The kernel drops the lock when its holder dies."""

import fcntl
import os
from contextlib import suppress
from pathlib import Path

from lookout.system.errors import Refusal


def claim(home: Path) -> int:
    """Returns the descriptor that holds the lock."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.chmod(0o700)
    lock = os.open(home / "host.lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        pid = os.read(lock, 20).decode(errors="replace").strip()
        raise Refusal(
            "already_running",
            f"A host is already running for {home}{f' (pid {pid})' if pid else ''}.",
            "Use that one, stop it with `lookout down`, or set LOOKOUT_HOME to another folder.",
        ) from None
    with suppress(OSError):  # The pid is only for the message above; a full disk mustn't stop the host.
        os.write(lock, f"{os.getpid():<19}\n".encode())
    return lock
