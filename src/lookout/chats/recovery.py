"""Starting up is reading the store: the same path serves a first start, a restart and a crash."""

import logging

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry, PauseEntry, ReplyEntry, interruption, unanswered
from lookout.chats.inbox import Inbox
from lookout.chats.log import Log
from lookout.chats.records import Problem, Turn
from lookout.chats.runner import Runner
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.system.errors import explain

logger = logging.getLogger(__name__)

MOST_RESUMES = 3
_RESTARTED = Problem(code="restart", message="Stopped because Lookout did.", next="It goes on by itself.")
_KEEPS_RESTARTING = Problem(
    code="restart_loop",
    message=f"Lookout stopped again after {MOST_RESUMES} resumes of this turn with no step finished in between.",
    next="Look at what it was running. Then retry the turn, or send a message.",
)
_CUT_OFF = (
    "Lookout was restarted, which cut your turn off and ended any commands that were running. Nothing was "
    "run again for you. Don't assume that your last step worked: check what was really finished, then go on."
)


def recover(db: Database, chats: Chats, log: Log, inbox: Inbox, turns: Turns, runner: Runner) -> None:
    """Pick up every turn that was in flight, most recently active first."""
    rows = db.all(
        "SELECT turns.* FROM turns JOIN chats USING (chat) WHERE ended IS NULL"
        " ORDER BY (SELECT max(id) FROM entries WHERE entries.chat = turns.chat) DESC"
    )
    for turn in (Turn(**row) for row in rows):
        if turn.state == "parked" or turn.until:
            continue  # Its timer, or whatever it waits for, is as durable as it is.
        try:
            with db.transaction():
                if turn.state == "running" and not _mend(db, chats, log, turns, turn):
                    continue
            runner.launch(turn.chat)
        except Exception as error:
            logger.exception("Chat %s could not be resumed", turn.chat)
            runner.give_up(turn.chat, Problem.of(explain(error)))
    for chat in inbox.chats_with_mail():
        try:
            turns.advance(chat)
        except Exception:
            logger.exception("Chat %s could not take its messages", chat)


def _mend(db: Database, chats: Chats, log: Log, turns: Turns, turn: Turn) -> bool:
    """Record the cut. False if the turn must wait for the user instead of going on."""
    if turn.resumes >= MOST_RESUMES:
        turns.close(turn, "held", _KEEPS_RESTARTING)
        return False
    chats.change_turn(turn, resumes=turn.resumes + 1)
    recent = log.since_last_reply(turn.chat)
    if recent and isinstance(recent[-1], ReplyEntry) and not recent[-1].calls:
        return True  # The model had finished, and only the closing was lost.
    asked = {row[0] for row in db.all("SELECT call FROM questions WHERE chat = ?", turn.chat)}
    for call, started in unanswered(recent):
        if (
            not started and call.id not in asked
        ):  # The loop deals with the started ones: it knows their tools.
            log.append(turn.chat, turn.number, interruption(call, started))
    log.append(turn.chat, turn.number, PauseEntry(problem=_RESTARTED))
    log.append(
        turn.chat, turn.number, NoticeEntry(topic="restart", title="Told that it was cut off", text=_CUT_OFF)
    )
    return True
