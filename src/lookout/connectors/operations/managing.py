"""Changing a connector: its address, trust, switches and keys."""

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.connectors.connector import ClientAuth, Identity
from lookout.connectors.directory import Directory
from lookout.connectors.editing import Editing
from lookout.connectors.keys import Keys, Kind
from lookout.connectors.operations.inputs import Lookup, OneConnector
from lookout.connectors.pool import Pool
from lookout.connectors.records import Records
from lookout.connectors.views import ConnectorDetail, Views
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Commit, Done, operation
from lookout.system.errors import Refusal


class ConfigureConnector(OneConnector):
    name: str | None = Field(None, min_length=1, max_length=80)
    url: str | None = Field(None, max_length=8000)
    command: str | None = Field(None, max_length=8000)
    args: list[str] = Field(default_factory=list, max_length=200)
    identity: Identity = "off"
    auth: ClientAuth | None = None


class TrustConnector(OneConnector):
    fingerprint: str = Field(description="The one that was shown with the command or URL.")
    override: bool = Field(False, description="Needed when it takes the place of one of yours.")


class SwitchConnector(OneConnector):
    on: bool
    chat: str | None = Field(None, description="For this chat alone, with its subagents.")


class PlaceConnector(OneConnector):
    everywhere: bool
    projects: list[str] | None = Field(None, description="Left out, the chosen ones stay.")
    agents: list[str] | None = None


class SwitchConnectorTool(OneConnector):
    tool: str = Field(description="By the server's name for it.")
    on: bool
    for_agent: str | None = Field(None, description="For this agent alone.")


class OneConnectorKey(OneConnector):
    kind: Kind = "header"
    name: str = Field("Authorization", max_length=200, description="Of the header, variable or secret.")


class SetConnectorKey(OneConnectorKey):
    value: str = Field(repr=False, description="In `Authorization`, a bare key is sent as `Bearer <key>`.")


class ManagingOperations:
    def __init__(
        self,
        chats: Chats,
        lookup: Lookup,
        records: Records,
        keys: Keys,
        directory: Directory,
        pool: Pool,
        editing: Editing,
        views: Views,
    ) -> None:
        self._chats = chats
        self._lookup = lookup
        self._records = records
        self._keys = keys
        self._directory = directory
        self._pool = pool
        self._editing = editing
        self._views = views

    @operation(ONLY_YOU, receipt=False)
    async def configure_connector(self, caller: Caller, given: ConfigureConnector) -> Commit[ConnectorDetail]:
        """Change a connector; a field left out keeps its value. With a new URL or command, its keys are dropped."""
        connector, scope = await self._lookup.one(caller, given)
        fields = given.named("url", "command", "args", "identity", "auth")
        if fields.keys() & {"url", "command", "args"}:
            await self._keys.unlock()

        def commit() -> ConnectorDetail:
            current = self._directory.get(connector.key)
            return self._views.detail(self._editing.change(current, given.name, **fields), scope)

        return commit

    @operation(ONLY_YOU)
    async def remove_connector(self, caller: Caller, given: OneConnector) -> Commit[Done]:
        """Remove a connector, with its keys and its sign-in."""
        connector, _ = await self._lookup.one(caller, given)

        def commit() -> Done:
            self._editing.remove(connector)
            return Done()

        return commit

    @operation(ONLY_YOU, receipt=False)
    async def trust_connector(self, caller: Caller, given: TrustConnector) -> Commit[ConnectorDetail]:
        """Let a connector from a project's or an agent's file run on this machine, until its entry changes."""
        connector, scope = await self._lookup.one(caller, given)

        def commit() -> ConnectorDetail:
            self._editing.trust(connector, given.fingerprint, override=given.override)
            return self._views.detail(connector, scope)

        return commit

    @operation(ONLY_YOU, receipt=False)
    async def switch_connector(self, caller: Caller, given: SwitchConnector) -> Commit[ConnectorDetail]:
        """Turn a connector on or off. Its tools join or leave a chat at its next request."""
        connector, scope = await self._lookup.one(caller, given, given.chat)

        def commit() -> ConnectorDetail:
            if scope.chat:
                self._records.switch_in(self._chats.root(scope.chat).chat, connector.key, given.on)
            else:
                self._records.change(connector.key, on=given.on)
                self._pool.close(connector.key)
            return self._views.detail(connector, scope)

        return commit

    @operation(ONLY_YOU, receipt=False)
    async def place_connector(self, caller: Caller, given: PlaceConnector) -> Commit[ConnectorDetail]:
        """Choose where one of your connectors runs: everywhere, or only in some projects and for some agents."""
        connector, scope = await self._lookup.one(caller, given)
        if connector.owner:
            raise Refusal(
                "not_editable",
                f"{connector.name} runs only where its file is.",
                "Add it Everywhere to choose where it runs.",
            )
        projects = [await self._lookup.project(caller, each) for each in given.projects or ()]

        def commit() -> ConnectorDetail:
            chosen = self._records.get(connector.key).agents
            if given.agents is not None:  # One that is already chosen may live on another machine.
                chosen = [each if each in chosen else self._lookup.agent(each) for each in given.agents]
            self._records.change(
                connector.key, everywhere=given.everywhere, agents=list(dict.fromkeys(chosen))
            )
            if given.projects is not None:
                self._records.choose_projects(connector.key, projects)
            return self._views.detail(connector, scope)

        return commit

    @operation(ONLY_YOU, receipt=False)
    async def switch_connector_tool(
        self, caller: Caller, given: SwitchConnectorTool
    ) -> Commit[ConnectorDetail]:
        """Turn one tool on or off, for all or for one agent. While it is off, Lookout sends its server no call of it."""
        connector, scope = await self._lookup.one(caller, given)

        def commit() -> ConnectorDetail:
            record, tool = (
                self._records.get(connector.key),
                _tool(self._views.detail(connector, scope), given.tool),
            )
            off, exceptions = record.tools_off, dict(record.exceptions.get(tool, {}))
            if given.for_agent:
                exceptions[self._lookup.agent(given.for_agent)] = given.on
            else:
                off = [each for each in off if each != tool] + ([] if given.on else [tool])
            if given.for_agent and given.on == (tool not in off):
                del exceptions[self._lookup.agent(given.for_agent)]
            kept = {name: each for name, each in (record.exceptions | {tool: exceptions}).items() if each}
            self._records.change(connector.key, tools_off=off, exceptions=kept)
            return self._views.detail(connector, scope)

        return commit

    @operation(ONLY_YOU, receipt=False)
    async def set_connector_key(self, caller: Caller, given: SetConnectorKey) -> Commit[ConnectorDetail]:
        """Save an API key, a variable or a named secret for one connector, on this machine. It never shows again."""
        connector, scope = await self._lookup.one(caller, given)
        await self._keys.unlock()

        def commit() -> ConnectorDetail:
            self._directory.check_trusted(connector)
            self._keys.put(connector, given.kind, given.name, given.value)
            self._pool.reset(connector.key)
            return self._views.detail(connector, scope)

        return commit

    @operation(ONLY_YOU, receipt=False)
    async def remove_connector_key(self, caller: Caller, given: OneConnectorKey) -> Commit[ConnectorDetail]:
        """Forget a saved key, variable or secret."""
        connector, scope = await self._lookup.one(caller, given)

        def commit() -> ConnectorDetail:
            self._keys.remove(connector, given.kind, given.name)
            self._pool.reset(connector.key)
            return self._views.detail(connector, scope)

        return commit


def _tool(detail: ConnectorDetail, named: str) -> str:
    for tool in detail.tools:
        if named in (tool.name, tool.called):
            return tool.name
    names = ", ".join(tool.name for tool in detail.tools[:40])
    raise Refusal(
        "unknown_tool",
        f"{detail.name} has no tool called {named[:100]!r}.",
        f"It has {names}." if names else "Test its connection first, to learn its tools.",
    )
