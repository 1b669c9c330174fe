"""What teamwork puts on an agent's line in the sidebar."""

from lookout.agents.roster import Agent
from lookout.agents.rows import Standing
from lookout.chats.views import ChatRow
from lookout.store.database import Database
from lookout.system.plain import first_line
from lookout.teams.telling import TO_USER

_MESSAGED = (
    "SELECT json_extract(entry, '$.turn'), json_extract(entry, '$.data.text') FROM"
    " (SELECT seq, entry FROM entries WHERE chat = ?1 AND kind = 'notice' ORDER BY seq DESC LIMIT 20)"
    " WHERE json_extract(entry, '$.topic') = ?2 ORDER BY seq DESC LIMIT 1"
)
_PASSED_ON = (
    "SELECT number, substr(reply, 1, 4000) FROM (SELECT conversation, to_turn FROM messages"
    " WHERE to_chat = ?1 AND state = 'sent' AND kind = 'reply' ORDER BY rowid DESC LIMIT 20) AS answer"
    " CROSS JOIN turns ON chat = ?1 AND number = to_turn WHERE reply != '' AND NOT EXISTS (SELECT 1 FROM messages"
    " INDEXED BY messages_by_conversation WHERE conversation = answer.conversation AND to_chat = ?1 AND kind != 'reply')"
    " ORDER BY number DESC LIMIT 1"
)
"""A reply to an answer, in a conversation in which no other agent brought it work."""
_REPLIED_SINCE = (
    "SELECT 1 FROM turns WHERE chat = ? AND number > ? AND reply != ''"
    " AND json_extract(sender, '$.kind') NOT IN ('agent', 'chat') LIMIT 1"
)


def obstacle(agent: Agent, chat: ChatRow) -> Standing | None:
    """What keeps it from its work comes before anything that it said."""
    team = chat.team
    if any(work.state == "question" for work in team.work):
        return Standing("Waiting for you", needs_you=True)
    if team.unanswered:
        return Standing(f"Couldn't answer {team.unanswered.name}", "sad", needs_you=True)
    if team.held:
        return Standing(f"Held with {team.held[0].other.name}", needs_you=True)
    if team.paused and chat.state != "running":
        return Standing("Paused", "asleep")
    return None


def waiting(agent: Agent, chat: ChatRow) -> Standing | None:
    names, count = [party.name for party in chat.team.waiting_for], chat.team.waiting_on
    if names:
        return Standing(f"Waiting for {names[0] if len(names) == 1 else f'{len(names)} agents'}")
    return Standing(f"Waiting on {count} chat{'s' * (count > 1)}") if count else None


class Told:
    """What an agent said to the user in a turn that they didn't start: a message to them, or an answer that it
    passed on. The later one stands, until a later turn replies to them."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def __call__(self, agent: Agent, chat: ChatRow) -> Standing | None:
        if chat.state not in ("done", "background"):
            return None
        found = [
            row
            for row in (self._db.one(_MESSAGED, chat.chat, TO_USER), self._db.one(_PASSED_ON, chat.chat))
            if row
        ]
        turn, text = max(found, key=lambda row: row[0], default=(0, None))
        if (
            text is None
            or self._db.one(_REPLIED_SINCE, chat.chat, turn)
            or (turn < chat.turn and waiting(agent, chat))
        ):
            return None
        return Standing(first_line(text), said=True)
