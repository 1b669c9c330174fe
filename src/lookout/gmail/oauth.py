"""Signing in to a Google account, staying signed in, and signing out."""

import asyncio
import base64
import hashlib
import secrets
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from lookout.connectors.auth.returns import Returns, SignInStarted
from lookout.gmail.accounts import Account, Accounts, Grant
from lookout.gmail.client import Client
from lookout.gmail.google import Answer, Google, refusal_for
from lookout.models.loose import string
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.vault.vault import Vault

SCOPE = "https://www.googleapis.com/auth/gmail.modify"
"""The narrowest that reads, sends and labels. It can't delete for good, or change settings."""
_EARLY = 120
_BAD_CLIENT = {"invalid_client", "unauthorized_client", "deleted_client", "disabled_client"}
_WITHDRAWN = (
    "Google no longer accepts its sign-in. That follows a password change, removed access, or 7 days "
    "with the OAuth app in Testing."
)


@dataclass(frozen=True)
class _Access:
    grant: Grant
    token: str = field(repr=False)
    until: float


class OAuth:
    def __init__(
        self, clock: Clock, vault: Vault, returns: Returns, google: Google, accounts: Accounts
    ) -> None:
        self._clock = clock
        self._vault = vault
        self._returns = returns
        self._google = google
        self._accounts = accounts
        self._access: dict[str, _Access] = {}
        self._renewing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def begin(self, again: Account | None, origin: str | None) -> SignInStarted:
        """Google sends a desktop client's browser only to a loopback address."""
        await self._vault.unlock()
        client, verifier = self._accounts.client(), secrets.token_urlsafe(64)
        on_loopback = (origin or "").startswith(("http://127.0.0.1:", "http://localhost:"))
        redirect = self._returns.redirect_uri(origin if on_loopback else None)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
        asked = {
            "client_id": client.id,
            "redirect_uri": redirect,
            "response_type": "code",
            "scope": SCOPE,
            "access_type": "offline",
            "prompt": "consent" if again else "consent select_account",
            "code_challenge": challenge.decode(),
            "code_challenge_method": "S256",
            "state": secrets.token_urlsafe(32),
        } | ({"login_hint": again.email} if again else {})
        url = f"{self._google.sign_in_url}?{urlencode(asked)}"
        return self._returns.expect("gmail", url, lambda back: self._finish(client, verifier, redirect, back))

    async def _finish(self, client: Client, verifier: str, redirect: str, address: str) -> str:
        back = dict(parse_qsl(urlsplit(address).query))
        if "code" not in back:
            why = back.get("error", "")[:60]
            raise Refusal(
                "sign_in_denied",
                "Access wasn't allowed." if why == "access_denied" else f"Google ended the sign-in: {why}.",
                "Start again. While the OAuth app is in Testing, the account must be one of its test users.",
            )
        answer = await self._ask_for_token(
            client,
            grant_type="authorization_code",
            code=back["code"],
            code_verifier=verifier,
            redirect_uri=redirect,
        )
        token, refresh_token = (string(answer.body.get(name)) for name in ("access_token", "refresh_token"))
        if not (answer.ok and token and refresh_token):
            next = "Check the client's ID and secret." if answer.reasons & _BAD_CLIENT else "Start again."
            why = "it gave no lasting access" if answer.ok else answer.words
            raise Refusal("sign_in_failed", f"Google refused the sign-in: {why}", next)
        if SCOPE not in string(answer.body.get("scope")).split():
            raise Refusal(
                "sign_in_denied", "Access to Gmail wasn't allowed.", "Start again, and tick its box."
            )
        headers = {"authorization": f"Bearer {token}"}
        profile = await self._google.request("GET", f"{self._google.api_url}/profile", headers=headers)
        if not profile.ok or "@" not in (email := string(profile.body.get("emailAddress")).lower()):
            raise refusal_for(profile)
        account = Account(id=self._accounts.id_for(email), email=email, client_id=client.id)
        self._accounts.put(account, grant := Grant(client, refresh_token))
        self._keep(account, grant, answer)
        return f"{email} is connected."

    async def token(self, id: str, *, refused: str | None = None) -> str:
        """An access token other than `refused`. Calls that need one together share one renewal."""
        await self._vault.unlock()
        async with self._renewing[id]:
            account = self._accounts.get(id)
            if account.signed_out:
                raise _needs_sign_in(account, account.signed_out)
            if not (grant := self._accounts.grant(account)):
                raise self.signed_out(id, "Its sign-in can't be read from the vault.")
            had = self._access.get(id)
            if had and had.grant == grant and had.token != refused and had.until > self._clock.now():
                return had.token
            answer = await self._ask_for_token(
                grant.client, grant_type="refresh_token", refresh_token=grant.refresh_token
            )
            if answer.ok and string(answer.body.get("access_token")):
                return self._keep(account, grant, answer)
            # It may have signed in again meanwhile.
            if answer.status in (400, 401) and self._accounts.grant(self._accounts.get(id)) == grant:
                bad_client = f"Google refuses its OAuth client: {answer.words}"
                raise self.signed_out(id, bad_client if answer.reasons & _BAD_CLIENT else _WITHDRAWN)
            raise refusal_for(answer)

    def signed_out(self, id: str, why: str) -> Refusal:
        account = self._accounts.get(id)
        if not account.signed_out:
            self._accounts.put(account.model_copy(update={"signed_out": why}))
        return _needs_sign_in(account, why)

    async def revoke(self, account: Account) -> None:
        """Google withdraws the client's whole access to the account, on every machine."""
        await self._vault.unlock()
        if grant := self._accounts.grant(account):
            url = f"{self._google.oauth_url}/revoke"
            answer = await self._google.request("POST", url, data={"token": grant.refresh_token})
            if not answer.ok and "invalid_token" not in answer.reasons:
                raise refusal_for(answer)
        self._access.pop(account.id, None)

    async def _ask_for_token(self, client: Client, **fields: str) -> Answer:
        form = {"client_id": client.id, "client_secret": client.secret, **fields}
        return await self._google.request("POST", f"{self._google.oauth_url}/token", data=form)

    def _keep(self, account: Account, grant: Grant, answer: Answer) -> str:
        lifetime = answer.body.get("expires_in")
        until = self._clock.now() + (lifetime if isinstance(lifetime, int | float) else 3600) - _EARLY
        self._access[account.id] = access = _Access(grant, answer.body["access_token"], until)
        return access.token


def _needs_sign_in(account: Account, why: str) -> Refusal:
    return Refusal(
        "needs_sign_in",
        f"{account.email} needs sign-in. {why}",
        f"The user can sign in again in Settings › Connectors › Gmail, or with `lookout gmail link {account.email}`.",
    )
