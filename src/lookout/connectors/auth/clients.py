"""A connector's own client, and the issuer that it is pinned to."""

from lookout.connectors.connector import Connector
from lookout.store.database import Database
from lookout.system.shapes import Shape


class Client(Shape):
    client_id: str
    scope: str | None = None
    issuer: str | None = None
    """None until the server has first named one."""
    agent: str | None = None
    """Set when it is one agent's alone, on a connector that others use too."""


class Clients:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, connector: Connector, agent: str | None) -> Client | None:
        if not (auth := connector.entry.auth):
            return None
        if agent and (own := self._saved(connector, agent)):
            return own
        saved = self._saved(connector, None)
        # A file that names another client ID doesn't lift the pin: only Save client does.
        return Client(client_id=auth.client_id, scope=auth.scope, issuer=saved.issuer if saved else None)

    def pin(self, connector: Connector, client: Client) -> None:
        row = dict(client) | {"key": connector.key, "binding": connector.binding, "agent": client.agent or ""}
        self._db.insert("connector_clients", row, replace=True)

    def remove(self, connector: Connector, agent: str) -> None:
        self._db.run("DELETE FROM connector_clients WHERE key = ? AND agent = ?", connector.key, agent)

    def forget(self, key: str) -> None:
        self._db.run("DELETE FROM connector_clients WHERE key = ?", key)

    def _saved(self, connector: Connector, agent: str | None) -> Client | None:
        sql = "SELECT client_id, scope, issuer FROM connector_clients WHERE key = ? AND binding = ? AND agent = ?"
        row = self._db.one(sql, connector.key, connector.binding, agent or "")
        return Client(**row, agent=agent) if row else None
