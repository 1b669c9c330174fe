"""From a new worktree to the remote, in a terminal."""

import json

from tests.support.host import git
from tests.support.repositories import add_remote, commit, shell


def test_a_chats_work_goes_from_its_worktree_to_the_remote(host, model, repo):
    def lookout(*arguments, code=0):
        ran = host.cli(*arguments, cwd=repo)
        assert ran.returncode == code, ran.stderr
        return ran.stdout + ran.stderr

    commit(repo, {".lookout/worktree.json": '{"setup": "true \\u001b[8m", "env": {"WORD": "Hello"}}'})
    remote, _ = add_remote(repo)
    lookout("project", "add")
    assert "setup: true \\u001b[8m" in lookout("approve", code=1)
    lookout("approve", "--yes")
    model.script(*shell("echo $WORD >> README.md"))
    chat = json.loads(host.cli("run", "Greet.", "--worktree", "--title", "Greet", "--json", cwd=repo).stdout)[
        "chat"
    ]

    assert "\n+Hello\n" in lookout("changes", chat) and "1 file, +1 -0" in lookout("checkpoints", chat)
    assert "Put back 1 file" in lookout("restore", chat, 1)
    lookout("restore", chat, "--undo")
    assert "only commits merge" in lookout("merge", chat, code=1)
    lookout("commit", chat, "-m", "Greet")
    assert "1 ahead of main" in lookout("branch", chat) and f"lookout/chat-{chat[:8]}" in lookout("worktrees")
    assert "Merged into main" in lookout("merge", chat) and "Already up to date" in lookout("pull")
    lookout("push")
    assert git(remote, "show", "main:README.md") == "A project.\nHello"
    assert "Done." in lookout("rewind", chat, 1, "Never mind.", "--wait")
    assert "which was merged into main" in lookout("archive", chat)
