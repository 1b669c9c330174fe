"""Every request to a model passes here, through the gates: steps, titles and summaries alike."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress

from lookout.chats.cause import Cause
from lookout.chats.context import CHARACTERS_PER_TOKEN
from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Again, Passage, Seams
from lookout.chats.stream import Voice
from lookout.models.facts import ModelDetails
from lookout.models.messages import Message, Reply, Request, Text, Usage
from lookout.models.model import Model, Streamed
from lookout.models.registry import Models
from lookout.store.database import Database

logger = logging.getLogger(__name__)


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
        on_delta: Callable[[Voice, str], None] = lambda *_: None,
        keep: Callable[[Reply], None] = lambda _: None,
    ) -> Reply:
        """`build` runs once the gates have settled the model. `keep` stores the reply with its cost."""

        async def ask(model: Model) -> Reply:
            streamed = 0

            def hear(voice: Streamed, text: str) -> None:
                nonlocal streamed
                streamed += len(text)
                if voice != "arguments":
                    on_delta(voice, text)

            try:
                return await model.respond(build(model), hear)
            except BaseException:  # A stop is a cancellation.
                if streamed:
                    self._count_cut_off(passage, model, streamed)
                raise

        return await self.through_gates(passage, ask, keep)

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
            with self._db.transaction_in_stride():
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

    def _count_cut_off(self, passage: Passage, model: Model, streamed: int) -> None:
        """A provider bills a request that it began to answer, but reports the cost only at the end. So this is an
        estimate, in which the prompt came from the cache as much as the chat's earlier ones did."""
        before = passage.chat.usage
        cached = passage.tokens * before.cache_read // max(before.tokens - before.output, 1)
        usage = Usage(
            input=passage.tokens - cached, cache_read=cached, output=streamed // CHARACTERS_PER_TOKEN + 1
        )
        if isinstance(details := model.info, ModelDetails) and details.prices:
            usage.dollars = details.prices.of(usage)
        self.count_estimate(passage, usage)

    def count_estimate(self, passage: Passage, usage: Usage) -> None:
        """For a request that ended with no reply."""
        try:
            with self._db.transaction():
                self._count(passage, Reply([], "interrupted", usage))
        except Exception:  # It must not take the place of the stop or the failure on its way up.
            logger.exception("A request of chat %s that was cut off could not be counted", passage.chat.chat)

    def _count(self, passage: Passage, reply: Reply) -> None:
        if chat := self._chats.find(passage.chat.chat):
            self._chats.change(chat.chat, usage=chat.usage + reply.usage)
        if passage.turn and (turn := self._chats.turn(passage.turn.chat, passage.turn.number)):
            self._chats.change_turn(turn, usage=turn.usage + reply.usage)
        for listener in self._seams.answered:
            listener(passage, reply)
