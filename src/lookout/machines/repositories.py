"""Finding the same repository on another machine."""

from pathlib import Path

from pydantic import Field

from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.operations.router import Router
from lookout.projects.projects import Project, Projects
from lookout.projects.remotes import identity_of, remote_of
from lookout.system.errors import Refusal
from lookout.system.shapes import Json, Shape


def same_repository(name: str, remote: str | None, candidates: list[Json]) -> Json | None:
    """Of rows with a `name` and a `remote`. A name counts only where the remotes don't say otherwise."""
    named = [each for each in candidates if each["name"].casefold() == name.casefold()]
    for each in (*named, *candidates):
        if remote and each.get("remote") and identity_of(each["remote"]) == identity_of(remote):
            return each
    return next((each for each in named if not (remote and each.get("remote"))), None)


class FindRepository(Input):
    name: str = Field(max_length=200, description="A project's name, which counts when a remote is missing.")
    remote: str | None = Field(None, max_length=2000, description="The address that it is cloned from.")


class MatchProject(Input):
    project: str = Field(description="The project's name, id or folder, on the machine that has it.")
    to: str = Field(description="The machine to find it on, by name or id.")
    clone: bool = Field(False, description="Clone it there if it is missing.")


class Match(Shape):
    project: Project | None = Field(description="The project on that machine. Null when it has none.")
    remote: str | None = Field(description="Where it can be cloned from.")
    cloned: bool = False
    next: str | None = Field(None, description="What to do when it is missing.")


class RepositoryOperations:
    def __init__(self, router: Router, projects: Projects) -> None:
        self._router = router
        self._projects = projects

    @operation(ANYONE, reads=True)
    async def find_repository(self, caller: Caller, given: FindRepository) -> Match:
        """This machine's project for a repository: the one with that remote, else the one with that name."""
        rows = [
            {"name": each.name, "remote": await _remote(each), "project": each}
            for each in self._projects.all()
        ]
        found = same_repository(given.name, given.remote, rows)
        return Match(project=found["project"] if found else None, remote=given.remote)

    @operation(YOU_AND_APPS, target="project", receipt=False)
    async def match_project(self, caller: Caller, given: MatchProject) -> Match:
        """Find a project's repository on another machine, by its remote or else its name, and clone it there if
        asked to."""
        project = await self._projects.get(given.project)
        remote, there = await _remote(project), {"machine": given.to}
        asked = there | {"name": project.name, "remote": remote}
        match = Match(**await self._router.call(caller, "find_repository", asked))
        if match.project:
            return match
        if not remote:
            match.next = (
                f"{project.name} has no remote to clone. Copy its folder there, and add it as a project."
            )
            if given.clone:
                raise Refusal("no_remote", f"{given.to} doesn't have {project.name}.", match.next)
        elif given.clone:
            match.project = Project(
                **await self._router.call(caller, "create_project", there | {"clone": remote})
            )
            match.cloned = True
        else:
            match.next = (
                f"Clone it there with `clone: true`, or `lookout project clone {remote} --on {given.to}`."
            )
        return match


async def _remote(project: Project) -> str | None:
    return await remote_of(Path(project.folder)) if project.repository else None
