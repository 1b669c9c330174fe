"""The host's small parent on Linux. It adopts every orphan below the host, and ends them all when
the host goes, however it goes. Only a control plane is spared, since other machines stand on it."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def fork_under_reaper(home: Path) -> int:
    """Return, in the process that is to be the host, the pid that all its commands descend from.

    Call it before importing anything heavy: the parent keeps what it has loaded, and never returns.
    """
    if sys.platform != "linux" or ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        return os.getpid()
    reaper, host = os.getpid(), os.fork()
    if host == 0:
        return reaper

    def pass_on(number: int, _frame: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(host, number)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, pass_on)
    os.closerange(3, 256)  # Whoever waits on a pipe for the host to start must see it close if the host dies.
    while (ended := os.wait())[0] != host:
        pass

    from lookout.system.lineage import end_all, with_descendants
    from lookout.system.plane_process import running_plane

    spared = {running_plane(home)}
    end_all(lambda: with_descendants([reaper]) - spared, grace=0.5)
    code = os.waitstatus_to_exitcode(ended[1])
    os._exit(code if code >= 0 else 128 - code)
