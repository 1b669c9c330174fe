"""One connector, wherever it came from."""

import re
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Protocol

from pydantic import Field

from lookout.chats.records import Chat
from lookout.chats.tool import Use
from lookout.models.messages import Image
from lookout.projects.approvals import fingerprint_of
from lookout.system.shapes import Json, Shape

Origin = Literal["agent", "project", "yours", "official", "plugin"]
"""Of two with the same ID, the one whose origin comes first runs."""
Identity = Literal["off", "on", "signed"]
Transport = Literal["http", "stdio", "built_in"]

ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
SECRET = re.compile(r"\$\{secret:([A-Za-z_][A-Za-z0-9_]{0,63})\}")


class ClientAuth(Shape, frozen=True):
    """The connector signs in as its own client, with no browser."""

    type: Literal["client_credentials"] = "client_credentials"
    client_id: str = Field(min_length=1, max_length=500)
    scope: str | None = Field(None, max_length=2000)


class Entry(Shape, frozen=True):
    """How a server is reached. A text in it may name a `${secret:NAME}`."""

    url: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    command: str | None = None
    args: list[str] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)
    cwd: str | None = Field(None, description="Where the command runs, from the chat's folder.")
    identity: Identity = "off"
    auth: ClientAuth | None = None

    @property
    def texts(self) -> list[str]:
        return [self.url or "", *self.headers.values(), self.command or "", *self.args, *self.env.values()]

    @property
    def secrets(self) -> list[str]:
        return list(dict.fromkeys(name for text in self.texts for name in SECRET.findall(text)))


class Listed(Shape, frozen=True):
    """A tool, as its server lists it."""

    name: str
    description: str = ""
    parameters: Json = Field(default_factory=lambda: {"type": "object", "properties": {}})
    title: str | None = None
    reads: bool = False
    open_world: bool = True
    """What it returns may have been written by others."""


@dataclass(frozen=True)
class Result:
    text: str
    failed: bool = False
    images: tuple[Image, ...] = ()
    files: tuple[tuple[str, bytes], ...] = ()
    """What a model can't be sent, by media type. It is told where each was saved."""
    touched: str | None = None
    """For Activity: what the call changed, never the text of a message."""


@dataclass(frozen=True)
class ToolCall:
    connector: "Connector"
    tool: str
    """By the server's own name for it."""
    arguments: Json
    chat: Chat
    use: Use


class BuiltIn(Protocol):
    """A connector that the host serves itself."""

    def tools(self) -> list[Listed]:
        """Asked before every step."""

    async def call(self, call: ToolCall) -> Result:
        """May raise a `Refusal`, which the model reads."""


@dataclass(frozen=True)
class Veto:
    """Why a connector that could run is not offered in one chat."""

    code: str
    status: str
    """As its row shows it, such as `Off for this model`."""
    message: str
    told: bool = False
    """The model is told, so that it can ask the user to see to it."""


@dataclass(frozen=True)
class Connector:
    key: str
    """Names it in tables and in the vault: `yours/<id>`, `project/<project>/<id>`, `agent/<agent>/<id>`,
    `plugin/<plugin>/<id>` or `official/<kind>/<id>`. Only a project's differs between machines."""
    id: str
    """Its tools are `mcp__<id>__<tool>`."""
    name: str
    origin: Origin
    entry: Entry = field(default_factory=Entry)
    owner: str | None = None
    """The id of the project or the agent whose file declares it."""
    source: str | None = None
    """The plugin or the official connector that it comes from, by name."""
    on: bool = True
    """False when its source, such as its plugin, is switched off."""
    error: str | None = None
    """Why it can't be used at all."""
    flags: tuple[str, ...] = ()
    """What Lookout ignores in its entry."""
    labels: tuple[str, ...] = ()
    """Carried by each of its results, such as `mail`."""
    built_in: BuiltIn | None = None
    needs_sign_in: str | None = None
    """For one that is built in: why its account can't be used now."""
    veto: Callable[[Chat], Veto | None] | None = None
    test: Callable[[], Awaitable[None]] | None = None
    """For one that is built in: Test connection. It raises a `Refusal`."""

    @property
    def transport(self) -> Transport:
        return "built_in" if self.built_in else "http" if self.entry.url else "stdio"

    @property
    def address(self) -> str:
        """The exact URL or command line."""
        entry = self.entry
        return entry.url or (shlex.join([entry.command, *entry.args]) if entry.command else "")

    @cached_property
    def fingerprint(self) -> str:
        """Of all that it would run or send, which is what the user trusts."""
        return fingerprint_of(self.entry.model_dump(exclude_defaults=True))

    @cached_property
    def binding(self) -> str:
        """Of its address. A key or a sign-in is kept under this, so that no other address inherits it."""
        return fingerprint_of([self.address, self.entry.cwd])[:16]
