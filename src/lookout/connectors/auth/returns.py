"""A browser's way back from another site's sign-in page.

The site sends the browser to an address of ours. If the browser can't reach it, as when it runs on another machine,
the user pastes that address instead. Either way, its `state` says which sign-in it finishes. Sign-ins under way live
only in memory: after a restart, the user clicks again.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import parse_qs, urlsplit

from pydantic import Field

from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Done, Input, operation
from lookout.store.address import LOCAL_ADDRESS
from lookout.store.settings import Settings
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal, explain
from lookout.system.ids import new_id
from lookout.system.shapes import Shape
from lookout.system.tasks import Tasks

logger = logging.getLogger(__name__)

CALLBACK = "/oauth/callback"
LIFETIME = 30 * 60
LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
_EXPIRY = "sign_in_expiry"
_AGAIN = "Start the sign-in again."

Finish = Callable[[str], Awaitable[str]]
"""Takes the address that the browser came back to, and says what is now signed in; or raises a `Refusal`."""


class SignInStarted(Shape):
    sign_in: str
    machine: str = Field(description="The id of the machine that waits for it.")
    url: str = Field(description="The page to open in a browser.")
    returns_to: str = Field(description="How the address that the browser ends on starts.")


class SignInProgress(Shape):
    state: Literal["waiting", "done", "failed"]
    message: str = ""
    next: str = ""


class OneSignIn(Input):
    sign_in: str


class FinishSignIn(Input):
    address: str = Field(
        max_length=20_000, description="The whole address that the browser ended on, even if it didn't load."
    )


@dataclass
class _Awaited:
    id: str
    state: str
    subject: str
    finish: Finish | None
    """None once an answer has come, so that a code is spent once."""
    outcome: str | Refusal | None = None
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def end(self, outcome: str | Refusal) -> None:
        self.finish = None
        if self.outcome is None:
            self.outcome = outcome
            self.ended.set()


class Returns:
    def __init__(self, machine: str, settings: Settings, clock: Clock, timers: Timers, tasks: Tasks) -> None:
        self._machine = machine
        self._settings = settings
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._awaited: dict[str, _Awaited] = {}
        timers.on(_EXPIRY, self._expire)

    def redirect_uri(self, origin: str | None = None) -> str:
        """Where a browser comes back to: the address that the window is on, else this host's loopback one."""
        if origin is None:
            return f"{self._settings.get(LOCAL_ADDRESS, '')}{CALLBACK}"
        try:
            parts = urlsplit(origin)
            plain = origin == f"{parts.scheme}://{parts.netloc}" and not parts.username and parts.port != 0
            safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK_NAMES)
        except ValueError:
            plain = safe = False
        if not (plain and safe and parts.hostname and origin.isascii()) or set(origin) & set("{} \\"):
            raise Refusal(
                "invalid_origin",
                f"A sign-in can't come back to {origin[:200]!r}.",
                "Give the window's address with no path: HTTPS, or HTTP on loopback.",
            )
        return origin + CALLBACK

    def expect(self, subject: str, url: str, finish: Finish) -> SignInStarted:
        """Wait for the browser that opens `url`, which has an unguessable `state` and a `redirect_uri`. An
        earlier sign-in with the same `subject` ends."""
        self.abandon(subject, "A newer sign-in took this one's place.")
        asked = parse_qs(url.rpartition("?")[2])
        awaited = _Awaited(new_id(), asked["state"][-1], subject, finish)
        self._awaited[awaited.id] = awaited
        self._timers.set(_EXPIRY, awaited.id, self._clock.now() + LIFETIME)
        return SignInStarted(
            sign_in=awaited.id, machine=self._machine, url=url, returns_to=asked["redirect_uri"][-1]
        )

    def abandon(self, subject: str, why: str) -> None:
        for awaited in self._awaited.values():
            if awaited.subject == subject and awaited.finish:
                awaited.end(Refusal("sign_in_cancelled", why, _AGAIN))

    async def arrive(self, address: str) -> str:
        """Finish the sign-in that `address` answers. A repeat, such as a reload, gets the first outcome."""
        awaited = self._answered_by(address)
        if finish := awaited.finish:
            awaited.finish = None
            self._tasks.spawn(_run(awaited, finish, address))  # A closed tab must not lose the tokens.
        await awaited.ended.wait()
        if isinstance(awaited.outcome, Refusal):
            raise Refusal(awaited.outcome.code, awaited.outcome.message, awaited.outcome.next)
        return str(awaited.outcome)

    def _answered_by(self, address: str) -> _Awaited:
        try:
            answer = parse_qs(urlsplit(address).query)
        except ValueError:
            answer = {}
        if "state" not in answer or not {"code", "error"} & answer.keys():
            raise Refusal(
                "invalid_address",
                "That isn't the address that a sign-in ends on.",
                "Allow access first. Then copy the whole address from the browser, even if its page didn't load.",
            )
        for awaited in self._awaited.values():
            if awaited.state == answer["state"][0]:
                return awaited
        raise _unknown()

    def _expire(self, id: str) -> None:
        if awaited := self._awaited.pop(id, None):
            awaited.end(Refusal("sign_in_expired", "The sign-in wasn't finished in 30 minutes.", _AGAIN))

    @operation(ONLY_YOU, receipt=False)
    async def finish_sign_in(self, caller: Caller, given: FinishSignIn) -> SignInProgress:
        """Finish a connector's sign-in with the address that the browser ended on, when the browser can't reach
        this host."""
        return SignInProgress(state="done", message=await self.arrive(given.address.strip().strip("<>\"'")))

    @operation(ONLY_YOU)
    def cancel_sign_in(self, caller: Caller, given: OneSignIn) -> Done:
        """Stop waiting for a connector's sign-in."""
        if (awaited := self._awaited.get(given.sign_in)) and awaited.finish:
            self.abandon(awaited.subject, "The sign-in was cancelled.")
        return Done()

    @operation(ONLY_YOU)
    async def watch_sign_in_return(self, caller: Caller, given: OneSignIn) -> AsyncIterator[SignInProgress]:
        """Follow a connector's sign-in until it ends."""
        if not (awaited := self._awaited.get(given.sign_in)):
            raise _unknown()
        if awaited.outcome is None:
            yield SignInProgress(state="waiting")
        await awaited.ended.wait()
        if isinstance(awaited.outcome, Refusal):
            yield SignInProgress(state="failed", message=awaited.outcome.message, next=awaited.outcome.next)
        else:
            yield SignInProgress(state="done", message=str(awaited.outcome))


async def _run(awaited: _Awaited, finish: Finish, address: str) -> None:
    try:
        awaited.end(await finish(address))
    except Exception as error:
        if not isinstance(error, Refusal):
            logger.exception("A sign-in could not be finished")
        awaited.end(explain(error))


def _unknown() -> Refusal:
    return Refusal(
        "unknown_sign_in",
        "No such sign-in is under way.",
        _AGAIN,
    )
