"""A model that answers at once, so that only the host's own cost is left. It runs in its own process.

It asks for one command a request, each printing 2 KB, until a chat has run `steps` of them. It never parses a
request: it counts the results in it.
"""

import asyncio
import json
import multiprocessing
import socket
import time
from types import SimpleNamespace
from urllib.request import urlopen

from tests.support import wire_anthropic, wire_chat, wire_gemini, wire_responses

USAGE = (100, 0, 0, 10)
ROUTES = {"/messages": wire_anthropic, "/responses": wire_responses, "generatecontent": wire_gemini}


class InstantModel:
    def __init__(self, steps: int, words: int = 0, seconds: float = 0) -> None:
        """Each reply first streams `words`, spread over `seconds`."""
        listening = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        self._process = multiprocessing.Process(target=_Server(steps, words, seconds).run, args=(listening,))
        self._process.start()
        listening.close()

    def environment(self, api: str) -> dict[str, str]:
        vendor, url = ("ANTHROPIC", self.url) if api == "anthropic" else ("OPENAI", f"{self.url}/v1")
        return {
            f"{vendor}_BASE_URL": url,
            f"{vendor}_API_KEY": "instant",
            "LOOKOUT_CONTEXT_TOKENS": "1000000",
        }

    def requests(self) -> list[dict]:
        """Since the last call: when each `arrived` and was `answered`, on the monotonic clock, and its `size`."""
        with urlopen(f"{self.url}/requests") as answer:
            return json.load(answer)

    def __enter__(self) -> "InstantModel":
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        self._process.join()


class _Server:
    def __init__(self, steps: int, words: int, seconds: float) -> None:
        self._steps, self._words, self._seconds = steps, words, seconds
        self._requests: list[dict] = []

    def run(self, listening: socket.socket) -> None:
        async def serve() -> None:
            server = await asyncio.start_server(self._connection, sock=listening, limit=1 << 24)
            await server.serve_forever()

        asyncio.run(serve())

    async def _connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).decode().lower():
                if head.startswith("post"):
                    size = int(head.partition("content-length:")[2].split()[0])
                    await self._reply(head, await reader.readexactly(size), writer)
                elif head.startswith("get /requests"):
                    body, self._requests = json.dumps(self._requests), []
                    writer.write(f"HTTP/1.1 200 OK\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
                else:
                    writer.write(b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n")
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def _reply(self, head: str, body: bytes, writer: asyncio.StreamWriter) -> None:
        arrived = time.monotonic()
        wire = next((each for route, each in ROUTES.items() if route in head), wire_chat)
        seen = SimpleNamespace(model="instant", body={"stream_options": {"include_usage": True}})
        stream, is_step, step = wire.Stream(seen), b'"tools"' in body, body.count(b"-200\\n")

        def chunk(events: list) -> bytes:
            data = "".join(
                (f"event: {event['type']}\n" if wire.NAMED_EVENTS else "")
                + f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
                for event in events
            ).encode()
            return b"%x\r\n%b\r\n" % (len(data), data) if data else b""

        out = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
        out += chunk(stream.start())
        for _ in range(self._words):
            writer.write(out + chunk(stream.text("word ")))
            out = b""
            await asyncio.sleep(self._seconds / self._words)
        if is_step and step < self._steps:
            command = json.dumps({"command": f"seq -f 'step{step}-%g' 200"})
            out += chunk(stream.call(f"call_{time.monotonic_ns()}", "Bash", command))
        else:
            out += chunk(stream.text("Done."))
        out += chunk(stream.end(None, USAGE)) + b"0\r\n\r\n"
        if is_step:
            self._requests.append({"arrived": arrived, "answered": time.monotonic(), "size": len(body)})
        writer.write(out)
