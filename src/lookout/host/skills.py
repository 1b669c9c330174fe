"""Wires skills and plugins."""

from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.connectors import ConnectorParts
from lookout.plugins.copies import Copies
from lookout.plugins.operations import PluginOperations
from lookout.plugins.records import Plugins
from lookout.skills.harnesses import Harnesses
from lookout.skills.library import Library
from lookout.skills.offering import Offering
from lookout.skills.operations import SkillOperations
from lookout.skills.switches import Switches
from lookout.skills.tool import SkillTool


class SkillParts:
    def __init__(self, base: Base, parts: ChatParts, agents: AgentParts) -> None:
        seams, chats, roster = parts.seams, parts.chats, agents.roster
        harnesses = Harnesses(base.environ)
        self.switches = switches = Switches(base.db, base.settings, base.events)
        self.library = library = Library(base.home, base.projects, chats, roster, harnesses, switches)
        self.offering = offering = Offering(base.home, base.redactor, roster, library, harnesses, switches)
        tools = [SkillTool(base.home, base.redactor, chats, library).tool]
        seams.tools.append(lambda _: tools)
        seams.prepare.append(offering.prepare)
        seams.sections.append(offering.sections)
        seams.with_message.append(offering.with_message)
        seams.waiting.append(offering.forget)
        seams.settled.append(offering.forget)
        base.projects.on_deleted.append(switches.forget_project)
        agents.activity.words["Skill"] = "Reading a skill"
        base.table.add(SkillOperations(base.events, base.projects, chats, roster, library, switches))


def wire_plugins(base: Base, skills: SkillParts, connectors: ConnectorParts) -> Plugins:
    copies = Copies(base.home / "plugins")
    plugins = Plugins(base.db, base.events, copies)

    def renew_connectors(prefix: str, kept: set[str]) -> None:
        for key in set(connectors.records.keys_under(prefix)) - kept:
            connectors.editing.forget(key)
        for key in kept:
            connectors.pool.reset(key)

    plugins.on_files_changed.append(renew_connectors)
    skills.library.sources.append(plugins.shelves)
    connectors.seams.sources.append(plugins.connectors)
    base.on_start.append(copies.recover)
    base.table.add(PluginOperations(plugins, copies))
    return plugins
