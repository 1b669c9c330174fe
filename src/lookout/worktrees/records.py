"""The worktrees that Lookout made for chats, as they are stored."""

import re
from itertools import count
from pathlib import Path
from typing import Literal

from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.chats.views import ChatWorktree, PullRequest
from lookout.projects.projects import Project
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.shapes import Json, Shape


class Worktree(Shape):
    chat: str
    project: str
    root: str
    """The project's own checkout."""
    path: str
    branch: str
    """The branch that it was last seen on."""
    own_branch: str
    """The branch that Lookout made: the only one that it ever deletes."""
    source: str
    """The checkout whose HEAD and upstream give its base."""
    asked_base: str | None = None
    base: str | None = None
    tip: str | None = None
    """The last commit that it was seen at."""
    state: Literal["planned", "made", "ready", "removed"] = "planned"
    """`made` still needs its setup."""
    keep: bool = False
    kept: str | None = None
    leaving: bool = False
    """A removal began to move its folder, so the next start looks for what a crash left."""
    branch_removed: bool = False
    pull_request: PullRequest | None = None

    @property
    def folder(self) -> Path:
        return Path(self.path)

    @property
    def is_gone(self) -> bool:
        """It was made once, and has been removed since, by Lookout or by anything else."""
        return self.state == "removed" or (self.state != "planned" and not (self.folder / ".git").exists())

    @property
    def shown(self) -> ChatWorktree:
        return ChatWorktree(
            path=self.path,
            branch=self.branch,
            base=self.base or self.asked_base,
            state="removed" if self.is_gone else "ready" if self.state == "ready" else "preparing",
            kept=self.kept,
            pull_request=self.pull_request,
        )


class Worktrees:
    def __init__(self, db: Database, home: Path, chats: Chats) -> None:
        self._db = db
        self._chats = chats
        self.folder = home / "worktrees"

    def folder_of(self, project: Project) -> Path:
        name = re.sub(r"[^A-Za-z0-9_]+", "-", Path(project.folder).name).strip("-")[:40]
        return self.folder / f"{name or 'project'}-{project.project[:6]}"

    def plan(
        self, chat: Chat, project: Project, *, source: Path | None = None, base: str | None = None
    ) -> Worktree:
        """Give a chat that has run no turn a worktree, and move it there. Its first turn makes the folder.

        `source` is the top of the checkout that it would have worked in: the project's own by default. Its
        HEAD is what a `base` of `HEAD` means.
        """
        source, folder = source or Path(project.folder), self._chats.folder_of(chat)
        names = (f"chat-{chat.chat[:8]}{f'-{number}' * (number > 1)}" for number in count(1))
        paths = (self.folder_of(project) / name for name in names)
        path = next(each for each in paths if not each.exists() and not self.where("path = ?", str(each)))
        worktree = Worktree(
            chat=chat.chat,
            project=project.project,
            root=project.folder,
            path=str(path),
            branch=f"lookout/{path.name}",
            own_branch=f"lookout/{path.name}",
            source=str(source),
            asked_base=base,
        )
        self._db.insert("worktrees", dict(worktree))
        within = folder.relative_to(source) if folder.is_relative_to(source) else ""
        self._chats.change(chat.chat, folder=self._chats.stored(path / within))
        return worktree

    def where(self, condition: str, *values: object) -> list[Worktree]:
        return [
            Worktree(**row) for row in self._db.all(f"SELECT * FROM worktrees WHERE {condition}", *values)
        ]

    def find(self, chat: str) -> Worktree | None:
        return self._db.kept.record(Worktree, "SELECT * FROM worktrees WHERE chat = ?", chat)

    def around(self, chat: Chat) -> Worktree | None:
        """The worktree that a chat works in: its own, or that of the chat whose subagent it is."""
        if found := self.find(chat.chat):
            return found
        parent = self._chats.find(chat.parent) if chat.parent else None
        found = self.around(parent) if parent else None
        return found if found and self._chats.folder_of(chat).is_relative_to(found.folder) else None

    def get(self, chat: Chat) -> Worktree:
        if not (found := self.find(chat.chat)):
            raise Refusal(
                "no_worktree",
                f"{chat.title!r} has no worktree of Lookout's: it works in {self._chats.folder_of(chat)}.",
                "Use git there yourself, or start a chat with `worktree` on.",
            )
        return found

    def change(self, worktree: Worktree, **changes: object) -> Worktree:
        if changes := {name: value for name, value in changes.items() if getattr(worktree, name) != value}:
            self._db.update("worktrees", {"chat": worktree.chat}, changes)
            self._chats.changed(worktree.chat)
        return worktree.model_copy(update=changes)

    def describe(self, chat: Chat) -> Json:
        found = self.find(chat.chat)
        return {"worktree": found.shown} if found else {}

    def remaking(self, chat: Chat) -> str | None:
        found = self.around(chat)
        if not (found and found.is_gone):
            return None
        anew = "from the base that a new chat would get"
        on = (
            f"a new branch {found.own_branch}, {anew}, unless the remote still has {found.branch}"
            if found.branch_removed
            else f"its branch {found.branch} if the repository or its remote still has that, else {anew}"
        )
        return f"Its worktree was removed. It is made again at {found.path}, on {on}."
