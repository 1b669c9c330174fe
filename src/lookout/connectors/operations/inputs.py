"""How an operation is told which connector, and where."""

from collections.abc import Callable

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.connectors.connector import Connector
from lookout.connectors.directory import Directory, Scope
from lookout.operations.caller import Caller
from lookout.operations.definition import Input
from lookout.projects.projects import Projects
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.shapes import Json


class ConnectorScope(Input):
    project: str | None = Field(None, description="With neither this nor `agent`, it is Everywhere.")
    agent: str | None = None


class OneConnector(ConnectorScope):
    connector: str = Field(max_length=500, description="Its key, or its ID.")


class Lookup:
    def __init__(
        self, db: Database, projects: Projects, roster: Roster, chats: Chats, directory: Directory
    ) -> None:
        self._db = db
        self._projects = projects
        self._roster = roster
        self._chats = chats
        self._directory = directory
        self.agent_elsewhere: Callable[[str], Json | None] = lambda _: None
        """The row of an agent that runs on another machine."""

    async def scope(self, caller: Caller, given: ConnectorScope, chat: str | None = None) -> Scope:
        if sum(map(bool, (given.project, given.agent, chat))) > 1:
            raise Refusal(
                "invalid_input", "More than one scope was given.", "Name one project, agent or chat."
            )
        if chat:
            return Scope.of(self._chats.get(chat))
        return Scope(
            given.project and await self.project(caller, given.project),
            given.agent and self._roster.get(given.agent).agent,
        )

    async def one(
        self, caller: Caller, given: OneConnector, chat: str | None = None
    ) -> tuple[Connector, Scope]:
        scope = await self.scope(caller, given, chat)
        return self.connector(given.connector, scope), scope

    def connector(self, named: str, scope: Scope) -> Connector:
        return self._directory.get(named, scope.project, scope.agent)

    async def project(self, caller: Caller, named: str) -> str:
        """A folder that the user names becomes a project."""
        if caller.kind != "user" or self._projects.find(named):
            return (await self._projects.get(named)).project
        place = await self._projects.locate(named, caller)
        with self._db.transaction():
            return self._projects.ensure(place).project

    def agent(self, named: str) -> str:
        far = None if self._roster.find(named) else self.agent_elsewhere(named)
        return str(far["agent"]) if far else self._roster.get(named).agent
