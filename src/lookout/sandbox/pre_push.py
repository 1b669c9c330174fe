"""A push needs the user's keys, and its hook may run whatever the checkout holds. So only the hook is confined."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from lookout.sandbox.bounds import Bounds
from lookout.sandbox.confining import confined

_LFS_LINE = re.compile(r'|#.*|command -v git-lfs .*|git lfs pre-push "\$@"')
_LFS = ("git", "lfs", "pre-push")


def stand_in_for_pre_push(folder: Path, bounds: Bounds, env: Mapping[str, str]) -> None:
    """Writes a hook into `bounds.scratch`, where the sandbox can't, if the checkout has one."""
    asking = ["git", "-C", str(folder), "rev-parse", "--path-format=absolute", "--git-path", "hooks/pre-push"]
    found = subprocess.run([*asking, "--show-toplevel"], env=env, capture_output=True, timeout=20, check=True)
    hook, top = map(Path, os.fsdecode(found.stdout).split("\n")[:2])
    if not (hook.is_file() and os.access(hook, os.X_OK)):
        return
    if _only_uploads_large_files(hook):
        command = list(_LFS)  # It needs the keys too. The file itself is not run, so it can't be swapped.
    else:
        variables = (f"{name}={value}" for name, value in env.items())
        # Through sh, which also runs a hook that has no `#!` line, as git does.
        inside = ["/bin/sh", "-c", 'exec "$0" "$@"', str(hook)]
        command = ["/usr/bin/env", "-i", *variables, *confined(inside, bounds, top, os.environ.get("PATH"))]
    stand_in = bounds.scratch / "pre-push"
    stand_in.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'))
    stand_in.chmod(0o700)


def _only_uploads_large_files(hook: Path) -> bool:
    """Whether it is the hook that git-lfs installs."""
    with hook.open(errors="replace") as file:
        text = file.read(4096)
    return " ".join(_LFS) in text and all(_LFS_LINE.fullmatch(line) for line in text.splitlines())
