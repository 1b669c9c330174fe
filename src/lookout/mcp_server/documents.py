"""Fetches a client's metadata document. A stranger chooses the address, so it must lead to the public
internet: the name is resolved once, checked, and connected to by address, and no redirect is followed.

This module is slow to import: load it off the event loop.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from ipaddress import IPv6Address, ip_address

import httpx2

from lookout.system.errors import Refusal
from lookout.tools import download

LARGEST_DOCUMENT = 16 << 10
TIME_LIMIT = 8
_URL = re.compile(r"https://[a-z0-9.-]+(:\d{1,5})?/[\w.~/%?=&@:+-]{1,500}", re.ASCII)


def is_public(text: str) -> bool:
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv6Address) and (
        address.is_reserved or address.is_site_local or address.sixtofour
    ):
        return False  # Among them is each way to wrap an IPv4 address.
    return address.is_global and not address.is_multicast and not download.is_forbidden(text)


async def fetch_document(
    address: str,
    resolve: Callable[[str], Awaitable[list[str]]] = download.resolve,
    open_client: Callable[[], httpx2.AsyncClient] = lambda: download.open_client(None),
) -> bytes:
    if not _URL.fullmatch(address) or {".", ".."} & set(address.split("/")):
        raise _unusable("its address must be HTTPS, with a host's name and a path")
    try:
        async with asyncio.timeout(TIME_LIMIT):
            url = httpx2.URL(address)
            found = await resolve(url.host)
            if not found or not all(map(is_public, found)):
                raise _unusable(f"{url.host} is not on the public internet")
            async with await asyncio.to_thread(open_client) as client:
                return await _first_answer(client, url, found)
    except TimeoutError:
        raise _unusable(f"it did not arrive within {TIME_LIMIT} seconds") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError, OverflowError) as error:
        raise _unusable(str(error).rstrip(".") or type(error).__name__) from None


async def _first_answer(client: httpx2.AsyncClient, url: httpx2.URL, addresses: list[str]) -> bytes:
    headers = {"Host": url.netloc.decode(), "Accept": "application/json", "Accept-Encoding": "identity"}
    target, body = url.copy_with(host=addresses[0]), bytearray()
    try:
        async with client.stream(
            "GET", target, headers=headers, extensions={"sni_hostname": url.host}
        ) as reply:
            if reply.status_code != 200:
                raise _unusable(f"its server answered with status {reply.status_code}")
            async for chunk in reply.aiter_raw():
                body += chunk
                if len(body) > LARGEST_DOCUMENT:
                    raise _unusable(f"it is over {LARGEST_DOCUMENT >> 10} KB")
    except httpx2.ConnectError:
        if len(addresses) == 1:
            raise
        return await _first_answer(client, url, addresses[1:])
    return bytes(body)


def _unusable(cause: str) -> Refusal:
    return Refusal(
        "invalid_client",
        f"The app's metadata document can't be used: {cause}.",
        "Try again, or give the app a token from `lookout token` instead.",
    )
