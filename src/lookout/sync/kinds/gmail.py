"""Gmail's OAuth client, and its linked accounts by address.

Google's refresh tokens don't rotate, so each machine gets its own access tokens, even with the plane down.
"""

from lookout.connectors.editing import Editing
from lookout.connectors.records import CHANGED, Records
from lookout.gmail.accounts import Account, Accounts, Grant
from lookout.gmail.client import Client
from lookout.sync.kind import Kind, Side
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape

_CLIENT = "client"


class _Linked(Shape):
    client: Client
    account: Account | None = None
    token: str = ""


class Gmail(Kind):
    name = "gmail"
    page = "connectors"
    changes = (CHANGED,)

    def __init__(self, accounts: Accounts, records: Records, editing: Editing) -> None:
        self._accounts = accounts
        self._records = records
        self._editing = editing

    async def all(self) -> dict[str, str | None]:
        found = {account.email: self._text(account) or "" for account in self._accounts.all()}
        return {_CLIENT: self.get(_CLIENT), **found}

    def get(self, name: str) -> str | None:
        if name == _CLIENT:
            return (
                _Linked(client=self._accounts.client()).model_dump_json()
                if self._accounts.client_id
                else None
            )
        if not (account := self._accounts.find(name)):
            return None
        if text := self._text(account):
            return text
        raise Refusal("not_synced", "Its sign-in can't be read from the vault.", "Sign in again.")

    def put(self, name: str, value: str | None) -> None:
        linked = _Linked.model_validate_json(value) if value else None
        if name == _CLIENT:
            self._accounts.set_client(linked.client if linked else None)
            return
        account, had = linked.account if linked else None, self._accounts.find(name)
        if account and (other := self._accounts.find(account.id)) and other.email != name:
            self._step_aside(other)
        if had and not account:
            self._editing.forget(had.key)
        if had:
            self._accounts.remove(had)
        if linked and account:
            self._accounts.put(account, Grant(linked.client, linked.token))

    def title(self, name: str) -> str:
        return "Gmail's OAuth client" if name == _CLIENT else f"The Gmail account {name}"

    def show(self, value: str) -> str:
        linked = _Linked.model_validate_json(value)
        if linked.account:
            return "Needs sign-in" if linked.account.signed_out else "Connected"
        return f"{linked.client.id}\nIts secret ends in {linked.client.secret[-4:]}."

    def settle(self, name: str, agreed: str, mine: str | None, theirs: str | None) -> Side | None:
        """One sign-in to an address is as good as another, and one that Google refuses is no loss."""
        if name == _CLIENT:
            return None
        if _is_refused(mine):
            return "theirs"
        return "mine" if _is_refused(theirs) else "theirs" if mine and theirs else None

    def _text(self, account: Account) -> str | None:
        if not (grant := self._accounts.grant(account)):
            return None
        return _Linked(client=grant.client, account=account, token=grant.refresh_token).model_dump_json()

    def _step_aside(self, account: Account) -> None:
        """Another machine gave its ID to another address. It takes a new one, with its switches."""
        moved = account.model_copy(update={"id": self._accounts.free_id(account.email)})
        self._records.put(moved.key, self._records.get(account.key).model_copy(update={"key": moved.key}))
        self._records.choose_projects(moved.key, self._records.projects(account.key))
        self._records.choose_projects(account.key, [])
        self._accounts.put(moved, self._accounts.grant(account))


def _is_refused(value: str | None) -> bool:
    return bool(value and (account := _Linked.model_validate_json(value).account) and account.signed_out)
