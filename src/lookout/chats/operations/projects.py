"""Adding, changing and removing projects. They live here because removing one removes its chats."""

import asyncio
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.removal import Parting, Released, Removal
from lookout.chats.tuning import Planned, Tuned, Tuning
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Input, operation
from lookout.operations.paging import Paged, Partial
from lookout.projects.commands import Commands, Hook, install_command
from lookout.projects.files import Standing
from lookout.projects.places import clone, full_path, has_commits, place_of, repository_name
from lookout.projects.projects import SCRATCH, ListedProject, Mode, Project, Projects
from lookout.system.errors import Refusal


class ListProjects(Paged):
    project: str | None = Field(None, description="Only this one: its name, id or folder.")


class WorktreeSettings(Standing):
    """A project's `.lookout/worktree.json`."""

    available: bool = Field(description="The project is a git repository with a commit.")
    setup: str | None
    teardown: str | None
    path: list[str]
    env: dict[str, str]
    requires: list[str]
    suggested_setup: str | None = Field(description="With no setup: what would install from its lockfiles.")


class HookSettings(Standing):
    """A project's `.lookout/hooks.json`."""

    before: list[Hook]
    after: list[Hook]


class ProjectDetail(ListedProject):
    worktree: WorktreeSettings
    hooks: HookSettings


class ProjectList(Partial):
    projects: list[ProjectDetail]


class CreateProject(Input):
    folder: str | None = Field(None, description="A full path. With `clone`, where the clone goes.")
    clone: str | None = Field(None, min_length=1, description="The address of a git repository.")
    scratch: bool = Field(False, description="The Scratch project: a folder of Lookout's own, with no git.")
    name: str | None = None


class OneProject(Input):
    project: str = Field(description="The project's name, id or folder.")


class ConfigureProject(OneProject, Tuned, Planned):
    name: str | None = None
    mode: Mode | None = Field(
        None, description="`auto` runs tools, `ask` waits for approval, `plan` only reads."
    )
    worktree_by_default: bool | None = Field(None, description="New chats get a worktree unless they say no.")
    setup: str | None = Field(None, description="Saved in `.lookout/worktree.json`, and approved as saved.")
    teardown: str | None = Field(None, description="Likewise. Null or empty removes either.")
    approve_worktree: str | None = Field(
        None, description="The `worktree.fingerprint` that `projects` showed."
    )
    approve_hooks: str | None = Field(None, description="The `hooks.fingerprint` that `projects` showed.")


class ProjectOperations:
    def __init__(
        self, home: Path, projects: Projects, chats: Chats, tuning: Tuning, removal: Removal
    ) -> None:
        self._home = home
        self._projects = projects
        self._chats = chats
        self._tuning = tuning
        self._removal = removal
        self._commands = Commands(projects.approvals)

    @operation(ANYONE, reads=True)
    async def projects(self, caller: Caller, given: ListProjects) -> ProjectList:
        """Every project, or one, with what its worktree file and its hooks ask to run, and their `trust`."""
        found = [await self._projects.get(given.project)] if given.project else self._projects.all()
        available = await asyncio.gather(*map(_can_branch, page := given.page(found)))
        return ProjectList(projects=list(map(self._detail, page, available)), more=given.leaves(found))

    def _detail(self, project: Project, available: bool) -> ProjectDetail:
        file = self._commands.worktree.read(project)
        suggested = None if file.content.setup or file.error else install_command(Path(project.folder))
        return ProjectDetail(
            **dict(project),
            worktree=WorktreeSettings(**file.shown, available=available, suggested_setup=suggested),
            hooks=HookSettings(**self._commands.hooks.read(project).shown),
        )

    @operation(YOU_AND_APPS)
    async def create_project(self, caller: Caller, given: CreateProject) -> Commit[Project]:
        """Add a folder, a fresh clone or Scratch as a project. A folder inside a project's repository, or in
        another checkout or clone of it, gives that project."""
        if given.scratch == bool(given.folder or given.clone):
            raise Refusal(
                "invalid_input", "A project is a `folder`, a `clone` or `scratch`.", "Give one of them."
            )
        if given.clone:
            self._projects.check_may_add(caller, "A new clone")
            name = given.name and self._projects.checked_name(given.name)
            folder = (
                full_path(given.folder)
                if given.folder
                else self._home / "projects" / repository_name(given.clone)
            )
            await clone(given.clone, folder)
            place = await place_of(str(folder))
            return lambda: self._projects.ensure(place, name)
        place = await self._projects.locate(str(full_path(given.folder)) if given.folder else SCRATCH, caller)
        return lambda: self._projects.ensure(place, given.name)

    @operation(YOU_AND_APPS, target="project")
    async def configure_project(self, caller: Caller, given: ConfigureProject) -> Commit[ProjectDetail]:
        """Rename a project, set what its new chats start with, save its worktree commands, or approve what
        its files ask to run. Null goes back to the default."""
        project = await self._projects.get(given.project)
        changes = await self._tuning.checked(given.named("model", "effort"), project.model, project.effort)
        changes |= given.named("mode") | self._tuning.policy(caller, given)

        if given.worktree_by_default is not None:
            changes["worktree_by_default"] = given.worktree_by_default
        commands = {
            name: (value or "").strip() or None for name, value in given.named("setup", "teardown").items()
        }
        available = await _can_branch(project)

        def commit() -> ProjectDetail:
            if given.name is not None:
                changes["name"] = self._projects.checked_name(given.name, of=project)
            if given.approve_hooks is not None:
                self._commands.hooks.approve(project, given.approve_hooks)
            if given.approve_worktree is not None:
                self._commands.worktree.approve(project, given.approve_worktree)
            if commands:
                self._commands.worktree.save(project, commands)
            return self._detail(self._projects.change(project, **changes), available)

        return commit

    @operation(YOU_AND_APPS, target="project")
    async def delete_project(self, caller: Caller, given: OneProject) -> Commit[Released]:
        """Remove a project and delete its chats. Its folder stays, and so does each worktree that holds work
        which is not merged or pushed."""
        project = await self._projects.get(given.project, joins=False)
        async with self._removal.at_rest(caller, "project", project.project) as chats:
            released = await self._removal.release(Parting(caller, chats, for_good=True, project=project))

        def commit() -> Released:
            self._removal.delete("project", project.project)
            self._projects.delete(project)
            return released

        return commit


async def _can_branch(project: Project) -> bool:
    return not project.scratch and await has_commits(Path(project.folder))
