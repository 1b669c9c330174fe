"""A section is a team. Its agents are told who is on it, and again whenever that changes."""

from collections.abc import Iterator

from lookout.chats.records import Chat
from lookout.chats.seams import Section
from lookout.store.database import Database
from lookout.system.prompts import prompt
from lookout.teams.courier import Courier


class Membership:
    def __init__(self, db: Database, courier: Courier) -> None:
        self._db = db
        self._courier = courier

    def sections(self, chat: Chat) -> Iterator[Section]:
        if not chat.agent or chat.parent:
            return
        yield Section(
            "working with others", prompt(__package__, "teamwork"), "Told that its instructions changed"
        )
        listed = "".join(
            f"\n- {name} (id {id}): {description or 'no description'}"
            for _, name, description, id in self._teammates(chat.agent)
        )
        yield Section(
            "your team",
            f"Your teammates:{listed}" if listed else "You have no teammates.",
            "The team changed",
        )

    def _teammates(self, agent: str) -> list[tuple[float, str, str, str]]:
        if not (section := self._db.value("SELECT section FROM agents WHERE agent = ?", agent)):
            return []
        sql = "SELECT created, name, description, agent FROM agents WHERE section = ? AND NOT archived"
        far = self._courier.elsewhere.teammates(section)
        found = {each.agent: (each.created, each.name, each.description, each.agent) for each in far}
        found |= {id: (at, name, about, id) for at, name, about, id in self._db.all(sql, section)}
        return sorted(each for id, each in found.items() if id != agent)
