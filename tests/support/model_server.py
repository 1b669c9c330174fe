"""A model provider on loopback that answers from a script, in any of four wire formats, and refuses
what real providers refuse.

    with ModelServer() as server:
        server.script(call("Read", path="a.py"), "It prints a greeting.")
        ...
        assert server.violations == [] and server.breaks() == []
"""

import json
import select
import socket
import threading
import uuid
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

from tests.support import wire_anthropic, wire_chat, wire_gemini, wire_responses
from tests.support.loopback import Loopback
from tests.support.wire import Fail, Hold, Item, Raw, ScriptedCall, Seen, call, fail, raw, raw_call, say

__all__ = ["APIS", "Hold", "Item", "ModelServer", "Seen", "call", "fail", "raw", "raw_call", "say"]

WIRES = {"chat": wire_chat, "responses": wire_responses, "anthropic": wire_anthropic, "gemini": wire_gemini}
APIS = tuple(WIRES)
ROUTES = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "anthropic"}


class ModelServer:
    def __init__(self, *, strict=True):
        self.strict = strict
        self.key = None
        """When set, any other key is refused."""
        self.models = ["scripted"]
        """Names, or whole entries with an `id`. None means that the server has no model list."""
        self.pages = {}
        """JSON for other GET paths, such as llama.cpp's `/props`."""
        self.closed = False
        self.resets = 0
        self._changed = threading.Condition()
        self.reset()
        self._http = _Listener(self)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self._http.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        self.closed = True
        self._http.shutdown()
        self._http.server_close()
        self.hang_up()

    def hang_up(self):
        """Drop every open connection."""
        for connection in list(self._http.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def base_url(self, api):
        return self.url + ("/v1" if api in ("chat", "responses") else "")

    def reset(self):
        with self._changed:
            self.resets += 1
            self.requests, self.helper_requests, self.violations = [], [], []
            self._queues, self._helper_queue = {None: deque()}, deque()

    def script(self, *steps, when=None):
        """Answer requests that offer tools; with `when`, only those where the user said that text."""
        with self._changed:
            self._queues.setdefault(when, deque()).extend(steps)

    def script_helper(self, *steps):
        """Answer requests that offer no tools."""
        with self._changed:
            self._helper_queue.extend(steps)

    def wait_for(self, count, timeout=30):
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self.requests) >= count, timeout)
            assert arrived, f"{len(self.requests)} of {count} requests arrived; {self.violations=}"
            return self.requests[count - 1]

    def conversation(self, when=None):
        """The requests with tools in which the user said `when`."""
        return [seen for seen in self.requests if when is None or _place(seen, when)]

    def breaks(self, when=None):
        """Indexes, into `conversation(when)`, of the requests that did not extend the one before."""
        seen = self.conversation(when)
        return [index for index in range(1, len(seen)) if not seen[index].extends(seen[index - 1])]

    def accepts(self, headers):
        given = (headers.get(name, "") for name in ("authorization", "x-api-key", "x-goog-api-key"))
        return self.key is None or self.key in (value.removeprefix("Bearer ") for value in given)

    def step_for(self, seen):
        wire = WIRES[seen.api]
        faults = list(wire.faults(seen)) if self.strict else []
        with self._changed:
            if seen.resets != self.resets:
                raise ConnectionAbortedError
            (self.requests if seen.tools else self.helper_requests).append(seen)
            self._changed.notify_all()
            if not self.accepts(seen.headers):
                return fail("sign_in")
            if faults:
                self.violations += [f"{seen.api}: {fault}" for fault in faults]
                return raw(*wire.error("rejected", "; ".join(faults)))
            if not seen.tools:
                return self._helper_queue.popleft() if self._helper_queue else "Scripted helper answer"
            matching = [when for when, steps in self._queues.items() if when and steps and _place(seen, when)]
            queue = self._queues[max(matching, key=lambda when: _place(seen, when), default=None)]
            return queue.popleft() if queue else "Done."


def _place(seen, text):
    """Where the user last said `text`; empty if they never did."""
    said = [(index, item.text) for index, item in enumerate(seen.items) if item.role == "user"]
    return max(((at, words.rfind(text), len(text)) for at, words in said if text in words), default=())


class _Listener(Loopback):
    request_queue_size = 512

    def __init__(self, owner):
        super().__init__(_Exchange)
        self.owner = owner
        self.connections = set()


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):
            super().handle()
        self.server.connections.discard(self.connection)

    def _headers(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def do_GET(self):
        owner, path = self.server.owner, self.path.partition("?")[0]
        api = "anthropic" if "anthropic-version" in self.headers else "chat"
        wire = WIRES["gemini" if path.startswith("/v1beta") else api]
        if path in owner.pages:
            page = owner.pages[path]
            self._whole(page if isinstance(page, Raw) else raw(200, page))
        elif path not in ("/v1/models", "/v1beta/models") or owner.models is None:
            self._whole(raw(404, "Not Found"))
        elif not owner.accepts(self._headers()):
            self._whole(raw(*wire.error("sign_in")))
        else:
            entries = [{"id": model} if isinstance(model, str) else model for model in owner.models]
            self._whole(raw(200, wire.listing(entries)))

    def do_POST(self):
        size, path = int(self.headers["content-length"]), self.path.partition("?")[0]
        # A request that was stopped, or is an earlier test's, must not take a reply that is meant for the next.
        resets = self.server.owner.resets
        if len(sent := self.rfile.read(size)) < size or self._has_hung_up():
            raise ConnectionAbortedError
        api = "gemini" if path.endswith(":streamGenerateContent") else ROUTES.get(path)
        if api is None:
            return self._whole(raw(404, "Not Found"))
        self.wire, self.streaming = WIRES[api], False
        try:
            body = json.loads(sent)
            model = body.get("model") or unquote(path.partition("/models/")[2].rpartition(":")[0])
            seen = Seen(api, model, body, self._headers(), *self.wire.read(body), port=self.client_address[1])
        except (KeyError, TypeError, ValueError) as error:
            self.server.owner.violations.append(f"{api}: malformed request: {error!r}")
            return self._whole(raw(*self.wire.error("rejected", f"malformed request: {error!r}")))
        self.stream, seen.resets = self.wire.Stream(seen), resets
        return self._play(self.server.owner.step_for(seen), seen)

    def _play(self, step, seen):
        if callable(step):
            self._play(step(seen), seen)
        elif isinstance(step, str):
            self._say(say(step), seen)
        elif isinstance(step, ScriptedCall):
            self._say(say("", step), seen)
        elif isinstance(step, Hold):
            if step.text:
                self._begin({})
                self._send(self.stream.text(step.text))
            self._wait(step)
            self._play(step.step, seen)
        elif isinstance(step, Fail):
            self._fail(step, seen)
        elif isinstance(step, Raw):
            self._whole(step)
        else:
            self._say(step, seen)

    def _say(self, step, seen):
        asked = len(seen.text) + len(json.dumps(seen.definitions))
        said = len(step.text) + sum(len(made.arguments) for made in step.calls)
        seen.usage = step.usage or (asked // 4 + 1, 0, 0, said // 4 + 1)
        self._begin(step.headers)
        events = self.stream.thinking(step.thinking) if step.thinking else []
        events += self.stream.text(step.text) if step.text else []
        for made in step.calls:
            events += self.stream.call(f"call_{uuid.uuid4().hex[:20]}", made.name, made.arguments)
        self._send(events + self.stream.end(step.stop, seen.usage), last=True)

    def _fail(self, step, seen):
        headers = dict(step.headers)
        if step.retry_after is not None and seen.api != "gemini":
            headers["retry-after"] = str(step.retry_after)
        if step.kind in ("drop", "stall"):
            self._begin(headers)
            if step.kind == "stall":
                self._wait(Hold())
            self._send(self.stream.text("Half a sen"))
            raise ConnectionAbortedError
        status, body = self.wire.error(step.kind, retry_after=step.retry_after)
        if step.in_stream or self.streaming:
            self._begin(headers)
            self._send(self.stream.error(body), last=True)
        else:
            self._whole(raw(status, body, headers))

    def _wait(self, hold):
        hold.reached.set()
        while not hold.released.wait(0.02):
            if self.server.owner.closed or self._has_hung_up():
                hold.abandoned.set()
                raise ConnectionAbortedError

    def _has_hung_up(self):
        """A client sends nothing while it waits, so a readable socket is a closed one."""
        poller = select.poll()
        poller.register(self.connection, select.POLLIN)
        return bool(poller.poll(0))

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in {name.lower(): value for name, value in headers.items()}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _whole(self, step):
        body = step.body if isinstance(step.body, str | bytes) else json.dumps(step.body)
        data = body.encode() if isinstance(body, str) else body
        kind = "text/event-stream" if data.startswith((b"data:", b"event:", b":")) else "application/json"
        self._head(step.status, {"content-type": kind, "content-length": len(data), **step.headers})
        self.wfile.write(data)

    def _begin(self, headers):
        if not self.streaming:
            self.streaming = True
            self._head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked", **headers})
            self._send(self.stream.start())

    def _send(self, events, last=False):
        data = b""
        for event in events:
            name = f"event: {event['type']}\n" if self.wire.NAMED_EVENTS else ""
            data += f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
        self.wfile.write(
            (b"%x\r\n%b\r\n" % (len(data), data) if data else b"") + (b"0\r\n\r\n" if last else b"")
        )
