"""The apps that the user has let in: what each may do, and what it did."""

from contextlib import suppress
from itertools import count
from typing import Literal

from pydantic import Field

from lookout.operations.caller import Caller
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape, Time

Transport = Literal["http", "stdio"]
ACTIONS_KEPT = 5000
_LONGEST_NAME = 60
_SEEN_EVERY = 600


class App(Shape):
    app: str
    name: str
    transport: Transport = Field(description="`http` if it signed in, `stdio` if it runs `lookout mcp`.")
    client: str
    tools_off: list[str] = Field(default_factory=list)
    adds_projects: bool = Field(False, description="It may add a folder or a clone as a project.")
    revoked: bool = Field(False, description="A revoked `stdio` app stays listed, or it would come back.")
    created: Time
    seen: Time = Field(description="When it was last used, to ten minutes.")

    @property
    def caller(self) -> Caller:
        return Caller(kind="app", name=self.name, adds_projects=self.adds_projects)


class AppAction(Shape):
    name: str = Field(description="The app's.")
    tool: str
    target: str | None = Field(description="The chat, project or agent that it acted on.")
    refused: str | None = Field(description="The code of the refusal, if there was one.")
    at: Time


def plain_name(claimed: str) -> str:
    """What an app calls itself, as one short line with nothing that hides or reorders text."""
    words = "".join(each if each.isprintable() else " " for each in claimed[:1000]).split()
    return " ".join(words)[:_LONGEST_NAME].strip() or "An MCP app"


class Apps:
    def __init__(self, db: Database, events: Events, clock: Clock) -> None:
        self._db = db
        self._events = events
        self._clock = clock

    def all(self) -> list[App]:
        return [App(**row) for row in self._db.all("SELECT * FROM apps ORDER BY created")]

    def find(self, id: str) -> App | None:
        return self._one("app = ?", id)

    def of_client(self, transport: Transport, client: str) -> App | None:
        return self._one("transport = ? AND client = ?", transport, client)

    def get(self, named: str) -> App:
        if app := self.find(named) or self._one("name = ?", named):
            return app
        raise Refusal("unknown_app", f"There is no app called {named[:100]!r}.", "`lookout apps` lists them.")

    def ensure(self, transport: Transport, client: str, name: str) -> App:
        """No two apps share a name, so one can't inherit another's grant or lanes by copying it.

        One on stdio runs as the user already, so it starts with the grant to add projects.
        """
        if app := self.of_client(transport, client):
            return app
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        free, now = next(each for each in names if not self._one("name = ?", each)), self._clock.now()
        app = App(
            app=new_id(),
            name=free,
            transport=transport,
            client=client,
            adds_projects=transport == "stdio",
            created=now,
            seen=now,
        )
        self._db.insert("apps", dict(app))
        self._events.changed("apps", app.app)
        return app

    def change(self, app: App, **changes: object) -> App:
        self._db.update("apps", {"app": app.app}, changes)
        self._events.changed("apps", app.app)
        return app.model_copy(update=changes)

    def revoke(self, app: App) -> None:
        self.change(app, revoked=True, adds_projects=False)
        if app.transport == "http":
            self._db.run("DELETE FROM app_tokens WHERE app = ?", app.app)
            self._db.run("DELETE FROM apps WHERE app = ?", app.app)

    def touch(self, app: App) -> None:
        if self._clock.now() - app.seen >= _SEEN_EVERY:
            with suppress(Refusal):  # A full disk must not stop a read.
                self.change(app, seen=self._clock.now())

    def record(self, name: str, tool: str, target: str | None, refused: str | None) -> None:
        action = AppAction(name=name, tool=tool, target=target, refused=refused, at=self._clock.now())
        with suppress(Refusal), self._db.transaction():  # What was done must still be answered.
            self._db.insert("app_actions", dict(action))
            self._db.run(
                "DELETE FROM app_actions WHERE rowid <= (SELECT max(rowid) FROM app_actions) - ?",
                ACTIONS_KEPT,
            )
            self._events.changed("apps")

    def actions(self, name: str | None, limit: int) -> list[AppAction]:
        rows = self._db.all(
            "SELECT * FROM app_actions WHERE ?1 IS NULL OR name = ?1 COLLATE NOCASE ORDER BY rowid DESC LIMIT ?2",
            name,
            limit,
        )
        return [AppAction(**row) for row in rows]

    def guard_new_project(self, caller: Caller, what: str) -> None:
        app = self._one("name = ?", caller.name) if caller.kind == "app" else None
        granted = caller.adds_projects if caller.machine else app and app.adds_projects
        if caller.kind == "app" and not granted:
            raise Refusal(
                "grant_needed",
                f"{what} is not a project, and the user hasn't let {caller.name} add projects.",
                "Use one that `lookout_projects` lists, or Scratch. Or ask the user to add this one, or to turn on "
                "“Can add projects” for this app in Settings › App access.",
            )

    def _one(self, condition: str, *values: object) -> App | None:
        row = self._db.one(f"SELECT * FROM apps WHERE {condition}", *values)
        return App(**row) if row else None
