"""Carries MCP between stdio and the host's HTTP route, for an agent that can't use HTTP. It is run as a script."""

import json
import os
import sys
import threading
import urllib.request

_printing = threading.Lock()


def _relay(line: bytes) -> None:
    headers = {
        "Authorization": f"Bearer {os.environ['LOOKOUT_TOOLS_TOKEN']}",
        "Content-Type": "application/json",
    }
    request = urllib.request.Request(sys.argv[1], line, headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            answer = response.read()
    except OSError as error:
        id, failure = (
            json.loads(line).get("id"),
            {"code": -32603, "message": f"Lookout didn't answer: {error}"},
        )
        answer = b"" if id is None else json.dumps({"jsonrpc": "2.0", "id": id, "error": failure}).encode()
    with _printing:
        sys.stdout.buffer.write(answer + b"\n" if answer else b"")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    for line in filter(bytes.strip, sys.stdin.buffer):
        threading.Thread(target=_relay, args=(line,), daemon=True).start()
