"""What teamwork puts on an agent's line in the sidebar."""

from lookout.agents.plain import first_line
from lookout.agents.roster import Agent
from lookout.agents.rows import Standing
from lookout.chats.views import ChatRow
from lookout.store.database import Database
from lookout.teams.telling import TO_USER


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
    """An agent's message to the user is what it last said, until a later turn replies to them."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def __call__(self, agent: Agent, chat: ChatRow) -> Standing | None:
        if chat.state not in ("done", "background"):
            return None
        row = self._db.one(
            "SELECT json_extract(entry, '$.data.text'), json_extract(entry, '$.turn') FROM"
            " (SELECT seq, entry FROM entries WHERE chat = ?1 AND kind = 'notice' ORDER BY seq DESC LIMIT 20)"
            " WHERE json_extract(entry, '$.topic') = ?2 AND NOT EXISTS (SELECT 1 FROM turns WHERE chat = ?1"
            " AND number > json_extract(entry, '$.turn') AND reply != ''"
            " AND json_extract(sender, '$.kind') NOT IN ('agent', 'chat')) ORDER BY seq DESC LIMIT 1",
            chat.chat,
            TO_USER,
        )
        if row is None or (row[1] < chat.turn and waiting(agent, chat)):
            return None
        return Standing(first_line(row[0]), said=True)
