"""When a worktree and its branch go, and when they stay."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support.host import eventually, git, make_repository
from tests.support.model_server import call
from tests.support.repositories import (
    add_remote,
    approved,
    archive,
    branches,
    commit,
    contents,
    in_worktree,
    notices,
    write,
)

LANDINGS = {
    "merged into main": ["merge -q {branch}"],
    "cherry-picked or rebased into main": ["cherry-pick {branch}~1 {branch}"],
    "squashed into main": ["merge -q --squash {branch}", "commit -qm Squashed"],
    "pushed to origin as other-name": ["push -q origin {branch}:other-name"],
    "pushed to origin as refs/pull/1/head": ["push -q origin {branch}:refs/pull/1/head"],
}


@pytest.mark.parametrize("how", LANDINGS)
def test_a_branch_goes_once_its_work_has_landed(host, repo, how):
    add_remote(repo)
    chat, folder, branch = in_worktree(host, repo)
    commit(folder, {"a": "1"}, "First")
    tip = commit(folder, {"a": "2"}, "Second")
    write(folder, {"node_modules/x/index.js": "", "src/__pycache__/a.pyc": ""})
    commit(repo, {"elsewhere": "1"})
    fate = archive(host, chat)
    assert (fate["removed"], fate["branchRemoved"], folder.exists()) == (True, False, False)
    assert [line.split()[1] for line in fate["unmerged"]] == ["Second", "First"] and "Second" in fate[
        "message"
    ]

    for command in LANDINGS[how]:
        git(repo, *command.format(branch=branch).split())
    fate = archive(host, chat)
    assert (fate["branchRemoved"], fate["landed"], fate["commit"], branches(repo)) == (
        True,
        how,
        tip,
        ["main"],
    )


def test_only_what_the_remote_holds_now_counts(host, repo):
    remote, other = add_remote(repo)
    chat, folder, branch = in_worktree(host, repo)
    commit(folder, {"a": "1"})
    commit(folder, {"b": "1"})
    host.call("push_worktree", chat=chat)
    git(other, "fetch", "-q")
    git(remote, "branch", "-D", branch)
    assert not archive(host, chat)["branchRemoved"]

    git(other, "merge", "-q", "--squash", f"origin/{branch}")
    git(other, "commit", "-qm", "Squashed on the site")
    git(other, "push", "-q")
    assert archive(host, chat)["landed"] == "squashed into origin/main"


def hidden_edit(mark):
    return lambda folder: (
        git(folder, "update-index", mark, "README.md"),
        write(folder, {"README.md": "Edited."}),
    )


def staged_only(folder):
    write(folder, {"staged": "1"})
    git(folder, "add", "staged")
    (folder / "staged").unlink()


def admin(folder, name):
    return folder / git(folder, "rev-parse", "--git-path", name)


AT_RISK = {
    "edit": (lambda folder: write(folder, {"README.md": "Edited."}), "uncommitted changes (README.md)"),
    "ignored by the user alone": (lambda folder: write(folder, {"-notes é.md": "1"}), "-notes é.md"),
    "assumed unchanged": (hidden_edit("--assume-unchanged"), "README.md"),
    "skipped": (hidden_edit("--skip-worktree"), "README.md"),
    "a name in another case": (lambda folder: write(folder, {"IGNORED/draft": "1"}), "IGNORED/draft"),
    "beside a virtual environment": (
        lambda folder: write(folder, dict.fromkeys(("api/pyvenv.cfg", "api/bin/python", "api/main.py"), "1")),
        "(api/main.py)",
    ),
    "in source that is marked as a cache": (
        lambda folder: (
            commit(folder, {"api/old": "1"}),
            write(folder, {"api/CACHEDIR.TAG": "", "api/new": "1"}),
        ),
        "api/new",
    ),
    "staged only": (staged_only, "staged"),
    "merge": (lambda folder: admin(folder, "MERGE_HEAD").touch(), "a merge is under way"),
    "stale lock": (lambda folder: admin(folder, "index.lock").touch(), "index.lock"),
    "ignored repository": (lambda folder: make_repository(folder / "ignored" / "lib"), "ignored/lib"),
    "detached": (
        lambda folder: (git(folder, "checkout", "-q", "--detach"), commit(folder, {"a": "1"})),
        "on no branch",
    ),
    "branch deleted": (
        lambda folder: (commit(folder, {"a": "1"}), git(folder, "update-ref", "-d", "HEAD")),
        "on no branch",
    ),
}


@pytest.mark.parametrize("kind", AT_RISK)
def test_work_that_is_nowhere_else_keeps_the_worktree_whatever_gits_settings(host, repo, tmp_path, kind):
    commit(repo, {".gitignore": "ignored/\n"})
    write(tmp_path, {"ignore": "*.md\n"})
    for setting in (
        f"core.excludesFile {tmp_path}/ignore",
        "status.showUntrackedFiles no",
        "core.ignoreStat true",
        "core.ignoreCase true",
    ):
        git(repo, "config", *setting.split())
    chat, folder, _ = in_worktree(host, repo)
    endanger, why = AT_RISK[kind]
    endanger(folder)
    before = contents(folder)
    fate = archive(host, chat)
    assert not fate["removed"] and why in fate["message"] and contents(folder) == before
    assert host.call("check", chat=chat)["worktree"]["kept"] == fate["message"]


def test_a_merge_driver_or_a_merges_own_changes_prove_nothing(host, repo):
    commit(repo, {".gitattributes": "* merge=ours\n"})
    git(repo, "config", "merge.ours.driver", "true")
    (first, one, _), (second, two, _) = in_worktree(host, repo), in_worktree(host, repo)
    commit(one, {"README.md": "The chat's.\n"})
    commit(repo, {"README.md": "The user's.\n"})
    git(two, "merge", "-q", "--no-ff", "--no-commit", "main")
    commit(two, {"slipped-in": "1"})
    assert not archive(host, first)["branchRemoved"] and not archive(host, second)["branchRemoved"]


def test_a_submodule_goes_only_when_its_own_commits_are_pushed(host, repo, tmp_path):
    local = ("-c", "protocol.file.allow=always", "submodule")
    git(repo, *local, "add", "-q", make_repository(tmp_path / "library"), "lib")
    git(repo, "commit", "-qm", "Add a library")
    chat, folder, _ = in_worktree(host, repo)
    git(folder, *local, "update", "-q", "--init")
    commit(folder / "lib", {"fix": "1"})
    git(folder, "commit", "-qam", "Use the fix")
    assert "in the repository lib" in archive(host, chat)["message"]
    git(folder / "lib", "push", "-q", "origin", "HEAD:refs/heads/fix")
    assert archive(host, chat)["removed"] and (repo / "lib" / "README.md").exists()


def test_a_submodules_commits_outlast_its_files(host, repo, tmp_path):
    local = ("-c", "protocol.file.allow=always", "submodule")
    git(repo, *local, "add", "-q", library := make_repository(tmp_path / "library"), "lib")
    git(repo, "commit", "-qm", "Add a library")
    chat, folder, _ = in_worktree(host, repo)
    git(folder, *local, "update", "-q", "--init")
    fix = commit(folder / "lib", {"fix": "1"})
    git(folder, "commit", "-qam", "Use the fix")
    git(folder, "submodule", "deinit", "-q", "lib")
    assert "its submodule lib has commits that are not pushed" in archive(host, chat)["message"]

    shutil.rmtree(folder)
    said = archive(host, chat)["message"]
    (kept,) = repo.glob(".git/lookout-submodules-*")
    git(library, "fetch", "-q", kept / "lib", "HEAD")
    assert str(kept) in said and git(library, "rev-parse", "FETCH_HEAD") == fix


@pytest.mark.parametrize("by_hand", [False, True])
def test_commits_left_behind_on_a_detached_head_get_a_branch(host, repo, by_hand):
    chat, folder, branch = in_worktree(host, repo)
    git(folder, "checkout", "-q", "--detach")
    commit(folder, {"a": "1"})
    git(folder, "commit", "-q", "--amend", "-m", "Reworded")
    tip = commit(folder, {"a": "2"})
    git(folder, "checkout", "-q", branch)
    if by_hand:
        shutil.rmtree(folder)
    fate = archive(host, chat)
    assert fate["removed"] and f"now on {branch}-rescued." in fate["message"]
    assert (
        branches(repo) == [f"{branch}-rescued", "main"] and git(repo, "rev-parse", f"{branch}-rescued") == tip
    )


def test_the_hourly_check_keep_it_and_teardown(host, repo, tmp_path):
    approved(host, repo, "worktree", {"teardown": f"echo $LOOKOUT_CHAT_ID >> {tmp_path}/down; echo Down"})
    (dirty, folder, _), (kept, kept_folder, _) = in_worktree(host, repo), in_worktree(host, repo)
    write(folder, {"draft": "1"})
    assert not archive(host, dirty)["removed"] and not archive(host, kept, keepWorktree=True)["removed"]
    (folder / "draft").unlink()
    host.advance(3600)
    (shown,) = eventually(lambda: notices(host, dirty, "worktree_setup"))
    assert (shown["title"], shown["data"]["output"], folder.exists()) == ("Worktree teardown", "Down", False)
    assert (tmp_path / "down").read_text().split() == [dirty] and kept_folder.exists()
    assert host.refused("changes", chat=dirty)["code"] == "worktree_removed"

    host.call("configure_project", project=str(repo), teardown="git commit -q --allow-empty -m Late")
    assert "changed while it was being checked" in archive(host, kept)["message"] and kept_folder.exists()


def test_git_is_locked_out_from_the_last_look_on_and_a_crash_there_is_mended(new_host, repo, tmp_path):
    waits = f'case "$*" in *leaving-*--no-deref*) touch {tmp_path}/there; [ -e {tmp_path}/on ] || sleep 900;; esac'
    write(tmp_path, {"bin/git": f'#!/bin/sh\n{waits}\nexec {shutil.which("git")} "$@"\n'})
    (tmp_path / "bin/git").chmod(0o755)
    host = new_host(PATH=f"{tmp_path}/bin:{os.environ['PATH']}")
    chat, folder, branch = in_worktree(host, repo)
    with host.watch("archive", chats=[chat]):
        eventually((tmp_path / "there").exists)
        (aside,) = folder.parent.glob(".pool/leaving-*")
        with pytest.raises(AssertionError, match=r"index\.lock"):
            commit(aside, {"late": "1"})
        host.restart()
    assert git(folder, "status", "--porcelain", "--branch") == f"## {branch}\n?? late"
    commit(folder, {"late": "1"})
    (tmp_path / "on").touch()
    host.advance(3600)
    eventually(lambda: notices(host, chat, "worktree_setup"))
    assert git(repo, "show", f"{branch}:late") == "1" and not folder.exists()


def test_deleting_a_chat_or_a_project_asks_more_than_archiving(host, repo):
    (unmerged, one, _), (clean, two, _), (_, three, _), (_, four, _) = (
        in_worktree(host, repo) for _ in range(4)
    )
    commit(one, {"a": "1"})
    write(four, {"draft": "1"})
    assert "not merged or pushed" in host.call("delete_thread", chat=unmerged)["worktrees"][0]["message"]
    assert host.call("delete_thread", chat=clean)["worktrees"][0]["branchRemoved"]
    assert len(host.call("delete_project", project=str(repo))["worktrees"]) == 2
    assert sorted(one.parent.iterdir()) == sorted([one, four]) and not two.exists() and not three.exists()


def test_a_folder_that_is_no_checkout_or_that_another_chat_uses(host, repo):
    (gone, folder, _), (owner, shared, _) = in_worktree(host, repo), in_worktree(host, repo)
    git(repo, "worktree", "remove", folder)
    write(folder, {".lookout/state": ""})
    assert archive(host, gone)["removed"] and not folder.exists()
    guest = host.run(shared)
    assert guest["worktree"] is None and "is using it" in archive(host, owner)["message"]


def test_a_models_archive_answers_at_once_and_one_notice_follows(host, model, repo):
    (clean, folder, _), (dirty, other, _) = in_worktree(host, repo), in_worktree(host, repo)
    write(other, {"draft": "1"})
    asks = [{"chats": [clean], "keepWorktree": True}, {"chats": [clean, dirty]}]
    model.script(*(call("Bash", command=f"lookout call archive '{json.dumps(ask)}'") for ask in asks))
    lead = host.run(repo)["chat"]
    (told,) = eventually(lambda: notices(host, lead, "worktree"))
    refused, answered = host.entries(lead, "result")
    assert "not_allowed" in refused["text"] and json.loads(answered["text"])["checking"]
    assert str(folder) in told["text"] and "merged into main" in told["text"] and "draft" in told["text"]


def test_a_reused_folder_keeps_dependencies_and_output_and_nothing_else(host, repo):
    commit(
        repo, {".gitignore": "node_modules/\ndist/\n.venv/\n.env\nlocal/\n", "same": "1", "web/app.js": ""}
    )
    git(repo, "worktree", "add", "-q", theirs := repo.with_name("theirs"))
    theirs.rename(repo.with_name("unplugged"))
    chat, folder, _ = in_worktree(host, repo)
    stay = {
        "web/node_modules/x/cert.pem": "1",
        "dist/app.js": "1",
        ".venv/bin/tool": f"#!{folder}/.venv/bin/python",
    }
    write(
        folder,
        stay | dict.fromkeys((".env", "local/db", "dist/.env.prod", "dist/a/t.tfstate", "dist/x.key"), "1"),
    )
    commit(folder, {"earlier": "1"})
    inode = (folder / "same").stat().st_ino
    archive(host, chat)

    _, reused, _ = in_worktree(host, repo)
    assert contents(reused).keys() == {*stay, *contents(repo)} and (reused / "same").stat().st_ino == inode
    assert (reused / ".venv/bin/tool").read_text() == f"#!{reused}/.venv/bin/python"
    assert str(theirs) in git(repo, "worktree", "list"), "The user's own worktree is never pruned."


def test_a_small_pool_never_takes_a_live_chats_folder_or_a_spare_in_use(new_host, repo):
    host = new_host(LOOKOUT_WORKTREE_POOL="2")
    live = [in_worktree(host, repo) for _ in range(10)]
    host.call("archive", chats=[chat for chat, _, _ in live[:3]])
    busy, changed = (pool := live[0][1].parent / ".pool").iterdir()
    write(changed, {"draft": "1"})
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=busy):
        shutil.rmtree(live[3][1])
        host.say(live[3][0], "Wake.")
        assert sorted(pool.iterdir()) == sorted([busy, changed])
    assert all((folder / "README.md").exists() for _, folder, _ in live[3:])
    host.restart().advance(3 * 86400)
    eventually(lambda: list(pool.iterdir()) == [changed], "the spare to be deleted")


@pytest.mark.parametrize("seeds", ["1", "0"])
def test_new_folders_are_clones_of_a_seed_where_the_disk_can_clone(new_host, repo, tmp_path, seeds):
    """A `cp` that copies when asked to clone stands in for such a disk."""
    write(tmp_path, {"bin/cp": f'#!/bin/sh\nshift 2\nexec {shutil.which("cp")} -Rp "$@"\n'})
    (tmp_path / "bin/cp").chmod(0o755)
    host = new_host(
        PATH=f"{tmp_path}/bin:{os.environ['PATH']}", LOOKOUT_WORKTREE_POOL="0", LOOKOUT_WORKTREE_SEED=seeds
    )
    chat, first, _ = in_worktree(host, repo)
    written = (first / "README.md").stat().st_mtime_ns
    archive(host, chat)
    commit(repo, {"newer": "1"})
    _, second, _ = in_worktree(host, repo)
    assert contents(second) == contents(repo) and git(second, "status", "--porcelain") == ""
    assert [path.name for path in second.parent.glob(".pool/*")] == [".seed"] * int(seeds)
    assert ((second / "README.md").stat().st_mtime_ns == written) == (seeds == "1")
