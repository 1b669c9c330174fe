"""`Models` on a real database, vault and operations table, and a conversation to hold with a model."""

from lookout.models.messages import Call, CallResult, Message, Request, Text, ToolSpec
from lookout.models.operations import ModelOperations
from lookout.models.registry import Models
from lookout.operations.caller import USER
from lookout.operations.table import Table
from lookout.store.events import Events
from lookout.store.migrations import open_database
from lookout.store.settings import Settings
from lookout.system.clock import Clock
from lookout.system.redactor import Redactor
from lookout.vault.vault import Vault

KEY = "sk-test-0123456789abcdef"
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
TOOLS = [ToolSpec(name="Read", description="Read a file.", parameters=SCHEMA)]
KNOWN = {
    "chat": ("openai", "gpt-4.1"),
    "responses": ("openai", "gpt-6.2-sol"),
    "anthropic": ("anthropic", "claude-opus-5-5"),
    "gemini": ("gemini", "gemini-4-neon"),
}


class Rig:
    def __init__(self, home, server, environ, **options):
        (home / "vault.key").write_text("ab" * 32)  # So that no test reaches for the system's keyring.
        self.server, self.clock, self.redactor = server, Clock(), Redactor()
        self.db = open_database(home / "lookout.db")
        self.events, self.vault = Events(self.db), Vault(self.db, home, self.redactor)
        self.models = Models(
            self.db, Settings(self.db), self.vault, self.events, self.clock, environ, **options
        )
        self.table = Table(self.db, self.clock)
        self.table.add(ModelOperations(self.models))

    async def start(self):
        await self.vault.start()
        await self.models.start()

    async def close(self):
        await self.models.close()
        self.db.close()

    async def call(self, operation, /, caller=USER, **payload):
        return await self.table.call(caller, operation, payload)

    async def add(self, api, name):
        return await self.call("add_provider", name=name, api=api, baseUrl=self.server.base_url(api), key=KEY)

    async def open(self, api, ref=None):
        """A model that the catalogue knows, unless `ref` names another."""
        ref = ref or "/".join(KNOWN[api])
        await self.add(api, ref.partition("/")[0])
        return await self.models.open(ref)

    async def talk(self, api, ref=None):
        return Talk(await self.open(api, ref))


class Talk:
    def __init__(self, model):
        self.model, self.messages, self.deltas = model, [], []

    async def ask(self, *parts, **options):
        parts = tuple(Text(text=part) if isinstance(part, str) else part for part in parts or ["Hello"])
        self.messages.append(Message("user", parts))
        return await self.step(**options)

    async def answer(self, *texts, images=(), failed=False, **options):
        calls = [part for part in self.messages[-1].parts if isinstance(part, Call)]
        results = (
            CallResult(made.id, made.name, text, images, failed)
            for made, text in zip(calls, texts, strict=True)
        )
        self.messages.append(Message("tool", tuple(results)))
        return await self.step(**options)

    async def step(self, **options):
        request = Request(
            **{"system": "Be careful.", "messages": list(self.messages), "tools": TOOLS, **options}
        )
        reply = await self.model.respond(request, lambda *delta: self.deltas.append(delta))
        if reply.parts:  # By way of JSON, as a chat's log would keep them.
            kept = (type(part).model_validate_json(part.model_dump_json()) for part in reply.parts)
            self.messages.append(Message("assistant", tuple(kept)))
        return reply

    def streamed(self, kind):
        return "".join(text for said, text in self.deltas if said == kind)
