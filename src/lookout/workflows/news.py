"""What a run puts in chats, and who hears of its end: the model that started it, or else the user."""

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.inbox import Inbox
from lookout.chats.log import Log
from lookout.chats.turns import Turns
from lookout.notifications.record import Notifications
from lookout.system.text import head_and_tail
from lookout.workflows.definition import as_text
from lookout.workflows.records import Runs, StoredRun, StoredTask, branches_of, results_of

BEGAN, ENDED, LOST = "workflow", "workflow_ended", "workflow_missed"
LONGEST_TOLD = 16_000


class News:
    def __init__(
        self, chats: Chats, log: Log, inbox: Inbox, turns: Turns, notifications: Notifications, runs: Runs
    ) -> None:
        self._chats = chats
        self._log = log
        self._inbox = inbox
        self._turns = turns
        self._notifications = notifications
        self._runs = runs

    def began(self, run: StoredRun) -> None:
        """The row that shows its progress."""
        for chat in dict.fromkeys(filter(None, (run.chat, run.reports_to))):
            self._show(
                chat, NoticeEntry(topic=BEGAN, title=f"Workflow {run.workflow}", data={"run": run.run})
            )
        self.shows_words_of(run, run.reports_to or "")
        self._chats.change(run.chat, updated=run.started, archived=False)

    def lost(self, run: StoredRun) -> None:
        title = f"Workflow {run.workflow} {run.state} a run. {run.reason}"
        self._show(run.chat, NoticeEntry(topic=LOST, title=title, data={"run": run.run}))

    def labels_of(self, run: StoredRun, tasks: list[StoredTask]) -> set[str]:
        """What its starter and its steps have read marks its later steps and its report."""
        readers = filter(None, [run.reports_to, *(task.subagent for task in tasks)])
        return {label for chat in readers for label in self._log.labels(chat)}

    def shows_words_of(self, run: StoredRun, chat: str) -> None:
        """A run's input and results are shown with its host chat, whose model doesn't read them."""
        self._log.mark(run.chat, self._log.labels(chat), read=False)

    def ended(self, run: StoredRun, tasks: list[StoredTask]) -> None:
        host, asker = self._chats.get(run.chat), self._chats.find(run.reports_to or "")
        title = f"Workflow {run.workflow} {'finished' if run.state == 'done' else run.state}"
        notice = NoticeEntry(
            topic=ENDED,
            title=title,
            text=_report(run, tasks),
            data={"run": run.run},
            labels=sorted(self.labels_of(run, tasks)),
        )
        if asker:
            # A stop wakes nobody: whoever stopped it may be about to put the chat away.
            cause = run.cause.model_copy(update={"payer": asker.agent or asker.payer})
            self._turns.tell_if_able(asker, notice, "aside" if run.state == "stopped" else "turn", cause)
            return
        for envelope in self._inbox.waiting(
            host.chat
        ):  # If the user writes there, the latest run is the subject.
            if envelope.notice and envelope.notice.topic == ENDED and not envelope.wakes:
                self._inbox.remove(envelope)
        self._turns.tell(host, notice)
        self._chats.change(host.chat, updated=run.ended, unread=host.unread or run.state != "stopped")
        if self._needs_the_user(run):
            self._notifications.record(host, title, run.reason or "Every step is done.")

    def _needs_the_user(self, run: StoredRun) -> bool:
        """On a schedule, only a failure does, and not again while it keeps failing."""
        if run.origin != "schedule":
            return run.state != "stopped"
        condition = "chat = ? AND run != ? AND state IN ('done', 'failed') ORDER BY rowid DESC LIMIT 1"
        before = self._runs.where(condition, run.chat, run.run)
        return run.state == "failed" and not (before and before[0].state == "failed")

    def _show(self, id: str, row: NoticeEntry) -> None:
        self._log.append(id, self._chats.get(id).turn, row)


def _report(run: StoredRun, tasks: list[StoredTask]) -> str:
    """The results that no finished step took further."""
    lines = [
        f"The run {run.run} of the workflow {run.workflow} ended: {run.state}. {run.reason or ''}".strip()
    ]
    if workflow := run.definition:
        results = results_of(workflow.steps, tasks)
        used = {name for step in workflow.steps if step.id in results for name in workflow.needs_of(step)}
        lines += [
            f"The result of {name}:\n{as_text(result)}"
            for name, result in results.items()
            if name not in used
        ]
        lines += branches_of(results, tasks)
    return head_and_tail("\n\n".join(lines), LONGEST_TOLD)
