"""The API keys, variables and secrets of connectors. Each stays on this machine, for one address of one connector."""

from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote

from pydantic import Field

from lookout.connectors.connector import SECRET, Connector, Entry
from lookout.connectors.entries import HEADER, VARIABLE
from lookout.connectors.lifting import tells_of_a_credential
from lookout.connectors.records import CHANGED
from lookout.secrets.keeping import LARGEST, Secrets, checked_name, checked_value
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

Kind = Literal["header", "variable", "secret"]
_SCHEMES = ("bearer", "basic", "token")
_THE_TRANSPORT_SETS = ("host", "content-length", "content-type", "accept", "transfer-encoding", "connection")


class ConnectorKey(Shape):
    kind: Kind = Field(description="A `secret` is one that the entry names as `${secret:NAME}`.")
    name: str
    missing: bool = Field(False, description="It has no value on this machine.")


@dataclass(frozen=True)
class Filled:
    """An entry with its values in place. A header or a variable whose secret is missing is left out."""

    entry: Entry = field(repr=False)
    keyed: bool


class Keys:
    def __init__(self, db: Database, events: Events, vault: Vault, secrets: Secrets) -> None:
        self._db = db
        self._events = events
        self._vault = vault
        self._secrets = secrets

    def of(self, connector: Connector) -> list[ConnectorKey]:
        saved = self._saved(connector)
        return [ConnectorKey(kind=kind, name=name) for kind, name in saved if kind != "secret"] + [
            ConnectorKey(
                kind="secret",
                name=name,
                missing=not (("secret", name) in saved or self._agents(connector, name)),
            )
            for name in connector.entry.secrets
        ]

    def needed(self, connector: Connector) -> list[str]:
        """The missing secrets without which it has no address."""
        named = SECRET.findall(connector.address)
        return [key.name for key in self.of(connector) if key.missing and key.name in named] if named else []

    async def unlock(self) -> None:
        """Must have returned before `put`."""
        await self._vault.unlock()

    async def filled(self, connector: Connector) -> Filled:
        if connector.entry.secrets or self._saved(connector):
            await self._vault.unlock()
        return self._filled(connector)

    def url_of(self, connector: Connector) -> str:
        return self._filled(connector).entry.url or ""

    def keyed(self, connector: Connector) -> bool:
        return self._filled(connector).keyed

    def _filled(self, connector: Connector) -> Filled:
        entry, saved = connector.entry, self._saved(connector) if self._vault.is_unlocked else {}
        values: dict[Kind, dict[str, str]] = {"header": {}, "variable": {}, "secret": {}}
        for (kind, name), scheme in saved.items():
            if value := self._vault.get(_slot(connector.key, connector.binding, kind, name)):
                values[kind][name] = scheme + value
        known = {name: values["secret"].get(name) or self._agents(connector, name) for name in entry.secrets}

        def fill(text: str) -> str:
            return SECRET.sub(lambda found: known[found[1]] or "", text)

        def whole(texts: dict[str, str]) -> dict[str, str]:
            return {
                name: fill(text) for name, text in texts.items() if all(map(known.get, SECRET.findall(text)))
            }

        headers = {name.title(): text for name, text in (whole(entry.headers) | values["header"]).items()}
        url = entry.url and SECRET.sub(lambda found: quote(known[found[1]] or "", safe="%+=:"), entry.url)
        changes = {
            "url": url,
            "headers": headers,
            "command": entry.command and fill(entry.command),
            "args": [fill(each) for each in entry.args],
            "env": whole(entry.env) | values["variable"],
        }
        keyed = bool(values["header"]) or any(map(tells_of_a_credential, headers))
        return Filled(entry.model_copy(update=changes), keyed)

    def put(self, connector: Connector, kind: Kind, name: str, value: str) -> None:
        """As the user gives one. In an agent's home, a secret is that agent's."""
        name, scheme, value = _checked(connector, kind, name, value)
        if kind == "secret" and connector.origin == "agent" and connector.owner:
            self._secrets.put(connector.owner, checked_name(name), checked_value(value))
            self._drop("key = ? AND kind = ? AND name = ?", connector.key, kind, name)
            self._events.changed(CHANGED, connector.key)
        else:
            self.keep(connector, kind, name, value, scheme)

    def keep(self, connector: Connector, kind: Kind, name: str, value: str, scheme: str = "") -> None:
        row = {"key": connector.key, "binding": connector.binding, "kind": kind, "name": name}
        self._db.insert("connector_keys", row | {"scheme": scheme}, replace=True)
        shown = f"{connector.id.upper()}_KEY" if kind == "header" else name
        self._vault.put(_slot(*row.values()), shown, value)
        self._events.changed(CHANGED, connector.key)

    def remove(self, connector: Connector, kind: Kind, name: str) -> None:
        name = name.title() if kind == "header" else name
        if not self._drop("key = ? AND kind = ? AND name = ?", connector.key, kind, name):
            if not (kind == "secret" and connector.owner and self._agents(connector, name)):
                raise Refusal(
                    "unknown_key",
                    f"{connector.name} has no saved {kind} called {name[:100]!r}.",
                    "Its page lists them, as does `lookout connector show`.",
                )
            self._secrets.remove(connector.owner, name)
        self._events.changed(CHANGED, connector.key)

    def forget(self, key: str, but_for: Connector | None = None) -> None:
        self._drop("key = ? AND binding != ?", key, but_for.binding if but_for else "")

    def _drop(self, condition: str, *values: str) -> bool:
        sql = f"DELETE FROM connector_keys WHERE {condition} RETURNING key, binding, kind, name"
        for row in (rows := self._db.all(sql, *values)):
            self._vault.remove(_slot(*row))
        return bool(rows)

    def _saved(self, connector: Connector) -> dict[tuple[Kind, str], str]:
        sql = "SELECT kind, name, scheme FROM connector_keys WHERE key = ? AND binding = ? ORDER BY name"
        rows = self._db.all(sql, connector.key, connector.binding)
        return {(kind, name): scheme for kind, name, scheme in rows}

    def _agents(self, connector: Connector, name: str) -> str | None:
        return self._secrets.value(connector.owner or "", name) if connector.origin == "agent" else None


def _checked(connector: Connector, kind: Kind, name: str, value: str) -> tuple[str, str, str]:
    """The name, scheme and value. The scheme is kept apart, so that the key is masked where it stands alone."""
    name, value = name.strip(), value.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    if not value or "\0" in value or len(value.encode()) > LARGEST:
        raise _invalid(
            f"A key is text of up to {LARGEST >> 10} KB.", "Check that you pasted it, and only it."
        )
    if kind == "secret" and name not in connector.entry.secrets:
        named = ", ".join(connector.entry.secrets) or "none"
        raise _invalid(f"{connector.name} names no secret {name[:100]!r}.", f"It names {named}.")
    if kind == "variable" and not (connector.transport == "stdio" and VARIABLE.fullmatch(name)):
        raise _invalid("Only a local command takes a variable, by name.", "Name one such as API_KEY.")
    if kind != "header":
        return name, "", value
    if connector.transport != "http":
        raise _invalid("Only a remote server takes a header.", "Give a local command a variable.")
    if not HEADER.fullmatch(name) or name.lower() in _THE_TRANSPORT_SETS or name.lower().startswith("mcp-"):
        raise _invalid(f"{name[:100]!r} can't carry a key.", "Name a header such as X-Api-Key.")
    if not (value.isascii() and value.isprintable()):
        raise _invalid("A key in a header is one line of plain ASCII.", "Check that you pasted only the key.")
    first, _, rest = value.partition(" ")
    if rest and first.lower() in _SCHEMES:
        return name.title(), f"{first} ", rest.strip()
    return name.title(), "Bearer " if name.lower() == "authorization" and not rest else "", value


def _invalid(cause: str, next: str) -> Refusal:
    return Refusal("invalid_key", cause, next)


def _slot(key: str, binding: str, kind: str, name: str) -> str:
    return f"connector/{key}/{binding}/{kind}/{name}"
