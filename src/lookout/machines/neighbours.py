"""The other machines' agents, as far as this machine's roster has to reckon with them."""

from collections.abc import Callable, Iterator

from lookout.agents.ordering import Placed
from lookout.agents.roster import Agent, Neighbours
from lookout.machines.directory import Directory
from lookout.machines.names import Names


class AgentsElsewhere(Neighbours):
    def __init__(self, directory: Directory, names: Names) -> None:
        self._directory = directory
        self._names = names
        self.unlisted: Callable[[str], Agent | None] = lambda _: None
        """By id, one that the directory doesn't have yet."""

    def all(self) -> Iterator[Placed]:
        for id, found in self._directory.all("agents"):
            yield Placed(id, found.row["position"], found.row["pinned"])

    def called(self, name: str) -> str | None:
        return found.row["agent"] if (found := self._directory.find_agent(name)) else None

    def find(self, named: str) -> Agent | None:
        found = self._directory.find_agent(named)
        return Agent(**found.row) if found else self.unlisted(named)

    async def claim(self, name: str, agent: str) -> None:
        await self._names.claim(name, agent)
