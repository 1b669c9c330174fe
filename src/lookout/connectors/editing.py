"""Adding, changing, trusting and removing connectors. Each runs in a transaction, and writes any file last."""

from collections.abc import Sequence
from dataclasses import replace

from lookout.connectors.connector import Connector, Entry
from lookout.connectors.directory import Directory, Scope, subject_of
from lookout.connectors.entries import read_entry, written
from lookout.connectors.keys import Keys
from lookout.connectors.lifting import lift
from lookout.connectors.listings import Listings
from lookout.connectors.pasting import Draft
from lookout.connectors.pool import Pool
from lookout.connectors.records import Record, Records
from lookout.connectors.seams import ConnectorSeams
from lookout.projects.approvals import Approvals
from lookout.system.errors import Refusal


class Editing:
    def __init__(
        self,
        approvals: Approvals,
        seams: ConnectorSeams,
        records: Records,
        keys: Keys,
        listings: Listings,
        directory: Directory,
        pool: Pool,
    ) -> None:
        self._approvals = approvals
        self._seams = seams
        self._records = records
        self._keys = keys
        self._listings = listings
        self._directory = directory
        self._pool = pool

    def existing(self, id: str, scope: Scope) -> Connector | None:
        """The one that adding `id` there would replace."""
        file = next(self._directory.files(scope), None)
        return self._directory.find(file.key(id) if file else f"yours/{id}")

    def add(self, drafts: Sequence[Draft], scope: Scope) -> list[Connector]:
        """Into the agent's file, else the project's, else Everywhere. The vault must be unlocked for any values."""
        file, added = next(self._directory.files(scope), None), []
        for draft in drafts:
            key = file.key(draft.id) if file else f"yours/{draft.id}"
            owner = file.owner if file else None
            connector = Connector(
                key, draft.id, draft.name, file.origin if file else "yours", draft.entry, owner
            )
            off = list(dict.fromkeys([*self._records.get(key).tools_off, *draft.tools_off]))
            self._records.change(key, on=draft.on, tools_off=off)
            self._keep(connector, draft.values)
            added.append(connector)
        if file:
            file.write({draft.id: draft.entry for draft in drafts})
        return added

    def change(self, connector: Connector, name: str | None = None, **fields: object) -> Connector:
        """`fields` are those of an `Entry`. A new address starts with no key and no sign-in."""
        if connector.origin == "plugin" and not name and fields.keys() <= {"identity", "auth"}:
            entry, _ = read_entry(written(connector.entry.model_copy(update=fields)))
            self._records.change(connector.key, identity=entry.identity, auth=entry.auth)
            self._pool.reset(connector.key)
            return self._directory.get(connector.key)
        self._check_editable(connector)
        self._directory.check_trusted(connector)
        if fields.get("url") and connector.entry.command:
            fields = {"command": None, "args": [], "env": {}, "cwd": None} | fields
        if fields.get("command") and connector.entry.url:
            fields = {"url": None, "headers": {}} | fields
        entry, _ = read_entry(written(connector.entry.model_copy(update=fields)))
        # Only what was just given is searched for credentials: the rest of a file stays as its authors wrote it.
        lifted = lift(connector.id, Entry(url=entry.url, command=entry.command, args=entry.args))
        moved = bool(fields.keys() & {"url", "command", "args"})
        if moved:
            entry = entry.model_copy(update={"url": lifted.entry.url, "args": lifted.entry.args})
        changed = replace(connector, entry=entry, name=name or connector.name)
        self._keep(changed, lifted.values if moved else {})
        if file := self._directory.file_of(connector):
            file.write({connector.id: entry})
        return changed

    def trust(self, connector: Connector, seen: str, *, override: bool) -> None:
        if not connector.owner:
            raise Refusal("needs_no_trust", f"{connector.name} is not from a file.", "It runs as it is.")
        if connector.error:
            self._directory.check_trusted(connector)
        if not override and self.overrides(connector):
            raise Refusal(
                "would_override",
                f"You have a connector with the ID {connector.id}, and this one would take its place here.",
                "Trust it again with `override` if you want that.",
            )
        self._approvals.approve(
            connector.owner, subject_of(connector.id), seen=seen, current=connector.fingerprint
        )
        self._records.change(connector.key)

    def overrides(self, connector: Connector) -> bool:
        return bool(connector.owner and self._directory.find(connector.id))

    def remove(self, connector: Connector) -> None:
        self._check_editable(connector)
        self.forget(connector.key)
        if file := self._directory.file_of(connector):
            self._approvals.withdraw(file.owner, subject_of(connector.id))
            file.write({connector.id: None})

    def adopt(self, record: Record) -> None:
        """Another machine's version of one. As with an edit here, a new address starts with no key."""
        key, before = record.key, self._records.get(record.key)
        if before.entry and not record.entry:
            self.forget(key)
            return
        self._records.put(key, record)
        if record.entry != before.entry:
            self._keys.forget(key, but_for=self._directory.get(key))
            self._pool.reset(key)
        elif not record.on:
            self._pool.close(key)
        elif (record.identity, record.auth) != (before.identity, before.auth):
            self._pool.reset(key)

    def forget(self, key: str) -> None:
        """Drop all that is kept for a connector that is gone, but its Activity."""
        self._records.put(key, None)
        self._keys.forget(key)
        self._listings.forget(key)
        self._pool.close(key)
        for listener in self._seams.forgotten:
            listener(key)

    def forget_project(self, project: str) -> None:
        self._records.forget_project(project)
        for key in self._records.keys_under(f"project/{project}/"):
            self.forget(key)

    def forget_agent(self, agent: str) -> None:
        self._approvals.forget(agent)
        for key in self._records.keys_under(f"agent/{agent}/"):
            self.forget(key)

    def _keep(self, connector: Connector, values: dict[str, str]) -> None:
        if connector.owner:
            subject, fingerprint = subject_of(connector.id), connector.fingerprint
            self._approvals.approve(connector.owner, subject, seen=fingerprint, current=fingerprint)
            self._records.change(connector.key)
        else:
            self._records.change(connector.key, name=connector.name, entry=connector.entry)
        self._keys.forget(connector.key, but_for=connector)
        for name, value in values.items():
            self._keys.keep(connector, "secret", name, value)
        self._pool.reset(connector.key)

    def _check_editable(self, connector: Connector) -> None:
        if connector.origin in ("plugin", "official"):
            raise Refusal(
                "not_editable",
                f"{connector.name} comes from {connector.source}, so it can't be changed or removed here.",
                "Switch it off, or uninstall its plugin."
                if connector.origin == "plugin"
                else "Switch it off, or unlink its account.",
            )
