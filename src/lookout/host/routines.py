"""Wires routines and their webhooks."""

from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.teams import TeamParts
from lookout.host.usage import UsageParts
from lookout.notifications.record import Notifications
from lookout.routines.backlog import Backlog
from lookout.routines.book import Book
from lookout.routines.checking import Checking
from lookout.routines.checks import Checks
from lookout.routines.editing import Editing
from lookout.routines.endings import Endings
from lookout.routines.firing import Firing
from lookout.routines.history import History
from lookout.routines.operations import RoutineOperations
from lookout.routines.reports import Reports
from lookout.routines.tools import RoutineTools
from lookout.routines.venues import Venues
from lookout.routines.views import RoutineViews
from lookout.routines.webhooks import Secrets, Webhooks


class RoutineParts:
    def __init__(
        self,
        base: Base,
        parts: ChatParts,
        agents: AgentParts,
        teams: TeamParts,
        usage: UsageParts,
        notifications: Notifications,
    ) -> None:
        db, clock, timers, redactor = base.db, base.clock, base.timers, base.redactor
        chats, log, inbox, turns, roster = parts.chats, parts.log, parts.inbox, parts.turns, agents.roster
        book, history, backlog = Book(db, base.events, timers), History(db, base.events, clock), Backlog(db)
        venues = Venues(chats, roster, book, teams.controls.is_paused, usage.holding.reached)
        checks, secrets = Checks(clock, timers, redactor, parts.shell), Secrets(clock, base.vault, book)
        checking = Checking(db, base.tasks, notifications, book, history, backlog, venues, checks)
        firing = Firing(clock, timers, log, inbox, turns, book, history, backlog, venues, checking)
        reports = Reports(redactor, chats, log, inbox, turns, venues)
        endings = Endings(clock, chats, log, notifications, book, history, backlog, firing, reports)
        editing = Editing(
            base.settings,
            clock,
            redactor,
            chats,
            book,
            history,
            venues,
            secrets,
            firing,
            teams.controls.is_locked,
        )
        views = RoutineViews(base.settings, clock, chats, book, history, backlog, venues)
        self.book, self.secrets = book, secrets
        self.venues, self.firing = venues, firing
        self.webhooks = Webhooks(db, clock, redactor, book, backlog, venues, secrets, firing)

        parts.seams.tools.append(RoutineTools(base.router, book).tools)
        parts.seams.started.insert(0, firing.started)  # Ahead of whatever may park the turn.
        parts.seams.settled += [reports.settled, endings.settled, firing.settled]
        parts.seams.stopping.append(firing.stopping)
        chats.on_delete.append(venues.deleted)
        base.on_start.append(firing.recover)
        base.table.add(
            RoutineOperations(
                clock, chats, log, roster, book, venues, checks, secrets, firing, editing, views
            )
        )
