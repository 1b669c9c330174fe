"""Every machine has every section, so that an agent can be filed anywhere from any window.

Each machine publishes what it knows of each section, with when that last changed, and the latest change wins. So
changes made apart, with a machine or the plane down, end the same everywhere. Of two sections that share a name,
the older takes the other's agents.
"""

from lookout.agents.names import key_of
from lookout.agents.roster import Roster
from lookout.machines.directory import Directory
from lookout.machines.reach import Proceed
from lookout.operations.caller import Caller
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.clock import Clock
from lookout.system.shapes import Json

SUBJECT = "sections"
_SETTING = "shared_sections"


class SharedSections:
    """What it knows is, by id, `{at, row}`. `row` is null for one that is gone, and `into` names its heir."""

    def __init__(
        self,
        db: Database,
        settings: Settings,
        events: Events,
        clock: Clock,
        directory: Directory,
        roster: Roster,
    ) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self._clock = clock
        self._directory = directory
        self._roster = roster
        self._merged: dict[str, Json] = {}

    def known(self) -> Json:
        """With this machine's own changes stamped."""
        known: Json = self._settings.get(_SETTING, {})
        rows = {each.section: dict(each) for each in self._roster.sections.all()}
        changed = [id for id in {*known, *rows} if rows.get(id) != known.get(id, {}).get("row")]
        for id in changed:
            at = max(self._clock.now(), known.get(id, {}).get("at", 0) + 0.001)
            known[id] = {"at": at, "row": rows.get(id)}
        if changed:
            self._settings.set(_SETTING, known)
        return known

    async def by_name(self, caller: Caller, payload: Json, proceed: Proceed) -> Json:
        """Another machine may not have heard of a new section yet. Given its name, it makes one that is merged."""
        named = payload.get("section")
        found = self._roster.sections.find(named) if isinstance(named, str) else None
        return await proceed(
            payload | {"section": found.name} if found and found.section == named else payload
        )

    def merge(self) -> None:
        if (heard := self._directory.about(SUBJECT)) == self._merged:
            return
        mine = self.known()
        known = dict(mine)
        for theirs in heard.values():
            for id, entry in theirs.items():
                known[id] = max(known.get(id, entry), entry, key=lambda each: (each["at"], repr(each)))
        _join_namesakes(known)
        if known != mine:
            self._keep(known)
        self._merged = dict(heard)

    def _keep(self, known: Json) -> None:
        with self._db.transaction():
            self._settings.set(_SETTING, known)
            self._db.run("DELETE FROM sections")
            for entry in known.values():
                if entry["row"]:
                    self._db.insert("sections", entry["row"])
            for agent in self._roster.all():
                if (heir := _heir(known, agent.section)) != agent.section:
                    self._roster.change(agent, section=heir)
            self._events.changed("section")


def _join_namesakes(known: Json) -> None:
    first: dict[str, str] = {}
    rows = [entry["row"] for entry in known.values() if entry["row"]]
    for row in sorted(rows, key=lambda row: (row["created"], row["section"])):
        if (older := first.setdefault(key_of(row["name"]), row["section"])) != (id := row["section"]):
            known[id] = {"at": known[id]["at"] + 0.001, "row": None, "into": older}


def _heir(known: Json, section: str | None) -> str | None:
    """An heir is always older, so this ends."""
    while section in known and not known[section]["row"]:
        section = known[section].get("into")
    return section
