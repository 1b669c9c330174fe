"""Wires connectors into chats."""

from lookout.connectors.activity import Activity
from lookout.connectors.calling import Calling
from lookout.connectors.connection import Dialer
from lookout.connectors.directory import Directory
from lookout.connectors.editing import Editing
from lookout.connectors.keys import Keys
from lookout.connectors.listings import Listings
from lookout.connectors.offering import Offering
from lookout.connectors.operations.adding import AddingOperations
from lookout.connectors.operations.inputs import Lookup
from lookout.connectors.operations.managing import ManagingOperations
from lookout.connectors.operations.reading import ReadingOperations
from lookout.connectors.pool import Pool
from lookout.connectors.records import Records
from lookout.connectors.seams import ConnectorSeams
from lookout.connectors.sites import Sites
from lookout.connectors.testing import Testing
from lookout.connectors.views import Views
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.doctor import Doctor
from lookout.sandbox.sandboxes import Sandboxes
from lookout.secrets.keeping import Secrets


class ConnectorParts:
    def __init__(
        self, base: Base, parts: ChatParts, agents: AgentParts, sandboxes: Sandboxes, doctor: Doctor
    ) -> None:
        db, events, clock, redactor, projects = base.db, base.events, base.clock, base.redactor, base.projects
        chats, roster = parts.chats, agents.roster
        self.seams = seams = ConnectorSeams()
        self.records = records = Records(db, events)
        self.keys = keys = Keys(db, events, base.vault, Secrets(db, events, base.vault))
        self.directory = directory = Directory(
            projects, roster, chats, records, keys, seams, sandboxes.network_of
        )
        listings, sites = Listings(db, events), Sites(projects, roster, chats, sandboxes.network_of)
        dialer = Dialer(base.environment, base.processes, redactor, seams)
        self.pool = pool = Pool(db, clock, base.timers, base.tasks, redactor, keys, listings, dialer)
        self.editing = editing = Editing(projects.approvals, seams, records, keys, listings, directory, pool)
        self.views = views = Views(records, keys, listings, directory, sites, pool, editing)
        self.testing = Testing(projects, roster, keys, directory, sites, pool, views)
        self.lookup = lookup = Lookup(db, projects, roster, chats, directory)
        activity = Activity(db, events, clock, base.timers, redactor, chats, parts.log)
        calling = Calling(redactor, chats, seams, directory, sites, pool, activity)
        offering = Offering(clock, directory, sites, listings, pool, calling)

        parts.seams.prepare.append(offering.prepare)
        parts.seams.tools.append(offering.tools)
        parts.seams.sections.append(offering.sections)
        parts.seams.around_tool.insert(0, calling.around_tool)
        # Before its processes are ended, which would look like a crash.
        parts.seams.stopping.insert(0, pool.stopping)
        sandboxes.readable.append(directory.plugin_folders)
        projects.on_deleted.append(editing.forget_project)
        roster.on_deleted.append(editing.forget_agent)
        agents.activity.words["FindTools"] = "Looking for a tool"
        doctor.checks["Connectors"] = self.testing.findings
        base.on_start.append(activity.recover)
        base.table.add(
            ReadingOperations(lookup, views, self.testing, activity),
            AddingOperations(lookup, keys, editing, views),
            ManagingOperations(chats, lookup, records, keys, directory, pool, editing, views),
        )
