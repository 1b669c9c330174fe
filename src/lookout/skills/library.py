"""The skills of a project, an agent or a chat, and which of those with one name wins."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.projects.projects import Projects
from lookout.projects.rules import down_to
from lookout.skills.harnesses import Harnesses
from lookout.skills.shelves import Found, Shelf, Source, real, skills_on
from lookout.skills.switches import Switches

OURS = Path(".lookout/skills")
BUILT_IN = Shelf(Path(__file__).with_name("built_in"), "built_in")


@dataclass(frozen=True)
class Scope:
    project: str | None = None
    agent: str | None = None
    folder: Path | None = None
    """Where a chat works, which may be a worktree or a folder within the project."""

    @property
    def source(self) -> Source:
        return "project" if self.project else "agent" if self.agent else "everywhere"


@dataclass(frozen=True)
class Listed:
    found: Found
    on: bool
    overridden_by: Found | None

    @property
    def usable(self) -> bool:
        return self.on and not self.overridden_by and not self.found.error


@dataclass(frozen=True)
class Search:
    """What the store knows, so that the disk can be read off the event loop."""

    shelves: list[Shelf]
    """The first that has a name wins."""
    off: set[tuple[Source, str]]

    def listed(self) -> list[Listed]:
        """One that is off or broken takes no other's place. A worktree's copy stands for the project's."""
        listed: dict[object, Listed] = {}
        winners: dict[str, Found] = {}
        for shelf in self.shelves:
            switch: Source = shelf.source if shelf.source in ("project", "agent") else "everywhere"
            for found in skills_on(shelf):
                key = (shelf.source, shelf.harness, shelf.plugin, found.name)
                if key not in listed:
                    listed[key] = each = Listed(
                        found, (switch, found.name) not in self.off, winners.get(found.name)
                    )
                    if each.usable:
                        winners[found.name] = found
        return list(listed.values())

    def usable(self) -> dict[str, Found]:
        return {each.found.name: each.found for each in self.listed() if each.usable}


class Library:
    def __init__(
        self,
        home: Path,
        projects: Projects,
        chats: Chats,
        roster: Roster,
        harnesses: Harnesses,
        switches: Switches,
    ) -> None:
        self._home = home
        self._projects = projects
        self._chats = chats
        self._roster = roster
        self._harnesses = harnesses
        self._switches = switches
        self.sources: list[Callable[[], Iterable[Shelf]]] = []
        """More skills for every project, which come after the user's own."""

    def scope_of(self, chat: Chat) -> Scope:
        return Scope(chat.project, chat.agent, self._chats.folder_of(chat))

    def search(self, scope: Scope) -> Search:
        places = self._places(scope)
        shelves = [Shelf(folder / OURS, source, within=top) for folder, source, top in places]
        shelves = [each for each in shelves if each.folder != self._home / "skills"]
        shelves += [
            Shelf(self._home / "skills", "everywhere"),
            *(each for more in self.sources for each in more()),
        ]
        if self._switches.harnesses:
            shelves += [each for place in places for each in self._harnesses.shelves_in(*place)]
            shelves += self._harnesses.shelves()
        return Search([*shelves, BUILT_IN], self._switches.off(scope.project, scope.agent))

    def own_shelf(self, scope: Scope) -> Shelf:
        """Where a new skill goes."""
        for folder, source, top in self._places(scope):
            return Shelf(folder / OURS, source, within=top)
        return Shelf(self._home / "skills", "everywhere")

    def _places(self, scope: Scope) -> list[tuple[Path, Source, Path]]:
        """Nearest first, each with the top of its checkout or home."""
        places: list[tuple[Path, Source, Path]] = []
        if project := scope.project and self._projects.find(scope.project):
            root = Path(project.folder)
            line = down_to(scope.folder, stop_at=self._home) if scope.folder else [root]
            places += [(folder, "project", real(line[0])) for folder in reversed(line)]
            places += [] if root in line else [(root, "project", real(root))]
        if agent := scope.agent and self._roster.find(scope.agent):
            home = self._roster.home_of(agent)
            places.append((home, "agent", real(home)))
        return places
