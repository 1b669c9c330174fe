"""Wires notifications."""

from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.notifications.occasions import Occasions
from lookout.notifications.record import Notifications


def wire_notifications(base: Base, parts: ChatParts) -> Notifications:
    notifications = Notifications(
        base.db, base.events, base.clock, base.timers, base.redactor, parts.chats, parts.log
    )
    occasions = Occasions(base.db, parts.chats, parts.log, parts.questions, notifications)
    parts.seams.waiting.append(occasions.waiting)
    parts.seams.settled.append(occasions.settled)
    parts.questions.on_answered.append(occasions.answered)
    base.table.add(notifications)
    return notifications
