"""Which skills are off. A switch goes by name: yours holds in every project, a project's or an agent's there."""

from lookout.skills.shelves import Source
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings

_HARNESSES = "skills_from_harnesses"


class Switches:
    def __init__(self, db: Database, settings: Settings, events: Events) -> None:
        self._db = db
        self._settings = settings
        self._events = events

    def off(self, project: str | None = None, agent: str | None = None) -> set[tuple[Source, str]]:
        """As the `everywhere`, `project` or `agent` switch, and the skill's name."""
        rows = self._db.all(
            "SELECT 'everywhere', name FROM skills_off "
            "UNION ALL SELECT 'project', name FROM project_skills_off WHERE project = ? "
            "UNION ALL SELECT 'agent', name FROM agent_skills_off WHERE agent = ?",
            project,
            agent,
        )
        return {(source, name) for source, name in rows}

    def set(self, name: str, on: bool, *, project: str | None = None, agent: str | None = None) -> None:
        owner = {"project": project} if project else {"agent": agent} if agent else {}
        table, row = "_".join([*owner, "skills_off"]), {**owner, "name": name}
        if on:
            where = " AND ".join(f"{column} = ?" for column in row)
            self._db.run(f"DELETE FROM {table} WHERE {where}", *row.values())
        else:
            self._db.insert(table, row, replace=True)
        self._events.changed("skills")

    @property
    def harnesses(self) -> bool:
        return bool(self._settings.get(_HARNESSES, True))

    def set_harnesses(self, on: bool) -> None:
        self._settings.set(_HARNESSES, on)
        self._events.changed("skills")

    def forget_project(self, project: str) -> None:
        self._db.run("DELETE FROM project_skills_off WHERE project = ?", project)
