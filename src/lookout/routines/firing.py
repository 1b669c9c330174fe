"""From a due time to a turn: account for the time, run the check, drop the envelope, brief the model.

A routine's timer is removed in the transaction that records its time and sets the next one, so each due
time is on record exactly once, whatever sleeps or crashes come between.
"""

from functools import partial

from lookout.chats.cause import Cause
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Envelope, Inbox
from lookout.chats.log import Log
from lookout.chats.records import Chat, Turn
from lookout.chats.turns import Turns
from lookout.routines import briefing
from lookout.routines.backlog import Backlog
from lookout.routines.book import DUE, RETRY, TEND, Book
from lookout.routines.checking import Checking
from lookout.routines.checks import Finding
from lookout.routines.history import History
from lookout.routines.records import FIRED, Routine, StoredRun
from lookout.routines.schedule import ON_TIME, Passed
from lookout.routines.venues import Venues
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal

ROUTINE_PAUSED, OFF = "the routine was paused", "Lookout was off"
LATEST_ONCE = 86400
CLOSE_SHARE, CLOSE_AT_MOST = 5, 1800
"""The next time is close when it is within a fifth of the gap between two, and half an hour."""
AFTER_A_STOP = 30
WHILE_REFUSED = 900


class Firing:
    def __init__(
        self,
        clock: Clock,
        timers: Timers,
        log: Log,
        inbox: Inbox,
        turns: Turns,
        book: Book,
        history: History,
        backlog: Backlog,
        venues: Venues,
        checking: Checking,
    ) -> None:
        self._clock = clock
        self._log = log
        self._inbox = inbox
        self._turns = turns
        self._book = book
        self._history = history
        self._backlog = backlog
        self._venues = venues
        self._checking = checking
        timers.on(DUE, lambda id: self.catch_up(book.get(id)))
        timers.on(RETRY, lambda id: self._try_again(book.get(id)))
        timers.on(TEND, lambda id: self._tend(book.get(id)))

    def recover(self) -> None:
        for run in self._history.checking():
            self._checking.cut_off(self._book.get(run.routine), partial(self._checked, run))
        self.take_all_events()

    def take_all_events(self) -> None:
        for id in self._backlog.routines_with_events():
            self.take_events(self._book.get(id))

    def arrived(self, agent: str) -> None:
        """A check that was running when the agent was packed did not come along."""
        for run in self._history.checking():
            if run.agent == agent:
                self._checking.cut_off(self._book.get(run.routine), partial(self._checked, run))

    def go_on(self, agent: str) -> None:
        for routine in self._book.of_owner(agent):
            self._book.changed(routine)
            if routine.is_webhook:
                self.take_events(routine)

    def catch_up(self, routine: Routine) -> None:
        """Put every time up to now on record, and run the latest if it should."""
        now, table = self._clock.now(), routine.timetable
        if routine.next is None or routine.next > now:
            return
        earlier, due = table.passed(routine.next, now)
        routine = self._book.change(routine, next=table.next(due))
        off = ROUTINE_PAUSED if routine.paused else self._venues.switched_off(routine)
        late = now - due > ON_TIME
        if earlier:
            self._history.lose(routine, earlier, "skipped" if off else "missed", off or OFF)
        if not off and late and (reason := _too_late(routine, due, now)):
            self._history.lose(routine, Passed(due, due), "missed", reason)
        elif reason := off or self._in_the_way(routine):
            self._history.lose(routine, Passed(due, due), "skipped", reason)
        else:
            self._begin(routine, StoredRun.of(routine, due, "checking", late=late))

    def run_now(self, routine: Routine) -> StoredRun:
        if self._going(routine):
            raise Refusal(
                "routine_busy", f"{routine.name} already has a run going.", "Wait for it, or stop its chat."
            )
        if reason := self._venues.obstacle(routine):
            raise Refusal("routine_held", f"{routine.name} can't run: {reason}.", "Lift that first.")
        run = StoredRun.of(routine, self._clock.now(), "checking", origin="hand")
        self._begin(routine, run)
        return self._history.find(run.run) or run

    def take_events(self, routine: Routine) -> None:
        """Move a webhook's events along: through the check, then a batch at a time into a run."""
        if routine.paused or self._venues.stands_still(routine.agent):
            return
        if routine.check_first:
            self._checking.sift(routine, self.take_events)
        else:
            self._backlog.pass_all(routine)
        if self._going(routine) or self._book.wakes_at(routine, RETRY):
            return
        if batch := self._backlog.taken(routine) or self._backlog.take(routine):
            run = StoredRun.of(routine, batch[0].received, "waiting", origin="webhook", events=len(batch))
            self._send(routine, self._history.add(run))

    def take_events_soon(self, routine: Routine, *, after_a_stop: bool) -> None:
        """A stopped chat is left at rest for a moment: it may be about to be archived or deleted."""
        if after_a_stop:
            self._book.wake(routine, TEND, self._clock.now() + AFTER_A_STOP)
        else:
            self.take_events(routine)

    def withdraw(self, run: StoredRun) -> None:
        """Take back the envelope of a run that has not begun."""
        for envelope in self._envelopes(run):
            self._inbox.remove(envelope)

    def started(self, chat: Chat, turn: Turn) -> None:
        """A turn hears of the times that its chat's routines lost; a run also gets its data."""
        run = self._history.find(turn.cause.conversation) if turn.sender.kind == "routine" else None
        notices = self._lost_times(chat)
        if run and run.state == "waiting":
            routine = self._book.get(run.routine)
            self._history.change(run, state="running", turn=turn.number, was_unread=chat.unread)
            if run.origin == "schedule":
                self._book.change(routine, skips=0)
            if run.events:
                notices[:0] = [briefing.event(routine, each) for each in self._backlog.taken(routine)]
            elif run.printed:
                notices.insert(0, briefing.check_output(routine, run.printed))
        for notice in notices:
            self._log.append(chat.chat, turn.number, notice)

    def settled(self, chat: Chat, turn: Turn) -> None:
        """A run that stood behind the turn that spent the day's limit is not saved up for midnight. Events are."""
        for run in self._history.waiting_in(chat.chat):
            routine = self._book.get(run.routine)
            if not run.events and (reason := self._venues.day_spent(routine)):
                self.withdraw(run)
                self.skip(routine, run, reason)

    async def stopping(self, chat: Chat) -> None:
        """A stop shelves what waits in a chat, and Start over deletes it. Look again once that is over."""
        for run in self._history.waiting_in(chat.chat):
            self._book.wake(self._book.get(run.routine), TEND, self._clock.now() + AFTER_A_STOP)

    def _going(self, routine: Routine) -> StoredRun | None:
        """Its open run. One whose envelope something else took away must not block the routine for ever."""
        run = self._history.open(routine)
        if (
            run
            and run.state == "waiting"
            and not self._envelopes(run)
            and not self._book.wakes_at(routine, TEND)
        ):
            self.skip(routine, run, "it was dismissed while it waited")
            return None
        return run

    def _envelopes(self, run: StoredRun) -> list[Envelope]:
        waiting = self._inbox.waiting(run.in_chat) if run.in_chat else []
        return [
            each for each in waiting if each.sender.kind == "routine" and each.cause.conversation == run.run
        ]

    def _in_the_way(self, routine: Routine) -> str | None:
        run = self._going(routine)
        if run is None:
            return self._venues.obstacle(routine)
        wait = self._venues.wait_of(run.in_chat)
        return wait if run.state == "waiting" or "waiting" in wait else "its last run was still going"

    def _begin(self, routine: Routine, run: StoredRun) -> None:
        self._book.wake(routine, RETRY, None)
        self._history.add(run)
        if routine.check_first:
            self._checking.check(routine, partial(self._checked, run))
        else:
            self._send(routine, run)

    def _checked(self, run: StoredRun, routine: Routine, finding: Finding | None) -> None:
        check, by_hand = routine.check_first, run.origin == "hand"
        printed = finding and finding.printed
        if reason := ROUTINE_PAUSED if routine.paused and not by_hand else self._venues.obstacle(routine):
            self._history.close(run, "skipped", reason=reason, printed=printed)
        elif not (finding and check):
            self._send(routine, run)
        elif by_hand or finding.meets(check.when, routine.digest):
            seen = routine if finding.broken else self._book.change(routine, digest=finding.digest)
            self._send(seen, self._history.change(run, printed=printed))
        elif finding.broken:
            self._history.close(run, "skipped", reason=f"its check broke: {finding.broken}", printed=printed)
        else:
            self._history.close(run, "quiet", printed=printed)

    def _send(self, routine: Routine, run: StoredRun) -> None:
        """An envelope that is turned away skips a scheduled run. Events are never dropped, so theirs waits."""
        chat, now = self._venues.chat_for(routine), self._clock.now()
        run = self._history.change(run, state="waiting", in_chat=chat.chat)
        envelope = Envelope(
            chat=chat.chat,
            sender=routine.sender,
            cause=Cause(origin="routine", conversation=run.run, payer=routine.agent or chat.payer),
            notice=briefing.opening(routine, run, now),
        )
        try:
            self._turns.send(envelope)
        except Refusal as refusal:
            if run.events:
                self._book.wake(routine, TEND, now + WHILE_REFUSED)
            else:
                self.skip(routine, run, refusal.message.removesuffix("."))

    def skip(self, routine: Routine, run: StoredRun, reason: str) -> None:
        self._history.close(run, "skipped", reason=reason)
        self._book.change(routine, digest=None)  # The agent never saw what changed.

    def _tend(self, routine: Routine) -> None:
        run = self._history.open(routine)
        if run and run.state == "waiting":
            self.withdraw(run)
            if not run.events and (reason := self._venues.switched_off(routine)):
                self.skip(routine, run, reason)
            else:
                self._send(routine, run)
        else:
            self.take_events(routine)

    def _try_again(self, routine: Routine) -> None:
        """The try goes on from its check's finding, or with the same events."""
        failed = self._history.latest(routine, FIRED)
        if failed is None or self._history.open(routine):
            return
        kept = {name: getattr(failed, name) for name in ("origin", "events", "printed")}
        run = self._history.add(
            StoredRun.of(routine, failed.due, "waiting", attempt=failed.attempt + 1, **kept)
        )
        if not run.events and (reason := self._venues.obstacle(routine)):
            self.skip(routine, run, reason)
        else:
            self._send(routine, run)

    def _lost_times(self, chat: Chat) -> list[NoticeEntry]:
        untold = [] if chat.parent else self._history.untold(chat.agent or chat.chat)
        own = self._venues.routine_of(chat) if untold else None
        notices = []
        for routine in map(self._book.get, dict.fromkeys(run.routine for run in untold)):
            concerned = (
                routine.routine == own.routine if own else self._venues.home(routine).chat == chat.chat
            )
            if concerned and not (routine.paused and routine.next):  # A pause is told once, when it is over.
                runs = [
                    self._history.change(run, told=True) for run in untold if run.routine == routine.routine
                ]
                notices += briefing.lost_times(routine, runs)
        return notices


def _too_late(routine: Routine, due: float, now: float) -> str | None:
    if routine.missed == "skip":
        return OFF
    if routine.next is None:
        return f"{OFF} for more than a day after it" if now - due > LATEST_ONCE else None
    is_close = routine.next - now < min((routine.next - due) / CLOSE_SHARE, CLOSE_AT_MOST)
    return f"{OFF} until its next time was close" if is_close else None
