"""Replaces the installed Lookout, keeping a way back."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lookout.system.errors import Refusal
from lookout.system.home import find_home

DISTRIBUTION = "lookout-agents"


def source_of_install() -> str:
    """Where this copy came from, as an installer takes it."""
    origin = json.loads(importlib.metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if origin.get("dir_info", {}).get("editable"):
        raise Refusal(
            "runs_from_checkout",
            "Lookout runs from a checkout.",
            "Run `git pull`, `scripts/setup`, then `lookout restart`.",
        )
    if not (url := origin.get("url")):
        raise Refusal(
            "unknown_source", "This copy doesn't say where it came from.", "Name a source with --from."
        )
    if vcs := origin.get("vcs_info"):
        revision = vcs.get("requested_revision")
        return f"{vcs['vcs']}+{url}" + (f"@{revision}" if revision else "")
    return unquote(urlsplit(url).path) if url.startswith("file:") else str(url)


class Installation:
    """The virtual environment that this runs in, and the database that goes with it."""

    def __init__(self) -> None:
        if sys.prefix == sys.base_prefix:
            raise Refusal(
                "not_isolated",
                "Lookout shares its Python with other programs, so it can't swap itself safely.",
                "Upgrade it with the installer that you used, then run `lookout restart`.",
            )
        self._folder = Path(sys.prefix)
        self._saved = self._folder.with_name(f".{self._folder.name}.before-upgrade")
        self._saved_database = find_home() / "backups" / "before-upgrade"

    def save(self) -> None:
        """The host must be down. Installers replace files rather than rewrite them, so links are copy enough."""
        self.forget()
        shutil.copytree(self._folder, self._saved, symlinks=True, copy_function=os.link)
        shutil.rmtree(self._saved_database, ignore_errors=True)
        self._saved_database.mkdir(parents=True)
        for path in find_home().glob("lookout.db*"):
            shutil.copy2(path, self._saved_database)

    def install(self, source: str) -> None:
        if uv := shutil.which("uv"):
            commands = [
                [uv, "pip", "install", "--python", sys.executable, "--reinstall-package", DISTRIBUTION]
            ]
        else:  # pip leaves a version that it already has alone, so the package goes in by itself first.
            pip = [sys.executable, "-P", "-m", "pip", "install"]
            commands = [[*pip, "--force-reinstall", "--no-deps"], pip]
        for command in commands:
            ran = subprocess.run(
                [*command, "--quiet", "--", source], stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
            if ran.returncode:
                raise Refusal(
                    "install_failed", f"The install failed: {ran.stderr.strip()[-1500:]}", "Check the source."
                )

    def running_version(self) -> str:
        """Asked through the command that is installed now: it must work too, and this one may be too old to ask."""
        ran = subprocess.run(
            [sys.executable, "-P", "-m", "lookout", "status", "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if ran.returncode:
            words = (ran.stderr + ran.stdout).strip()[-1500:]
            raise Refusal("install_failed", f"The new `lookout status` failed: {words}", "Check the source.")
        return str(json.loads(ran.stdout)["version"])

    def put_back(self) -> None:
        """The host must be down."""
        failed = self._folder.rename(self._folder.with_name(f".{self._folder.name}.{os.getpid()}"))
        self._saved.rename(self._folder)
        shutil.rmtree(failed, ignore_errors=True)
        for path in find_home().glob("lookout.db*"):
            path.unlink()
        for path in self._saved_database.iterdir():
            shutil.copy2(path, find_home())

    def forget(self) -> None:
        shutil.rmtree(self._saved, ignore_errors=True)
