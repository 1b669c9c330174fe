"""Operations on sections."""

from pydantic import Field

from lookout.agents.names import LONGEST_NAME
from lookout.agents.roster import Roster
from lookout.agents.sections import AgentSection
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Done, Input, operation
from lookout.system.shapes import Shape


class CreateSection(Input):
    name: str = Field(description=f"At most {LONGEST_NAME} characters.")


class OneSection(Input):
    section: str = Field(description="The section's name or id.")


class ConfigureSection(OneSection):
    name: str | None = None
    before: str | None = Field(
        None, description="Move it in front of this section; null moves it to the end."
    )


class SectionList(Shape):
    sections: list[AgentSection]


class SectionOperations:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._sections = roster.sections

    @operation(ANYONE, reads=True)
    def sections(self, caller: Caller, given: Input) -> SectionList:
        """The sections that agents are filed in, in order."""
        return SectionList(sections=self._sections.all())

    @operation(YOU_AND_APPS)
    def create_section(self, caller: Caller, given: CreateSection) -> AgentSection:
        """Add an empty section, after the others."""
        return self._sections.add(given.name)

    @operation(YOU_AND_APPS)
    def configure_section(self, caller: Caller, given: ConfigureSection) -> AgentSection:
        """Rename a section, or move it."""
        section = self._sections.get(given.section)
        if given.name is not None:
            self._sections.rename(section, given.name)
        if given.named("before"):
            self._sections.move(section, self._sections.get(given.before) if given.before else None)
        return self._sections.get(section.section)

    @operation(YOU_AND_APPS)
    def delete_section(self, caller: Caller, given: OneSection) -> Done:
        """Remove a section. Its agents stay, in no section."""
        section = self._sections.get(given.section)
        for agent in self._roster.all():
            if agent.section == section.section:
                self._roster.change(agent, section=None)
        self._sections.delete(section)
        return Done()
