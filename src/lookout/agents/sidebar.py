"""The watch behind the sidebar: its rows as they stand, then each row that changes."""

import asyncio
from collections.abc import AsyncIterator, Mapping

from pydantic import Field

from lookout.agents.plain import parser
from lookout.agents.roster import Roster
from lookout.agents.rows import AgentRow, Rows
from lookout.agents.sections import AgentSection
from lookout.chats.directory import Chats
from lookout.chats.views import ChatRow, Views
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.projects.projects import ListedProject, Projects
from lookout.store.database import Database
from lookout.store.events import CHANGES, Change, Events, Subscription
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape

RECENT = 30
"""How many of each project's chats are sent, beside those that are unread or not at rest."""
_GATHER = 0.05
"""Seconds after an update in which further changes gather into one."""
_AT_A_TIME = 50
_KINDS = ("agent", "chat", "project", "section")
_LISTED = "archived = 0 AND parent IS NULL"


class ProjectRow(ListedProject):
    chats: int = Field(description="How many chats it has, archived ones aside. `fleet` pages through them.")


class SidebarMachine(Shape):
    machine: str
    name: str
    here: bool = Field(description="It is the one that you are connected to.")
    online: bool
    agents: bool = Field(description="It runs agents.")
    takes_agents: bool = Field(description="It has room for one more.")


class SidebarUpdate(Shape):
    """Each row replaces the one with its id."""

    reset: bool = Field(False, description="This is the whole state: forget every earlier row.")
    agents: list[AgentRow] = Field(default_factory=list, description="Archived ones included.")
    chats: list[ChatRow] = Field(
        default_factory=list,
        description="Projects' chats: the latest of each, and all that are unread or not at rest.",
    )
    projects: list[ProjectRow] = Field(default_factory=list)
    sections: list[AgentSection] = Field(default_factory=list)
    machines: list[SidebarMachine] | None = Field(None, description="All of them, whenever any changes.")
    removed: list[str] = Field(default_factory=list, description="The ids of rows that are gone.")
    changed: list[str] = Field(
        default_factory=list, description="What else to read again, such as `models`, `devices` or `rules`."
    )


class Sidebar:
    def __init__(
        self,
        db: Database,
        events: Events,
        projects: Projects,
        chats: Chats,
        views: Views,
        roster: Roster,
        rows: Rows,
    ) -> None:
        self._db = db
        self._events = events
        self._projects = projects
        self._chats = chats
        self._views = views
        self._roster = roster
        self._rows = rows

    @operation(YOU_AND_APPS)
    async def watch_sidebar(self, caller: Caller, given: Input) -> AsyncIterator[SidebarUpdate]:
        """Every machine's agents, sections, projects and their chats as they stand, then whatever changes."""
        await asyncio.to_thread(parser)
        while True:
            # Subscribing comes first, so whatever changes while the rows are read is read again.
            with self._events.subscribe(CHANGES) as changes:
                sent = _Sent()
                everything = {Change("agent", each.agent) for each in self._roster.all()}
                yield await self._update(
                    sent, everything | {Change("project"), Change("section")}, reset=True
                )
                while batch := await _next_changes(changes):
                    update = await self._update(sent, batch, reset=False)
                    if any(vars(update).values()):
                        yield update
                    await asyncio.sleep(_GATHER)

    async def _update(self, sent: "_Sent", changes: set[Change], *, reset: bool) -> SidebarUpdate:
        update = SidebarUpdate(reset=reset, changed=sorted({each.kind for each in changes} - set(_KINDS)))
        agents, chats, projects, sections = ({c.id for c in changes if c.kind == kind} for kind in _KINDS)
        before = set(sent.rows["chats"])
        speakers, came_or_went = await self._add_chats(sent, update, chats)
        if projects or came_or_went:
            await self._add_chats(sent, update, self._wanted() - before - chats)
            sent.replace(update, "projects", self._project_rows())
        if sections:
            sent.replace(update, "sections", {each.section: each for each in self._roster.sections.all()})
        for id in agents | speakers | (set(sent.rows["agents"]) if projects else set()):
            agent = self._roster.find(id)
            sent.put(update, "agents", id, self._rows.row(agent) if agent else None)
        return update

    async def _add_chats(self, sent: "_Sent", update: SidebarUpdate, ids: set[str]) -> tuple[set[str], bool]:
        """Returns the agents that speak in these chats, and whether any project's count may have changed."""
        speakers, came_or_went = set(), False
        for count, id in enumerate(ids, 1):
            if count % _AT_A_TIME == 0:
                await asyncio.sleep(0)
            chat = self._chats.find(id)
            if chat and chat.agent:
                speakers.add(chat.agent)
            if chat and (chat.parent or not chat.project):
                continue
            row = self._views.row(chat) if chat and not chat.archived else None
            came_or_went |= row is None or id not in sent.rows["chats"]
            sent.put(update, "chats", id, row)
        return speakers, came_or_went

    def _wanted(self) -> set[str]:
        rows = self._db.all(
            f"SELECT chat FROM chats WHERE {_LISTED} AND project IS NOT NULL"
            " AND (unread OR state NOT IN ('done', 'stopped'))"
        )
        for project in self._projects.all():
            rows += self._db.all(
                f"SELECT chat FROM chats WHERE project = ? AND {_LISTED} ORDER BY updated DESC LIMIT ?",
                project.project,
                RECENT,
            )
        return {row[0] for row in rows}

    def _project_rows(self) -> dict[str, Shape]:
        sql = f"SELECT project, count(*) FROM chats INDEXED BY listed_chats WHERE {_LISTED} GROUP BY project"
        rows = self._db.all(sql)
        counts = {row[0]: row[1] for row in rows}
        return {
            each.project: ProjectRow(**dict(each), chats=counts.get(each.project, 0))
            for each in self._projects.all()
        }


class _Sent:
    """What one watcher has, so that it gets no row twice."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, int]] = {f"{kind}s": {} for kind in _KINDS}

    def put(self, update: SidebarUpdate, kind: str, id: str, row: Shape | None) -> None:
        if row is None:
            if self.rows[kind].pop(id, None) is not None:
                update.removed.append(id)
        elif self.rows[kind].get(id) != (digest := hash(row.model_dump_json())):
            self.rows[kind][id] = digest
            getattr(update, kind).append(row)

    def replace(self, update: SidebarUpdate, kind: str, rows: Mapping[str, Shape]) -> None:
        for id in dict.fromkeys([*rows, *self.rows[kind]]):
            self.put(update, kind, id, rows.get(id))


async def _next_changes(changes: Subscription) -> set[Change]:
    """Empty when there were too many to keep: then the watch starts afresh."""
    try:
        return {each for each in await changes.batch() if isinstance(each, Change)}
    except Refusal:
        return set()
