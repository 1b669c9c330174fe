"""Commit, merge, push and pull requests."""

import json
import os
import shutil

import pytest

from lookout.worktrees.forge import compare_link
from tests.support.host import git
from tests.support.repositories import add_remote, archive, commit, contents, in_worktree, notices, write


def test_a_merge_fast_forwards_or_makes_a_commit_whatever_the_settings(host, repo):
    git(repo, "config", "branch.main.mergeOptions", "--squash")
    git(repo, "config", "merge.ff", "false")
    chat, folder, branch = in_worktree(host, repo)
    assert host.call("merge_worktree", chat=chat)["message"] == "Already up to date"
    tip = commit(folder, {"a": "1"})
    assert host.call("branch_status", chat=chat)["project"] == {"branch": "main", "ahead": 1, "behind": 0}
    assert [file["path"] for file in host.call("changes", chat=chat, scope="branch")["files"]] == ["a"]
    merged = host.call("merge_worktree", chat=chat)
    assert (merged["result"], merged["message"], merged["commit"]) == (
        "fast_forward",
        "Merged into main",
        tip,
    )

    parents = [commit(repo, {"b": "1"}), commit(folder, {"c": "1"})]
    archive(host, chat)
    assert host.call("merge_worktree", chat=chat)["result"] == "merge_commit"
    assert git(repo, "log", "-1", "--format=%P %s") == f"{' '.join(parents)} Merge branch '{branch}'"
    assert git(repo, "status", "--porcelain") == "" and len(notices(host, chat, "merged")) == 2
    assert host.refused("merge_worktree", chat=host.run(repo)["chat"])["code"] == "no_worktree"


def test_each_refusal_leaves_the_checkout_byte_for_byte(host, repo):
    commit(repo, {".gitignore": ".env\n"})
    chat, folder, _ = in_worktree(host, repo)

    def refusal():
        before = contents(repo, without=("objects", "ORIG_HEAD"))
        error = host.refused("merge_worktree", chat=chat)
        assert contents(repo, without=("objects", "ORIG_HEAD")) == before
        return error["code"]

    write(folder, {"README.md": "The chat's.\n"})
    assert refusal() == "worktree_dirty"
    commit(folder, {"README.md": "The chat's.\n", ".env": "Theirs."})
    write(repo, {".env": "Mine."})
    assert refusal() == "git_failed"
    (repo / ".env").unlink()
    write(repo, {"README.md": "The user's.\n"})
    assert refusal() == "checkout_dirty"
    git(repo, "commit", "-qam", "Mine")
    assert refusal() == "merge_conflict"
    git(repo, "checkout", "-q", "--detach")
    assert refusal() == "detached_head"
    (repo / ".git/index.lock").touch()
    assert refusal() == "index_locked"


def test_commit_push_and_update(host, repo):
    remote, other = add_remote(repo)
    chat, folder, branch = in_worktree(host, repo)
    write(folder, {"-new é": "1", "README.md": "Edited.", "node_modules/x": ""})
    write(repo, {".git/hooks/pre-commit": "#!/bin/sh\necho Lint failed; exit 1"})
    (repo / ".git/hooks/pre-commit").chmod(0o755)
    assert "Lint failed" in host.refused("commit_changes", chat=chat, message="Work")["message"]
    assert git(folder, "diff", "--cached") == ""
    (repo / ".git/hooks/pre-commit").unlink()
    made = host.call("commit_changes", chat=chat, message="--Work")
    assert (made["files"], git(folder, "status", "--porcelain")) == (2, "?? node_modules/")
    assert host.refused("commit_changes", chat=chat, message="Again")["code"] == "nothing_to_commit"
    assert (
        host.call("push_worktree", chat=chat)["commit"] == git(remote, "rev-parse", branch) == made["commit"]
    )

    host.call("merge_worktree", chat=chat)
    commit(other, {"theirs": "1"})
    git(other, "push", "-q")
    status = host.call("branch_status", project=str(repo), fetch=True)
    assert status["upstream"] == {"branch": "origin/main", "ahead": 1, "behind": 1}
    assert host.refused("push_project", project=str(repo))["code"] == "push_rejected"
    assert host.call("update_project", project=str(repo))["result"] == "merge_commit"
    assert host.call("push_project", project=str(repo))["commit"] == git(remote, "rev-parse", "main")


def test_a_commit_that_lands_while_a_merge_looks_is_merged(new_host, repo, tmp_path):
    """This git commits in the worktree right after it has said where that is."""
    real, cue = shutil.which("git"), tmp_path / "cue"
    late = f'if [ "$2" = "$(cat {cue})" ]; then : > {cue}; {real} -C "$2" commit -q --allow-empty -m Late; fi'
    write(
        tmp_path,
        {
            "cue": "",
            "bin/git": f'#!/bin/sh\n{real} "$@" || exit\ncase "$*" in *rev-parse*HEAD*) {late};; esac',
        },
    )
    (tmp_path / "bin/git").chmod(0o755)
    host = new_host(PATH=f"{tmp_path}/bin:{os.environ['PATH']}")
    chat, folder, _ = in_worktree(host, repo)
    cue.write_text(str(folder))
    assert host.call("merge_worktree", chat=chat)["result"] == "fast_forward"
    assert git(repo, "log", "-1", "--format=%s") == "Late"


GH = """#!/bin/sh
git config remote.origin.url | grep -q shop && [ -z "$(ls -A "$(git rev-parse --show-toplevel)")" ] || exit 9
cd "$(dirname "$0")"
[ -e signed-in ] || { echo "Run gh auth login" >&2; exit 4; }
if [ "$2" = create ]; then printf '%s\\n' "$@" > asked; cat >> asked; echo https://example.org/pull/7
elif [ -e asked ]; then cat answer
else echo "no pull requests found for branch" >&2; exit 1
fi
"""


def test_a_pull_request_is_a_link_without_gh_and_is_followed_with_it(new_host, repo, tmp_path):
    def answer(state, *checks):
        found = {"url": "https://example.org/pull/7", "number": 7, "isDraft": False, "state": state}
        write(tmp_path, {"bin/answer": json.dumps(found | {"statusCheckRollup": checks})})

    write(tmp_path, {"bin/gh": GH})
    (tmp_path / "bin/gh").chmod(0o755)
    host = new_host(PATH=f"{tmp_path}/bin:{os.environ['PATH']}")
    remote, _ = add_remote(repo)
    git(repo, "remote", "set-url", "origin", "git@example.org:team/shop.git")
    git(repo, "config", f"url.{remote}.insteadOf", "git@example.org:team/shop.git")
    chat, folder, branch = in_worktree(host, repo)
    assert host.refused("open_pull_request", chat=chat)["code"] == "nothing_to_propose"
    tip = commit(folder, {"a": "1"}, "Add a")
    link = host.call("open_pull_request", chat=chat)["compareUrl"]
    assert link == f"https://example.org/team/shop/compare/main...{branch}?expand=1"
    assert git(remote, "rev-parse", branch) == tip

    (tmp_path / "bin/signed-in").touch()
    answer("OPEN", {"name": "test", "conclusion": ""})
    assert host.call("open_pull_request", chat=chat, title="$(x) --y")["pullRequest"]["checks"] == "pending"
    asked = (tmp_path / "bin/asked").read_text().splitlines()
    assert asked[2:] == ["--base=main", f"--head={branch}", "--title=$(x) --y", "--body-file=-", "- Add a"]
    answer("OPEN", {"name": "test", "conclusion": "FAILURE"}, {"context": "lint", "state": "SUCCESS"})
    host.advance(60)
    host.until(chat, lambda now: now["worktree"]["pullRequest"]["failing"] == ["test"])
    answer("MERGED")
    assert host.call("pull_request", chat=chat)["pullRequest"]["state"] == "merged"


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ("https://me:token@example.org/a/b.git", "https://example.org/a/b/compare/main...x%23y?expand=1"),
        ("ssh://git@example.org:2222/a/b", "https://example.org/a/b/compare/main...x%23y?expand=1"),
        ("/srv/git/b.git", None),
        ("file:///srv/git/b.git", None),
    ],
)
def test_a_compare_link_has_no_credentials(address, link):
    assert compare_link(address, "main", "x#y") == link
