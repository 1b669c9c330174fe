"""Which connectors there are in a project, for an agent or in a chat, and why each does or doesn't run there."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.connectors.connector import Connector, Origin, Veto
from lookout.connectors.declarations import Declarations
from lookout.connectors.entries import flags_of, starts_lookout
from lookout.connectors.keys import Keys
from lookout.connectors.records import Record, Records
from lookout.connectors.seams import ConnectorSeams
from lookout.projects.approvals import Trust
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.paths import inside

NOT_FOR_CHATS = Veto(
    "not_for_chats",
    "Not for chats",
    "Its server is Lookout itself, which a chat reaches through its own tools.",
)
_UNTRUSTED = {
    "unapproved": Veto("needs_trust", "Needs trust", "It doesn't run until you trust it."),
    "changed": Veto("changed", "Changed", "Its entry has changed since you trusted it."),
}
_OFF = Veto("off", "Off", "It is switched off.")
_OFF_IN_CHAT = Veto("off_in_chat", "Off in this chat", "It is switched off in this chat.")
_NOT_HERE = Veto("not_here", "Not here", "It runs only in the projects and agents that you chose.")
_NO_NETWORK = Veto("sandboxed", "No network", "This chat's sandbox has no network.")
_WHOSE = {"agent": "The agent's", "project": "The project's", "yours": "Your", "official": "An official"}


@dataclass(frozen=True)
class Scope:
    """By id. With none of them, it is Everywhere."""

    project: str | None = None
    agent: str | None = None
    chat: Chat | None = None

    @classmethod
    def of(cls, chat: Chat) -> "Scope":
        return cls(chat.project, chat.agent, chat)

    def with_owner(self, connector: Connector) -> "Scope":
        own = _scope_of(connector.key)
        return Scope(own.project or self.project, own.agent or self.agent, self.chat)


@dataclass(frozen=True)
class Standing:
    connector: Connector
    record: Record
    veto: Veto | None
    """Why it doesn't run here."""


class Directory:
    def __init__(
        self,
        projects: Projects,
        roster: Roster,
        chats: Chats,
        records: Records,
        keys: Keys,
        seams: ConnectorSeams,
        network_of: Callable[[Chat], bool | None],
    ) -> None:
        self._projects = projects
        self._roster = roster
        self._chats = chats
        self._records = records
        self._keys = keys
        self._seams = seams
        self._network_of = network_of

    def files(self, scope: Scope) -> Iterator[Declarations]:
        if scope.agent and (agent := self._roster.find(scope.agent)):
            yield Declarations("agent", agent.agent, self._roster.home_of(agent))
        if scope.project and (project := self._projects.find(scope.project)):
            yield Declarations("project", project.project, inside(project.folder))

    def file_of(self, connector: Connector) -> Declarations | None:
        return next(self.files(_scope_of(connector.key)), None)

    def all(self, scope: Scope) -> list[Connector]:
        """Each before those that it would override."""
        found = [connector for file in self.files(scope) for connector in file.read()[0]]
        for record in self._records.of_account():
            if entry := record.entry:
                id = record.key.removeprefix("yours/")
                found.append(
                    Connector(record.key, id, record.name or id, "yours", entry, flags=tuple(flags_of(entry)))
                )
        found += [self._identified(each) for source in self._seams.sources for each in source()]
        return sorted(found, key=lambda connector: get_args(Origin).index(connector.origin))

    def find(self, named: str, project: str | None = None, agent: str | None = None) -> Connector | None:
        """By key; or by ID, among those of a project or an agent and the rest."""
        scope = _scope_of(named) if "/" in named else Scope(project, agent)
        return next((each for each in self.all(scope) if named in (each.key, each.id)), None)

    def get(self, named: str, project: str | None = None, agent: str | None = None) -> Connector:
        if found := self.find(named, project, agent):
            return found
        for file in self.files(_scope_of(named) if "/" in named else Scope(project, agent)):
            if error := file.read()[1]:
                raise error
        ids = ", ".join(dict.fromkeys(each.id for each in self.all(Scope(project, agent))[:30]))
        raise Refusal(
            "unknown_connector",
            f"There is no connector called {named[:100]!r} here.",
            f"{f'There are: {ids}. ' if ids else ''}For a project's or an agent's own, name the project or agent.",
        )

    def trust(self, connector: Connector) -> Trust:
        if not connector.owner:
            return "none"
        if connector.error:
            return "invalid"
        return self._projects.approvals.trust(
            connector.owner, subject_of(connector.id), connector.fingerprint
        )

    def check_trusted(self, connector: Connector) -> None:
        if connector.error:
            raise Refusal("invalid_connector", f"{connector.name} can't be used.", connector.error)
        if veto := _UNTRUSTED.get(self.trust(connector)):
            next = "Read it and trust it first, in Settings or with `lookout connector trust`."
            raise Refusal("needs_trust", f"{connector.name}: {veto.message}", next)

    def off_in(self, chat: Chat | None) -> set[str]:
        """A subagent has the switches of the chat that it works for."""
        return self._records.off_in(self._chats.root(chat).chat) if chat else set()

    def standings(self, scope: Scope) -> list[Standing]:
        if not (connectors := self.all(scope)):
            return []
        off = self.off_in(scope.chat)
        standings, winners = [], dict[str, Connector]()
        for connector in connectors:
            record = self._records.get(connector.key)
            veto = self._absent(connector, record, scope)
            if not veto and (winner := winners.setdefault(connector.id, connector)) is not connector:
                whose = _WHOSE.get(winner.origin, "Another plugin's")
                veto = Veto("overridden", "Overridden", f"{whose} connector with this ID runs in its place.")
            if not veto:
                veto = _OFF if not record.on else _OFF_IN_CHAT if connector.key in off else None
            standings.append(Standing(connector, record, veto or self._unable(connector, scope.chat)))
        return standings

    def plugin_folders(self, chat: Chat) -> list[Path]:
        """A plugin's command runs in its own folder, which a sandbox would hide."""
        brought = (each for source in self._seams.sources for each in source() if each.origin == "plugin")
        return [Path(each.entry.cwd).resolve() for each in brought if each.on and each.entry.cwd]

    def standing(self, connector: Connector, scope: Scope) -> Standing:
        found = (
            each
            for each in self.standings(scope.with_owner(connector))
            if each.connector.key == connector.key
        )
        return next(found, Standing(connector, Record(key=connector.key), _OFF))

    def _identified(self, connector: Connector) -> Connector:
        """An update may have turned a plugin's URL into a command, which can't sign."""
        if connector.origin != "plugin":
            return connector
        record = self._records.get(connector.key)
        chosen = {"identity": record.identity, "auth": record.auth}
        if not connector.entry.url:
            chosen = {"identity": "off" if record.identity == "off" else "on"}
        return replace(connector, entry=connector.entry.model_copy(update=chosen))

    def _absent(self, connector: Connector, record: Record, scope: Scope) -> Veto | None:
        """One that is absent takes no other's place."""
        if connector.error:
            return Veto("invalid", "Can't be read", connector.error)
        if starts_lookout(connector.entry):
            return NOT_FOR_CHATS
        if veto := _UNTRUSTED.get(self.trust(connector)):
            return veto
        if not connector.on:
            where = "in its file" if connector.owner else f"with {connector.source}"
            return Veto("off", "Off", f"It is switched off {where}.")
        if record.everywhere or scope == Scope():
            return None
        chosen = scope.agent in record.agents or scope.project in self._records.projects(connector.key)
        return None if chosen else _NOT_HERE

    def _unable(self, connector: Connector, chat: Chat | None) -> Veto | None:
        if needed := self._keys.needed(connector):
            return Veto("needs_secret", "Needs a secret", f"Its address needs {', '.join(needed)}.")
        if chat and connector.transport != "stdio" and self._network_of(chat) is False:
            return _NO_NETWORK
        return connector.veto(chat) if chat and connector.veto else None


def subject_of(id: str) -> str:
    """What an approval of a declared connector is kept under."""
    return f"connector/{id}"


def _scope_of(key: str) -> Scope:
    origin, owner, *_ = key.split("/")
    return Scope(owner if origin == "project" else None, owner if origin == "agent" else None)
