"""Downloads one URL within limits, never from an address where a cloud hands out credentials.

Each hop's name is resolved once, checked, and then connected to by address, so that a second answer
from DNS can't lead elsewhere. This module is slow to import: load it off the event loop.
"""

import asyncio
import re
import socket
import zlib
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from ssl import SSLContext
from urllib.request import getproxies, proxy_bypass

import httpx2

from lookout import __version__
from lookout.system.errors import Refusal

LARGEST_DOWNLOAD = 5 << 20
MOST_REDIRECTS = 10
TIME_LIMIT = 30.0

_METADATA_NAMES = {"metadata.google.internal", "metadata.goog"}
_METADATA_ADDRESSES = {
    ip_address(a) for a in ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd20:ce::254")
}
_METADATA_NETWORK = ip_network("fd00:ec2::/32")
_HOST = re.compile(r"[\w.:-]+")
_NAT64 = ip_network("64:ff9b::/96")
_HEADERS = {
    "User-Agent": f"Lookout/{__version__}",
    "Accept": "text/markdown, text/html;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip",
}


@dataclass(frozen=True)
class Download:
    url: str
    status: int
    reason: str
    media_type: str
    charset: str | None
    body: bytes


async def download(address: str) -> Download:
    try:
        async with asyncio.timeout(TIME_LIMIT):
            url = httpx2.URL(address.strip())
            for _ in range(MOST_REDIRECTS + 1):
                result = await _visit(url)
                if isinstance(result, Download):
                    return result
                url = result
    except TimeoutError:
        raise Refusal(
            "timed_out", f"{address} did not finish within {TIME_LIMIT:g} seconds.", "Try again later."
        ) from None
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise Refusal("bad_url", f"The URL is not valid: {error}", "Check it.") from None
    except (httpx2.HTTPError, OSError, zlib.error) as error:
        cause = str(error) or type(error).__name__
        raise Refusal("unreachable", f"{address} could not be fetched: {cause}", "Check the URL.") from None
    raise Refusal("redirect_loop", f"{address} redirects over {MOST_REDIRECTS} times.", "Try another URL.")


def is_forbidden(host: str) -> bool:
    """Whether a name or an address is link-local or a cloud's metadata service, however it is written."""
    try:
        address = ip_address(host.partition("%")[0])
    except ValueError:
        return host.lower().rstrip(".") in _METADATA_NAMES
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = ip_address(address.packed[-4:])
    return address.is_link_local or address in _METADATA_ADDRESSES or address in _METADATA_NETWORK


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(each[4][0]) for each in found))


def open_client(proxy: str | None) -> httpx2.AsyncClient:
    """Blocks. Connecting has a limit of its own, which leaves time to try a host's next address."""
    timeout = httpx2.Timeout(None, connect=8)
    return httpx2.AsyncClient(verify=_trust(), proxy=proxy, trust_env=False, timeout=timeout)


@cache
def _trust() -> SSLContext:
    return httpx2.create_ssl_context()


def _proxy_for(url: httpx2.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or url.host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(url.host):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def _visit(url: httpx2.URL) -> Download | httpx2.URL:
    host = url.raw_host.decode()
    if url.scheme not in ("http", "https") or not _HOST.fullmatch(host) or not 0 < (url.port or 80) < 1 << 16:
        raise Refusal(
            "bad_url", f"{url} is not an http or https URL.", "Give a whole one, or use Read for a file."
        )
    proxy = await asyncio.to_thread(_proxy_for, url)
    addresses = await _allowed_addresses(host, proxied=bool(proxy))
    targets = [url] if proxy else [url.copy_with(host=address) for address in addresses]
    headers = _HEADERS | {"Host": url.netloc.decode()}
    extensions = {} if proxy else {"sni_hostname": host}
    async with await asyncio.to_thread(open_client, proxy) as client:
        while True:
            try:
                async with client.stream(
                    "GET", targets.pop(0), headers=headers, extensions=extensions
                ) as reply:
                    if reply.has_redirect_location:
                        return url.join(reply.headers["location"])
                    kind = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
                    body = await _body(reply)
                    return Download(
                        str(url), reply.status_code, reply.reason_phrase, kind, reply.charset_encoding, body
                    )
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if not targets:
                    raise


async def _allowed_addresses(host: str, *, proxied: bool) -> list[str]:
    try:
        addresses = [host] if is_forbidden(host) else await resolve(host)
    except socket.gaierror as error:
        if proxied:  # Only the proxy may know the name.
            return []
        raise Refusal(
            "unreachable",
            f"{host} could not be looked up ({error.strerror}).",
            "Check the name and the network.",
        ) from None
    if any(map(is_forbidden, addresses)):
        raise Refusal(
            "forbidden_address",
            f"{host} is a link-local or cloud metadata address, which Fetch does not visit.",
            "Ask the user for what you need from it.",
        )
    return addresses


async def _body(reply: httpx2.Response) -> bytes:
    """Unpacked here, where the output can be limited: a kilobyte of gzip can hold a megabyte."""
    too_large = Refusal("too_large", "The response is over 5 MB.", "Download it to a file with Bash.")
    declared = reply.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > LARGEST_DOWNLOAD:
        raise too_large
    packing = reply.headers.get("content-encoding", "").strip().lower()
    if packing in ("br", "zstd"):
        raise Refusal("unreadable", f"The server sent {packing} data unasked.", "Use `curl --compressed`.")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if packing in ("gzip", "x-gzip", "deflate") else None
    body = bytearray()
    async for chunk in reply.aiter_raw():
        body += unpacker.decompress(chunk, LARGEST_DOWNLOAD + 1 - len(body)) if unpacker else chunk
        if max(len(body), reply.num_bytes_downloaded) > LARGEST_DOWNLOAD:
            raise too_large
    return bytes(body)
