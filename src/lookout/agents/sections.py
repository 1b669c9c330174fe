"""Sections: the named groups that agents are filed in."""

from pydantic import Field

from lookout.agents.names import LONGEST_NAME, key_of, one_line
from lookout.agents.ordering import placed
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape, Time


class AgentSection(Shape):
    section: str
    name: str
    position: int = Field(description="Sections are shown in this order.")
    created: Time


class Sections:
    def __init__(self, db: Database, events: Events, clock: Clock) -> None:
        self._db = db
        self._events = events
        self._clock = clock

    def all(self) -> list[AgentSection]:
        return [AgentSection(**row) for row in self._db.all("SELECT * FROM sections ORDER BY position")]

    def find(self, named: str) -> AgentSection | None:
        """By id, or by name in any case."""
        return next((each for each in self.all() if key_of(named) in (each.section, key_of(each.name))), None)

    def get(self, named: str) -> AgentSection:
        if section := self.find(named):
            return section
        raise Refusal(
            "unknown_section", f"There is no section called {named[:100]!r}.", "`sections` lists them."
        )

    def add(self, name: str) -> AgentSection:
        position = self._db.value("SELECT coalesce(max(position) + 1, 0) FROM sections")
        section = AgentSection(
            section=new_id(), name=self._checked(name, None), position=position, created=self._clock.now()
        )
        self._db.insert("sections", dict(section))
        self._events.changed("section", section.section)
        return section

    def rename(self, section: AgentSection, name: str) -> None:
        self._db.update("sections", {"section": section.section}, {"name": self._checked(name, section)})
        self._events.changed("section", section.section)

    def move(self, section: AgentSection, before: AgentSection | None) -> None:
        ids = [each.section for each in self.all()]
        for position, id in enumerate(placed(ids, section.section, before.section if before else None)):
            self._db.update("sections", {"section": id}, {"position": position})
            self._events.changed("section", id)

    def delete(self, section: AgentSection) -> None:
        self._db.run("DELETE FROM sections WHERE section = ?", section.section)
        self._events.changed("section", section.section)

    def _checked(self, name: str, of: AgentSection | None) -> str:
        if not (name := one_line(name, "name", LONGEST_NAME)):
            raise Refusal("invalid_name", "A section's name can't be empty.", "Give it a name.")
        if self.find(name) not in (None, of):
            raise Refusal("name_taken", f"There is already a section called {name}.", "Pick another name.")
        return name
