"""The agent that each chat has running, with the token under which it reaches that chat's tools."""

import secrets
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import lookout
from lookout.acp.catalogue import Catalogue
from lookout.acp.lending import Lending, tool_answer
from lookout.acp.reported import SERVER
from lookout.acp.session import Session
from lookout.acp.starting import Starter
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.models.loose import record, string
from lookout.models.messages import ToolSpec
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks

PATH = "/runtime-tools"
IDLE_SECONDS = 600
MOST_IDLE = 4
_IDLE = "runtime_idle"
_MCP_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")


@dataclass
class Link:
    session: Session
    folder: Path
    tools: list[ToolSpec]
    secret_env: dict[str, str] = field(repr=False)
    token: str = field(default_factory=lambda: secrets.token_urlsafe(32))
    lending: Lending | None = None

    async def answer(self, message: Json) -> Json | None:
        """One MCP message. The server keeps no state and offers only tools, so this is all of it."""
        if "id" not in message or "method" not in message:
            return None
        method, given = message["method"], record(message.get("params"))
        answer: Json = {"jsonrpc": "2.0", "id": message["id"]}
        if method == "initialize":
            asked = given.get("protocolVersion")
            answer["result"] = {
                "protocolVersion": asked if asked in _MCP_VERSIONS else _MCP_VERSIONS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": SERVER, "version": lookout.__version__},
            }
        elif method == "tools/list":
            tools = [
                {"name": t.name, "description": t.description, "inputSchema": t.parameters}
                for t in self.tools
            ]
            answer["result"] = {"tools": tools}
        elif method == "tools/call":
            answer["result"] = await self._call(string(given.get("name")), record(given.get("arguments")))
        elif method == "ping":
            answer["result"] = {}
        else:
            answer["error"] = {"code": -32601, "message": "Method not found"}
        return answer

    async def _call(self, name: str, arguments: Json) -> Json:
        names = [tool.name for tool in self.tools]
        if name not in names:
            return tool_answer(
                f"There is no tool called {name[:100]!r}. There are {', '.join(names)}.", failed=True
            )
        if not (self.lending and self.lending.open):
            return tool_answer("This chat's turn is over, so nothing ran.", failed=True)
        return await self.lending.call(name, arguments)


class Links:
    def __init__(
        self, clock: Clock, timers: Timers, tasks: Tasks, chats: Chats, catalogue: Catalogue, starter: Starter
    ) -> None:
        self._clock = clock
        self._timers = timers
        self._tasks = tasks
        self._chats = chats
        self._catalogue = catalogue
        self._starter = starter
        self._links: dict[str, Link] = {}
        self._idle: list[str] = []
        """Longest idle first."""
        self.url = ""
        """The host's own, on loopback."""
        self.extend_env: list[Callable[[Chat, dict[str, str]], None]] = []
        """Those of `command_env` that give no secret: an agent's commands run past our masking."""
        self.secret_env: Callable[[Chat], dict[str, str]] = lambda _: {}
        """The secrets that the user lets it have all the same. It is started again when they change."""
        timers.on(_IDLE, self._expire)

    def by_token(self, token: str) -> Link | None:
        given = token.encode(errors="replace")
        return next(
            (each for each in self._links.values() if secrets.compare_digest(each.token.encode(), given)),
            None,
        )

    async def take(self, chat: Chat, name: str, tools: list[ToolSpec], session: str | None) -> Link:
        """The chat's agent, in the conversation `session` if it still has that, and otherwise in a new one."""
        id, folder, secret_env = chat.chat, self._chats.folder_of(chat), self.secret_env(chat)
        self._idle = [each for each in self._idle if each != id]
        if (link := self._links.get(id)) and link.session.alive:
            has = (link.session.runtime.account, link.session.id, link.folder, link.tools, link.secret_env)
            if has == (self._catalogue.get(name).account, session, folder, tools, secret_env):
                return link
        await self.close(id)
        launch = await self._catalogue.launch(name)
        for extend in self.extend_env:
            extend(chat, launch.env)
        launch.env.update(secret_env)
        link = self._links[id] = Link(
            await self._starter.start(launch, folder, id), folder, tools, secret_env
        )
        if not (session and await link.session.resume(session, folder, [self._server(link)])):
            await link.session.begin(folder, [self._server(link)])
        return link

    def rest(self, id: str) -> None:
        if id in self._links and id not in self._idle:
            self._idle.append(id)
            self._timers.set(_IDLE, id, self._clock.now() + IDLE_SECONDS, chat=id)
            for oldest in self._idle[:-MOST_IDLE]:
                self._expire(oldest)

    async def close(self, id: str) -> None:
        self._idle = [each for each in self._idle if each != id]
        if link := self._links.pop(id, None):
            await link.session.close()

    def close_idle(self, name: str) -> None:
        for id in [each for each in self._idle if self._links[each].session.runtime.name == name]:
            self._expire(id)

    def _expire(self, id: str) -> None:
        if id in self._idle:
            self._idle.remove(id)
            self._tasks.spawn(self._links.pop(id).session.close())

    def _server(self, link: Link) -> Json:
        url = self.url + PATH
        if link.session.can("mcpCapabilities", "http"):
            headers = [{"name": "Authorization", "value": f"Bearer {link.token}"}]
            return {"type": "http", "name": SERVER, "url": url, "headers": headers}
        arguments = ["-I", "-S", str(Path(__file__).with_name("bridge.py")), url]
        env = [{"name": "LOOKOUT_TOOLS_TOKEN", "value": link.token}]
        return {"name": SERVER, "command": sys.executable, "args": arguments, "env": env}
