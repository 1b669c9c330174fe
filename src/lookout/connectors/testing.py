"""Test connection, and what `doctor` says of connectors."""

import asyncio
from collections.abc import AsyncIterator

from lookout.agents.roster import Roster
from lookout.connectors.connector import Connector
from lookout.connectors.directory import Directory, Scope
from lookout.connectors.entries import starts_lookout
from lookout.connectors.keys import Keys
from lookout.connectors.pool import Pool
from lookout.connectors.sites import Sites
from lookout.connectors.views import Views
from lookout.operations.caller import Caller
from lookout.operations.checkup import Finding
from lookout.projects.projects import Projects


class Testing:
    def __init__(
        self,
        projects: Projects,
        roster: Roster,
        keys: Keys,
        directory: Directory,
        sites: Sites,
        pool: Pool,
        views: Views,
    ) -> None:
        self._projects = projects
        self._roster = roster
        self._keys = keys
        self._directory = directory
        self._sites = sites
        self._pool = pool
        self._views = views

    async def test(self, connector: Connector, agent: str | None = None, project: str | None = None) -> None:
        """Connect afresh and wait for the answer, which its row then shows."""
        self._directory.check_trusted(connector)
        if connector.test:
            await connector.test()
        if connector.built_in or starts_lookout(connector.entry) or self._keys.needed(connector):
            return
        self._pool.reset(connector.key)
        site = self._sites.of(connector, Scope(project, agent).with_owner(connector))
        await asyncio.shield((await self._pool.connect(connector, site)).settled)

    async def findings(self, caller: Caller) -> AsyncIterator[Finding]:
        """From what is known: nothing is started."""
        scopes = {"": Scope()}
        if not caller.is_model:
            scopes |= {f" in {each.name}": Scope(project=each.project) for each in self._projects.all()}
            scopes |= {
                f" of {each.name}": Scope(agent=each.agent)
                for each in self._roster.all()
                if not each.archived
            }
        well = 0
        for where, scope in scopes.items():
            found = self._views.listed(scope)
            if found.error:
                yield Finding(name="Connectors", state="warning", message=found.error, next="Fix the file.")
            for row in found.connectors:
                if bool(row.owner) == bool(where) and row.attention:
                    message = f"{row.name}{where}: {row.status}. {row.message}"
                    next = "See to it in Settings, under Connectors, or with `lookout connector`."
                    yield Finding(name="Connectors", state="warning", message=message, next=next)
                elif bool(row.owner) == bool(where) and row.runs:
                    well += 1
        if well:
            yield Finding(name="Connectors", state="ok", message=f"{well} on, with no known trouble.")
