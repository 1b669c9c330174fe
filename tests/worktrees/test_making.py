"""Starting in a worktree: its base, its setup, and making it again."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from tests.support.host import KEY, eventually, git
from tests.support.loopback import Loopback
from tests.support.model_server import call
from tests.support.repositories import (
    add_remote,
    approved,
    archive,
    commit,
    in_worktree,
    notices,
    shell,
    write,
)


def start_of(host, repo, **given):
    return git(in_worktree(host, repo, **given)[1], "rev-parse", "HEAD")


def test_a_chat_works_on_its_own_branch_in_its_own_folder(host, model, repo):
    write(repo, {".env": "KEY=1", "uv.lock": "", "yarn.lock": ""})
    model.script(call("Write", path="new.txt", content="New."), "Done.")
    chat, folder, branch = in_worktree(host, repo, lane="one")

    assert branch == f"lookout/chat-{chat[:8]}" == git(folder, "branch", "--show-current")
    assert folder.parents[1] == host.home / "worktrees" and str(folder) in git(repo, "worktree", "list")
    assert sorted(path.name for path in folder.iterdir()) == [".git", "README.md", "new.txt"]
    assert [file["path"] for file in host.call("changes", chat=chat)["files"]] == ["new.txt"]
    (hint,) = notices(host, chat, "worktree_setup")
    assert hint["title"] == "Worktree setup not run"
    assert hint["data"]["command"] == "yarn install --frozen-lockfile && uv sync --frozen"
    assert [each["chat"] for each in host.call("worktrees", project=str(repo))["worktrees"]] == [chat]
    assert (
        host.refused("delegate", project=str(repo), prompt="x", lane="one", worktree=False)["code"]
        == "lane_conflict"
    )
    host.call("configure_project", project=str(repo), worktreeByDefault=True)
    assert host.run(repo)["worktree"] and not host.run(repo, worktree=False)["worktree"]


def test_the_base_is_current_unless_the_checkout_has_commits_of_its_own(host, repo):
    remote, other = add_remote(repo)
    old, fresh = git(repo, "rev-parse", "HEAD"), commit(other, {"theirs": "1"})
    git(other, "push", "-q", "origin", "main")
    side = commit(other, {"side": "1"})
    git(other, "push", "-q", "origin", "HEAD:refs/heads/only-there")
    git(repo, "tag", "v1")

    assert start_of(host, repo) == fresh and git(repo, "rev-parse", "HEAD") == old
    assert [start_of(host, repo, base=base) for base in ("HEAD", "v1", "only-there")] == [old, old, side]
    for bad in ("nowhere", "--all", "a..b", "\0"):
        assert host.refused("delegate", project=str(repo), prompt="x", base=bad)["code"] == "unknown_base"
    git(repo, "checkout", "-q", "--detach")
    assert start_of(host, repo) == fresh
    git(repo, "checkout", "-q", "main")
    remote.rename(away := remote.with_name("away"))
    assert start_of(host, repo) == old
    away.rename(remote)
    own = commit(repo, {"mine": "1"})
    assert start_of(host, repo) == own


def test_a_remote_that_asks_for_a_password_is_passed_over(host, repo):
    class Asks(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()

    with Loopback(Asks) as server:
        server.start()
        git(repo, "remote", "add", "origin", f"http://me:hunter2@127.0.0.1:{server.server_port}/x.git")
        chat, _, _ = in_worktree(host, repo)
        refusal = host.refused("push_worktree", chat=chat)
        server.shutdown()
    assert "could not be fetched" in notices(host, chat, "worktree")[0]["title"]
    assert refusal["code"] == "push_failed" and "hunter2" not in str(refusal)


def test_what_cannot_have_a_worktree_says_why_and_starts_nothing(host, repo, tmp_path):
    git(tmp_path, "init", "-q", "empty")
    write(repo, {".lookout/worktree.json": '{\n  "setup": ["make"]\n}'})
    chats = len(host.call("fleet", limit=2000)["chats"])
    for project, code in (
        ("Scratch", "not_a_repository"),
        (tmp_path / "empty", "no_commits"),
        (repo, "invalid_file"),
    ):
        refusal = host.refused("delegate", project=str(project), prompt="x", worktree=True)
        assert refusal["code"] == code
    assert "line 2: setup must be text" in refusal["message"]
    assert len(host.call("fleet", limit=2000)["chats"]) == chats


def test_the_first_turn_waits_for_setup_and_a_failure_keeps_the_message(host, model, repo, tmp_path):
    host.call("create_project", folder=str(repo))
    host.call("configure_project", project=str(repo), setup=f"touch {tmp_path}/began; sleep 900")
    chat = host.delegate(repo, "The message.", worktree=True)
    eventually((tmp_path / "began").exists)
    assert host.call("check", chat=chat)["worktree"]["state"] == "preparing"
    host.advance(601)
    failed = host.settled(chat)
    assert (failed["state"], model.requests) == ("failed", []) and "10 minutes" in failed["error"]["message"]

    host.call("configure_project", project=str(repo), setup="env > seen; echo Installed")
    host.call("retry", chat=chat)
    folder = Path(host.settled(chat)["worktree"]["path"])
    seen = dict(line.split("=", 1) for line in (folder / "seen").read_text().splitlines())
    assert [seen[f"LOOKOUT_{name}"] for name in ("BASE_REF", "CHAT_ID", "WORKTREE")] == [
        "main",
        chat,
        str(folder),
    ]
    assert seen["LOOKOUT_MACHINE"] and "LOOKOUT_PORT" not in seen and KEY not in seen.values()
    assert notices(host, chat, "worktree_setup")[-1]["data"]["output"] == "Installed"
    assert "The message." in model.requests[0].text
    assert host.call("changes", chat=chat)["files"] == []


def test_a_worktree_file_runs_only_as_approved_and_a_shell_cannot_approve(host, model, repo):
    asked = {
        "setup": "touch ran",
        "path": ["bin", "~/tools"],
        "env": {"PORT": 3000},
        "requires": ["no-such-tool"],
    }
    commit(repo, {".lookout/worktree.json": json.dumps(asked)})

    def shown():
        return host.call("projects", project=str(repo))["projects"][0]["worktree"]

    model.script(*shell("echo port=$PORT"))
    chat, folder, _ = in_worktree(host, repo)
    assert not (folder / "ran").exists() and model.requests[-1].results == ["port=\n"]
    assert notices(host, chat, "worktree_setup")[0]["title"] == "Worktree setup not run"
    findings = str(host.call("doctor")["findings"])
    assert "until you approve them" in findings and "no-such-tool" in findings
    approval = json.dumps({"project": str(repo), "approveWorktree": shown()["fingerprint"]})
    model.script(*shell(f"lookout call configure_project '{approval}'"))
    host.say(chat, "Approve it.")
    assert "not_allowed" in model.requests[-1].results[-1] and shown()["trust"] == "unapproved"
    assert (
        host.refused("configure_project", project=str(repo), approveWorktree="0")["code"]
        == "stale_fingerprint"
    )

    host.call("configure_project", **json.loads(approval))
    model.script(*shell("echo $PORT $PATH"))
    _, folder, _ = in_worktree(host, repo)
    assert (folder / "ran").exists()
    assert model.requests[-1].results[0].startswith(f"3000 {folder}/bin:{host.user_home}/tools:")

    write(repo, {".lookout/worktree.json": json.dumps(asked | {"env": {"PORT": "1"}})})
    assert shown()["trust"] == "changed"
    host.call("configure_project", project=str(repo), setup="true")
    assert shown()["trust"] == "changed", "Saving one key approves nothing else."


def test_twenty_chats_make_worktrees_at_once(host, repo):
    _, other = add_remote(repo)
    fresh = commit(other, {"theirs": "1"})
    git(other, "push", "-q")
    with ThreadPoolExecutor(20) as threads:
        made = list(threads.map(lambda _: in_worktree(host, repo), range(20)))
    assert len({folder for _, folder, _ in made}) == 20
    for _, folder, branch in made:
        assert git(folder, "status", "--porcelain", "--branch") == f"## {branch}"
        assert git(folder, "rev-parse", "HEAD") == fresh

    fates = host.call("archive", chats=[chat for chat, _, _ in made])["worktrees"]
    assert all(fate["removed"] and fate["branchRemoved"] for fate in fates), fates
    assert host.call("worktrees", project=str(repo)) == {"worktrees": [], "spares": 6, "more": False}
    assert len(git(repo, "worktree", "list").splitlines()) == 7


def test_a_gone_worktree_is_made_again_on_its_branch_from_the_remote_or_anew(host, model, repo):
    remote, _ = add_remote(repo)
    approved(host, repo, "worktree", {"setup": "mkdir node_modules -p; touch node_modules/ok"})
    chat, folder, branch = in_worktree(host, repo)
    work = commit(folder, {"work": "1"})
    shutil.rmtree(folder)
    assert host.call("check", chat=chat)["worktree"]["state"] == "removed"
    assert host.refused("files", chat=chat)["code"] == "worktree_removed"

    note = host.call("steer", chat=chat, message="Go on.")["worktreeNote"]
    host.settled(chat)
    assert str(folder) in note and branch in note
    assert git(folder, "rev-parse", "HEAD") == work and (folder / "node_modules/ok").exists()
    assert "is not in the base" in model.requests[-1].last and "never committed" in model.requests[-1].last
    assert host.refused("restore", chat=chat, turn=1)["code"] == "no_checkpoint"

    host.call("push_worktree", chat=chat)
    assert archive(host, chat)["branchRemoved"]
    host.say(chat, "Again.")
    assert git(folder, "rev-parse", "HEAD") == work

    git(remote, "branch", "-D", branch)
    land = f"cd {repo} && git merge -q {branch} && git worktree remove --force {folder} && git branch -qD {branch}"
    model.script(
        call(
            "Bash",
            command=f"until [ -e {repo}/go ]; do sleep .02; done; {land} && echo Landed",
            background=True,
        )
    )
    turn = host.say(chat, "Land it.")["turn"]
    (repo / "go").touch()
    host.until(chat, lambda now: now["turn"] > turn and now["state"] == "done")
    assert git(folder, "branch", "--show-current") == branch
    assert "Landed" in model.requests[-1].last and "is in the base" in model.requests[-1].last


def test_files_at_a_gone_worktrees_path_and_a_branch_in_use_elsewhere_are_left_alone(host, repo):
    chat, folder, branch = in_worktree(host, repo)
    work = commit(folder, {"work": "1"})
    archive(host, chat)
    git(repo, "checkout", "-q", branch)
    write(folder, {"stray": "Somebody's."})
    assert host.say(chat, "Again.")["worktree"]["branch"] == f"{branch}-2"
    assert git(folder, "rev-parse", "HEAD") == work
    assert [path.read_text() for path in folder.parent.glob("*.left-*/stray")] == ["Somebody's."]


def test_a_chat_that_a_model_starts_in_a_busy_folder_gets_a_worktree(host, model, repo):
    name = host.call("create_project", folder=str(repo))["name"]

    def start(**given):
        given = {"project": name, "prompt": "Other.", "title": "Other"} | given
        return call("Bash", command=f"lookout call delegate '{json.dumps(given)}'")

    model.script(
        call("Bash", command="touch mine"),
        start(),
        start(worktree=False),
        start(project=str(repo)),
        when="Lead",
    )
    host.run(repo, "Lead.")
    unasked, *asked = [json.loads(result) for result in model.conversation("Lead")[-1].results[1:]]
    assert unasked["worktree"] and "is changing files" in unasked["worktreeNote"]
    assert [each["worktree"] for each in asked] == [None, None] and not host.run(name)["worktree"]


def test_a_subagents_worktree_starts_from_its_parents_commit_and_goes_with_it(host, model, repo):
    chat, folder, _ = in_worktree(host, repo)
    work = commit(folder, {"work": "1"})
    model.script(call("Task", prompt="Apart.", worktree=True), when="Split")
    host.say(chat, "Split.")
    _, own = host.call("worktrees", project=str(repo))["worktrees"]
    assert (
        git(own["path"], "rev-parse", "HEAD") == work
        and own["path"] in model.conversation("Apart.")[0].system
    )
    assert [fate["removed"] for fate in host.call("archive", chats=[chat])["worktrees"]] == [True, True]
