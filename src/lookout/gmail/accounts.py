"""The OAuth client and the linked accounts, as they are stored."""

import re
from dataclasses import dataclass, field
from itertools import chain, count

from lookout.gmail.client import Client
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

_CLIENT = "gmail_client"
_CLIENT_SLOT = "gmail/client"


class Account(Shape, frozen=True):
    id: str
    """Its connector's ID, which names its tools."""
    email: str
    client_id: str
    signed_out: str | None = None

    @property
    def key(self) -> str:
        return f"official/gmail/{self.id}"


@dataclass(frozen=True)
class Grant:
    client: Client
    refresh_token: str = field(repr=False)


class Accounts:
    """Whatever touches a secret needs the vault unlocked."""

    def __init__(self, db: Database, settings: Settings, events: Events, vault: Vault) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self._vault = vault
        self._all: list[Account] | None = None
        """Kept, since it is asked for before every step."""

    @property
    def client_id(self) -> str | None:
        id: str | None = self._settings.get(_CLIENT)
        return id

    def client(self) -> Client:
        if not ((id := self.client_id) and (secret := self._vault.get(_CLIENT_SLOT))):
            raise Refusal(
                "gmail_not_set_up",
                "Gmail needs an OAuth client of your own.",
                "Add one in Settings › Connectors › Gmail, or with `lookout gmail setup`.",
            )
        return Client(id, secret)

    def set_client(self, client: Client | None) -> None:
        """Linked accounts keep the client that they signed in with, and take on its new secret."""
        self._settings.set(_CLIENT, client and client.id)
        self._vault.remove(_CLIENT_SLOT)
        if client:
            self._vault.put(_CLIENT_SLOT, "GMAIL_CLIENT_SECRET", client.secret)
            for account in self.all():
                if account.client_id == client.id and (grant := self.grant(account)):
                    self.put(account, Grant(client, grant.refresh_token))
        self._changed()

    def all(self) -> list[Account]:
        if self._all is None:
            self._all = [
                Account(**row) for row in self._db.all("SELECT * FROM gmail_accounts ORDER BY email")
            ]
        return self._all

    def find(self, named: str) -> Account | None:
        return next((each for each in self.all() if named.strip().lower() in (each.id, each.email)), None)

    def get(self, named: str) -> Account:
        if account := self.find(named):
            return account
        raise Refusal(
            "unknown_account",
            f"No Gmail account {named[:100]!r} is linked.",
            "`lookout gmail list` lists them.",
        )

    def id_for(self, email: str) -> str:
        """An account that is linked again keeps its ID, and with it its switches."""
        account = self.find(email)
        return account.id if account else self.free_id(email)

    def free_id(self, email: str) -> str:
        name, domain = (re.sub(r"[^a-z0-9]+", "_", part)[:16].strip("_") for part in email.rsplit("@", 1))
        ids = chain([f"gmail_{name}", f"gmail_{name}_{domain}"], (f"gmail_{name}_{n}" for n in count(2)))
        return next(id for id in ids if not self.find(id))

    def grant(self, account: Account) -> Grant | None:
        secret, token = (self._vault.get(f"gmail/{account.id}/{part}") for part in ("secret", "token"))
        return Grant(Client(account.client_id, secret), token) if secret and token else None

    def put(self, account: Account, grant: Grant | None = None) -> None:
        with self._db.transaction():
            self._db.insert("gmail_accounts", dict(account), replace=True)
            if grant:
                self._vault.put(f"gmail/{account.id}/secret", "GMAIL_CLIENT_SECRET", grant.client.secret)
                self._vault.put(f"gmail/{account.id}/token", "GMAIL_TOKEN", grant.refresh_token)
            self._changed()

    def remove(self, account: Account) -> None:
        self._db.run("DELETE FROM gmail_accounts WHERE id = ?", account.id)
        for part in ("secret", "token"):
            self._vault.remove(f"gmail/{account.id}/{part}")
        self._changed()

    def _changed(self) -> None:
        self._db.after_commit(lambda: setattr(self, "_all", None))
        self._events.changed("connectors")
