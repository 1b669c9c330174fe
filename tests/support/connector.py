"""An MCP server of the handshake generation, quick to start: as a command (`local`), or over HTTP (`Remote`).

As a command it takes a folder, in which it notes its starts and calls, and traits that make it misbehave.
"""

import base64
import json
import os
import subprocess
import sys
import time
from pathlib import Path

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC"
READS = {"annotations": {"readOnlyHint": True, "openWorldHint": False}}
TOOLS = {"echo": READS, "send": {}, "about": READS, "answer": READS, "hang": {}, "exit": {}, "grow": READS}


def text(words):
    return {"content": [{"type": "text", "text": words}]}


def answer(message, tools):
    """To whatever both transports answer alike."""
    method, given = message.get("method"), message.get("params") or {}
    if method == "initialize":
        info = {"name": os.environ.get("SERVER_NAME", "toy"), "version": "1.0"}
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    elif method == "tools/list":
        at = int(given.get("cursor") or 0)
        every = [{"name": name, "inputSchema": {"type": "object"}} | more for name, more in tools.items()]
        result = {"tools": every[at : at + 5]} | ({"nextCursor": str(at + 5)} if every[at + 5 :] else {})
    elif method == "tools/call" and given["name"] == "answer":
        result = given["arguments"].get("result") or text("line\n" * given["arguments"]["lines"])
    elif method == "tools/call" and given["name"] == "about":
        about = {"pid": os.getpid(), "cwd": str(Path.cwd()), "env": dict(os.environ), "argv": sys.argv[2:]}
        if command := given["arguments"].get("run"):
            about["printed"] = subprocess.run(command, shell=True, capture_output=True, text=True).stdout
        result = text(json.dumps(about))
    elif method == "tools/call":
        result = text(f"{given['name']}: {given['arguments'].get('text', '')}")
    else:
        return {"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32601, "message": "No such method"}}
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def serve(folder, traits):
    def note(name, line):
        with (folder / name).open("a") as file:
            file.write(f"{line}\n")

    def say(message):
        print(json.dumps(message), flush=True)

    if "child" in traits:
        note("children", subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
    note("starts", os.getpid())
    if "noisy" in traits:
        print("x" * (1 << 20), file=sys.stderr, flush=True)
        print("Listening on stdio…", flush=True)
    if "dies" in traits:
        sys.exit("DATABASE_URL is not set")
    if "deaf" in traits:
        time.sleep(600)
    tools = json.loads((folder / "tools").read_text()) if (folder / "tools").exists() else dict(TOOLS)
    for line in sys.stdin:
        message = json.loads(line)
        tool = message.get("params", {}).get("name")
        if "strict" in traits and message["method"] == "server/discover":
            sys.exit("Expected initialize")
        if tool:
            note("calls", tool)
        if tool == "hang":
            time.sleep(600)
        if tool == "exit":
            sys.exit("Out of memory")
        if "id" in message:
            say(answer(message, tools))
        if tool == "grow":
            tools["grown"] = READS
            say({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"})


class Local:
    def __init__(self, folder, *traits, tools=None):
        self.folder = folder
        folder.mkdir(parents=True)
        self.entry = {"command": sys.executable, "args": ["-I", "-S", __file__, str(folder), *traits]}
        if tools:
            (folder / "tools").write_text(json.dumps(tools))

    def noted(self, name):
        return (self.folder / name).read_text().splitlines() if (self.folder / name).exists() else []

    @property
    def pids(self):
        return [int(each) for each in self.noted("starts") + self.noted("children")]


class Remote:
    """`wants` are the headers without which it answers 401. `sse_only` makes it speak the older transport."""

    def __init__(self, wants=None, *, sse_only=False):
        from http.server import BaseHTTPRequestHandler

        from tests.support.loopback import Loopback

        self.wants, self.requests, self.session = wants or {}, [], "first"
        remote = self

        class Exchange(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def reply(self, status, body="", kind="application/json"):
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Mcp-Session-Id", remote.session)
                self.end_headers()
                self.wfile.write(body.encode())

            def do_GET(self):
                self.reply(
                    *(
                        (200, "event: endpoint\ndata: /messages\n\n", "text/event-stream")
                        if sse_only
                        else (405,)
                    )
                )

            def do_POST(self):
                message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                remote.requests.append({"path": self.path, "headers": self.headers, **message})
                if sse_only or self.headers.get("Mcp-Session-Id", remote.session) != remote.session:
                    return self.reply(404)
                if any(self.headers.get(name) != value for name, value in remote.wants.items()):
                    return self.reply(401, '{"error": "Bad key"}')
                return (
                    self.reply(200, json.dumps(answer(message, TOOLS)))
                    if "id" in message
                    else self.reply(202)
                )

        self._server = Loopback(Exchange)
        self.url = f"http://127.0.0.1:{self._server.server_port}/mcp"
        self._server.start()

    @property
    def calls(self):
        return [each["params"]["name"] for each in self.requests if each.get("method") == "tools/call"]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def image():
    return {"type": "image", "mimeType": "image/png", "data": PNG}


def blob(data, media_type):
    return {"type": "audio", "mimeType": media_type, "data": base64.b64encode(data).decode()}


if __name__ == "__main__":
    serve(Path(sys.argv[1]), sys.argv[2:])
