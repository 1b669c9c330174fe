"""Wires what this machine takes on, and its reach to the others."""

from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.doctor import Doctor
from lookout.machines import sections, zones
from lookout.machines.cards import OwnCard
from lookout.machines.crossing import Crossing
from lookout.machines.directory import Directory
from lookout.machines.drain import Drain
from lookout.machines.following import Following
from lookout.machines.gathering import Gathering
from lookout.machines.hosting import Hosting
from lookout.machines.listening import Listening, persistently
from lookout.machines.names import Clashes, Names
from lookout.machines.neighbours import AgentsElsewhere
from lookout.machines.operations import MachineOperations
from lookout.machines.picks import Picks
from lookout.machines.publishing import Publishing
from lookout.machines.reach import Reach
from lookout.machines.repositories import RepositoryOperations
from lookout.machines.sidebar import MergedSidebar
from lookout.machines.whereabouts import Whereabouts
from lookout.notifications.record import Notifications
from lookout.system.desktop import opener
from lookout.teams.capacity import Capacity


class MachineParts:
    def __init__(
        self,
        base: Base,
        parts: ChatParts,
        agents: AgentParts,
        capacity: Capacity,
        notifications: Notifications,
        doctor: Doctor,
    ) -> None:
        self.drain = Drain(base.settings, base.events, base.machine)
        self.hosting = Hosting(base.db, base.settings, base.events, base.machine, parts.chats)
        self.card = OwnCard(base.db, base.home, capacity, self.drain, self.hosting)
        parts.starting.steps[:0] = [self.drain.starting, self.hosting.starting]
        parts.seams.describe.append(lambda chat: {"machine": base.machine.name})
        agents.roster.check_room = self.hosting.check_room
        base.link.on_joined.append(self.hosting.joined)
        doctor.checks |= {"New chats": self.drain.check, "Agents": self.hosting.check}
        doctor.takes_new_chats = lambda: not (self.drain.by or self.hosting.only)

        self.directory = Directory(base.db, base.events, base.machine, base.link)
        base.link.on_changed.append(self.directory.members_changed)
        self.directory.load()
        self._wire_reach(base, parts)
        self._wire_sharing(base, agents)
        self._wire_names(base, parts, agents, notifications)
        picks = Picks(base.settings)
        self.directory.on_left.append(picks.forget)
        base.table.add(
            MachineOperations(
                base.machine, self.directory, self.reach, self.card, capacity, self.drain, self.hosting, picks
            ),
            RepositoryOperations(base.router, base.projects),
        )

    def _wire_reach(self, base: Base, parts: ChatParts) -> None:
        directory = self.directory
        self.whereabouts = Whereabouts(base.db, base.link, directory)
        crossing = Crossing(base.table, base.tasks, base.machine, base.link, parts.log)
        following = Following(base.table, base.events, directory, self.whereabouts, crossing)
        base.router.way = self.reach = Reach(base.router, directory, self.whereabouts, crossing, following)
        self.reach.merged_watches["watch_sidebar"] = MergedSidebar(base.router, directory, self.card).watch
        Gathering(base.router, directory, self.reach)

    def _wire_sharing(self, base: Base, agents: AgentParts) -> None:
        directory = self.directory
        shared = sections.SharedSections(
            base.db, base.settings, base.events, base.clock, directory, agents.roster
        )
        zone = zones.SharedZone(
            base.settings, base.events, base.clock, directory, lambda: bool(opener(base.environ))
        )
        directory.on_changed += [shared.merge, zone.merge]
        self.reach.wrappers |= dict.fromkeys(("create_agent", "configure_agent"), shared.by_name)
        publishing = Publishing(base.router, base.link, self.card)
        publishing.subjects |= {sections.SUBJECT: shared.known, zones.SUBJECT: zone.known}
        listening = Listening(base.machine, base.link, directory, publishing.run)
        base.link.while_connected.append(persistently(listening.run))

    def _wire_names(
        self, base: Base, parts: ChatParts, agents: AgentParts, notifications: Notifications
    ) -> None:
        roster = agents.roster
        self.names = Names(base.machine, base.link, self.directory, roster)
        roster.neighbours = self.neighbours = AgentsElsewhere(self.directory, self.names)
        clashes = Clashes(
            base.db, base.events, self.directory, self.names, roster, parts.chats, parts.turns, notifications
        )
        base.link.while_connected.append(persistently(clashes.settle))
