"""What only the wire shows: TLS, proxies, and the ways that a server ends an answer. On the host's own loop."""

import asyncio
import functools
import gzip
import ssl
from contextlib import aclosing, asynccontextmanager, suppress
from datetime import UTC, datetime

import pytest
import uvloop
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from lookout.models.endpoint import Endpoint
from lookout.models.model import ModelFailure
from lookout.models.transport import Transport

OK = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nHi"
ZIPPED = gzip.compress(b"Hi")


def on_uvloop(test):
    return functools.wraps(test)(lambda **fixtures: uvloop.run(test(**fixtures)))


@asynccontextmanager
async def serving(answer, tls=None, *, hang_up=False):
    """Gives a transport, the server's port, and each request's first line, body and connection."""
    seen = []

    async def serve(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while not writer.is_closing():
                head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
                body = await reader.readexactly(int(head.partition("content-length:")[2].split()[0]))
                seen.append((head.splitlines()[0], body, reader, writer))
                writer.write(answer)
                if hang_up:
                    writer.close()
        writer.close()

    server, transport = await asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls), Transport(60)
    try:
        yield transport, server.sockets[0].getsockname()[1], seen
    finally:
        await transport.close()
        server.close()


async def post(transport, url, body=b"{}"):
    async with aclosing(await transport.request(Endpoint("mine", "chat", url), f"{url}/v1", body)) as answer:
        return await answer.read()


@pytest.fixture
def certificate(tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    made = (
        x509.CertificateBuilder(name, name, key.public_key(), 1)
        .not_valid_before(datetime(2000, 1, 1, tzinfo=UTC))
        .not_valid_after(datetime(9999, 1, 1, tzinfo=UTC))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (path := tmp_path / "server.pem").write_bytes(private + made.public_bytes(Encoding.PEM))
    return path


@on_uvloop
async def test_tls_needs_a_trusted_certificate_with_the_right_name(certificate, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    async with serving(OK, tls) as (transport, port, seen):
        with pytest.raises(ModelFailure) as caught:
            await post(transport, f"https://localhost:{port}")
        assert (caught.value.kind, seen) == ("network", []) and "SSL_CERT_FILE" in caught.value.next

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    async with serving(OK, tls) as (transport, port, seen):
        with pytest.raises(ModelFailure) as caught:
            await post(transport, f"https://127.0.0.1:{port}")
        assert "mismatch" in caught.value.words
        bodies = [b"x" * 3_000_000, b"{}"]
        assert [await post(transport, f"https://localhost:{port}", body) for body in bodies] == [b"Hi"] * 2
        assert [each[1] for each in seen] == bodies and seen[0][2] is seen[1][2]


@on_uvloop
async def test_a_proxy_carries_all_but_this_machines_own_servers(monkeypatch):
    async with serving(OK) as (_, proxy, relayed):
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy}")
        monkeypatch.setenv("no_proxy", "")
        async with serving(OK) as (transport, port, direct):
            assert await post(transport, "http://models.invalid") == b"Hi"
            assert await post(transport, f"http://127.0.0.1:{port}") == b"Hi"
    assert [each[0] for each in relayed] == ["post http://models.invalid/v1 http/1.1"]
    assert [each[0] for each in direct] == ["post /v1 http/1.1"]


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.0 200 OK\r\n\r\nHi",
        b"HTTP/1.1 100 Continue\r\n\r\n" + OK,
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nConnection: close\r\n\r\n" + ZIPPED,
        b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n1\r\nH\r\n1\r\ni\r\n0\r\nx-trailer: 1\r\n\r\n",
    ],
    ids=["until the close", "after a 100", "zipped", "with a trailer"],
)
@on_uvloop
async def test_every_framing_is_read_whole(answer):
    async with serving(answer, hang_up=True) as (transport, port, _):
        assert [await post(transport, f"http://127.0.0.1:{port}") for _ in range(2)] == [b"Hi"] * 2


@pytest.mark.parametrize("answer", [b"", OK[:-1], b"SSH-2.0-OpenSSH\r\n\r\n"])
@on_uvloop
async def test_a_broken_answer_is_a_fault_of_the_network(answer):
    async with serving(answer, hang_up=True) as (transport, port, seen):
        with pytest.raises(ModelFailure) as caught:
            await post(transport, f"http://127.0.0.1:{port}")
        assert (caught.value.kind, len(seen)) == ("network", 1) and caught.value.words


@on_uvloop
async def test_what_an_idle_connection_says_answers_no_request():
    async with serving(OK) as (transport, port, seen):
        await post(transport, f"http://127.0.0.1:{port}")
        [(_, _, reader, writer)] = seen
        writer.write(b"HTTP/1.1 408 Request Timeout\r\ncontent-length: 0\r\n\r\n")
        with suppress(ConnectionError):
            await writer.wait_closed()
        assert await post(transport, f"http://127.0.0.1:{port}") == b"Hi"
        assert seen[1][2] is not reader
