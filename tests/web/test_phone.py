"""`lookout` and `lookout phone`, with a TLS proxy of the test's own on loopback."""

import datetime
import json
import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.host import eventually
from tests.web.client import code_of, error_of, put_program, visitor


def write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=localhost"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)


class Forward(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as front,
            socket.create_connection(("127.0.0.1", int(self.server.to.rpartition(":")[2]))) as back,
        ):
            while data := (ready := select.select([front, back], [], [])[0][0]).recv(1 << 16):
                (back if ready is front else front).sendall(data)


@pytest.fixture
def proxy(tmp_path):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forward) as server:
        server.daemon_threads, server.certificate = True, tmp_path / "proxy.pem"
        write_certificate(server.certificate)
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(server.certificate)
        server.url = f"https://localhost:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_phone_checks_the_address_and_signs_in_over_https(new_host, host, proxy):
    another, host = host, new_host(SSL_CERT_FILE=str(proxy.certificate))
    proxy.to = another.url
    failed = host.cli("phone", proxy.url)
    assert failed.returncode == 1 and "something else answered" in failed.stderr and host.url in failed.stderr
    assert host.call("public_address")["address"] is None
    assert "CERTIFICATE_VERIFY_FAILED" in another.refused("set_public_address", address=proxy.url)["message"]

    proxy.to = host.url
    ran = host.cli("phone", proxy.url)
    assert ran.stdout.startswith(f"{proxy.url}/#sign-in=") and "█▀▀▀▀▀█" in ran.stderr, ran.stderr
    trust = ssl.create_default_context(cafile=proxy.certificate)
    with httpx2.Client(
        base_url=proxy.url, verify=trust, trust_env=False, headers={"Origin": proxy.url}
    ) as phone:
        cookie = phone.post("/sign-in", json={"code": code_of(ran.stdout)}).headers["set-cookie"]
        assert cookie.startswith("__Host-") and "Secure" in cookie
        assert phone.post("/api/status", json={}).json()["pid"] == host.pid
        chat = host.call("create_agent")["chat"]
        assert error_of(phone.post("/api/reveal", json={"chat": chat}))[1] == "not_this_machine"
        assert host.cli("phone", "--off").returncode == 0
        assert error_of(phone.post("/api/status", json={})) == (403, "wrong_origin")


def test_phone_offers_tailscale_without_replacing_what_it_serves(new_host, tmp_path):
    host, tools = new_host(), tmp_path / "bin"
    host.env["PATH"] = str(tools)
    explained = host.cli("phone").stderr
    assert "Tailscale" in explained and "reverse proxy" in explained and host.url in explained

    status = json.dumps({"BackendState": "Running", "Self": {"DNSName": "box.tailnet.example."}})
    script = f"""case "$*" in
        "status --json") echo '{status}';;
        "serve status --json") echo '{{"TCP": {{"443": {{}}}}}}';;
        *) echo "$*" > {tmp_path}/ran;;
    esac"""
    put_program(tools, "tailscale", script)
    assert "--yes" in host.cli("phone", "--no-test").stderr and not (tmp_path / "ran").exists()
    answer = json.loads(host.cli("phone", "--no-test", "--yes", "--json").stdout)
    assert answer["address"] == "https://box.tailnet.example:8443"
    assert (tmp_path / "ran").read_text() == f"serve --bg --https=8443 {host.url}\n"
    with visitor(host, Host="box.tailnet.example:8443", Origin=answer["address"]) as client:
        assert client.post("/sign-in", json={"code": code_of(answer["url"])}).status_code == 200


def test_lookout_opens_a_signed_in_window_only_where_there_is_a_display(new_host, tmp_path):
    host, opened = new_host(start=False, BROWSER="w3m"), tmp_path / "opened"
    for name in ("xdg-open", "open"):
        put_program(tmp_path / "bin", name, f'echo "$1$BROWSER" > {opened}')
    host.env |= {"PATH": f"{tmp_path / 'bin'}:{host.env['PATH']}", "SSH_CONNECTION": "yes"}
    ran = host.cli()
    host.url = host.call("status")["url"]
    assert ran.stdout.startswith(f"{host.url}/#sign-in=") and "ssh -L" in ran.stderr and not opened.exists()

    del host.env["SSH_CONNECTION"]
    host.env["DISPLAY"] = ":test"
    for link in (host.cli().stdout, eventually(lambda: opened.exists() and opened.read_text())):
        with visitor(host) as client:
            assert client.post("/sign-in", json={"code": code_of(link)}).status_code == 200
