"""Pull requests: through `gh` where it works, else a link to the page that opens one."""

import asyncio
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

from lookout.chats.views import PullRequest
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.git import QUIETLY, settings
from lookout.system.shapes import Json

_PATIENCE = 60
_ADDRESS = re.compile(
    r"(?:https?://(?:[^/@]+@)?(?P<web>[\w.-]+(?::\d+)?)/|ssh://(?:[^/@]+@)?(?P<ssh>[\w.-]+)(?::\d+)?/"
    r"|(?:[\w.-]+@)?(?P<scp>[\w.-]+):(?!//))(?P<path>.+?)(?:\.git)?/*"
)
_PASSED, _WAITING = {"SUCCESS", "NEUTRAL", "SKIPPED"}, {"", "PENDING", "EXPECTED"}


def compare_link(address: str, base: str, branch: str) -> str | None:
    """None for a remote with no site, such as a folder."""
    if not (found := _ADDRESS.fullmatch(address)):
        return None
    host = found["web"] or found["ssh"] or found["scp"]
    site = f"{'http' if address.startswith('http:') else 'https'}://{host}/{quote(found['path'].strip('/'))}"
    base, branch = quote(base), quote(branch)
    if "gitlab" in host:
        return f"{site}/-/merge_requests/new?merge_request[source_branch]={branch}&merge_request[target_branch]={base}"
    if "bitbucket" in host:
        return f"{site}/pull-requests/new?source={branch}&dest={base}"
    return f"{site}/compare/{base}...{branch}?expand=1"


class Forge:
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    async def find(self, checkout: Path, branch_or_url: str) -> PullRequest | None:
        try:
            printed = await self._gh(
                checkout,
                "pr",
                "view",
                "--json",
                "url,number,state,isDraft,statusCheckRollup",
                "--",
                branch_or_url,
            )
        except Refusal as refusal:
            if "no pull requests found" in refusal.message:
                return None
            raise
        try:
            return _pull_request(json.loads(printed))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Refusal("gh_failed", "gh's answer could not be read.", "Update gh.") from None

    async def open(
        self, checkout: Path, base: str, branch: str, title: str, body: str, *, draft: bool
    ) -> PullRequest:
        """The branch's pull request, opened now unless one is open already."""
        found = await self.find(checkout, branch)
        if not found or found.state in ("merged", "closed"):
            about = (
                f"--base={base}",
                f"--head={branch}",
                f"--title={title}",
                "--body-file=-",
                *["--draft"] * draft,
            )
            printed = await self._gh(checkout, "pr", "create", *about, stdin=body)
            found = await self.find(checkout, (printed.split() or [branch])[-1])
        if not found:
            raise Refusal("gh_failed", "gh opened no pull request.", "Try `gh pr create` in the worktree.")
        return found

    async def _gh(self, checkout: Path, *arguments: str, stdin: str = "") -> str:
        env = await self._environment.for_commands() | {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1"}
        if not (program := shutil.which("gh", path=env["PATH"])):
            raise Refusal(
                "gh_missing", "gh is not installed on this machine.", "Install it, and run `gh auth login`."
            )
        try:
            # gh needs only the remotes. Shown the files, its `git status` could run what a chat planted there.
            with tempfile.TemporaryDirectory(prefix="lookout-") as empty:
                ran = await asyncio.to_thread(
                    subprocess.run,
                    [program, *arguments],
                    cwd=empty,
                    env=env | settings(QUIETLY) | {"GIT_DIR": str(checkout / ".git"), "GIT_WORK_TREE": empty},
                    input=stdin.encode(),
                    capture_output=True,
                    timeout=_PATIENCE,
                    start_new_session=True,
                )
        except subprocess.TimeoutExpired:
            raise Refusal(
                "gh_failed", f"gh gave no answer within {_PATIENCE} seconds.", "Try again."
            ) from None
        if ran.returncode:
            words = ran.stderr.decode(errors="replace").strip()[-600:]
            raise Refusal("gh_failed", f"gh said: {words}", "Check `gh auth status` on this machine.")
        return ran.stdout.decode(errors="replace")


def _pull_request(found: Json) -> PullRequest:
    checks = [
        (
            check.get("name") or check.get("context") or "A check",
            check.get("conclusion") or check.get("state") or "",
        )
        for check in found.get("statusCheckRollup") or ()
    ]
    failing = [name for name, outcome in checks if outcome not in _PASSED | _WAITING]
    waiting = any(outcome in _WAITING for _, outcome in checks)
    if not found["url"].startswith(("https://", "http://")):
        raise ValueError("not a web address")
    return PullRequest(
        url=found["url"],
        number=found["number"],
        state="draft" if found["isDraft"] and found["state"] == "OPEN" else found["state"].lower(),
        checks="failing" if failing else "pending" if waiting else "passing" if checks else None,
        failing=failing,
    )
