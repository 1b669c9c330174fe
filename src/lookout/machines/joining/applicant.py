"""The new machine's side of joining. Its request is on disk first, so a restart goes on with the same one."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass

from pydantic import Field

from lookout.account.keys import AccountKeys
from lookout.account.sealing import seal, unseal
from lookout.machines.joining.codes import Code, read_code
from lookout.machines.joining.exchange import (
    KNOCK,
    LINK,
    LONGEST_HOLD,
    WELCOME,
    Answer,
    Knock,
    Welcome,
    number_to_compare,
)
from lookout.plane.addresses import address_of
from lookout.plane.credentials import sign_in_with
from lookout.plane.dialing import PATIENCE, Line, Route, dial, load_client
from lookout.plane.errors import PLANE_UNREACHABLE, plane_errors
from lookout.plane.founding import Founding, own_address
from lookout.plane.identity import Identity
from lookout.plane.link import Link
from lookout.plane.roster import Member
from lookout.plane.subjects import EVERYONE, GUEST, subject
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.settings import Settings
from lookout.system.errors import Refusal, explain
from lookout.system.shapes import Shape
from lookout.system.tasks import Tasks
from lookout.vault.vault import Vault

logger = logging.getLogger(__name__)
_PENDING, _SLOT = "plane_joining", "plane/joining"
_NOBODY = "nobody_answers"
_PAUSE = 2.0


class Application(Shape, frozen=True):
    code: str
    name: str | None
    agents_host: bool
    via: str | None
    credentials: str | None
    authority: str | None
    seed: str = Field(default_factory=lambda: Identity().seed.hex())


class Waiting(Shape):
    number: str = Field(description="The approving machine shows the same one.")
    link: str = Field(description="For `open_add_link`.")


@dataclass
class _Attempt:
    application: Application
    code: Code
    identity: Identity
    member: Member


class Applicant:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        events: Events,
        vault: Vault,
        account: AccountKeys,
        link: Link,
        founding: Founding,
        tasks: Tasks,
    ) -> None:
        self._db = db
        self._settings = settings
        self._events = events
        self._vault = vault
        self._account = account
        self._link = link
        self._founding = founding
        self._tasks = tasks
        self._task: asyncio.Task[None] | None = None
        self.waiting: Waiting | None = None
        self.failure: Refusal | None = None
        """Why the last request that waited came to nothing."""

    @property
    def is_pending(self) -> bool:
        return bool(self._settings.get(_PENDING))

    async def apply(self, application: Application) -> None:
        """Returns once this machine has joined, or waits for approval."""
        code = read_code(application.code)
        if application.via:
            via = address_of(application.via) if code.plane.pin else own_address(application.via)
            application = application.model_copy(update={"via": via})
        async with self._founding.changing:
            self._founding.check_alone()
            await asyncio.gather(self._account.ready(), load_client())
            earlier = self._stored()
            if earlier and read_code(earlier.code).id == code.id:
                application = earlier
            self.cancel()
            with self._db.transaction():
                self._vault.put(_SLOT, "JOIN_CODE", application.model_dump_json())
                self._settings.set(_PENDING, True)
            attempt = self._attempt(application)
            try:
                joined = await self._ask(attempt, holds=False)
            except BaseException as error:
                # Its knock may have been heard, so the same code must come with the same keys next time.
                self._end(keep=not isinstance(error, Refusal) or error.code in (PLANE_UNREACHABLE, _NOBODY))
                raise
            if not joined:
                self._wait(attempt)

    async def resume(self) -> None:
        """Go on with a request that an earlier host made."""
        async with self._founding.changing:
            if self.is_pending and not self._task:
                await asyncio.gather(self._account.ready(), load_client())
                if application := self._stored():
                    self._wait(self._attempt(application))

    async def finished(self) -> None:
        await self.resume()
        if self._task:
            await asyncio.wait([self._task])

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()
        self.failure = None
        self._end()

    def _stored(self) -> Application | None:
        stored = self._vault.get(_SLOT)
        return Application.model_validate_json(stored) if stored else None

    def _attempt(self, application: Application) -> _Attempt:
        identity = Identity(bytes.fromhex(application.seed))
        member = self._link.membership.described(identity, application.name)
        return _Attempt(application, read_code(application.code), identity, member)

    def _wait(self, attempt: _Attempt) -> None:
        id = attempt.code.id
        self.waiting = Waiting(number=number_to_compare(id, attempt.member), link=LINK + id)
        self._task = self._tasks.spawn(self._keep_asking(attempt))
        self._events.changed("link")

    async def _keep_asking(self, attempt: _Attempt) -> None:
        while True:
            try:
                await self._ask(attempt, holds=True)
                return
            except Exception as error:
                if (refusal := explain(error)).code not in (PLANE_UNREACHABLE, _NOBODY):
                    logger.warning("Joining failed: %s", refusal.message)
                    self.failure = refusal
                    self._end()
                    return
            await asyncio.sleep(_PAUSE)

    async def _ask(self, attempt: _Attempt, *, holds: bool) -> bool:
        line = await dial(_route(attempt))
        try:
            while not (answer := await _knock(line, attempt, holds=holds)).welcome:
                if answer.refusal:
                    raise Refusal(**answer.refusal)
                if not holds:
                    return False
        finally:
            await line.close()
        opened = attempt.identity.open(unseal(attempt.code.secret, WELCOME, bytes.fromhex(answer.welcome)))
        self._enter(attempt, Welcome.model_validate_json(opened))
        return True

    def _enter(self, attempt: _Attempt, welcome: Welcome) -> None:
        link, application = self._link, attempt.application
        place = welcome.place.model_copy(update={"via": application.via, "authority": application.authority})
        self._founding.check_alone()
        with self._db.transaction():
            keys = [bytes.fromhex(key) for key in welcome.keys]
            link.membership.enter(place, attempt.identity, keys, application.credentials)
            for hook in link.on_joined:
                hook(application.agents_host)
            self._end()
        link.connection.start()

    def _end(self, *, keep: bool = False) -> None:
        with self._db.transaction():
            self._settings.set(_PENDING, None)
            if not keep:
                self._vault.remove(_SLOT)
            self._events.changed("link")
        self._task = self.waiting = None


def _route(attempt: _Attempt) -> Route:
    application, plane = attempt.application, attempt.code.plane
    sign_in = (
        {"nkeys_seed_str": Identity(bytes.fromhex(plane.guest)).nats_seed}
        if plane.guest
        else sign_in_with(application.credentials)
    )
    addresses = [application.via] if application.via else plane.addresses
    return Route(addresses, GUEST, plane.pin, application.authority, sign_in)


async def _knock(line: Line, attempt: _Attempt, *, holds: bool) -> Answer:
    """At the machine that made the code, whose clock it expires by; if that one is away, at any."""
    from nats.errors import NoRespondersError

    code, member = attempt.code, attempt.member
    sealed = seal(code.secret, KNOCK, member.model_dump_json().encode()).hex()
    knock = (
        Knock(code=code.id, protocol=member.protocol, member=sealed, holds=holds).model_dump_json().encode()
    )
    for to in (code.issuer, EVERYONE, EVERYONE):
        with plane_errors(), suppress(NoRespondersError, TimeoutError):
            asked = line.client.request(subject("join", to, GUEST), knock, PATIENCE + LONGEST_HOLD * holds)
            return Answer.model_validate_json((await line.unless_ended(asked)).data)
    raise Refusal(
        _NOBODY,
        "The control plane is there, but none of your machines is on it to let this one in.",
        "Wake one of them, or run `lookout up` on it, then try again.",
    )
