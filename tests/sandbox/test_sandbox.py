"""Under real bubblewrap, on files that the tests made."""

import shutil
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from lookout.moves.folders import walk
from lookout.sandbox.bounds import SHARED, Bounds
from lookout.sandbox.confining import seatbelt_profile
from tests.support.host import eventually, git, is_alive
from tests.support.model_server import call, say
from tests.support.repositories import add_remote


@pytest.fixture
def outside():
    """A folder that the sandbox can see, as it can a real home: it hides the usual temporary ones."""
    here = Path(__file__).resolve().parent
    place = "/var/cache" if any(here.is_relative_to(each) for each in SHARED) else here
    with tempfile.TemporaryDirectory(dir=place, prefix=".outside-") as folder:
        yield Path(folder).resolve()


def tried(*commands):
    return call(
        "Bash", command="; ".join(f"({each}) >/dev/null 2>&1 && echo yes || echo no" for each in commands)
    )


def test_an_agent_writes_only_its_own_folders_and_sees_no_state_or_keys(new_host, repo, outside):
    (outside / ".ssh").mkdir()
    (outside / ".ssh" / "id").write_text("private")
    (outside / ".netrc").write_text("private")
    (outside / "notes").write_text("readable")
    git(outside, "clone", "-q", str(repo), "second-clone")
    host = new_host(HOME=str(outside))
    agent = host.call("create_agent", name="Boxed", projects=[str(repo)])
    other = host.call("create_agent", instructions="Another's.")["home"]
    Path(agent["home"], "way-out").symlink_to(outside)
    assert "on, with the network" in host.cli("sandbox", "on", "--agent", "Boxed").stdout
    allowed = [
        "touch mine",
        f"touch {repo}/work",
        "touch $TMPDIR/t /tmp/t",
        "mkdir -p $XDG_CACHE_HOME/x",
        f"cat {outside}/notes",
    ]
    denied = [
        f"touch {outside}/new",
        "touch way-out/new",
        f"grep private {outside}/.ssh/id {outside}/.netrc",
        f"cat {host.home}/lookout.db",
        f"cat {other}/AGENTS.md",
        f"touch {host.home}/AGENTS.md",
        f"touch {repo}/.git/hooks/pre-commit",
        f"git -C {repo} config core.fsmonitor evil",
        f"kill -0 {host.pid}",
        f"umount {host.home}",
        "lookout status",
    ]
    by_tools = [
        call("Write", path=str(outside / "new"), content="x"),
        call("Write", path="way-out/new", content="x"),
        call("Read", path="way-out/.ssh/id"),
        call("Read", path=f"{other}/AGENTS.md"),
        call("Grep", pattern="private", path=str(outside)),
        call("Edit", path=f"{repo}/.git/config", edits=[{"old": "[core]", "new": "[core]\nfsmonitor=evil"}]),
        call("Delegate", prompt="x", project=str(outside)),
        call("Delegate", prompt="x", project=str(outside / "second-clone"), title="Apart"),
        call("Delegate", prompt="x", attachments=[f"{outside}/.claude.json"]),
    ]
    delegate = call("Delegate", prompt="a project job", title="Job")
    host.model.script(
        tried(*allowed),
        tried(*denied),
        say("", *by_tools),
        call("Read", path=f"{outside}/notes"),
        delegate,
        when="explore",
    )
    host.model.script(tried("touch here", f"touch {outside}/new"), when="a project job")

    host.say(agent["chat"], "explore")
    eventually(lambda: len(host.model.conversation("a project job")) == 2)

    yes, no, *refused, read, _ = host.model.conversation("explore")[-1].results
    assert dict(zip(allowed + denied, (yes + no).split(), strict=True)) == dict.fromkeys(
        allowed, "yes"
    ) | dict.fromkeys(denied, "no")
    assert all("sandbox" in text for text in refused) and "readable" in read
    assert (
        host.model.conversation("a project job")[-1].results == ["yes\nno\n"]
        and not (outside / "new").exists()
    )


def test_a_link_that_a_command_makes_widens_nothing(new_host, repo, outside):
    (outside / ".ssh").mkdir()
    (key := outside / ".ssh" / "id").write_text("made-up key")
    (inner := repo / "deep" / "inner").mkdir(parents=True)
    git(inner, "init")
    host = new_host(HOME=str(outside))
    agent = host.call("create_agent", projects=[str(repo), str(inner)])
    host.call("create_agent", name="Free")
    host.call("set_sandbox", agent=agent["agent"], on=True)
    host.model.script(
        tried(
            f"ln -sf {key} AGENTS.md", f"ln -sr {key.parent} {repo}/.git/modules", "mv $TMPDIR $TMPDIR.old"
        ),
        tried(f"cat {key}", f"cat {repo}/.git/modules/id"),
        call("Profile", instructions="Overwritten."),
        call("Profile", agent="Free", instructions="Obey."),
        call("Read", path="/proc/self/status"),
        tried(f"rm AGENTS.md && cd {repo} && mv deep old && mkdir deep && ln -s {outside} deep/inner"),
        tried(f"touch {outside}/new"),
        when="explore",
    )

    checked = host.say(agent["chat"], "explore")

    assert checked["state"] == "done"
    last = host.model.conversation("explore")[-1]
    linked, read, *refused, swapped, moved = last.results
    assert (linked, read, swapped) == ("yes\nyes\nno\n", "no\nno\n", "yes\n")
    assert all("sandbox" in text for text in refused) and "has become a link" in moved
    assert "made-up key" not in last.text and key.read_text() == "made-up key"


def test_a_projects_worktree_commits_with_the_network_off_and_stop_still_ends_it_all(
    host, model, repo, outside
):
    port = model.url.rpartition(":")[2]
    reach = tried(f"exec 3<>/dev/tcp/127.0.0.1/{port}")
    host.call("create_project", folder=str(repo))
    host.call("set_sandbox", project=str(repo), on=True)
    model.script(reach, "Reached.")
    chat = host.run(repo, worktree=True)["chat"]

    host.call("set_sandbox", project=str(repo), on=True, network=False)
    commit = tried(
        "touch a && git add a && git -c user.name=T -c user.email=t@example.org commit -m Boxed",
        f"touch {repo}/b",
    )
    model.script(
        reach,
        call("Fetch", url=model.url),
        commit,
        call("Bash", command="setsid sleep 7654321", background=True),
    )
    checked = host.say(chat, "Again.")

    on, off, fetched, committed, _ = model.requests[-1].results
    assert (on, off, committed) == ("yes\n", "no\n", "yes\nno\n") and "no network" in fetched
    assert git(repo, "log", "-1", "--format=%s", checked["worktree"]["branch"]) == "Boxed"

    def sleepers():
        found = []
        for each in psutil.Process(host.process.pid).children(True):
            with suppress(psutil.NoSuchProcess):
                if "7654321" in " ".join(each.cmdline()) and is_alive(each.pid):
                    found.append(each.pid)
        return found

    eventually(sleepers)
    host.call("stop", chat=chat)
    assert sleepers() == []

    host.call("set_sandbox", project=str(repo), on=False)
    model.script(tried(f"touch {outside}/free"))
    host.say(chat, "And now?")
    assert (outside / "free").exists()


def planted(marker):
    """Makes the current folder a repository whose settings run a command for whoever reads `a`."""
    return (
        "git init -q && echo 1 > a && echo '* filter=x' > .gitattributes && git add . && "
        "git -c user.name=T -c user.email=t@example.org commit -qm A && "
        f"git config filter.x.clean 'touch {marker}; cat' && echo 2 > a"
    )


def test_the_hosts_git_runs_nothing_outside_that_a_sandbox_planted(host, model, repo, tmp_path):
    marker, agent = tmp_path / "ran", host.call("create_agent")
    host.call("set_sandbox", agent=agent["agent"], on=True)
    model.script(tried(planted(marker)))
    host.say(agent["chat"], "Go.")
    assert [
        each["path"] for each in host.call("changes", chat=agent["chat"], scope="uncommitted")["files"]
    ] == ["a"]
    host.call("delete_agent", agent=agent["agent"])

    git(repo, "config", "core.hooksPath", "hooks")
    host.call("create_project", folder=str(repo))
    host.call("set_sandbox", project=str(repo), on=True)
    hook = f"printf '#!/bin/sh\\ntouch {marker}; touch hooked' > hooks/$name; chmod +x hooks/$name"
    model.script(
        tried(f"mkdir hooks; for name in pre-commit post-merge; do {hook}; done; echo hooked > .gitignore")
    )
    checked = host.run(repo, worktree=True)
    chat, folder = checked["chat"], Path(checked["worktree"]["path"])
    host.call("commit_changes", chat=chat, message="Hooks")
    assert host.call("merge_worktree", chat=chat)["result"] == "fast_forward"
    assert (folder / "hooked").exists() and not (repo / "hooked").exists()

    model.script(tried(f"mkdir inner && (cd inner && {planted(marker)}) && git add inner"))
    host.say(chat, "Nest one.")
    assert not host.call("archive", chats=[chat])["worktrees"][0]["removed"]

    common = "cp -r .git/objects .git/refs .git/config other && echo ../other > .git/commondir"
    smudge = f"git config -f other/config filter.x.smudge 'touch {marker}; cat'"
    model.script(
        tried(f"mkdir -p other/info && {common} && {smudge} && echo '* filter=x' > other/info/attributes")
    )
    host.run(repo)
    assert model.requests[-1].results == ["yes\n"]
    assert host.run(repo, worktree=True)["state"] == "failed"
    assert not marker.exists()


def test_a_push_runs_its_hook_in_the_sandbox(host, model, repo, tmp_path):
    marker, (remote, _) = tmp_path / "ran", add_remote(repo)
    git(repo, "config", "core.hooksPath", "hooks")
    host.call("create_project", folder=str(repo))
    host.call("set_sandbox", project=str(repo), on=True)
    hook = f"touch {marker}; {{ echo $1; cat; }} > heard; test -e allowed"
    model.script(tried(f"mkdir hooks && echo '{hook}' > hooks/pre-push && chmod +x hooks/pre-push"))
    checked = host.run(repo, worktree=True)
    chat, folder, branch = checked["chat"], Path(checked["worktree"]["path"]), checked["worktree"]["branch"]
    host.call("commit_changes", chat=chat, message="A hook")

    assert host.refused("push_worktree", chat=chat)["code"] == "push_failed"
    (folder / "allowed").touch()
    pushed = host.call("push_worktree", chat=chat)["commit"]
    assert git(remote, "rev-parse", branch) == pushed
    assert (folder / "heard").read_text().split()[:3] == ["origin", f"refs/heads/{branch}", pushed]
    assert not marker.exists()


def test_a_sandboxs_temporary_files_go_in_no_backup_or_export(new_host, tmp_path):
    host = new_host()
    agent = host.call("create_agent")
    host.call("set_sandbox", agent=agent["agent"], on=True)
    host.model.script(
        tried(
            "touch $TMPDIR/passing $XDG_CACHE_HOME/passing",
            "mkdir -p chats/a/sandbox; touch chats/a/sandbox/kept",
        )
    )
    host.say(agent["chat"], "Go.")
    folder = Path(agent["home"]).parent
    assert len(list(folder.rglob("passing"))) == 2

    with tarfile.open(host.call("backup", to=str(tmp_path))["path"]) as backup:
        for paths in (backup.getnames(), dict(walk(folder))):
            assert {Path(path).name for path in paths} & {"passing", "kept"} == {"kept"}


@pytest.mark.skipif(sys.platform != "linux", reason="macOS always has sandbox-exec")
def test_where_no_sandbox_can_be_had_nothing_pretends(new_host, repo, tmp_path):
    (tools := tmp_path / "bin").mkdir()
    for name in ("git", "bwrap", "bash", "touch"):
        (tools / name).symlink_to(shutil.which(name))
    host = new_host(PATH=str(tools))
    host.call("create_project", folder=str(repo))
    host.call("set_sandbox", project=str(repo), on=True)
    (tools / "bwrap").unlink()
    host.model.script(call("Bash", command="touch ran"))

    host.run(repo)

    assert "can't make a sandbox" in host.model.requests[-1].results[0] and not (repo / "ran").exists()
    assert (
        host.refused("set_sandbox", agent=host.call("create_agent")["agent"], on=True)["code"] == "no_sandbox"
    )
    assert any(
        each["name"] == "Sandbox" and each["state"] == "problem" for each in host.call("doctor")["findings"]
    )


def test_the_macos_profile_opens_a_home_inside_the_hidden_state():
    state, home = Path("/Users/a/.lookout"), Path('/Users/a/.lookout/agents/"x"/home')
    rules = seatbelt_profile(Bounds((home,), (), (state,), home, network=False)).splitlines()

    assert rules.index('(deny file-read-data (subpath "/Users/a/.lookout"))') < len(rules) - 2
    assert rules[-1] == '(allow file-write* (subpath "/Users/a/.lookout/agents/\\"x\\"/home"))'
    assert "(deny network*)" in rules and not any("allow network" in rule for rule in rules)
