"""Adding, changing and removing projects. They live here because removing one removes its chats."""

from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.removal import Removal
from lookout.chats.tuning import Planned, Tuned, Tuning
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.projects.places import clone, full_path, place_of, repository_name
from lookout.projects.projects import SCRATCH, Mode, Project, Projects
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class ListProjects(Input):
    project: str | None = Field(None, description="Only this one: its name, id or folder.")


class ProjectList(Shape):
    projects: list[Project]


class CreateProject(Input):
    folder: str | None = Field(None, description="A full path. With `clone`, where the clone goes.")
    clone: str | None = Field(None, min_length=1, description="The address of a git repository.")
    scratch: bool = Field(False, description="The Scratch project: a folder of Lookout's own, with no git.")
    name: str | None = None


class OneProject(Input):
    project: str = Field(description="The project's name, id or folder.")


class ConfigureProject(OneProject, Tuned, Planned):
    name: str | None = None
    mode: Mode | None = None


class ProjectOperations:
    def __init__(
        self, home: Path, projects: Projects, chats: Chats, tuning: Tuning, removal: Removal
    ) -> None:
        self._home = home
        self._projects = projects
        self._chats = chats
        self._tuning = tuning
        self._removal = removal

    @operation(ANYONE, reads=True)
    async def projects(self, caller: Caller, given: ListProjects) -> ProjectList:
        """Every project, or one."""
        return ProjectList(
            projects=[await self._projects.get(given.project)] if given.project else self._projects.all()
        )

    @operation(YOU_AND_APPS)
    async def create_project(self, caller: Caller, given: CreateProject) -> Commit[Project]:
        """Add a folder, a fresh clone or Scratch as a project. A folder inside a project's repository gives
        that project."""
        if given.scratch == bool(given.folder or given.clone):
            raise Refusal(
                "invalid_input", "A project is a `folder`, a `clone` or `scratch`.", "Give one of them."
            )
        if given.clone:
            name = given.name and self._projects.checked_name(given.name)
            folder = (
                full_path(given.folder)
                if given.folder
                else self._home / "projects" / repository_name(given.clone)
            )
            await clone(given.clone, folder)
            place = await place_of(str(folder))
            return lambda: self._projects.ensure(place, name)
        place = await (place_of(given.folder) if given.folder else self._projects.locate(SCRATCH))
        return lambda: self._projects.ensure(place, given.name)

    @operation(YOU_AND_APPS, target="project")
    async def configure_project(self, caller: Caller, given: ConfigureProject) -> Commit[Project]:
        """Rename a project, or set what its new chats start with. Null goes back to the default."""
        project = await self._projects.get(given.project)
        changes = await self._tuning.checked(given.named("model", "effort"), project.model, project.effort)
        changes |= given.named("mode") | self._tuning.policy(caller, given)

        def commit() -> Project:
            if given.name is not None:
                changes["name"] = self._projects.checked_name(given.name, of=project)
            return self._projects.change(project, **changes)

        return commit

    @operation(YOU_AND_APPS, target="project")
    async def delete_project(self, caller: Caller, given: OneProject) -> Commit[Done]:
        """Remove a project and delete its chats. Its folder stays."""
        project = await self._projects.get(given.project)
        await self._removal.stop(caller, self._chats.where("project = ?", project.project))

        def commit() -> Done:
            self._removal.delete(self._chats.where("project = ?", project.project))
            self._projects.delete(project)
            return Done()

        return commit
