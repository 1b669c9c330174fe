"""Stand-ins for a desktop, a push service and a web hook. None reaches beyond this machine's loopback."""

import base64
import json
import os
import sys
from collections import deque
from http.server import BaseHTTPRequestHandler

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.support.loopback import Loopback

GRACE = 6


class Program:
    """An executable that notes its arguments, then runs `then`."""

    def __init__(self, folder, name, then=""):
        self.path, self._noted = folder / name, folder / f"{name}.calls"
        self._noted.touch()
        note = f"with open({str(self._noted)!r}, 'a') as file: print(json.dumps(sys.argv[1:]), file=file)"
        self.path.write_text(f"#!{sys.executable} -S\nimport json, sys, time\n{note}\n{then}\n")
        self.path.chmod(0o755)

    def calls(self):
        return [json.loads(line) for line in self._noted.read_text().split("\n")[:-1]]


class Service(Loopback):
    """Keeps each POST, and answers with the next of `statuses`, or 200."""

    def __init__(self):
        super().__init__(_Exchange)
        self.posts, self.statuses = [], deque()
        self.address = f"127.0.0.1:{self.server_port}"
        self.start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(self.server.statuses.popleft() if self.server.statuses else 200)
        self.send_header("Content-Length", "0")
        self.server.posts.append((self.headers, body))
        self.end_headers()

    def log_message(self, *args):
        pass


class Subscriber:
    """A browser's half of a push subscription."""

    def __init__(self, service):
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        public = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.subscription = {
            "endpoint": f"http://{service.address}/push/abc",
            "p256dh": base64.urlsafe_b64encode(public).decode().rstrip("="),
            "auth": base64.urlsafe_b64encode(self._auth).decode().rstrip("="),
        }

    def read(self, body):
        return json.loads(http_ece.decrypt(body, private_key=self._key, auth_secret=self._auth))
