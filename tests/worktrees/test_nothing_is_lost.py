"""Whatever is done to worktrees, in whatever order, no commit and no uncommitted file is lost."""

import random
import shutil
from itertools import count

import pytest

from tests.support.host import Refused, eventually, git
from tests.support.repositories import add_remote, commit, in_worktree, write

STEPS = 50


class World:
    """Each piece of work is a file with a name of its own, so it can be traced through squashes."""

    def __init__(self, host, repo, seed):
        self.host, self.repo, self.random = host, repo, random.Random(seed)
        self.remote, _ = add_remote(repo)
        self.names = (f"work-{number}" for number in count())
        self.chats = {}
        self.loose = {}
        """Uncommitted files: their content by path."""
        self.committed = set()
        self.removals = 0

    def start(self, chat=None, folder=None):
        chat, folder, _ = in_worktree(self.host, self.repo)
        assert not (folder / ".env").exists() and git(folder, "status", "--porcelain") == ""
        write(folder, {".env": chat})
        self.chats[chat] = folder

    def wake(self, chat, folder):
        checked = self.host.say(chat, "Go on.")
        assert checked["state"] == "done", checked["error"]

    def edit(self, chat, folder):
        self.wake(chat, folder)
        name = next(self.names)
        write(folder, {name: name})
        if self.random.random() < 0.3:
            git(folder, "add", name)
        self.loose[folder / name] = name

    def commit(self, chat, folder):
        self.edit(chat, folder)
        self.host.call("commit_changes", chat=chat, message="Work")
        self.committed |= {self.loose.pop(path) for path in list(self.loose) if path.parent == folder}

    def commit_in_project(self, chat, folder):
        commit(self.repo, {(name := next(self.names)): name})
        self.committed.add(name)

    def merge(self, chat, folder):
        self.attempt("merge_worktree", chat, "worktree_dirty", "no_branch")

    def squash(self, chat, folder):
        if folder.exists():
            git(self.repo, "merge", "-q", "--squash", git(folder, "rev-parse", "HEAD"))
            git(self.repo, "commit", "-q", "--allow-empty", "-m", "Squashed")

    def push(self, chat, folder):
        self.attempt("push_worktree", chat, "no_branch", "push_rejected")

    def archive(self, chat, folder):
        self.removals += self.host.call("archive", chats=[chat])["worktrees"][0]["removed"]

    def delete(self, chat, folder):
        self.host.call("delete_thread", chat=chat)
        del self.chats[chat]

    def delete_by_hand(self, chat, folder):
        self.wake(chat, folder)
        if not any(path.parent == folder for path in self.loose):
            shutil.rmtree(folder)

    def an_hour_passes(self, chat, folder):
        self.host.advance(3600)
        for each in self.host.call("fleet", archived=True)["chats"]:  # These queue behind the hourly checks.
            self.archive(each["chat"], None)

    def crash_while_archiving(self, chat, folder):
        there = folder.exists() and not any(path.parent == folder for path in self.loose)
        with self.host.watch("archive", chats=[chat]):
            eventually(lambda: not (there and folder.exists()))
            self.host.restart()

    def attempt(self, operation, chat, *allowed):
        try:
            self.host.call(operation, chat=chat)
        except Refused as refusal:
            assert refusal.code in allowed

    def check(self):
        assert {path: path.read_text() for path in self.loose} == self.loose
        reachable = {
            name
            for place in (self.repo, self.remote)
            for name in git(place, "log", "--branches", "--format=", "--name-only").split()
        }
        assert self.committed <= reachable
        assert git(self.repo, "status", "--porcelain") == ""


WEIGHTS = {
    World.start: 3,
    World.wake: 1,
    World.edit: 2,
    World.commit: 5,
    World.commit_in_project: 1,
    World.merge: 2,
    World.squash: 1,
    World.push: 1,
    World.archive: 6,
    World.delete: 1,
    World.delete_by_hand: 1,
    World.an_hour_passes: 1,
    World.crash_while_archiving: 1,
}


@pytest.mark.parametrize("seed", [1, 2])
def test_no_order_of_events_loses_work(new_host, repo, seed):
    commit(repo, {".gitignore": ".env\n"})
    world = World(new_host(LOOKOUT_WORKTREE_POOL="2"), repo, seed)
    for step in world.random.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
        if not world.chats:
            world.start()
        print(step.__name__, chosen := world.random.choice(list(world.chats.items())))
        step(world, *chosen)
        world.check()
    world.host.call("delete_project", project=str(repo))
    world.check()
    git(repo, "fsck", "--no-dangling")
    assert world.removals and world.committed and "Traceback" not in world.host.log()
