"""Turns `Bounds` into a command line: bubblewrap on Linux, sandbox-exec on macOS."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from lookout.sandbox.bounds import Bounds, real
from lookout.system.errors import Refusal

_ISOLATED = (
    "--ro-bind",
    "/",
    "/",
    "--dev",
    "/dev",
    "--proc",
    "/proc",
    "--unshare-pid",
    "--unshare-ipc",
    "--cap-drop",
    "ALL",
)


def unavailable(why: str) -> Refusal:
    return Refusal(
        "no_sandbox",
        f"This machine can't make a sandbox: {why}.",
        "On Linux, install bubblewrap and allow it user namespaces. Nothing runs unconfined in its place.",
    )


def program(path: str | None) -> str:
    name = "sandbox-exec" if sys.platform == "darwin" else "bwrap"
    if not (found := shutil.which(name, path=path)):
        raise unavailable(f"{name} is not installed")
    return found


def try_out(path: str | None) -> None:
    """Raises unless a sandbox really starts. Blocks."""
    arguments = (
        ("-p", "(version 1)(allow default)") if sys.platform == "darwin" else (*_ISOLATED, "--unshare-net")
    )
    ran = subprocess.run(
        [program(path), *arguments, "/bin/sh", "-c", ":"], capture_output=True, text=True, timeout=20
    )
    if ran.returncode:
        raise unavailable(ran.stderr.strip()[:300] or f"it ended with exit code {ran.returncode}")


def confined(argv: Sequence[str], bounds: Bounds, folder: Path, path: str | None) -> list[str]:
    if sys.platform == "darwin":
        return [program(path), "-p", seatbelt_profile(bounds), *argv]
    arguments = [program(path), *_ISOLATED, *(() if bounds.network else ["--unshare-net"])]
    sealed = []
    for each, kind in bounds.layers():
        if not each.exists():
            continue
        if each == Path("/tmp"):
            arguments += ["--bind", str(bounds.scratch / "tmp"), "/tmp"]
        elif kind != "hidden":
            arguments += ["--bind" if kind == "writable" else "--ro-bind", str(each), str(each)]
        elif each.is_dir():
            arguments += ["--tmpfs", str(each)]
            sealed += ["--remount-ro", str(each)]
        else:
            arguments += ["--ro-bind", "/dev/null", str(each)]
    if (resolver := real("/etc/resolv.conf")).is_relative_to("/run"):
        arguments += ["--ro-bind-try", str(resolver), str(resolver)]
    return [*arguments, *sealed, "--chdir", str(folder), "--", *argv]


def seatbelt_profile(bounds: Bounds) -> str:
    """The last rule that matches wins."""
    rules = ["(version 1)", "(allow default)", "(deny file-write*)", '(allow file-write* (subpath "/dev"))']
    rules += [
        "(deny appleevent-send)",
        "(deny lsopen)",
        "(deny job-creation)",
        "(deny signal (target others))",
    ]
    rules += ["(deny network*)", '(deny mach-lookup (global-name "com.apple.SecurityServer"))']
    if bounds.network:
        rules.append('(allow network* (remote ip) (local ip) (literal "/private/var/run/mDNSResponder"))')
    for each, kind in bounds.layers():
        where = f"(subpath {json.dumps(str(each), ensure_ascii=False)})"
        rules.append(f"({'deny' if kind == 'hidden' else 'allow'} file-read-data {where})")
        rules.append(f"({'allow' if kind == 'writable' else 'deny'} file-write* {where})")
    return "\n".join(rules)
