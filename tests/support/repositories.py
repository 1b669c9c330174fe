"""Real repositories, remotes and worktree chats, for tests."""

import json
import os
import stat
from pathlib import Path

from tests.support.host import git
from tests.support.model_server import call


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit(folder, files, message="Work"):
    write(folder, files)
    git(folder, "add", "--force", "--", *files)
    git(folder, "commit", "-qm", message)
    return git(folder, "rev-parse", "HEAD")


def add_remote(repo):
    """Gives the bare remote, and somebody else's clone of it."""
    remote, other = repo.with_name("remote.git"), repo.with_name("other")
    git(repo.parent, "init", "-q", "--bare", "-b", "main", remote)
    git(repo, "remote", "add", "origin", remote)
    git(repo, "push", "-qu", "origin", "main")
    git(repo.parent, "clone", "-q", remote, other)
    return remote, other


def contents(folder, *, without=(".git",)):
    """Every file's bytes and mode, and every link's target."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in without]
        for path in (Path(parent, name) for name in files + folders if name not in without):
            if path.is_symlink():
                found[str(path.relative_to(folder))] = path.readlink()
            elif path.is_file():
                found[str(path.relative_to(folder))] = (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
    return found


def branches(repo):
    return git(repo, "for-each-ref", "--format=%(refname:short)", "refs/heads").split()


def shell(command):
    """A scripted turn that runs one command."""
    return call("Bash", command=command), "Done."


def in_worktree(host, project, **given):
    """A chat that has run a turn in a worktree: its id, folder and branch."""
    checked = host.run(project, worktree=True, **given)
    assert checked["state"] == "done", checked["error"]
    return checked["chat"], Path(checked["worktree"]["path"]), checked["worktree"]["branch"]


def archive(host, chat, **given):
    return host.call("archive", chats=[chat], **given)["worktrees"][0]


def notices(host, chat, topic):
    return [entry for entry in host.entries(chat, "notice") if entry["topic"] == topic]


def approved(host, repo, name, content):
    """Write `.lookout/<name>.json`, and approve it."""
    write(repo, {f".lookout/{name}.json": json.dumps(content)})
    host.call("create_project", folder=str(repo))
    seen = host.call("projects", project=str(repo))["projects"][0][name]
    host.call("configure_project", project=str(repo), **{f"approve{name.title()}": seen["fingerprint"]})
