"""A restart is no news, unless a chat that it cut off is still not going two minutes later."""

from lookout.chats.directory import Chats
from lookout.chats.entries import PauseEntry, ReplyEntry
from lookout.chats.log import Log
from lookout.chats.runner import Runner
from lookout.store.database import Database
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.teams.news import News

PATIENCE = 120
_TIMER = "not resumed"
_CUT_OFF = (
    "SELECT chat FROM turns INDEXED BY open_turns CROSS JOIN awaited USING (chat)"
    " WHERE ended IS NULL AND state = 'running' AND owed AND how = 'chat'"
)


class Resuming:
    def __init__(
        self, db: Database, clock: Clock, timers: Timers, chats: Chats, log: Log, runner: Runner, news: News
    ) -> None:
        self._db = db
        self._clock = clock
        self._timers = timers
        self._chats = chats
        self._log = log
        self._runner = runner
        self._news = news
        self._back = clock.now()
        timers.on(_TIMER, self._look)

    def start(self) -> None:
        with self._db.transaction():
            for (chat,) in self._db.all(_CUT_OFF):
                self._look_later(chat)

    def _look_later(self, id: str) -> None:
        self._timers.set(_TIMER, id, self._clock.now() + PATIENCE, chat=id)

    def _look(self, id: str) -> None:
        """A turn that ended or asked something meanwhile has brought its own news."""
        turn, reply = self._chats.open_turn(id), self._log.last(id, ReplyEntry)
        if (
            not turn
            or turn.started > self._back
            or turn.state == "question"
            or (reply and reply.at > self._back)
        ):
            return
        if self._first_request_is_out(id):
            self._look_later(id)
        else:
            self._news.not_resumed(self._chats.get(id), turn.problem)

    def _first_request_is_out(self, id: str) -> bool:
        pause = self._log.last(id, PauseEntry)
        failed = pause and pause.at > self._back and pause.problem.code != "restart"
        return id in self._runner.live and not failed
