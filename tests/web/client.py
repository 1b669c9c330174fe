"""A browser's side of the door, without the browser."""

import json

import httpx2
from websockets.sync.client import connect

from tests.support.host import PATIENCE


def code_of(link):
    return link.partition("#sign-in=")[2].strip()


def visitor(host, **headers):
    return httpx2.Client(base_url=host.url, headers=headers, trust_env=False, timeout=PATIENCE)


def sign_in(host, **headers):
    """The `Cookie` header of a newly signed-in browser."""
    with visitor(host, **headers) as client:
        answer = client.post("/sign-in", json={"code": code_of(host.call("sign_in_link")["url"])})
    assert answer.status_code == 200, answer.text
    return answer.headers["set-cookie"].partition(";")[0]


def open_socket(host, headers, **options):
    url = host.url.replace("http", "ws") + "/api/watch"
    return connect(
        url, additional_headers=headers, proxy=None, open_timeout=PATIENCE, max_size=None, **options
    )


def ask(socket, id, operation, **given):
    socket.send(json.dumps({"id": id, "operation": operation, "input": given}))


def hear(socket):
    return json.loads(socket.recv(PATIENCE))


def error_of(answer):
    return answer.status_code, answer.json()["error"]["code"]


def put_program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
