"""What a routine's own chat says goes to the agent's chat: shown there at once, read at its next turn."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry, ReplyEntry
from lookout.chats.inbox import Inbox
from lookout.chats.log import Log
from lookout.chats.records import Chat, Turn
from lookout.chats.turns import Turns
from lookout.routines import briefing
from lookout.routines.records import Routine
from lookout.routines.venues import Venues
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.system.text import head_and_tail, image_type

MOST_UNREAD = 10
"""Of one routine's reports and failures, how many wait for the model. The chat shows them all."""
LONGEST_TOLD = 8000
MOST_IMAGES, LARGEST_IMAGE = 6, 5 * 1024 * 1024
_IMAGE = re.compile(r"!\[[^\]\n]{0,500}\]\(\s*(?:<([^>\n]{1,1000})>|([^)\s]{1,1000}))")


class Reports:
    def __init__(
        self, redactor: Redactor, chats: Chats, log: Log, inbox: Inbox, turns: Turns, venues: Venues
    ) -> None:
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._inbox = inbox
        self._turns = turns
        self._venues = venues

    def said(self, turn: Turn) -> str | None:
        """A turn's last word. A line that came with a call was written on the way, and is none."""
        last = self._log.last(turn.chat, ReplyEntry)
        return (last.text.strip() or None) if last and last.turn == turn.number and not last.calls else None

    def settled(self, chat: Chat, turn: Turn) -> None:
        """What the agent answers a person there, they have in front of them."""
        routine = self._venues.routine_of(chat)
        if not routine or turn.state != "done" or turn.sender.is_person or not (report := self.said(turn)):
            return
        home = self._venues.home(routine)
        data = routine.tag | {"chat": chat.chat, "report": report, "images": self._images(chat, home, report)}
        self._show(home, NoticeEntry(topic=briefing.REPORT, title=f"Routine {routine.name}", data=data))
        self._log.mark(home.chat, self._log.labels(chat.chat), read=False)
        when = routine.timetable.say(turn.ended or turn.started)
        notice = NoticeEntry(
            topic=briefing.HEARD,
            title=f"Read a report of {routine.name}",
            text=f'On {when}, your routine "{routine.name}" reported from its own chat, and the user was shown '
            f"it here:\n{head_and_tail(report, LONGEST_TOLD)}",
            data=routine.tag,
            labels=sorted(self._log.labels(chat.chat)),
        )
        self._tell(routine, home, notice)

    def failed(self, routine: Routine, chat: Chat, reason: str, notice: NoticeEntry) -> None:
        home = self._venues.home(routine)
        if chat.chat != home.chat and not routine.failing:
            data = routine.tag | {"chat": chat.chat, "reason": reason}
            self._show(
                home, NoticeEntry(topic=briefing.FAILED, title=f"Routine {routine.name} failed", data=data)
            )
        self._tell(routine, home, notice)

    def _show(self, home: Chat, row: NoticeEntry) -> None:
        self._log.append(home.chat, home.turn, row)

    def _tell(self, routine: Routine, home: Chat, notice: NoticeEntry) -> None:
        """A frequent routine beside an idle agent must not fill its next request."""
        unread = [
            each
            for each in self._inbox.waiting(home.chat)
            if each.notice and each.notice.topic == briefing.HEARD and each.notice.data == routine.tag
        ]
        for envelope in unread[: 1 - MOST_UNREAD]:
            self._inbox.remove(envelope)
        if len(unread) >= MOST_UNREAD:
            notice.text = f"(Only its latest {MOST_UNREAD} are given here.) {notice.text}"
        self._turns.tell(home, notice)

    def _images(self, chat: Chat, home: Chat, report: str) -> Json:
        """Copies of the pictures that a report shows, since the next run will draw over the files."""
        folder, kept = self._chats.folder_of(chat).resolve(), {}
        sources = dict.fromkeys(match[1] or match[2] for match in _IMAGE.finditer(report))
        for source in list(sources)[:MOST_IMAGES]:
            with suppress(OSError, ValueError, RuntimeError):
                path = (folder / unquote(source.removeprefix("file://"))).resolve()
                if path.is_relative_to(folder) and path.is_file() and path.stat().st_size <= LARGEST_IMAGE:
                    data = path.read_bytes()
                    if media_type := _media_type(path, data):
                        if media_type == "image/svg+xml":
                            data, _ = self._redactor.scan(data, final=True)
                        kept[source] = self._log.keep(home.chat, path.name, media_type, data).model_dump()
        return kept


def _media_type(path: Path, data: bytes) -> str | None:
    return "image/svg+xml" if path.suffix.lower() == ".svg" and b"<svg" in data[:4096] else image_type(data)
