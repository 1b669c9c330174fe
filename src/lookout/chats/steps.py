"""One step of our own loop: make room, enter the epoch, ask the model, record its reply."""

import logging
from weakref import WeakKeyDictionary

from lookout.chats.asking import Asking
from lookout.chats.compaction import Compaction, nearly_full
from lookout.chats.directory import Chats
from lookout.chats.entries import ReplyEntry
from lookout.chats.live import Handover, LiveTurn
from lookout.chats.records import Halt, Problem
from lookout.chats.retries import after_failure
from lookout.chats.seams import Passage
from lookout.models.messages import Reply, Request
from lookout.models.model import Model, ModelFailure
from lookout.system.clock import Clock
from lookout.system.errors import Refusal

logger = logging.getLogger(__name__)


class _Smaller(Exception):
    """The gates chose a model whose window the context would overfill."""

    def __init__(self, model: Model) -> None:
        self.model = model


class Steps:
    def __init__(self, clock: Clock, chats: Chats, asking: Asking, compaction: Compaction) -> None:
        self._clock = clock
        self._chats = chats
        self._asking = asking
        self._compaction = compaction
        self._compacted_at: WeakKeyDictionary[LiveTurn, int] = WeakKeyDictionary()

    async def take(self, live: LiveTurn, runtime: str) -> None:
        model = await self._asking.model_of(live.chat)
        await self._make_room(live, model)
        turn = live.turn
        passage = Passage(live.chat, turn, turn.cause, "step", model.info.model, 0, effort=live.chat.effort)
        try:
            reply = await self._ask_within_window(live, passage, model, runtime)
        except ModelFailure as failure:
            raise self.halt(live, passage.model, failure) from failure
        if reply.stop == "refusal":
            next = "Reword the request, or retry on another model."
            raise Halt("failed", Problem(code="refused", message="The model declined to go on.", next=next))

    async def _ask_within_window(self, live: LiveTurn, passage: Passage, model: Model, runtime: str) -> Reply:
        overflowed = False
        while True:
            try:
                return await self._ask(live, passage, model, runtime)
            except _Smaller as smaller:
                model = smaller.model
                await self._make_room(live, model)
            except ModelFailure as failure:
                if failure.kind != "overflow" or overflowed:
                    raise
                if not (overflowed := await self._compact(live, model, overflowed=True)):
                    raise

    async def _ask(self, live: LiveTurn, passage: Passage, roomy: Model, runtime: str) -> Reply:
        """`roomy` is the model that the context is known to fit."""
        turn, context = live.turn, live.context
        passage.turn, passage.tokens, passage.labels = turn, context.tokens, frozenset(context.labels)

        def build(model: Model) -> Request:
            if model.info.runtime != runtime:
                raise Handover(model.info.runtime)
            window = model.info.context_tokens
            if window < roomy.info.context_tokens and nearly_full(context.tokens, window):
                raise _Smaller(model)
            live.stream.clear()
            epoch = live.enter_epoch(passage.model, passage.account, runtime)
            effort = passage.effort if passage.effort in model.info.efforts else None
            variant = live.chat.variant if live.chat.variant in model.info.variants else None
            return Request(epoch.prompt, context.messages(), epoch.tools, effort, variant, cache_key=live.id)

        def keep(reply: Reply) -> None:
            live.record_reply(passage.model, reply)
            if turn.failures:
                self._chats.change_turn(turn, failures=0)

        return await self._asking.send(passage, build, live.stream.say, keep)

    async def _make_room(self, live: LiveTurn, model: Model) -> None:
        """A summary that fails changes nothing, and the step goes on while the window still has room.
        One that failed or freed little isn't tried again until the context has grown."""
        tokens, window = live.context.tokens, model.info.context_tokens
        grown = tokens > self._compacted_at.get(live, -window) + window // 20
        if self._compaction.was_requested(live.id) or (nearly_full(tokens, window) and grown):
            try:
                await self._compact(live, model)
            except (ModelFailure, Refusal) as error:
                logger.warning("Chat %s could not be compacted: %s", live.id, error)
            self._compacted_at[live] = live.context.tokens

    async def _compact(self, live: LiveTurn, model: Model, *, overflowed: bool = False) -> bool:
        # After an overflow, what the model can take is less than what it was just sent.
        window = (
            min(model.info.context_tokens, live.context.tokens) if overflowed else model.info.context_tokens
        )
        compacted = await self._compaction.compact(live.chat, live.turn, live.context, window)
        if compacted:
            live.reload()
        return compacted

    def halt(self, live: LiveTurn, model: str, failure: ModelFailure) -> Halt:
        turn = live.turn
        if failure.kind == "offline":  # An outage of any length must not use up the tries.
            failures = int(self._clock.now() - live.context.entries[-1].at) // 10
        else:
            failures = turn.failures
            self._chats.change_turn(turn, failures=failures + 1)
        answered = any(
            isinstance(entry, ReplyEntry) and entry.model == model for entry in live.context.entries
        )
        return after_failure(failure, model, failures, self._clock.now(), has_answered=answered)
