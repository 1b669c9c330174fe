"""The other machines' agents, as far as this machine's roster has to reckon with them."""

from collections.abc import Iterator

from lookout.agents.ordering import Placed
from lookout.agents.roster import Neighbours
from lookout.machines.directory import Directory
from lookout.machines.names import Names


class AgentsElsewhere(Neighbours):
    def __init__(self, directory: Directory, names: Names) -> None:
        self._directory = directory
        self._names = names

    def all(self) -> Iterator[Placed]:
        for id, found in self._directory.all("agents"):
            yield Placed(id, found.row["position"], found.row["pinned"])

    def called(self, name: str) -> str | None:
        return found.row["agent"] if (found := self._directory.find_agent(name)) else None

    async def claim(self, name: str, agent: str) -> None:
        await self._names.claim(name, agent)
