"""An agent's saved logins."""

from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

MOST = 50
MASK = "PASSWORD"


class Login(Shape):
    login: str
    agent: str
    origin: str
    username: str
    auto_fill: bool = False
    edition: int = 0


class Logins:
    def __init__(self, db: Database, events: Events, vault: Vault) -> None:
        self._db = db
        self._events = events
        self._vault = vault

    def of(self, agent: str) -> list[Login]:
        return [
            Login(**row)
            for row in self._db.all("SELECT * FROM logins WHERE agent = ? ORDER BY origin, username", agent)
        ]

    def find(self, id: str | None) -> Login | None:
        row = self._db.one("SELECT * FROM logins WHERE login = ?", id)
        return Login(**row) if row else None

    def get(self, id: str) -> Login:
        if not (login := self.find(id)):
            raise Refusal("unknown_login", f"There is no login {id[:100]!r}.", "`logins` lists an agent's.")
        return login

    def save(self, agent: str, origin: str, username: str, password: str, *, by_user: bool) -> Login:
        """The vault must be unlocked. An edit that isn't the user's own turns Auto fill off."""
        saved = self.of(agent)
        old = next((each for each in saved if (each.origin, each.username) == (origin, username)), None)
        if old is None and len(saved) >= MOST:
            raise Refusal("too_many_logins", f"An agent holds at most {MOST} logins.", "Remove one first.")
        login = old or Login(login=new_id(), agent=agent, origin=origin, username=username)
        self._vault.put(_slot(login), MASK, password, agent=agent)
        return self.change(login, edition=login.edition + 1, auto_fill=login.auto_fill and by_user)

    def change(self, login: Login, **changes: object) -> Login:
        login = login.model_copy(update=changes)
        self._db.insert("logins", dict(login), replace=True)
        self._events.changed("logins", login.agent)
        return login

    def remove(self, login: Login) -> None:
        self._db.run("DELETE FROM logins WHERE login = ?", login.login)
        self._vault.remove(_slot(login))
        self._events.changed("logins", login.agent)

    async def password_of(self, login: Login) -> str | None:
        await self._vault.unlock()
        now = self.find(login.login)
        return self._vault.get(_slot(login)) if now and now.edition == login.edition else None


def _slot(login: Login) -> str:
    return f"login/{login.login}"
