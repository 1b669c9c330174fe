"""Connectors as their rows, pages and a chat's chip show them."""

from typing import Literal

from pydantic import Field

from lookout.connectors.connector import Connector, Entry, Identity, Origin, Transport
from lookout.connectors.directory import Directory, Scope, Standing
from lookout.connectors.editing import Editing
from lookout.connectors.keys import ConnectorKey, Keys
from lookout.connectors.listings import Listing, Listings, Offer, Trouble
from lookout.connectors.naming import tool_name
from lookout.connectors.pool import Pool
from lookout.connectors.records import Records
from lookout.connectors.seams import Way
from lookout.connectors.sites import Sites
from lookout.projects.approvals import Trust
from lookout.system.shapes import Shape, Time

_NEEDS_A_LOOK = {"needs_trust", "changed", "needs_sign_in", "needs_secret", "cant_connect", "invalid"}


class ConnectorRow(Shape):
    key: str = Field(description="Names it in any operation, with no need for a project or an agent.")
    id: str
    name: str
    origin: Origin
    owner: str | None = Field(description="The project or the agent whose file declares it.")
    source: str | None = Field(description="The plugin or the official connector that it comes from.")
    transport: Transport
    address: str = Field(description="The exact URL or command line.")
    identity: Identity
    on: bool = Field(description="Its own switch.")
    on_in_chat: bool = Field(description="The chat's switch, when a chat was named.")
    runs: bool = Field(description="Nothing keeps it from being offered here.")
    state: str = Field(
        description="`ready`, `idle`, `connecting`, `cant_connect`, `needs_sign_in`, `needs_secret`, `needs_trust`, "
        "`changed`, `off`, `off_in_chat`, `not_here`, `overridden`, `not_for_chats`, `sandboxed`, `invalid`, "
        "or one of its source's own."
    )
    status: str = Field(description="The state in words.")
    message: str | None
    attention: bool = Field(description="It needs a look.")
    sign_in: Way | None = Field(description="For `needs_sign_in`: what the server wants.")
    refused_agent: str | None = Field(description="The agent that the server turned down, if one.")
    trust: Trust
    fingerprint: str
    overrides: bool = Field(description="Once trusted, it takes the place of one of yours.")
    everywhere: bool
    flags: list[str] = Field(description="What Lookout ignores in its entry.")
    missing_secrets: list[str]
    tool_count: int | None = Field(description="Null until it has connected.")


class ConnectorTool(Shape):
    name: str
    title: str | None
    called: str = Field(description="Its name for a model.")
    description: str
    effect: Literal["reads", "changes"]
    on: bool
    exceptions: list[str] = Field(description="The agents for which it is the other way.")


class ConnectorDetail(ConnectorRow):
    entry: Entry
    file: str | None
    editable: bool
    projects: list[str] = Field(description="With `agents`, where it runs when not everywhere.")
    agents: list[str]
    keys: list[ConnectorKey]
    tools: list[ConnectorTool]
    server: str | None = Field(description="What the server calls itself.")
    protocol: str | None
    checked: Time | None


class ConnectorList(Shape):
    connectors: list[ConnectorRow]
    running: int
    attention: int
    file: str | None = Field(description="The project's or the agent's `mcp.json`, which may not exist yet.")
    error: str | None = Field(description="Why that file can't be read.")


class Views:
    def __init__(
        self,
        records: Records,
        keys: Keys,
        listings: Listings,
        directory: Directory,
        sites: Sites,
        pool: Pool,
        editing: Editing,
    ) -> None:
        self._records = records
        self._keys = keys
        self._listings = listings
        self._directory = directory
        self._sites = sites
        self._pool = pool
        self._editing = editing

    def listed(self, scope: Scope) -> ConnectorList:
        rows = [self._row(standing, scope) for standing in self._directory.standings(scope)]
        files = list(self._directory.files(scope))
        error = next(filter(None, (file.read()[1] for file in files)), None)
        return ConnectorList(
            connectors=rows,
            running=sum(row.runs for row in rows),
            attention=sum(row.attention for row in rows) + bool(error),
            file=str(files[0].path) if files else None,
            error=error and f"{error.message} {error.next}",
        )

    def row(self, connector: Connector, scope: Scope) -> ConnectorRow:
        return self._row(self._directory.standing(connector, scope), scope.with_owner(connector))

    def detail(self, connector: Connector, scope: Scope) -> ConnectorDetail:
        standing, scope = self._directory.standing(connector, scope), scope.with_owner(connector)
        connector, record = standing.connector, standing.record
        listing, file = self._listing(connector, scope), self._directory.file_of(connector)
        offer = (listing and listing.offer) or Offer()
        tools = [
            ConnectorTool(
                name=tool.name,
                title=tool.title,
                called=tool_name(connector.id, tool.name),
                description=tool.description,
                effect="reads" if tool.reads else "changes",
                on=(on := record.tool_is_on(tool.name, None)),
                exceptions=[
                    agent for agent, own in record.exceptions.get(tool.name, {}).items() if own != on
                ],
            )
            for tool in offer.tools
        ]
        return ConnectorDetail(
            **dict(self._row(standing, scope)),
            entry=connector.entry,
            file=str(file.path) if file else None,
            editable=connector.origin not in ("plugin", "official"),
            projects=self._records.projects(connector.key),
            agents=record.agents,
            keys=self._keys.of(connector),
            tools=tools,
            server=offer.server,
            protocol=offer.protocol,
            checked=(listing and listing.at) or None,
        )

    def _listing(self, connector: Connector, scope: Scope) -> Listing | None:
        if connector.built_in:
            needs = connector.needs_sign_in
            trouble = Trouble(state="needs_sign_in", message=needs, way="browser") if needs else None
            return Listing(fingerprint="", offer=Offer(tools=connector.built_in.tools()), trouble=trouble)
        here = scope != Scope() and self._listings.get(connector, self._sites.of(connector, scope).place)
        return here or self._listings.latest(connector)

    def _row(self, standing: Standing, scope: Scope) -> ConnectorRow:
        connector, veto = standing.connector, standing.veto
        listing = self._listing(connector, scope)
        trouble = listing.trouble if listing and not veto else None
        message = None
        if veto:
            state, status, message = veto.code, veto.status, veto.message
        elif trouble:
            state, status, message = trouble.state, trouble.status, trouble.message
        elif listing and listing.offer and (listing.at or connector.built_in):
            state, status = "ready", "Ready"
        elif self._pool.is_starting(connector):
            state, status = "connecting", "Connecting"
        else:
            state, status = "idle", "Connects at the next turn"
        return ConnectorRow(
            key=connector.key,
            id=connector.id,
            name=connector.name,
            origin=connector.origin,
            owner=connector.owner,
            source=connector.source,
            transport=connector.transport,
            address=connector.address,
            identity=connector.entry.identity,
            on=standing.record.on and connector.on,
            on_in_chat=connector.key not in self._directory.off_in(scope.chat),
            runs=not veto and state != "not_for_chats",
            state=state,
            status=status,
            message=message,
            attention=state in _NEEDS_A_LOOK and standing.record.on,
            sign_in=trouble.way if trouble else None,
            refused_agent=trouble.agent if trouble and trouble.way else None,
            trust=self._directory.trust(connector),
            fingerprint=connector.fingerprint,
            overrides=self._editing.overrides(connector),
            everywhere=standing.record.everywhere,
            flags=list(connector.flags),
            missing_secrets=[key.name for key in self._keys.of(connector) if key.missing],
            tool_count=len(listing.offer.tools) if listing and listing.offer else None,
        )
