"""Three nats-servers as the user's own cluster, with its own authority and a user for each machine."""

import json
import socket
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from lookout.plane.identity import Identity
from tests.support.host import Refused, eventually

LAPTOP = Identity()


def write_certificate(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Test")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, hashes.SHA256())
    )
    (folder / "ca.pem").write_bytes(certificate.public_bytes(Encoding.PEM))
    (folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))


@pytest.fixture
def cluster(tmp_path):
    write_certificate(tmp_path)
    with ExitStack() as held:
        ports = [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(6)
        ]
    users = [{"user": "hub", "password": "pass:word"}, {"nkey": LAPTOP.nats_user}]
    servers = {}
    for client, route in zip(ports[:3], ports[3:], strict=True):
        said = {
            "server_name": f"n{client}",
            "listen": f"127.0.0.1:{client}",
            "tls": {
                "cert_file": str(tmp_path / "ca.pem"),
                "key_file": str(tmp_path / "key.pem"),
                "timeout": 30,
            },
            "authorization": {"timeout": 30},
            "log_file": str(tmp_path / f"{client}.log"),
            "jetstream": {"store_dir": str(tmp_path / str(client))},
            "accounts": {"MINE": {"jetstream": "enabled", "users": users}},
            "cluster": {
                "name": "mine",
                "listen": f"127.0.0.1:{route}",
                "routes": [f"nats://127.0.0.1:{each}" for each in ports[3:] if each != route],
            },
        }
        (file := tmp_path / f"{client}.conf").write_text(json.dumps(said, indent=2) + "\n")
        servers[f"tls://127.0.0.1:{client}"] = subprocess.Popen(["nats-server", "-c", file])
    try:
        eventually(lambda: sum("metadata leader" in each.read_text() for each in tmp_path.glob("*.log")) == 3)
        yield servers
    finally:
        for server in servers.values():
            server.kill()
            server.wait()


def test_machines_meet_on_the_users_cluster_and_outlast_one_of_its_servers(machines, cluster, tmp_path):
    hub, laptop = machines.make("hub"), machines.make("laptop")
    urls, authority = list(cluster), (tmp_path / "ca.pem").read_text()
    own = {"nats": urls, "authority": authority, "credentials": "hub:pass:word"}
    assert hub.refused("start_plane", **own | {"authority": None})["code"] == "wrong_certificate"
    assert hub.refused("start_plane", **own | {"credentials": "hub:wrong"})["code"] == "plane_refused"
    assert hub.refused("start_plane", **own, replicas=5)["code"] == "nats_unfit"

    (tmp_path / "hub.txt").write_text("# Mine\r\nhub:pass:word \r\n", encoding="utf-16")
    (tmp_path / "laptop.nk").write_text(f"\ufeff{LAPTOP.nats_seed}\r\n")
    each_url = [word for url in urls for word in ("--nats", url)]
    trust = ["--ca", tmp_path / "ca.pem", "--credentials"]
    started = hub.cli("plane", "up", *each_url, "--replicas", 3, *trust, tmp_path / "hub.txt")
    assert started.returncode == 0, started.stderr
    assert laptop.refused("start_plane", **own)["code"] == "nats_in_use"
    code = hub.call("install_line", approve=True)["code"]
    joined = laptop.cli("up", "--no-service", "--join", code, *trust, tmp_path / "laptop.nk")
    assert "laptop has joined hub" in joined.stderr
    assert len(list(tmp_path.glob("*/jetstream/MINE/streams/lookout-roster"))) == 3

    before = {each: each.log().count("Connected to") for each in (hub, laptop) if urls[0] in each.log()}
    cluster[urls[0]].kill()
    eventually(lambda: all(each.log().count("Connected to") > count for each, count in before.items()))

    def works(operation, **given):
        try:
            return hub.call(operation, **given)
        except Refused as refusal:
            if refusal.code not in ("plane_unreachable", "lookout_unreachable"):
                raise

    assert eventually(lambda: works("status", machine="laptop"))["machine"] == "laptop"
    assert (
        "Revoke the NATS user of laptop" in eventually(lambda: works("remove_machine", name="laptop"))["next"]
    )
    eventually(lambda: laptop.call("plane")["state"] == "removed")
    assert laptop.call("recovery_key") != hub.call("recovery_key")
