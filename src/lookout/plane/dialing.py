"""Opening one connection to the plane. Machines only ever dial out."""

import asyncio
import hashlib
import importlib
import ipaddress
import logging
import ssl
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from lookout.plane.errors import PLANE_UNREACHABLE, in_words, plane_unreachable
from lookout.plane.subjects import replies_to
from lookout.system.errors import Refusal

if TYPE_CHECKING:
    pass

logger = logging.getLogger(__name__)
Result = TypeVar("Result")
NOT_ADMITTED = "plane_refused"
PATIENCE = 10
_AFTER_A_REFUSAL = 0.25
_HEAD_START = 0.3
"""Seconds that each address gets before the next is tried beside it."""


@dataclass(frozen=True)
class Route:
    addresses: Sequence[str]
    name: str
    pin: str | None = None
    authority: str | None = None
    sign_in: dict[str, Any] = field(default_factory=dict, repr=False)


class Line:
    """An open connection. It never reconnects: whoever holds it dials again."""

    def __init__(self, address: str) -> None:
        from lookout.plane.client import SteadyClient

        self.address = address
        self.ended = asyncio.Event()
        self.client = SteadyClient(self.ended)

    async def unless_ended(self, waited: Awaitable[Result]) -> Result:
        """For a wait that the client would leave hanging when the connection ends."""
        result, ended = asyncio.ensure_future(waited), asyncio.ensure_future(self.ended.wait())
        try:
            await asyncio.wait([result, ended], return_when=asyncio.FIRST_COMPLETED)
            if not result.done() or result.cancelled():
                raise plane_unreachable("the link was lost")
            return result.result()
        finally:
            result.cancel()
            ended.cancel()

    async def close(self) -> None:
        self.ended.set()
        transport: Any = self.client._transport
        with suppress(Exception):
            await asyncio.wait_for(self.client.close(), 1)
        # The client leaves its socket open when it never signed in, or when the other end is silent.
        with suppress(Exception):
            if writer := getattr(transport, "_io_writer", None):
                writer.transport.abort()
            elif session := getattr(transport, "_client", None):
                await session.close()


class _WrongCertificateError(ssl.SSLError):
    pass


def fingerprint(certificate: bytes) -> str:
    return hashlib.sha256(certificate).hexdigest()


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


async def load_client() -> None:
    for module in ("lookout.plane.client", "nkeys", "nacl.public"):
        await asyncio.to_thread(importlib.import_module, module)


async def dial(route: Route) -> Line:
    """A server that reloads its users refuses whoever is halfway through signing in, so one refusal proves nothing."""
    await load_client()
    logging.getLogger("asyncio").addFilter(_is_worth_logging)
    try:
        return await _first_to_answer(route)
    except Refusal as refusal:
        if refusal.code != NOT_ADMITTED:
            raise
    await asyncio.sleep(_AFTER_A_REFUSAL)
    return await _first_to_answer(route)


async def _first_to_answer(route: Route) -> Line:
    tries = [
        asyncio.ensure_future(_open(route, address, order * _HEAD_START))
        for order, address in enumerate(route.addresses)
    ]
    refusals: list[Refusal] = []
    chosen = None
    try:
        for done in asyncio.as_completed(tries):
            try:
                chosen = await done
                return chosen
            except Refusal as refusal:
                refusals.append(refusal)
                if refusal.code == NOT_ADMITTED:
                    break
    finally:
        for each in tries:
            each.cancel()
        for outcome in await asyncio.gather(*tries, return_exceptions=True):
            if isinstance(outcome, Line) and outcome is not chosen:
                await outcome.close()
    raise next((each for each in reversed(refusals) if each.code != PLANE_UNREACHABLE), refusals[0])


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """asyncio says this of the client's reader whenever a TLS connection ends."""
    return not str(record.msg).startswith("returning true from eof_received")


async def _open(route: Route, address: str, delay: float) -> Line:
    await asyncio.sleep(delay)
    tls = await asyncio.to_thread(_trust, route, address)
    line, errors = Line(address), list[Exception]()

    async def failed(error: Exception) -> None:
        if line.client.is_connected:
            logger.info("The control plane: %s", in_words(error))
        else:
            errors.append(error)

    try:
        async with asyncio.timeout(PATIENCE):
            await line.client.connect(
                address.replace("https://", "wss://", 1),
                name=route.name,
                tls=tls,
                inbox_prefix=replies_to(route.name),
                error_cb=failed,
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
                connect_timeout=PATIENCE,
                ping_interval=5,
                max_outstanding_pings=4,
                **route.sign_in,
            )
    except BaseException as error:
        await line.close()
        if isinstance(error, Exception):
            raise _explained(address, errors[0] if errors else error) from error
        raise
    return line


def _trust(route: Route, address: str) -> ssl.SSLContext | None:
    """An `https://` address is a proxy's, which has a certificate of its own."""
    url, pin = urlsplit(address), route.pin
    if pin is None or url.scheme == "https":
        plain = url.scheme in ("nats", "ws") and is_loopback(url.hostname or "")
        return None if plain else ssl.create_default_context(cadata=route.authority)

    class Pinned(ssl.SSLObject):
        def do_handshake(self) -> None:
            super().do_handshake()
            if fingerprint(self.getpeercert(binary_form=True) or b"") != pin:
                raise _WrongCertificateError

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.sslobject_class = Pinned
    return context


def _explained(address: str, error: Exception) -> Refusal:
    cause = getattr(error, "os_error", error)  # aiohttp wraps it.
    if isinstance(cause, _WrongCertificateError):
        return Refusal(
            "wrong_certificate",
            f"What answers at {address} is not your control plane: its certificate is another one.",
            "Check the address. If the plane was made anew, join it with a new code.",
        )
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Refusal(
            "wrong_certificate",
            f"The certificate of {address} isn't trusted: {cause.verify_message}.",
            "If an authority of your own signed it, give that authority's certificate with `--ca FILE`.",
        )
    if "authorization" in str(error).lower():
        return Refusal(
            NOT_ADMITTED,
            f"The control plane at {address} refuses this machine's credentials.",
            "On a NATS of your own, give this machine's with `--credentials FILE`.",
        )
    return Refusal(
        PLANE_UNREACHABLE,
        f"The control plane can't be reached at {address} ({in_words(cause)}).",
        "Check that its machine is on, and that no firewall closes that port.",
    )
