"""A section is a team. Its agents are told who is on it, and again whenever that changes."""

from collections.abc import Iterator

from lookout.chats.records import Chat
from lookout.chats.seams import Section
from lookout.store.database import Database
from lookout.system.prompts import prompt


class Membership:
    def __init__(self, db: Database) -> None:
        self._db = db

    def sections(self, chat: Chat) -> Iterator[Section]:
        if not chat.agent or chat.parent:
            return
        yield Section(
            "working with others", prompt(__package__, "teamwork"), "Told that its instructions changed"
        )
        teammates = self._db.all(
            "SELECT name, description, agent FROM agents WHERE NOT archived AND agent != ?1"
            " AND section = (SELECT section FROM agents WHERE agent = ?1) ORDER BY created",
            chat.agent,
        )
        listed = "".join(
            f"\n- {name} (id {id}): {description or 'no description'}" for name, description, id in teammates
        )
        yield Section(
            "your team",
            f"Your teammates:{listed}" if listed else "You have no teammates.",
            "The team changed",
        )
