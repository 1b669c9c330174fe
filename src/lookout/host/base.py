"""The parts that every feature stands on. Only `host/` sees them together; a feature is handed just
the ones that it uses."""

import socket
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from lookout.account.keys import AccountKeys
from lookout.models.providers import PROVIDER_VARIABLES
from lookout.models.registry import Models
from lookout.operations.router import Machine, Router
from lookout.operations.table import Table
from lookout.plane.link import Link
from lookout.plane.membership import Membership
from lookout.plane.post import Post
from lookout.projects.projects import Projects
from lookout.store.events import Events
from lookout.store.migrations import open_database
from lookout.store.settings import Settings
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.environment import Environment
from lookout.system.ids import new_id
from lookout.system.processes import Processes
from lookout.system.redactor import Redactor
from lookout.system.tasks import Tasks
from lookout.vault.vault import Vault

CLOCK_OFFSET = "test_clock_offset"


class Base:
    def __init__(
        self, home: Path, environ: Mapping[str, str], redactor: Redactor, root: int, name: str | None
    ) -> None:
        self.home = home
        self.environ = environ
        self.redactor = redactor
        self.db = open_database(home / "lookout.db")
        self.settings = Settings(self.db)
        self.test_clock = environ.get("LOOKOUT_TEST_CLOCK") == "1"
        self.clock = Clock(self.settings.get(CLOCK_OFFSET, 0) if self.test_clock else 0)
        self.events = Events(self.db)
        self.timers = Timers(self.db, self.clock)
        self.tasks = Tasks()
        self.machine = _machine(self.settings, name)
        self.table = Table(self.db, self.clock)
        self.router = Router(self.table, self.machine)
        self.vault = Vault(self.db, home, redactor)
        self.account = AccountKeys(self.db, self.vault)
        membership = Membership(self.db, self.settings, self.vault, self.account, self.machine)
        self.link = Link(membership, self.account, self.events, self.tasks)
        self.post = Post(self.db, self.settings, self.link)
        self.environment = Environment(environ, PROVIDER_VARIABLES)
        self.processes = Processes(home, redactor, root)
        self.models = Models(self.db, self.settings, self.vault, self.events, self.clock, environ)
        self.projects = Projects(self.db, self.events, self.clock, home)
        self.on_start: list[Callable[[], None]] = []
        """Run once the open turns have been picked up, before any of them takes a step."""
        self.on_close: list[Callable[[], Awaitable[None]]] = []


def _machine(settings: Settings, name: str | None) -> Machine:
    stored = settings.get("machine") or {}
    machine = Machine(
        stored.get("id") or new_id(), name or stored.get("name") or socket.gethostname().partition(".")[0]
    )
    if vars(machine) != stored:
        settings.set("machine", vars(machine))
    return machine
