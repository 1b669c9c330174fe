"""What `doctor` asks of a machine that is one of several: its link, and whether it can push their work."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory

from lookout.machines.directory import Directory
from lookout.machines.joining.standing import PlaneStatus, Standing
from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding
from lookout.projects.projects import Projects
from lookout.projects.remotes import identity_of, remote_of
from lookout.system.git import QUIETLY, git, settings

_PLANE = "Control plane"
_MOST_REMOTES = 12
_PATIENCE = 15
_TRIAL = settings(QUIETLY | {"user.name": "Lookout", "user.email": "lookout@localhost"})


class Checkup:
    def __init__(self, standing: Standing, directory: Directory, projects: Projects) -> None:
        self._standing = standing
        self._directory = directory
        self._projects = projects

    async def link(self, caller: Caller) -> AsyncIterator[Finding]:
        status = await self._standing.once_settled()
        if problem := status.problem:
            is_joined = status.state == "disconnected"
            state = "problem" if is_joined and problem.code != "plane_stopped" else "warning"
            yield Finding(name=_PLANE, state=state, message=problem.message, next=problem.next)
        elif status.state == "connected":
            online = sum(each.online for each in status.members)
            message = f"Connected. {online} of {len(status.members)} machines are online."
            yield Finding(name=_PLANE, state="ok", message=message)
        for finding in _warnings(status):
            yield finding

    async def pushing(self, caller: Caller) -> AsyncIterator[Finding]:
        """A dry run to the remote of each project, here or on another machine. A model can't set it off."""
        if self._directory.alone or caller.is_model:
            return
        own = [
            (each.name, await remote_of(Path(each.folder)))
            for each in self._projects.all()
            if each.repository
        ]
        theirs = [
            (found.row["name"], found.row.get("remote")) for _, found in self._directory.all("projects")
        ]
        remotes: dict[str, tuple[str, str]] = {}
        for name, remote in (*own, *theirs):
            if remote and not remote.startswith("."):
                remotes.setdefault(identity_of(remote), (name, remote))
        if not remotes:
            return
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            await git(folder, "init", "-q", "--template=")
            made = await git(folder, "commit", "--allow-empty", "--no-gpg-sign", "-qm", "Trial", env=_TRIAL)
            made.must("make a commit to try a push with")
            chosen = list(remotes.values())[:_MOST_REMOTES]
            for finding in await asyncio.gather(*(_try_push(folder, *each) for each in chosen)):
                yield finding


async def _try_push(folder: Path, name: str, remote: str) -> Finding:
    branch = "HEAD:refs/heads/lookout-doctor"
    ran = await git(folder, "push", "--dry-run", "--", remote, branch, timeout=_PATIENCE, env=_TRIAL)
    if ran.ok:
        return Finding(name=f"Pushing {name}", state="ok", message=f"{remote} takes this machine's pushes.")
    return Finding(
        name=f"Pushing {name}",
        state="warning",
        message=f"This machine can't push to {remote}: {ran.words.splitlines()[0] if ran.words else 'it was refused'}",
        next="Give it an SSH key or a credential for that repository, if its chats are to work on it.",
    )


def _warnings(status: PlaneStatus) -> list[Finding]:
    found = [
        Finding(name=each.name, state="warning", message=each.problem.message, next=each.problem.next)
        for each in status.members
        if each.problem
    ]
    if (server := status.server) and server.version and not server.syncs_every_write:
        found.append(
            Finding(
                name="nats-server",
                state="warning",
                message=f"Version {server.version} syncs its disk every two minutes, so a power cut can lose that much.",
                next="Install 2.10 or later from https://nats.io/download, then run `lookout plane down` and `up`.",
            )
        )
    return found
