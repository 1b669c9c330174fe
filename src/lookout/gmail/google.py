"""Requests to Google, and what its failures mean."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from lookout.models.loose import record, string
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

if TYPE_CHECKING:
    import httpx2

logger = logging.getLogger(__name__)

VARIABLE = "LOOKOUT_GOOGLE_URL"
"""A loopback server that stands in for all of Google, for tests."""
PATIENCE = 60
_SLOW_DOWN = {"rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded", "quotaExceeded"}


@dataclass(frozen=True)
class Answer:
    status: int
    body: Json
    retry_after: str | None

    @property
    def ok(self) -> bool:
        return self.status in (200, 204)

    @property
    def reasons(self) -> set[str]:
        """OAuth gives one word; the API has an older list and a newer one."""
        error = self.body.get("error")
        listed = [record(error).get(name) for name in ("errors", "details")]
        reasons = {
            string(record(each).get("reason")) for some in listed if isinstance(some, list) for each in some
        }
        return reasons | {string(error)}

    @property
    def words(self) -> str:
        error = self.body.get("error")
        said = (
            string(record(error).get("message"))
            or string(self.body.get("error_description"))
            or string(error)
        )
        return " ".join(said.split())[:400] or f"HTTP {self.status}"


def _client() -> "httpx2.AsyncClient":
    import httpx2

    # A proxy from the environment can't reach this machine's own servers.
    return httpx2.AsyncClient(timeout=PATIENCE, mounts=dict.fromkeys(("all://localhost", "all://127.0.0.1")))


class Google:
    def __init__(self, environ: Mapping[str, str]) -> None:
        stand_in = environ.get(VARIABLE, "").rstrip("/")
        if stand_in and urlsplit(stand_in).hostname not in ("127.0.0.1", "localhost"):
            logger.warning("%s is ignored: it must be a loopback address", VARIABLE)
            stand_in = ""
        self.sign_in_url = f"{stand_in or 'https://accounts.google.com'}/o/oauth2/v2/auth"
        self.oauth_url = stand_in or "https://oauth2.googleapis.com"
        self.api_url = f"{stand_in or 'https://gmail.googleapis.com'}/gmail/v1/users/me"
        self._http: httpx2.AsyncClient | None = None
        self._opening = asyncio.Lock()

    async def request(self, method: str, url: str, **given: Any) -> Answer:
        async with self._opening:
            self._http = self._http or await asyncio.to_thread(_client)
        import httpx2

        try:
            response = await self._http.request(method, url, **given)
        except httpx2.HTTPError as error:
            sent = not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            raise Refusal(
                "google_cut_off" if sent else "google_unreachable",
                "Google gave no answer." if sent else "Google can't be reached.",
                "Check the network, then try again.",
            ) from None
        try:
            body = record(response.json()) if response.content else {}
        except ValueError:
            return Answer(502 if response.is_success else response.status_code, {}, None)
        return Answer(response.status_code, body, response.headers.get("retry-after"))

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()


def refusal_for(answer: Answer) -> Refusal:
    reasons = answer.reasons
    if reasons & {"accessNotConfigured", "SERVICE_DISABLED"}:
        return Refusal(
            "gmail_api_off",
            "The Gmail API is not enabled in the OAuth client's Google Cloud project.",
            "Enable it at https://console.cloud.google.com/apis/library/gmail.googleapis.com, then try again.",
        )
    if answer.status == 429 or reasons & _SLOW_DOWN:
        wait = f"in {answer.retry_after} seconds" if (answer.retry_after or "").isdigit() else "later"
        return Refusal("gmail_rate_limit", f"Gmail's limit is reached: {answer.words}", f"Try again {wait}.")
    if answer.status == 404:
        return Refusal(
            "gmail_not_found", "This account has nothing with that id.", "Search again for its id."
        )
    if answer.status >= 500:
        return Refusal("google_failed", f"Google failed: {answer.words}", "Try again in a minute.")
    return Refusal(
        "gmail_refused", f"Gmail refused: {answer.words}", "Nothing was changed. Correct the request."
    )
