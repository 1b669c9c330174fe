"""Builds the window into wheels and source archives, so that neither needs Node to install."""

import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STATIC = "src/lookout/web/static"


class WindowHook(BuildHookInterface):
    def initialize(self, version, build_data):
        if version == "editable":  # In a checkout, scripts/setup builds it when it is stale.
            return
        root = Path(self.root)
        from_source_archive = (root / "PKG-INFO").is_file() and (root / STATIC / "index.html").is_file()
        if not from_source_archive:
            self._build(root / "window")
        if not (root / STATIC / "index.html").is_file():
            self.app.abort(f"The window's build left no {STATIC}/index.html.")
        build_data["artifacts"].append(f"/{STATIC}/")  # Otherwise what git ignores is left out.

    def _build(self, window):
        if not (npm := shutil.which("npm")):
            self.app.abort(
                "Building Lookout from source needs npm, to build its window. "
                "Install Node.js 20.19 or later, or install Lookout from a wheel."
            )
        installed = window / "node_modules/.package-lock.json"
        steps = [["run", "build"]]
        if (
            not installed.is_file()
            or installed.stat().st_mtime < (window / "package-lock.json").stat().st_mtime
        ):
            # Under NODE_ENV=production, npm would leave out the build tools.
            steps.insert(0, ["ci", "--include=dev", "--no-audit", "--no-fund"])
        for step in steps:
            if subprocess.run([npm, *step], cwd=window).returncode:
                self.app.abort(f"`npm {' '.join(step)}` failed in {window}. It needs Node.js 20.19 or later.")
