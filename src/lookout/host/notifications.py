"""Wires notifications."""

from typing import NamedTuple

from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.notifications.channels import Channels
from lookout.notifications.desktop import CHOICE, Desktop
from lookout.notifications.occasions import Occasions
from lookout.notifications.operations import ChannelOperations
from lookout.notifications.outbox import Outbox
from lookout.notifications.record import Notifications


class NotificationParts(NamedTuple):
    record: Notifications
    outbox: Outbox
    channels: Channels


def wire_notifications(base: Base, parts: ChatParts) -> NotificationParts:
    notifications = Notifications(
        base.db, base.events, base.clock, base.timers, base.redactor, parts.chats, parts.log
    )
    occasions = Occasions(base.db, parts.chats, parts.log, parts.questions, notifications)
    parts.seams.waiting.append(occasions.waiting)
    parts.seams.settled.append(occasions.settled)
    parts.questions.on_answered.append(occasions.answered)
    desktop = Desktop(base.environ.get(CHOICE), base.environment, base.processes, base.tasks)
    channels = Channels(base.db, base.events, base.settings, base.router, base.vault, desktop)
    outbox = Outbox(base.db, base.clock, base.timers, base.tasks, parts.chats, notifications, channels)
    notifications.on_sent.append(outbox.sent)
    notifications.on_withdrawn.append(outbox.withdrawn)
    base.on_close.append(channels.close)
    base.table.add(notifications, ChannelOperations(base.vault, channels))
    return NotificationParts(notifications, outbox, channels)
