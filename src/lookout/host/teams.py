"""Wires subagents, delegation, messages between agents and their guards."""

from typing import Any

from lookout.chats.tool import Tool
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.notifications.record import Notifications
from lookout.teams import status
from lookout.teams.allowance import Allowance
from lookout.teams.asks import Asks
from lookout.teams.capacity import Capacity
from lookout.teams.controls import Controls
from lookout.teams.conversations import Conversations
from lookout.teams.courier import Courier
from lookout.teams.directing import Directing
from lookout.teams.mail import Mail
from lookout.teams.membership import Membership
from lookout.teams.news import News
from lookout.teams.operations.controlling import CapacityOperations, ControllingOperations
from lookout.teams.operations.messaging import MessagingOperations
from lookout.teams.operations.tasks import TaskOperations
from lookout.teams.operations.watching import WatchingOperations
from lookout.teams.pausing import Pausing
from lookout.teams.resuming import Resuming
from lookout.teams.retuning import Retuning
from lookout.teams.settling import Settling
from lookout.teams.standing import Standing
from lookout.teams.subagents import Subagents
from lookout.teams.telling import Telling
from lookout.teams.tools.delegate import delegate_tool
from lookout.teams.tools.sessions import sessions_tool
from lookout.teams.tools.steer import SteerTool
from lookout.teams.tools.task import TaskTool
from lookout.teams.volume import Volume


class TeamParts:
    def __init__(
        self, base: Base, parts: ChatParts, agents: AgentParts, notifications: Notifications
    ) -> None:
        db, clock, timers, events = base.db, base.clock, base.timers, base.events
        chats, log, inbox, turns, views = parts.chats, parts.log, parts.inbox, parts.turns, parts.views
        self._roster = roster = agents.roster
        self.courier = courier = Courier(chats, turns)
        self.controls = Controls(db, base.settings, events)
        self.subagents = Subagents(db, chats, log, turns, parts.tuning)
        self.allowance = Allowance(db, base.settings, events, chats, parts.questions)
        self.capacity = Capacity(db, base.settings, events, chats, turns)
        self.pausing = pausing = Pausing(db, chats, inbox, turns, parts.runner, self.controls)
        self.volume = Volume(db, base.settings, clock, base.tasks, self.controls, pausing, notifications)
        self.news = news = News(db, clock, timers, chats, log, inbox, courier, views, roster, pausing)
        self.conversations = conversations = Conversations(db, events, clock)
        self.mail = mail = Mail(
            db, events, clock, base.redactor, chats, log, inbox, turns, conversations, notifications, courier
        )
        self.settling = Settling(db, chats, inbox, turns, parts.runner, conversations, mail)
        self.asks = Asks(db, clock, timers, chats, inbox, courier, views, mail, news, pausing, notifications)
        self._telling = Telling(db, base.redactor, chats, log, roster, mail, self.asks, notifications)
        self._directing = Directing(chats, roster, mail, news, self.allowance, courier)
        self.standing = Standing(chats, roster, self.controls, conversations, mail, news, self.subagents)
        agents.rows.first += [status.obstacle, status.Told(db)]
        agents.rows.when_silent.append(status.waiting)
        self.messaging = MessagingOperations(
            base.redactor,
            chats,
            log,
            turns,
            parts.messaging,
            roster,
            mail,
            news,
            self._directing,
            self._telling,
            courier,
        )
        self.messaging.on_handed.append(lambda _: pausing.release())
        base.on_start.append(Resuming(db, clock, timers, chats, log, parts.runner, news).start)
        self._fill_seams(base, parts)
        self._add_tools(base, parts)
        self._add_operations(base, parts, agents)

    def _fill_seams(self, base: Base, parts: ChatParts) -> None:
        seams, news, asks = parts.seams, self.news, self.asks
        stirred = [self.subagents.stirred, self.standing.stirred]
        seams.sections += [self.subagents.sections, Membership(base.db, self.courier).sections]
        seams.admit += [self.pausing.admit, self.conversations.admit, self.capacity.admit]
        seams.prepare[:0] = [self.conversations.prepare, self.pausing.prepare]
        seams.around_tool.append(self.conversations.around_tool)
        seams.started[:0] = [news.started, asks.started, *stirred]  # Ahead of whatever may park the turn.
        seams.waiting += [news.waiting, asks.waiting, self.capacity.freed, *stirred]
        seams.settled += [news.settled, asks.settled, self._telling.settled, self.capacity.freed, *stirred]
        seams.stopped += [self.pausing.stopped, news.review, asks.stopped]
        seams.describe.append(self.standing.describe)
        parts.chats.on_delete += [news.deleted, asks.gone]
        parts.removal.stopped.append(asks.gone)
        parts.questions.on_answered.append(
            lambda id: parts.chats.changed(parts.chats.root(parts.chats.get(id)).chat)
        )
        parts.messaging.routes.append(self._directing.route)
        parts.starting.steps.append(self._directing.start)
        parts.tuning.steps.append(Retuning(parts.chats, seams, self.allowance, news).step)
        self.mail.on_asked.append(asks.asked)
        self.mail.on_sent.append(self.volume.sent)

    def _add_tools(self, base: Base, parts: ChatParts) -> None:
        chats, log, views, allowance = parts.chats, parts.log, parts.views, self.allowance
        task = TaskTool(
            base.db, base.events, chats, log, parts.runner, views, self.subagents, self.news, allowance
        )
        steer = SteerTool(base.router, chats, self.courier, self._directing, allowance)
        leading: list[Tool[Any]] = [
            delegate_tool(
                base.router,
                base.redactor,
                base.home,
                base.projects,
                self._roster,
                parts.questions,
                allowance,
                self._directing,
                self.courier,
            ),
            sessions_tool(base.router, chats, self.courier, log, views),
        ]
        parts.seams.tools += [
            lambda chat: [] if chat.parent else [task.tool],
            lambda chat: leading if chat.agent and not chat.parent else [],
            lambda chat: [steer.for_chat(chat)],
        ]

    def _add_operations(self, base: Base, parts: ChatParts, agents: AgentParts) -> None:
        chats, roster, mail = parts.chats, self._roster, self.mail
        controlling = ControllingOperations(
            base.db, roster, self.controls, self.allowance, self.pausing, self.volume
        )
        agents.operations.guards.append(controlling.guard_profile)
        base.table.add(
            controlling,
            CapacityOperations(base.machine, base.projects, roster, chats, self.capacity),
            TaskOperations(chats, parts.log, parts.runner, parts.views, roster),
            self.messaging,
            WatchingOperations(
                base.db,
                base.clock,
                chats,
                self.settling,
                self.conversations,
                mail,
                self.asks,
            ),
        )
