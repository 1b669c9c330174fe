"""Drives a turn on an agent. Each prompt passes the gates as one request, and the agent takes many steps in it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from lookout.acp.briefing import LONGEST_HISTORY, Kept, blocks, history
from lookout.acp.catalogue import Catalogue
from lookout.acp.lending import Lending, late_results, lent
from lookout.acp.links import Link, Links
from lookout.acp.mending import cut_off, mend, open_calls
from lookout.acp.scribe import OnChange, Scribe
from lookout.acp.session import Session
from lookout.acp.source import ACP
from lookout.acp.starting import Starter
from lookout.acp.tally import Tally
from lookout.chats.asking import Asking
from lookout.chats.calls import Calls
from lookout.chats.compaction import Compaction
from lookout.chats.directory import Chats
from lookout.chats.entries import EpochEntry, NoticeEntry, ReplyEntry
from lookout.chats.live import Handover, LiveTurn
from lookout.chats.log import Log
from lookout.chats.questions import Questions
from lookout.chats.records import Chat, Halt, Problem, Turn
from lookout.chats.retries import after_failure
from lookout.chats.seams import Again, Passage
from lookout.models.messages import Reply, Usage
from lookout.models.model import Model, ModelFailure
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json

logger = logging.getLogger(__name__)


class AcpRuntime:
    name = ACP

    def __init__(
        self,
        db: Database,
        clock: Clock,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        asking: Asking,
        calls: Calls,
        questions: Questions,
        compaction: Compaction,
        catalogue: Catalogue,
        starter: Starter,
        links: Links,
    ) -> None:
        self._db = db
        self._clock = clock
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._asking = asking
        self._calls = calls
        self._questions = questions
        self._compaction = compaction
        self._catalogue = catalogue
        self._starter = starter
        self._links = links
        self.on_change: OnChange = lambda *_: None
        self.checks: list[Callable[[Chat, Turn], Awaitable[None]]] = []
        """May refuse each prompt. A turn can fall back to a runtime long after it was prepared."""
        self.passes_limit: Callable[[Passage, Usage], bool] = lambda *_: False
        """Asked between a prompt's rounds of calls, with what it has used so far."""
        self._cancelled: dict[str, LiveTurn] = {}
        """Turns that were cancelled. A stop closes their calls; a host on its way down writes nothing."""

    def drives(self, chat: Chat) -> bool:
        """A turn is picked up by whichever runtime last spoke in it, since only that one knows its calls."""
        reply = self._log.last(chat.chat, ReplyEntry)
        if reply and reply.turn == chat.turn and (epoch := self._log.last(chat.chat, EpochEntry)):
            return epoch.runtime == ACP
        return bool(self._catalogue.find((chat.model or "").partition("/")[0]))

    async def run(self, live: LiveTurn) -> None:
        try:
            await mend(self._db, self._questions, self._calls, live)
            while live.catch_up():
                await self._step(live)
        except asyncio.CancelledError:
            self._cancelled[live.id] = live
            raise
        finally:
            if live.id not in self._cancelled:
                self._links.rest(live.id)

    async def stopping(self, chat: Chat) -> None:
        await self._links.close(chat.chat)
        if live := self._cancelled.pop(chat.chat, None):
            cut_off(live, open_calls(live))

    async def _step(self, live: LiveTurn) -> None:
        own = await self._asking.model_of(live.chat)
        if self._compaction.was_requested(live.id):
            await self._compact(live, own)
        turn, context = live.turn, live.context
        passage = Passage(live.chat, turn, turn.cause, "step", own.info.model, context.tokens)
        passage.labels, passage.effort = frozenset(context.labels), live.chat.effort
        later: list[NoticeEntry] = []

        def keep(reply: Reply) -> None:
            live.record_reply(passage.model, reply)
            for notice in later:
                live.record(notice)
            self._chats.change_turn(live.turn, failures=0, resumes=0)

        try:
            reply = await self._asking.through_gates(passage, partial(self._ask, live, passage, later), keep)
        except ModelFailure as failure:
            self._chats.change_turn(turn, failures=turn.failures + 1)
            now = self._clock.now()
            raise after_failure(failure, passage.model, turn.failures, now, has_answered=True) from failure
        if reply.stop == "refusal":
            next = "Reword the request, or retry on another model."
            raise Halt("failed", Problem(code="refused", message="The model declined to go on.", next=next))

    async def _ask(self, live: LiveTurn, passage: Passage, later: list[NoticeEntry], model: Model) -> Reply:
        """However it fails, no process is left and every call has its result."""
        if model.info.runtime != ACP:
            raise Handover(model.info.runtime)
        name, _, chosen = passage.model.partition("/")
        try:
            for check in self.checks:
                await check(live.chat.model_copy(update={"model": passage.model}), live.turn)
            with self._starter.watched(name):
                link, kept = await self._join(live, name, model)
                await link.session.tune(chosen, passage.effort, self._chats.root(live.chat).mode)
                live.enter_epoch(passage.model, passage.account, ACP)
                return await self._prompt(live, link, kept, passage, later)
        except Exception:
            await self._links.close(live.id)
            live.stream.clear()
            self._questions.withdraw(live.id)
            cut_off(live, open_calls(live))
            raise

    async def _join(self, live: LiveTurn, name: str, model: Model) -> tuple[Link, Kept]:
        """The agent, in its own conversation where that still matches the log; otherwise in a new one."""
        row = self._db.one("SELECT * FROM runtime_sessions WHERE chat = ?", live.id)
        kept, folder = Kept(**row) if row else None, live.chat.folder
        if kept and ((kept.runtime, kept.folder) != (name, folder) or not kept.follows(live.context.entries)):
            kept = None
        link = await self._links.take(live.chat, name, lent(live), kept.session if kept else None)
        if kept and link.session.resumed(kept.session):
            link.session.dollars = kept.dollars
            return link, kept
        if len(history(live.context)) > LONGEST_HISTORY:
            await self._compact(live, model)
        return link, Kept(chat=live.id, runtime=name, session=link.session.id, folder=folder)

    async def _prompt(
        self, live: LiveTurn, link: Link, kept: Kept, passage: Passage, later: list[NoticeEntry]
    ) -> Reply:
        session, sent, model = link.session, live.context.entries[-1].seq, passage.model
        images = session.can("promptCapabilities", "image")
        prompt = blocks(live.context, kept.heard, partial(self._log.blob, live.id), images=images)

        def heard() -> None:
            """Until the agent shows that it took the prompt, a retry sends it again."""
            row = dict(kept) | {"heard": sent, "dollars": session.dollars}
            self._db.insert("runtime_sessions", row, replace=True)

        ours = [tool.name for tool in link.tools]
        scribe = Scribe(
            self._db, self._redactor, self._chats, self._questions, live, model, ours, heard, self.on_change
        )
        lending = link.lending = Lending(self._clock, self._log, self._calls, live, session, scribe)
        try:
            with self._metered(passage, session, scribe, heard):
                stop, usage = await session.prompt(prompt, scribe)
            heard()
            scribe.close()
            later += late_results(await lending.outstanding())
        except asyncio.CancelledError:
            if scribe.has_spoken:
                heard()
            raise
        finally:
            link.lending = None
            await lending.close()
        later += [
            NoticeEntry(topic="denied", title="Told why it was denied", text=each) for each in scribe.denials
        ]
        return Reply(scribe.parts(), stop, usage)

    @contextmanager
    def _metered(
        self, passage: Passage, session: Session, scribe: Scribe, heard: Callable[[], None]
    ) -> Iterator[None]:
        """Ends a prompt that has passed a limit, for the gates to say which. One that ends short is counted too."""
        tally = Tally(passage.tokens)

        def follow(update: Json) -> None:
            if tally.follow(update) and self.passes_limit(passage, session.unreported(tally.tokens)):
                session.abort(Again())

        scribe.on_update = follow
        try:
            yield
        except BaseException:
            if tally.tokens:
                self._asking.count_estimate(passage, session.unreported(tally.tokens))
                session.settle()
                heard()
            raise

    async def _compact(self, live: LiveTurn, model: Model) -> None:
        """Without a summary, the agent gets the start and the end of the history."""
        try:
            if await self._compaction.compact(live.chat, live.turn, live.context, model.info.context_tokens):
                live.reload()
        except (ModelFailure, Refusal) as error:
            logger.warning("Chat %s could not be compacted: %s", live.id, error)
