"""Every request to a model passes here, through the gates: steps, titles and summaries alike."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from lookout.chats.cause import Cause
from lookout.chats.context import CHARACTERS_PER_TOKEN
from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Again, Passage, Seams
from lookout.models.messages import Message, Reply, Request, Text
from lookout.models.model import Model, OnDelta
from lookout.models.registry import Models
from lookout.store.database import Database


class Asking:
    def __init__(self, db: Database, models: Models, chats: Chats, seams: Seams) -> None:
        self._db = db
        self._models = models
        self._chats = chats
        self._seams = seams

    async def model_of(self, chat: Chat) -> Model:
        """A chat that has no model yet takes the default, and keeps it."""
        if chat.model is None:
            chat.model = await self._models.default()
            self._chats.change(chat.chat, model=chat.model)
        return await self._models.open(chat.model)

    async def helper_of(self, chat: Chat) -> str:
        return self._models.helper() or (await self.model_of(chat)).info.model

    async def send(
        self,
        passage: Passage,
        build: Callable[[Model], Request],
        on_delta: OnDelta = lambda *_: None,
        keep: Callable[[Reply], None] = lambda _: None,
    ) -> Reply:
        """`build` runs once the gates have settled the model. `keep` stores the reply with its cost."""
        return await self.through_gates(passage, lambda model: model.respond(build(model), on_delta), keep)

    async def through_gates(
        self, passage: Passage, ask: Callable[[Model], Awaitable[Reply]], keep: Callable[[Reply], None]
    ) -> Reply:
        while True:
            with suppress(Again):
                return await self._attempt(passage, ask, keep)

    async def _attempt(
        self, passage: Passage, ask: Callable[[Model], Awaitable[Reply]], keep: Callable[[Reply], None]
    ) -> Reply:
        async with AsyncExitStack() as gates:
            for gate in self._seams.gates:
                await gates.enter_async_context(gate(passage))
            model = await self._models.open(passage.model, passage.account)
            reply = passage.reply = await ask(model)
            with self._db.transaction():
                keep(reply)
                self._count(passage, reply)
            return reply

    async def job(
        self,
        purpose: str,
        chat: Chat,
        cause: Cause,
        model: str,
        instructions: str,
        text: str,
        *,
        turn: Turn | None = None,
        labels: frozenset[str] = frozenset(),
    ) -> Reply:
        """One request with no tools, apart from the chat's own conversation."""
        tokens = (len(instructions) + len(text)) // CHARACTERS_PER_TOKEN
        passage = Passage(chat, turn, cause, purpose, model, tokens, labels)

        def build(model: Model) -> Request:
            effort = "low" if "low" in model.info.efforts else None
            return Request(instructions, [Message("user", (Text(text=text),))], effort=effort)

        return await self.send(passage, build)

    def _count(self, passage: Passage, reply: Reply) -> None:
        if chat := self._chats.find(passage.chat.chat):
            self._chats.change(chat.chat, usage=chat.usage + reply.usage)
        if passage.turn and (turn := self._chats.turn(passage.turn.chat, passage.turn.number)):
            self._chats.change_turn(turn, usage=turn.usage + reply.usage)
        for listener in self._seams.answered:
            listener(passage, reply)
