"""Setting Gmail up, and linking and unlinking accounts. Nothing returns a secret."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from lookout.connectors.auth.returns import SignInStarted
from lookout.gmail.accounts import Accounts
from lookout.gmail.client import checked_client, client_in
from lookout.gmail.oauth import OAuth
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

CAN = [
    "Search and read mail, with its attachments",
    "Write drafts",
    "Send messages and replies as you",
    "Label, archive, star and mark as read",
]
CANT = [
    "Delete mail, or move it to Trash or Spam",
    "Attach files to what it sends",
    "Change settings, filters or forwarding",
    "Show mail to a provider that may train on it",
]


class SetupStep(Shape):
    text: str
    url: str


_CONSOLE = "https://console.cloud.google.com"
STEPS = [
    ("Create a Google Cloud project", "projectcreate"),
    ("Enable the Gmail API in it", "apis/library/gmail.googleapis.com"),
    ("Set up its consent screen: Internal for a Workspace account, else External", "auth/overview"),
    ("If it is External, click Publish app, or its sign-ins end after 7 days", "auth/audience"),
    ("Create a client of the type Desktop app, and download its JSON", "auth/clients/create"),
]


class GmailAccount(Shape):
    id: str = Field(description="Its connector's ID. Its tools are `mcp__<id>__search` and so on.")
    key: str = Field(description="Its connector's key.")
    email: str
    state: Literal["connected", "needs_sign_in"]
    why: str | None = Field(description="Why it needs sign-in.")


class Gmail(Shape):
    client_id: str | None = Field(description="Of your OAuth client; null until it is set up.")
    accounts: list[GmailAccount]
    can: list[str]
    cant: list[str]
    steps: list[SetupStep] = Field(description="How to make an OAuth client.")


class SetGmailClient(Input):
    file: str | None = Field(
        None, max_length=100_000, repr=False, description="The text of the client's JSON."
    )
    client_id: str | None = Field(
        None, max_length=1000, description="With `clientSecret`, in place of `file`."
    )
    client_secret: str | None = Field(None, max_length=1000, repr=False)


class LinkGmail(Input):
    account: str | None = Field(None, description="To sign in again: the address or ID of a linked account.")
    origin: str | None = Field(None, max_length=300, description="The address that the window is on.")


class UnlinkGmail(Input):
    account: str = Field(description="Its address or ID.")
    force: bool = Field(False, description="Forget it here even if Google can't be told.")


class Unlinked(Shape):
    email: str
    revoked: bool = Field(description="Google has withdrawn the access.")


class GmailOperations:
    def __init__(self, vault: Vault, accounts: Accounts, oauth: OAuth, forget: Callable[[str], None]) -> None:
        """`forget` drops what is kept for a connector, by its key."""
        self._vault = vault
        self._accounts = accounts
        self._oauth = oauth
        self._forget = forget

    @operation(YOU_AND_APPS, reads=True)
    def gmail(self, caller: Caller, given: Input) -> Gmail:
        """Gmail's linked accounts, what it can and can't do, and how to set it up."""
        accounts = [
            GmailAccount(
                **dict(each),
                key=each.key,
                state="needs_sign_in" if each.signed_out else "connected",
                why=each.signed_out,
            )
            for each in self._accounts.all()
        ]
        steps = [SetupStep(text=text, url=f"{_CONSOLE}/{path}") for text, path in STEPS]
        return Gmail(client_id=self._accounts.client_id, accounts=accounts, can=CAN, cant=CANT, steps=steps)

    @operation(ONLY_YOU, receipt=False)
    async def set_gmail_client(self, caller: Caller, given: SetGmailClient) -> Commit[Done]:
        """Save the OAuth client, of your own Google Cloud project, that accounts sign in with."""
        client = client_in(given.file) if given.file else checked_client(given.client_id, given.client_secret)
        await self._vault.unlock()

        def commit() -> Done:
            self._accounts.set_client(client)
            return Done()

        return commit

    @operation(ONLY_YOU)
    def remove_gmail_client(self, caller: Caller, given: Input) -> Done:
        """Forget the OAuth client. Linked accounts go on working until they are unlinked."""
        self._accounts.set_client(None)
        return Done()

    @operation(ONLY_YOU, receipt=False)
    async def link_gmail(self, caller: Caller, given: LinkGmail) -> SignInStarted:
        """Start a sign-in to a Google account. Open `url`, and follow it with `watch_sign_in_return`."""
        return await self._oauth.begin(
            self._accounts.get(given.account) if given.account else None, given.origin
        )

    @operation(ONLY_YOU)
    async def unlink_gmail(self, caller: Caller, given: UnlinkGmail) -> Commit[Unlinked]:
        """Withdraw Lookout's access to an account at Google, and forget the account."""
        account, revoked = self._accounts.get(given.account), True
        try:
            await self._oauth.revoke(account)
        except Refusal as refusal:
            if not given.force:
                raise Refusal(
                    "not_revoked",
                    f"{account.email} is still linked, since its access could not be withdrawn. {refusal.message}",
                    "Try again. Or force it, and remove the access at https://myaccount.google.com/connections.",
                ) from None
            revoked = False

        def commit() -> Unlinked:
            self._forget(account.key)
            self._accounts.remove(account)
            return Unlinked(email=account.email, revoked=revoked)

        return commit
