"""What `nats-server` is told: TLS, JetStream, and one user for each machine, which can speak only as itself."""

import json
from pathlib import Path

from lookout.plane.addresses import address_of, guessed, socket_of
from lookout.plane.identity import Identity
from lookout.plane.roster import Roster
from lookout.plane.subjects import DISCONNECTS, EVERYONE, GUEST, ROSTER, replies_to, subject
from lookout.system.shapes import Json, Shape

SYNCS_EVERY_WRITE = (2, 10)
"""The first version that can. Earlier ones sync every two minutes."""
_ACCOUNT = "LOOKOUT"
_JETSTREAM = ["$JS.API.>", "$JS.ACK.>", "$JS.FC.>", "$KV.>", "$O.>"]


class Serving(Shape, frozen=True):
    listen: str
    websocket: str | None = None
    advertise: list[str]
    wanted: bool = True
    """False from `plane down` to the next `plane up`."""

    def addresses(self) -> list[str]:
        listen = socket_of(self.listen)
        if self.advertise:
            return [address_of(each, listen.port) for each in self.advertise]
        return guessed("tls", listen) + (guessed("wss", socket_of(self.websocket)) if self.websocket else [])


def configuration(folder: Path, serving: Serving, roster: Roster, version: tuple[int, ...]) -> bytes:
    tls = {"cert_file": str(folder / "tls.pem"), "key_file": str(folder / "tls.pem"), "timeout": 10}
    ended = f"$SYS.ACCOUNT.{_ACCOUNT}.DISCONNECT"
    users = [_guest(roster), *(_machine(each.id, each.nats_user) for each in roster.members)]
    said: Json = {
        "server_name": "lookout",
        "listen": serving.listen,
        "tls": tls,
        "authorization": {"timeout": 10},
        "max_payload": 8 << 20,
        "ping_interval": "10s",
        "ping_max": 3,
        "log_file": str(folder / "nats.log"),
        "log_size_limit": 5 << 20,
        "ports_file_dir": str(folder),
        "jetstream": {"store_dir": str(folder / "store")},
        "system_account": "SYS",
        "accounts": {
            "SYS": {"exports": [{"stream": ended, "accounts": [_ACCOUNT]}]},
            _ACCOUNT: {
                "jetstream": "enabled",
                "users": users,
                "imports": [{"stream": {"account": "SYS", "subject": ended}, "to": DISCONNECTS}],
            },
        },
    }
    if version >= SYNCS_EVERY_WRITE:
        said["jetstream"]["sync_interval"] = "always"
    if serving.websocket:
        behind_a_proxy = any(each.startswith("https://") for each in serving.advertise)
        said["websocket"] = {"listen": serving.websocket} | (
            {"no_tls": True} if behind_a_proxy else {"tls": tls}
        )
    return json.dumps(said, indent=2, ensure_ascii=False).encode() + b"\n"


def _machine(id: str, user: str) -> Json:
    as_itself, to_it = subject("*", "*", id), subject("*", id, ">")
    return {
        "nkey": user,
        "permissions": {
            "publish": [as_itself, f"{as_itself}.>", ROSTER, f"{replies_to(GUEST)}.>", *_JETSTREAM],
            "subscribe": [to_it, subject("*", EVERYONE), DISCONNECTS, f"{replies_to(id)}.>"],
        },
    }


def _guest(roster: Roster) -> Json:
    assert roster.plane.guest
    return {
        "nkey": Identity(bytes.fromhex(roster.plane.guest)).nats_user,
        "permissions": {"publish": [subject("join", "*", GUEST)], "subscribe": [f"{replies_to(GUEST)}.>"]},
    }
