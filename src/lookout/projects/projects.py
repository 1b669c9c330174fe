"""The projects of this machine."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import Field

from lookout.operations.caller import Caller
from lookout.projects.approvals import Approvals
from lookout.projects.places import Place, looks_like_a_path, place_of
from lookout.projects.remotes import identity_of, remote_of
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape, Time

Mode = Literal["auto", "ask", "plan"]
OnQuota = Literal["stop", "wait", "fallback"]
SCRATCH = "Scratch"


class Project(Shape):
    project: str
    name: str
    folder: str
    repository: str | None = Field(description="Its git folder; null when it is not a repository.")
    scratch: bool
    model: str | None = Field(None, description="With `effort` and `mode`, what its new chats start with.")
    effort: str | None = None
    mode: Mode | None = None
    on_quota: OnQuota | None = Field(None, description="With `fallbacks`, for its chats that set none.")
    fallbacks: list[str] | None = None
    worktree_by_default: bool = Field(False, description="Its new chats get a worktree unless they say no.")
    created: Time


class ListedProject(Project):
    machine: str | None = Field(None, description="The name of its machine, in a list that spans several.")
    offline: bool = Field(False, description="That machine is offline, and this is what it last said.")


class Projects:
    def __init__(self, db: Database, events: Events, clock: Clock, home: Path) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._scratch = home / "scratch"
        self.on_deleted: list[Callable[[str], None]] = []
        self.guards: list[Callable[[Caller, str], None]] = []
        """Each may refuse a caller a folder or a clone that would become a new project."""
        self.approvals = Approvals(db, events)

    def all(self) -> list[Project]:
        return [Project(**row) for row in self._db.all("SELECT * FROM projects ORDER BY scratch, name")]

    def find(self, named: str) -> Project | None:
        """By id, name or exact folder."""
        sql = "SELECT * FROM projects WHERE ?1 IN (project, folder) OR name = ?1"
        return self._db.kept.record(Project, sql, named)

    async def get(self, named: str, *, joins: bool = True) -> Project:
        """A project that is already here, by id, name or any folder in it, or with `joins` in another clone of it."""
        found = self.find(named)
        if not found and looks_like_a_path(named):
            place = await place_of(named)
            found = self.at(await self._joined(place) if joins else place)
        if not found:
            raise self._unknown(named)
        return found

    async def locate(self, named: str, caller: Caller) -> Place:
        """Where a chat would work, given a project's id or name, or a folder that the caller may add. Another
        clone of a project's repository is a place of that project."""
        found = None if looks_like_a_path(named) else self.find(named)
        if (found and found.scratch) or named.casefold() == SCRATCH.casefold():
            self._scratch.mkdir(exist_ok=True)
            return Place(self._scratch, self._scratch)
        if not found and not looks_like_a_path(named):
            raise self._unknown(named)
        place = await place_of(found.folder if found else named)
        joined = await self._joined(place)
        # A model gets no folder for having the same remote.
        if not self.at(place if caller.is_model else joined):
            self.check_may_add(caller, str(place.root))
        return joined

    async def _joined(self, place: Place) -> Place:
        if self.at(place) or not (place.repository and (remote := await remote_of(place.root))):
            return place
        for project in self.all():
            if project.repository:
                root = Path(project.folder)
                known = (project.folder, await remote_of(root) or project.folder)
                if identity_of(remote) in map(identity_of, known) and root.is_dir():
                    return Place(place.folder, root, Path(project.repository))
        return place

    def check_may_add(self, caller: Caller, what: str) -> None:
        for guard in self.guards:
            guard(caller, what)

    def at(self, place: Place) -> Project | None:
        repository = place.repository and str(place.repository)
        row = self._db.one(
            "SELECT * FROM projects WHERE folder = ?1 OR repository = ?2 ORDER BY folder != ?1",
            str(place.root),
            repository,
        )
        return Project(**row) if row else None

    def ensure(self, place: Place, name: str | None = None) -> Project:
        """The project of a place, added if it is new."""
        repository = str(place.repository) if place.repository else None
        if project := self.at(place):
            return (
                project if project.repository == repository else self.change(project, repository=repository)
            )
        scratch = place.root == self._scratch
        project = Project(
            project=new_id(),
            name=SCRATCH if scratch else self.checked_name(name) if name else self._free_name(place.root),
            folder=str(place.root),
            repository=repository,
            scratch=scratch,
            created=self._clock.now(),
        )
        self._db.insert("projects", dict(project))
        self._events.changed("project", project.project)
        return project

    def change(self, project: Project, **changes: object) -> Project:
        self._db.update("projects", {"project": project.project}, changes)
        self._events.changed("project", project.project)
        return project.model_copy(update=changes)

    def delete(self, project: Project) -> None:
        self._db.run("DELETE FROM projects WHERE project = ?", project.project)
        self.approvals.forget(project.project)
        for listener in self.on_deleted:
            listener(project.project)
        self._events.changed("project", project.project)

    def checked_name(self, name: str, of: Project | None = None) -> str:
        name = " ".join(name.split())
        if not 0 < len(name) <= 80 or looks_like_a_path(name):
            raise Refusal(
                "invalid_name",
                "A project's name is 1 to 80 characters, and doesn't start with / or ~.",
                "Pick another name.",
            )
        if self._taken(name) and not (of and of.name.casefold() == name.casefold()):
            raise Refusal("name_taken", f"A project is already called {name}.", "Pick another name.")
        return name

    def _taken(self, name: str) -> bool:
        return name.casefold() == SCRATCH.casefold() or self.find(name) is not None

    def _free_name(self, folder: Path) -> str:
        stem = folder.name.lstrip("~")[:70] or "root"
        return next(name for n in count(1) if not self._taken(name := stem if n == 1 else f"{stem} {n}"))

    def _unknown(self, named: str) -> Refusal:
        names = ", ".join(project.name for project in self.all()[:20] if not project.scratch)
        return Refusal(
            "unknown_project",
            f"There is no project called {named[:200]!r}.",
            f"Give a folder's full path, {f'{SCRATCH}, or one of: {names}' if names else f'or {SCRATCH}'}.",
        )
