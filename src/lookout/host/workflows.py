"""Wires workflows."""

from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.teams import TeamParts
from lookout.notifications.record import Notifications
from lookout.workflows.engine import Engine
from lookout.workflows.hosting import Hosting
from lookout.workflows.news import News
from lookout.workflows.operations import RunOperations, WorkflowOperations
from lookout.workflows.records import Runs
from lookout.workflows.scheduling import Scheduling
from lookout.workflows.tool import WorkflowTool
from lookout.workflows.views import Progress


def wire_workflows(
    base: Base, parts: ChatParts, agents: AgentParts, teams: TeamParts, notifications: Notifications
) -> None:
    db, events, clock, projects, chats, seams = (
        base.db,
        base.events,
        base.clock,
        base.projects,
        parts.chats,
        parts.seams,
    )
    runs = Runs(db, events)
    news = News(chats, parts.log, parts.inbox, parts.turns, notifications, runs)
    engine = Engine(db, clock, base.tasks, chats, parts.views, teams.subagents, runs, news)
    scheduling = Scheduling(db, events, clock, base.timers, projects, chats, runs, news, engine)
    hosting, progress = Hosting(chats, parts.tuning), Progress(chats, runs)

    seams.tools.append(WorkflowTool(base.router, projects, chats, agents.roster).tools)
    seams.waiting.append(engine.stirred)
    seams.settled.append(engine.settled)
    seams.stopping.append(engine.stopping)
    seams.stopped.append(engine.stopped)
    seams.describe.append(engine.describe)
    base.on_start.append(engine.recover)
    base.table.add(
        WorkflowOperations(
            base.settings,
            clock,
            base.redactor,
            projects,
            parts.turns,
            parts.tuning,
            runs,
            hosting,
            engine,
            scheduling,
            progress,
        ),
        RunOperations(events, chats, parts.runner, runs, engine, progress),
    )
