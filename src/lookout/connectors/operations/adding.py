"""Adding connectors, from a form, a pasted config or an install link."""

from pydantic import Field

from lookout.connectors.connector import Entry
from lookout.connectors.directory import Scope
from lookout.connectors.editing import Editing
from lookout.connectors.entries import checked_id
from lookout.connectors.keys import Keys
from lookout.connectors.operations.inputs import ConnectorScope, Lookup
from lookout.connectors.pasting import Draft, drafted, read_paste
from lookout.connectors.views import ConnectorDetail, ConnectorRow, Views
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Commit, operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class AddConnector(ConnectorScope):
    id: str = Field(description="Letters, digits, _ and -. It names its tools, so it can't change later.")
    name: str = Field("", max_length=200)
    url: str | None = Field(None, max_length=8000)
    command: str | None = Field(None, max_length=8000)
    args: list[str] = Field(default_factory=list, max_length=200)


class PasteConnectors(ConnectorScope):
    config: str = Field(repr=False, description="Any MCP client's JSON or TOML, a URL, or an install link.")
    id: str | None = Field(None, description="For a config with one server.")


class AddConnectors(PasteConnectors):
    only: list[str] | None = Field(None, description="The IDs to add, of those that it names.")
    replace: bool = Field(False, description="Replace those that have the same ID and other settings.")


class ConnectorDraft(Shape):
    id: str
    name: str
    entry: Entry
    secrets: list[str] = Field(description="The credentials in it, which go to the vault under these names.")
    missing_secrets: list[str] = Field(description="Those that it names with no value.")
    notes: list[str]
    replaces: bool = Field(description="A connector there has this ID and other settings.")
    error: str | None


class ConnectorPreview(Shape):
    connectors: list[ConnectorDraft]
    link: bool = Field(description="It is an install link, which always lands in Everywhere.")


class SkippedConnector(Shape):
    id: str
    error: str


class AddedConnectors(Shape):
    connectors: list[ConnectorRow]
    skipped: list[SkippedConnector]
    notes: list[str]


class AddingOperations:
    def __init__(self, lookup: Lookup, keys: Keys, editing: Editing, views: Views) -> None:
        self._lookup = lookup
        self._keys = keys
        self._editing = editing
        self._views = views

    @operation(ONLY_YOU, receipt=False)
    async def add_connector(self, caller: Caller, given: AddConnector) -> Commit[ConnectorDetail]:
        """Add a remote URL or a local command. In a project or for an agent, this writes its `.lookout/mcp.json`."""
        settings = {"url": given.url, "command": given.command, "args": given.args}
        draft = drafted(checked_id(given.id.strip()), given.name, settings)
        scope = await self._lookup.scope(caller, given)
        if draft.values:
            await self._keys.unlock()

        def commit() -> ConnectorDetail:
            if self._replaces(draft, scope):
                raise _taken(draft)
            return self._views.detail(self._editing.add([draft], scope)[0], scope)

        return commit

    @operation(ONLY_YOU, reads=True)
    async def preview_connectors(self, caller: Caller, given: PasteConnectors) -> ConnectorPreview:
        """What `add_connectors` would add. Nothing is stored or started."""
        paste = read_paste(given.config, given.id)
        scope = Scope() if paste.link else await self._lookup.scope(caller, given)
        drafts = [
            ConnectorDraft(
                id=draft.id,
                name=draft.name,
                entry=draft.entry,
                secrets=list(draft.values),
                missing_secrets=[name for name in draft.entry.secrets if name not in draft.values],
                notes=list(draft.notes),
                replaces=self._replaces(draft, scope),
                error=draft.error and f"{draft.error.message} {draft.error.next}",
            )
            for draft in paste.drafts
        ]
        return ConnectorPreview(connectors=drafts, link=paste.link)

    @operation(ONLY_YOU)
    async def add_connectors(self, caller: Caller, given: AddConnectors) -> Commit[AddedConnectors]:
        """Add the servers of a pasted config. Credentials in it go to the vault, never to a file."""
        paste = read_paste(given.config, given.id)
        scope = Scope() if paste.link else await self._lookup.scope(caller, given)
        drafts = [draft for draft in paste.drafts if given.only is None or draft.id in given.only]
        if not drafts:
            names = ", ".join(draft.id for draft in paste.drafts)
            raise Refusal("invalid_input", "None of the config's servers was picked.", f"It names {names}.")
        if any(draft.values for draft in drafts):
            await self._keys.unlock()

        def commit() -> AddedConnectors:
            taken = {
                each.id: _taken(each) for each in drafts if not given.replace and self._replaces(each, scope)
            }
            errors = taken | {draft.id: draft.error for draft in drafts if draft.error}
            if not (sound := [draft for draft in drafts if draft.id not in errors]):
                id, error = next(iter(errors.items()))
                raise Refusal(error.code, f"{id}: {error.message}", error.next)
            return AddedConnectors(
                connectors=[self._views.row(each, scope) for each in self._editing.add(sound, scope)],
                skipped=[SkippedConnector(id=id, error=f"{e.message} {e.next}") for id, e in errors.items()],
                notes=[f"{draft.id}: {note}" for draft in sound for note in draft.notes],
            )

        return commit

    def _replaces(self, draft: Draft, scope: Scope) -> bool:
        existing = self._editing.existing(draft.id, scope)
        return bool(existing and existing.entry != draft.entry)


def _taken(draft: Draft) -> Refusal:
    return Refusal(
        "id_taken",
        f"A connector here already has the ID {draft.id}.",
        "Pick another ID, or replace that one.",
    )
