"""The calls and questions that an agent left open when it, or the host, went away."""

from collections.abc import Sequence

from lookout.acp.lending import THEIR_OWN, late_results
from lookout.chats.calls import Calls
from lookout.chats.entries import NoticeEntry, ReplyEntry, ResultEntry, interruption
from lookout.chats.live import LiveTurn
from lookout.chats.questions import Question, Questions
from lookout.models.messages import Call
from lookout.store.database import Database


def open_calls(live: LiveTurn) -> list[Call]:
    """An agent's calls overlap, so any reply of the turn may have one."""
    own = [entry for entry in live.context.entries if entry.turn == live.number]
    answered = {entry.call for entry in own if isinstance(entry, ResultEntry)}
    made = [call for entry in own if isinstance(entry, ReplyEntry) for call in entry.calls]
    return [call for call in made if call.id not in answered]


def cut_off(live: LiveTurn, calls: Sequence[Call]) -> None:
    for call in calls:
        live.record(interruption(call, True, live.stream.printed.pop(call.id, "")))


async def mend(db: Database, questions: Questions, calls: Calls, live: LiveTurn) -> None:
    """After a restart. A subagent goes on, and is waited for; a question is gone with the agent that asked it."""
    with db.transaction():
        gone = questions.withdraw(live.id)
        asked = {question.call for question in gone}
        left = open_calls(live)
        again = [
            call
            for call in left
            if call.name not in THEIR_OWN and call.id not in asked
            if (tool := live.tools.get(call.name)) and tool.resumable
        ]
        cut_off(live, [call for call in left if call not in again])
        if gone:
            live.record(_unanswered(gone))
    for notice in late_results([await calls.run(live, call) for call in again]):
        live.record(notice)


def _unanswered(gone: list[Question]) -> NoticeEntry:
    asked = "\n".join(question.text for question in gone)
    return NoticeEntry(
        topic="unanswered",
        title="Its question went unanswered, because Lookout restarted",
        text="Lookout was restarted, which cut your turn off. This went unanswered, and what waited on it did not "
        f"run. Ask again if you still need to.\n{asked}",
    )
