"""One conversation with one agent's process."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Protocol

import lookout
from lookout.acp.catalogue import Catalogue, Registered
from lookout.acp.failures import failure_of
from lookout.acp.offers import DEFAULT, Category, Choice, choices_in, terminal_sign_in
from lookout.acp.presets import USUAL_MODES
from lookout.models.loose import count, number, record, records, string
from lookout.models.messages import Stop, Usage
from lookout.models.model import ModelFailure
from lookout.projects.projects import Mode
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.patience import awake_time, first_of
from lookout.system.program import Program
from lookout.system.shapes import Json
from lookout.tools.shell import how_it_ended

START_SECONDS = 60
SILENT_SECONDS = 600
_CANCEL_SECONDS = 2
_STOPS: dict[str, Stop] = {"max_tokens": "length", "max_turn_requests": "length", "refusal": "refusal"}


class Listener(Protocol):
    def patience(self) -> float:
        """How long the agent may now be silent."""
        ...

    def update(self, update: Json) -> None: ...

    async def permit(self, call: Json) -> bool: ...


async def load_sdk() -> None:
    await asyncio.to_thread(import_module, "acp.connection")


class Session:
    """Needs `load_sdk`. Messages are read loosely rather than by the SDK's schema: one odd field from an adapter
    must not lose the update that carries it."""

    def __init__(self, clock: Clock, catalogue: Catalogue, runtime: Registered, program: Program) -> None:
        from acp.connection import Connection

        self.runtime = runtime
        self.id = ""
        self.dollars = 0.0
        """What the agent last gave as the cost of the whole session."""
        self._clock = clock
        self._catalogue = catalogue
        self._program = program
        self._connection = Connection(self._handle, program)
        self._greeting: Json = {}
        self._choices: dict[str, Choice] = {}
        self._has_past = False
        self._model = DEFAULT
        self._listener: Listener | None = None
        self._asking: set[asyncio.Task[bool]] = set()
        self._aborted: asyncio.Future[Exception] = asyncio.get_running_loop().create_future()
        self._heard_at = 0.0
        self._signs: Json = {}
        """What the updates of this prompt said of its cost, and of why it may fail."""

    @property
    def alive(self) -> bool:
        return not (self._program.exited.done() or self._aborted.done())

    def resumed(self, id: str) -> bool:
        """Whether this is that earlier conversation, rather than a new one which happens to have its id."""
        return self.id == id and self._has_past

    def can(self, group: str, ability: str) -> bool:
        return record(record(self._greeting.get("agentCapabilities")).get(group)).get(ability) not in (
            None,
            False,
        )

    async def greet(self) -> None:
        client = {"name": "lookout", "title": "Lookout", "version": lookout.__version__}
        hello = {
            "protocolVersion": 1,
            "clientCapabilities": {"auth": {"terminal": True}},
            "clientInfo": client,
        }
        self._greeting = await self._request("initialize", hello)
        if (version := self._greeting.get("protocolVersion")) != 1:
            cause = f"{self.runtime.title} speaks version {str(version)[:20]} of ACP, and Lookout speaks version 1."
            raise Refusal("runtime_version", cause, "Upgrade whichever is older.")
        self._learn(sign_in=terminal_sign_in(self._greeting))

    async def begin(self, folder: Path, servers: list[Json], meta: Json | None = None) -> None:
        given = {"cwd": str(folder), "mcpServers": servers, **({"_meta": meta} if meta else {})}
        answer = await self._request("session/new", given)
        self.id, self._choices = string(answer.get("sessionId")), choices_in(answer)
        models = self._choices["model"].values if "model" in self._choices else []
        self._learn(models=models, usual={name: choice.current for name, choice in self._choices.items()})
        self._learn_efforts()

    async def resume(self, id: str, folder: Path, servers: list[Json]) -> bool:
        """False if the agent can't, or no longer has it. What a load replays is dropped: nobody listens yet."""
        resumes = self.can("sessionCapabilities", "resume")
        if not (resumes or record(self._greeting.get("agentCapabilities")).get("loadSession")):
            return False
        try:
            given = {"sessionId": id, "cwd": str(folder), "mcpServers": servers}
            answer = await self._request("session/resume" if resumes else "session/load", given)
        except ModelFailure as failure:
            if failure.kind != "rejected":
                raise
            return False
        self.id, self._choices, self._has_past = id, choices_in(answer), True
        return True

    async def tune(self, model: str, effort: str | None, mode: Mode) -> None:
        usual, offered = self._catalogue.offers(self.runtime.name).usual, self._choices.get("model")
        if model != DEFAULT and not (offered and model in offered.values):
            some = ", ".join([DEFAULT, *(offered.values[:12] if offered else ())])
            raise Refusal(
                "unknown_model", f"{self.runtime.title} has no model {model!r}.", f"Pick one of: {some}."
            )
        await self._choose("model", usual.get("model") if model == DEFAULT else model)
        self._model = model
        self._learn_efforts()
        await self._choose("thought_level", effort, usual.get("thought_level"))
        modes = self.runtime.preset.modes if self.runtime.preset else USUAL_MODES
        await self._choose("mode", *modes[mode], usual.get("mode"))

    async def prompt(self, blocks: list[Json], listener: Listener) -> tuple[Stop, Usage]:
        self._listener, self._signs, self._has_past = listener, {}, True
        try:
            given = {"sessionId": self.id, "prompt": blocks}
            answer = await self._request("session/prompt", given, listener.patience)
        finally:
            self._listener = None
            for task in self._asking:
                task.cancel()
        if "error" in self._signs:
            raise failure_of(self.runtime, None, self._signs["error"], None, self._clock.now())
        if answer.get("stopReason") == "cancelled":
            raise Refusal(
                "runtime_cancelled", f"{self.runtime.title} gave the turn up by itself.", "Retry it."
            )
        return _STOPS.get(string(answer.get("stopReason")), "end"), self._usage(record(answer.get("usage")))

    def unreported(self, tokens: int) -> Usage:
        """What the prompt has used, by its updates. `settle` it once it is counted."""
        return Usage(input=tokens, dollars=self._new_dollars())

    def settle(self) -> None:
        self.dollars = self._signs.get("dollars", self.dollars)

    def touch(self) -> None:
        """The agent was waiting for us until now."""
        self._heard_at = awake_time(self._clock)

    def abort(self, error: Exception) -> None:
        """Have the prompt raise this."""
        if not self._aborted.done():
            self._aborted.set_result(error)

    async def close(self) -> None:
        await self._connection.close()

    async def _choose(self, category: Category, *wanted: str | None) -> None:
        """Set the first of these that is on offer."""
        choice = self._choices.get(category)
        value = next((each for each in wanted if choice and each in choice.values), None)
        if choice and value and value != choice.current:
            given = {"sessionId": self.id, **choice.fixed, choice.field: value}
            answer = await self._request(choice.method, given)
            choice.current = value
            if category == "model" and answer.get("configOptions"):
                self._choices.pop("thought_level", None)  # Not every model has one.
            self._choices |= choices_in(answer)

    async def _request(
        self, method: str, given: Json, patience: Callable[[], float] = lambda: START_SECONDS
    ) -> Json:
        from acp.exceptions import RequestError

        self.touch()
        answer = asyncio.ensure_future(self._connection.send_request(method, given))
        answer.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            while not answer.done():
                if self._aborted.done():
                    raise self._aborted.result()
                if (left := self._heard_at + patience() - awake_time(self._clock)) <= 0:
                    raise self._broken(
                        "runtime_hung", f"gave no answer for {patience() / 60:.0f} min, so it was ended"
                    )
                await first_of(self._clock, [answer, self._aborted], min(left, SILENT_SECONDS))
            return record(answer.result())
        except RequestError as error:
            now, resets_at = self._clock.now(), self._signs.get("resets_at")
            raise failure_of(self.runtime, error.code, str(error), error.data, now, resets_at) from None
        except ConnectionError:
            exited = self._program.exited
            how = f"ended with {how_it_ended(exited.result())}" if exited.done() else "broke the protocol"
            raise self._broken("runtime_crashed", f"{how} before it had answered") from None
        finally:
            if method == "session/prompt" and not answer.done():
                await self._cancel(answer)
            answer.cancel()

    async def _cancel(self, answer: asyncio.Future[object]) -> None:
        """Give it a moment to save its conversation, since its process is about to be ended."""
        with suppress(ConnectionError):
            await self._connection.send_notification("session/cancel", {"sessionId": self.id})
            for task in self._asking:
                task.cancel()
            self._listener = None
            await asyncio.wait([answer], timeout=_CANCEL_SECONDS)

    def _broken(self, code: str, what: str) -> Refusal:
        printed = f" It last printed: {words}" if (words := self._program.last_words) else ""
        next = "Retry, and it is started afresh."
        if not self._greeting:
            next = "Check that its command starts an ACP agent (`lookout runtime list`), then retry."
        return Refusal(code, f"{self.runtime.title} {what}.{printed}", next)

    async def _handle(self, method: str, given: object, is_notification: bool) -> Json | None:
        from acp.exceptions import RequestError

        self.touch()
        given = record(given)
        if method == "session/request_permission":
            return {"outcome": await self._permission(given)}
        if not is_notification:
            raise RequestError.method_not_found(method)
        if method == "session/update" and self._listener and given.get("sessionId") == self.id:
            try:
                self._note(update := record(given.get("update")))
                self._listener.update(update)
            except Exception as error:
                self.abort(error)
        return None

    async def _permission(self, given: Json) -> Json:
        """Never "always": that would outlast the mode, in the agent's own settings."""
        if not self._listener:
            return {"outcome": "cancelled"}
        task = asyncio.ensure_future(self._listener.permit(record(given.get("toolCall"))))
        self._asking.add(task)
        task.add_done_callback(self._asking.discard)
        await asyncio.wait([task])
        self.touch()
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            self.abort(error)
        elif not task.cancelled():
            kind = "allow_once" if task.result() else "reject_once"
            for option in records(given.get("options")):
                if option.get("kind") == kind:
                    return {"outcome": "selected", "optionId": option.get("optionId")}
        return {"outcome": "cancelled"}

    def _note(self, update: Json) -> None:
        kind, meta = update.get("sessionUpdate"), record(update.get("_meta"))
        if kind == "config_option_update":
            self._choices |= choices_in(update)
        elif kind == "current_mode_update" and "mode" in self._choices:
            self._choices["mode"].current = string(update.get("currentModeId"))
        elif kind == "usage_update":
            if (cost := record(update.get("cost"))).get("currency") == "USD":
                self._signs["dollars"] = number(cost.get("amount"))
            if (size := count(update.get("size"))) and size != self._signs.get("size"):
                self._signs["size"] = size
                self._learn(context=self._catalogue.offers(self.runtime.name).context | {self._model: size})
        elif kind == "agent_message_chunk" and "error" in self._signs:
            self._signs["error"] += string(record(update.get("content")).get("text"))
        if (limit := record(meta.get("_claude/rateLimit"))) and not limit.get("isUsingOverage"):
            self._signs["resets_at"] = limit.get("resetsAt") if limit.get("status") == "rejected" else None
        # Codex tells most errors as if the model had said them, and then ends the turn as usual.
        if record(record(meta.get("codex")).get("threadStatus")).get("type") == "systemError":
            self._signs.setdefault("error", "")

    def _usage(self, counts: Json) -> Usage:
        dollars = self._new_dollars()
        self.settle()
        return Usage(
            input=count(counts.get("inputTokens")),
            cache_read=count(counts.get("cachedReadTokens")),
            cache_write=count(counts.get("cachedWriteTokens")),
            output=count(counts.get("outputTokens")),
            dollars=dollars,
        )

    def _new_dollars(self) -> float | None:
        total: float | None = self._signs.get("dollars")
        if self.runtime.subscription:
            return 0.0
        # Some agents count from nothing again after a resume.
        return total - self.dollars if total is not None and total >= self.dollars else total

    def _learn_efforts(self) -> None:
        levels = self._choices["thought_level"].values if "thought_level" in self._choices else []
        known = self._catalogue.offers(self.runtime.name).efforts
        self._learn(efforts=known | {self._model: [level for level in levels if level != DEFAULT]})

    def _learn(self, **facts: object) -> None:
        self._catalogue.note(
            self.runtime, offers=self._catalogue.offers(self.runtime.name).model_copy(update=facts)
        )
