"""Looking at connectors."""

from pydantic import Field

from lookout.connectors.activity import Activity, ActivityLine
from lookout.connectors.operations.inputs import ConnectorScope, Lookup, OneConnector
from lookout.connectors.pasting import install_link
from lookout.connectors.testing import Testing
from lookout.connectors.views import ConnectorDetail, ConnectorList, Views
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class ListConnectors(ConnectorScope):
    chat: str | None = Field(None, description="As they stand in this chat.")


class ReadConnectorActivity(ConnectorScope):
    connector: str | None = Field(
        None, description="Its key or ID; or the start of a key, such as `official/gmail/`. All by default."
    )
    before: int | None = Field(None, ge=0, le=2**62, description="Only lines older than this one.")
    limit: int = Field(50, ge=1, le=1000)


class ConnectorActivity(Shape):
    lines: list[ActivityLine]
    more: bool = Field(description="There are older lines: call again with `before`.")


class ConnectorLink(Shape):
    link: str


class ReadingOperations:
    def __init__(self, lookup: Lookup, views: Views, testing: Testing, activity: Activity) -> None:
        self._lookup = lookup
        self._views = views
        self._testing = testing
        self._activity = activity

    @operation(YOU_AND_APPS, reads=True)
    async def connectors(self, caller: Caller, given: ListConnectors) -> ConnectorList:
        """The connectors of a project, an agent or a chat, with those that apply everywhere, and how each stands."""
        return self._views.listed(await self._lookup.scope(caller, given, given.chat))

    @operation(ONLY_YOU, reads=True)
    async def connector(self, caller: Caller, given: OneConnector) -> ConnectorDetail:
        """One connector, with its entry, its tools and the names of its keys."""
        return self._views.detail(*await self._lookup.one(caller, given))

    @operation(ONLY_YOU, receipt=False)
    async def test_connector(self, caller: Caller, given: OneConnector) -> Commit[ConnectorDetail]:
        """Connect to it now. The answer's `state` says how that went."""
        connector, scope = await self._lookup.one(caller, given)
        await self._testing.test(connector, scope.agent, scope.project)
        return lambda: self._views.detail(connector, scope)

    @operation(ONLY_YOU, reads=True)
    async def connector_activity(self, caller: Caller, given: ReadConnectorActivity) -> ConnectorActivity:
        """What connectors' tools changed in the last 90 days, newest first. With `agent`, only its calls."""
        key, scope = given.connector, await self._lookup.scope(caller, given)
        if key and "/" not in key:
            key = self._lookup.connector(key, scope).key
        lines = self._activity.lines(key, scope.agent, given.before, given.limit + 1)
        return ConnectorActivity(lines=lines[: given.limit], more=len(lines) > given.limit)

    @operation(ONLY_YOU, reads=True)
    async def connector_link(self, caller: Caller, given: OneConnector) -> ConnectorLink:
        """An install link for it, which carries its ID and address and no credential."""
        connector, _ = await self._lookup.one(caller, given)
        if not connector.address:
            raise Refusal("no_address", f"{connector.name} has no URL or command.", "Link another connector.")
        return ConnectorLink(link=install_link(connector.id, connector.entry))
