"""Everywhere connectors, and the switches and chosen agents of those from plugins and linked accounts.

A record names its keys without holding them. Those, the chosen projects and trust are kept elsewhere, and stay.
"""

from collections.abc import Callable, Iterator

from lookout.connectors.connector import Connector, Entry
from lookout.connectors.editing import Editing
from lookout.connectors.records import CHANGED, Record, Records
from lookout.sync.kind import Kind


class Connectors(Kind):
    name = page = "connectors"
    changes = (CHANGED,)

    def __init__(self, records: Records, editing: Editing, name_of_agent: Callable[[str], str]) -> None:
        self._records = records
        self._editing = editing
        self._name_of_agent = name_of_agent

    async def all(self) -> dict[str, str | None]:
        return {record.key: _text(record) for record in self._records.of_account()}

    def get(self, name: str) -> str | None:
        return _text(self._records.get(name))

    def put(self, name: str, value: str | None) -> None:
        self._editing.adopt(Record.model_validate_json(value) if value else Record(key=name))

    def title(self, name: str) -> str:
        return f"The connector {name.rpartition('/')[2]}"

    def show(self, value: str) -> str:
        return "\n".join(self._lines(Record.model_validate_json(value)))

    def _lines(self, record: Record) -> Iterator[str]:
        if record.entry:
            yield f"Name: {record.name}"
            yield from _lines_of(record.entry)
        yield from _identity_of(record)
        yield "On" if record.on else "Off"
        chosen = ", ".join([*map(self._name_of_agent, record.agents), "chosen projects"])
        yield f"Where: {'Everywhere' if record.everywhere else chosen}"
        if record.tools_off:
            yield f"Tools off: {', '.join(record.tools_off)}"
        for tool, agents in record.exceptions.items():
            for agent, on in agents.items():
                yield f"{tool} is {'on' if on else 'off'} for {self._name_of_agent(agent)}"


def _text(record: Record) -> str | None:
    return None if record == Record(key=record.key) else record.model_dump_json(exclude_defaults=True)


def _lines_of(entry: Entry) -> Iterator[str]:
    yield f"{'URL' if entry.url else 'Command'}: {Connector('', '', '', 'yours', entry).address}"
    yield from (f"Header {name}: {text}" for name, text in entry.headers.items())
    yield from (f"Variable {name}: {text}" for name, text in entry.env.items())
    if entry.cwd:
        yield f"Folder: {entry.cwd}"
    yield from _identity_of(entry)


def _identity_of(entry: Entry | Record) -> Iterator[str]:
    if entry.identity != "off":
        yield f"Caller identity: {entry.identity}"
    if entry.auth:
        yield f"Client: {entry.auth.client_id} {entry.auth.scope or ''}".strip()
