"""A chat's state in words, for the model that waits on it."""

import json

from lookout.chats.entries import MAIL
from lookout.chats.log import Log
from lookout.chats.records import Chat
from lookout.chats.views import ChatRow
from lookout.system.shapes import rfc3339
from lookout.system.text import head_and_tail

LONGEST_REPLY = 12_000
VERBS = {
    "done": "finished",
    "background": "is still working in the background",
    "question": "waits for an answer",
    "quota": "stopped on a spent plan",
    "parked": "waits for its plan",
    "held": "is held for the user",
    "stopped": "was stopped",
    "failed": "failed",
    "running": "is running",
    "queued": "is in line to start",
    "unreachable": "is unreachable",
    "idle": "has never started",
}


def standing(row: ChatRow) -> str:
    if row.state == "done" and not row.turn:
        hosted = f"is an idle workflow host, of {row.workflow_runs} run{'s' * (row.workflow_runs != 1)}"
        return hosted if row.workflow_runs else VERBS["idle"]
    return VERBS.get("background" if row.state == "done" and row.shells else row.state, row.state)


def report(row: ChatRow) -> str:
    lines = [f"The {'subagent' if row.parent else 'chat'} {row.title!r} ({row.chat}) {standing(row)}."]
    if row.worktree:
        lines.append(f"Its worktree is {row.worktree.path}, on the branch {row.worktree.branch}.")
    if row.error:
        resets = f" It resets at {rfc3339(row.error.resets_at)}." if row.error.resets_at else ""
        lines.append(f"Why: {row.error.message}{resets}")
    lines += [f"Still running: {shell.command}" for shell in row.shells]
    for question in row.questions:
        if question.kind == "approval":
            lines.append(f"It needs an approval, which only the user can give: {question.text}")
        else:
            options = f" (options: {'; '.join(question.options)})" if question.options else ""
            lines.append(
                f"It asks: {question.text}{options}\nAnswer with Steer if you know; the user sees it too."
            )
    if row.result is not None:
        lines.append(f"Its result: {head_and_tail(json.dumps(row.result), LONGEST_REPLY)}")
    elif row.result_error:
        lines.append("It submitted no result.")
    if row.reply:
        reply = head_and_tail(row.reply, LONGEST_REPLY).replace("</lookout>", "").replace("</reply>", "")
        lines.append(f"Its last reply:\n<reply>\n{reply}\n</reply>")
    return "\n".join(lines)


def labels_of(log: Log, chat: str) -> list[str]:
    return sorted(log.labels(chat))


def labels_in(log: Log, row: ChatRow) -> list[str]:
    """Of its `report`, which also has what its subagents ask."""
    chats = [row.chat, *(question.chat for question in row.questions)]
    return sorted({label for chat in chats for label in log.labels(chat)})


def may_quote(log: Log, chat: str, reader: str) -> bool:
    """A passing mention carries no labels, so it has no word of a chat that read mail unless the reader has too."""
    return MAIL not in log.labels(chat) or MAIL in log.labels(reader)


def title_for(log: Log, chat: Chat | ChatRow, reader: str) -> str:
    return repr(chat.title) if may_quote(log, chat.chat, reader) else "that has read mail"
