"""Operations on who gets in, and at which address."""

import asyncio
from typing import Literal

from pydantic import Field

from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape, Time
from lookout.web.address import Address, checked_address
from lookout.web.credentials import Credential, Credentials
from lookout.web.visit import VISIT

_SHORTEST_PREFIX = 4


class NewToken(Input):
    name: str = Field("Script", min_length=1, max_length=80, description="What it is for.")


class Token(Shape):
    token: str


class NewLink(Input):
    address: Literal["local", "public"] | None = Field(
        None, description="By default the public address if there is one, else the local one."
    )
    path: str = Field(
        "/", pattern=r"^/([\w-][\w/?=&%.-]*)?$", max_length=500, description="The page to open."
    )


class SignInLink(Shape):
    url: str
    expires: Time
    qr: list[list[bool]] = Field(description="Its QR code, row by row, with no margin. True is dark.")
    public: bool = Field(description="False when the link works on this machine only.")


class Device(Credential):
    current: bool = Field(description="It is the one that asks.")


class DeviceList(Shape):
    devices: list[Device]


class OneDevice(Input):
    device: str = Field(description="Its id, or the start of it.")


class SetPublicAddress(Input):
    address: str | None = Field(
        max_length=300, description="Such as https://box.example.org. Null removes it."
    )
    check: bool = Field(True, description="First see that it reaches this host.")


class Addresses(Shape):
    address: str | None = Field(description="The public address.")
    local: str = Field(description="What a proxy forwards to.")


class AccessOperations:
    def __init__(self, events: Events, credentials: Credentials, address: Address) -> None:
        self._events = events
        self._credentials = credentials
        self._address = address

    @operation(ONLY_YOU, receipt=False)
    def token(self, caller: Caller, given: NewToken) -> Token:
        """Make a bearer token that acts as you over HTTP. It is shown once."""
        return Token(token=self._credentials.issue("token", given.name))

    @operation(ONLY_YOU, receipt=False)
    async def sign_in_link(self, caller: Caller, given: NewLink) -> SignInLink:
        """Make a link that signs one browser in. It works once, within ten minutes."""
        public = None if given.address == "local" else self._address.public
        if given.address == "public" and not public:
            raise Refusal("no_public_address", "This host has no public address.", "Run `lookout phone`.")
        code, expires = self._credentials.new_code()
        # In the fragment, the code stays out of proxies' logs, and a link preview can't spend it.
        url = f"{public or self._address.local}{given.path}#sign-in={code}"
        return SignInLink(url=url, expires=expires, qr=await asyncio.to_thread(_qr, url), public=bool(public))

    @operation(ONLY_YOU, reads=True)
    def devices(self, caller: Caller, given: Input) -> DeviceList:
        """The browsers that are signed in, and the tokens, oldest first."""
        asking = VISIT.get().device
        return DeviceList(
            devices=[Device(**dict(each), current=each.id == asking) for each in self._credentials.all()]
        )

    @operation(ONLY_YOU)
    def revoke_device(self, caller: Caller, given: OneDevice) -> Done:
        """Sign a browser out, or end a token. Whatever it has open is closed at once."""
        found = [each.id for each in self._credentials.all() if each.id.startswith(given.device)]
        if len(found) != 1 or len(given.device) < _SHORTEST_PREFIX:
            raise Refusal(
                "unknown_device",
                f"{given.device[:100]!r} is not the id of one device.",
                "`lookout devices` lists them.",
            )
        self._credentials.revoke(found[0])
        return Done()

    @operation(ONLY_YOU, reads=True)
    def public_address(self, caller: Caller, given: Input) -> Addresses:
        """Where this host is reached, from elsewhere and from this machine."""
        return Addresses(address=self._address.public, local=self._address.local)

    @operation(ONLY_YOU)
    async def set_public_address(self, caller: Caller, given: SetPublicAddress) -> Commit[Addresses]:
        """Name the HTTPS address that forwards to this host. The host then answers to it, and uses it in links."""
        address = None if given.address is None else checked_address(given.address)
        if address and given.check:
            await self._address.check(address)

        def commit() -> Addresses:
            self._address.set_public(address)
            self._events.changed("devices")
            return self.public_address(caller, given)

        return commit


def _qr(text: str) -> list[list[bool]]:
    import segno

    return [[bool(module) for module in row] for row in segno.make_qr(text).matrix]
