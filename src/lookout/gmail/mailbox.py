"""One account's part of the Gmail API."""

from lookout.gmail.accounts import Account
from lookout.gmail.google import Answer, Google, refusal_for
from lookout.gmail.oauth import OAuth
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

_UNSURE = ("google_cut_off", "google_failed")
_TOO_NARROW = {"insufficientPermissions", "ACCESS_TOKEN_SCOPE_INSUFFICIENT"}


class Mailbox:
    def __init__(self, google: Google, oauth: OAuth, account: Account) -> None:
        self.account = account
        self._google = google
        self._oauth = oauth

    async def get(self, path: str, **query: object) -> Json:
        params = {name: value for name, value in query.items() if value}
        try:
            return await self._call("GET", path, params=params)
        except Refusal as refusal:
            if refusal.code not in _UNSURE:
                raise
            return await self._call("GET", path, params=params)

    async def change(self, path: str, body: Json, method: str = "POST") -> Json:
        """Never tried again: a message must not go twice."""
        await self._oauth.token(self.account.id)
        try:
            return await self._call(method, path, json=body)
        except Refusal as refusal:
            if refusal.code not in _UNSURE:
                raise
            next = "It may have been done all the same. Search before you try again."
            raise Refusal(refusal.code, refusal.message, next) from None

    async def labels(self) -> dict[str, str]:
        """Their names, by id."""
        return {each["id"]: each["name"] for each in (await self.get("labels")).get("labels", ())}

    async def _call(self, method: str, path: str, **given: object) -> Json:
        async def attempt(token: str) -> Answer:
            headers = {"authorization": f"Bearer {token}"}
            return await self._google.request(
                method, f"{self._google.api_url}/{path}", headers=headers, **given
            )

        id = self.account.id
        answer = await attempt(token := await self._oauth.token(id))
        if answer.status == 401:
            answer = await attempt(await self._oauth.token(id, refused=token))
        if answer.status == 401 or answer.reasons & _TOO_NARROW:
            raise self._oauth.signed_out(id, f"Google refuses its sign-in: {answer.words}")
        if not answer.ok:
            raise refusal_for(answer)
        return answer.body
