"""The watch behind the sidebar: its rows as they stand, a screenful first, then each row that changes."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from itertools import zip_longest

from pydantic import Field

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
from lookout.system.plain import parser
from lookout.system.shapes import Shape

RECENT = 30
"""How many of each project's chats are sent, beside those that are unread or not at rest."""
_GATHER = 0.05
"""Seconds after an update in which further changes gather into one."""
SCREENFUL = 25
"""How many agents, and how many chats, the first update has."""
_PAGE = 100
_AT_A_TIME = 10
"""Rows that are read before other work gets a turn."""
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

    reset: bool = Field(False, description="The state starts afresh here: forget every earlier row.")
    more: bool = Field(
        False,
        description="The next update goes on with the state that `reset` began. The first has every project and"
        " section, and the agents and chats that a sidebar shows first.",
    )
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
                async for page in self._pages(sent):
                    yield page
                while batch := await _next_changes(changes):
                    update = await self._update(sent, batch)
                    if any(vars(update).values()):
                        yield update
                    await asyncio.sleep(_GATHER)

    async def _pages(self, sent: "_Sent") -> AsyncIterator[SidebarUpdate]:
        agents, chats = self._agents_in_order(), self._wanted()
        update, start, end = SidebarUpdate(reset=True), 0, SCREENFUL
        sent.replace(update, "projects", self._project_rows())
        sent.replace(update, "sections", self._section_rows())
        while True:
            await self._add_agents(sent, update, agents[start:end])
            await self._add_chats(sent, update, chats[start:end])
            update.more = end < max(len(agents), len(chats))
            yield update
            if not update.more:
                return
            update, start, end = SidebarUpdate(), end, end + _PAGE

    async def _update(self, sent: "_Sent", changes: set[Change]) -> SidebarUpdate:
        update = SidebarUpdate(changed=sorted({each.kind for each in changes} - set(_KINDS)))
        agents, chats, projects, sections = ({c.id for c in changes if c.kind == kind} for kind in _KINDS)
        before = set(sent.rows["chats"])
        speakers, came_or_went = await self._add_chats(sent, update, chats)
        if projects or came_or_went:
            await self._add_chats(sent, update, set(self._wanted()) - before - chats)
            sent.replace(update, "projects", self._project_rows())
        if sections:
            sent.replace(update, "sections", self._section_rows())
        if projects:
            agents |= {row[0] for row in self._db.all("SELECT agent FROM agents WHERE projects != '[]'")}
        await self._add_agents(sent, update, agents | speakers)
        return update

    async def _add_agents(self, sent: "_Sent", update: SidebarUpdate, ids: Iterable[str]) -> None:
        async for id in _unhurried(ids):
            agent = self._roster.find(id)
            sent.put(update, "agents", id, self._rows.row(agent) if agent else None)

    async def _add_chats(
        self, sent: "_Sent", update: SidebarUpdate, ids: Iterable[str]
    ) -> tuple[set[str], bool]:
        """Returns the agents that speak in these chats, and whether any project's count may have changed."""
        speakers, came_or_went = set(), False
        async for id in _unhurried(ids):
            chat = self._chats.find(id)
            if chat and chat.agent:
                speakers.add(chat.agent)
            if chat and (chat.parent or not chat.project):
                continue
            row = self._views.row(chat) if chat and not chat.archived else None
            came_or_went |= row is None or id not in sent.rows["chats"]
            sent.put(update, "chats", id, row)
        return speakers, came_or_went

    def _agents_in_order(self) -> list[str]:
        """From the top of a sidebar down."""
        rows = self._db.all(
            "SELECT agent FROM agents LEFT JOIN sections USING (section)"
            " ORDER BY archived, NOT pinned, sections.position, agents.position"
        )
        return [row[0] for row in rows]

    def _wanted(self) -> list[str]:
        """The chats that are unread or not at rest, then each project's latest, then each one's second, and so on."""
        restless = self._db.all(
            f"SELECT chat FROM chats INDEXED BY restless_chats WHERE {_LISTED} AND project IS NOT NULL"
            " AND (unread OR state NOT IN ('done', 'stopped')) ORDER BY state IN ('done', 'stopped'), updated DESC"
        )
        sql = f"SELECT chat FROM chats WHERE project = ? AND {_LISTED} ORDER BY updated DESC LIMIT ?"
        ranks = zip_longest(*(self._db.all(sql, each.project, RECENT) for each in self._projects.all()))
        return list(dict.fromkeys(row[0] for rows in (restless, *ranks) for row in rows if row))

    def _section_rows(self) -> dict[str, Shape]:
        return {each.section: each for each in self._roster.sections.all()}

    def _project_rows(self) -> dict[str, Shape]:
        sql = f"SELECT count(*) FROM chats INDEXED BY listed_chats WHERE project = ? AND {_LISTED}"
        return {
            each.project: ProjectRow(**dict(each), chats=self._db.value(sql, each.project))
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


async def _unhurried(ids: Iterable[str]) -> AsyncIterator[str]:
    for count, id in enumerate(ids, 1):
        yield id
        if count % _AT_A_TIME == 0:
            await asyncio.sleep(0)


async def _next_changes(changes: Subscription) -> set[Change]:
    """Empty when there were too many to keep: then the watch starts afresh."""
    try:
        return {each for each in await changes.batch() if isinstance(each, Change)}
    except Refusal:
        return set()
