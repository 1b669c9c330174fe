"""Every face calls operations through this table, which checks the caller and the input."""

import asyncio
import difflib
import inspect
import logging
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager, nullcontext
from weakref import WeakValueDictionary

from pydantic import ValidationError

from lookout.operations.caller import Caller
from lookout.operations.definition import Input, Operation, operations_of
from lookout.operations.receipts import Receipts
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal, explain
from lookout.system.shapes import Json, faults

logger = logging.getLogger(__name__)

LARGEST_CALL = 48 * 1024 * 1024
"""Bytes of JSON in one call: room for a message's attachments in base64."""


def call_too_large() -> Refusal:
    return Refusal("too_large", f"A call is at most {LARGEST_CALL >> 20} MB.", "Send less at a time.")


class Table:
    def __init__(self, db: Database, clock: Clock) -> None:
        self.operations: dict[str, Operation] = {}
        self._db = db
        self._receipts = Receipts(db, clock)
        self._in_flight: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.guards: list[Callable[[Operation, Caller, Input], None]] = []
        """Each may refuse a change, before it runs."""
        self.screens: list[Callable[[Caller, Operation, Input, Json], Json]] = []
        """Each gives what a caller may see of an answer, or of a watch's event."""

    def add(self, *groups: object) -> None:
        for group in groups:
            for found in operations_of(group):
                if self.operations.setdefault(found.name, found) is not found:
                    raise ValueError(f"Two operations are called {found.name}")

    def find(self, name: str) -> Operation:
        if name not in self.operations:
            near = difflib.get_close_matches(name[:100], self.operations, n=1)
            hint = f"Did you mean {near[0]}? " if near else ""
            raise Refusal(
                "unknown_operation",
                f"There is no operation called {name[:100]!r}.",
                f"{hint}`lookout call operations` lists them.",
            )
        return self.operations[name]

    def permitted(self, caller: Caller, name: str) -> None:
        _check_caller(self.find(name), caller)

    def checked(self, caller: Caller, name: str, payload: object) -> Input:
        """The input of a call that would be let through."""
        return _checked(self.find(name), caller, payload)

    async def call(self, caller: Caller, name: str, payload: object) -> Json:
        """Run an operation. Whatever goes wrong is raised as a `Refusal`."""
        with _explained(name):
            operation = self.find(name)
            if operation.streams:
                raise Refusal(
                    "is_a_watch", f"{name} is a watch: it has no single answer.", "Open it as a stream."
                )
            given = _checked(operation, caller, payload)
            return self._screened(caller, operation, given, await self._once(operation, caller, given))

    async def watch(self, caller: Caller, name: str, payload: object) -> AsyncGenerator[Json, None]:
        with _explained(name):
            operation = self.find(name)
            given = _checked(operation, caller, payload)
            async with aclosing(operation.run(caller, given)) as events:
                async for event in events:
                    yield self._screened(caller, operation, given, event.model_dump(mode="json"))

    def screened(self, caller: Caller, name: str, payload: object, answer: Json) -> Json:
        """For an answer that was put together elsewhere."""
        return self._screened(caller, self.find(name), self.checked(caller, name, payload), answer)

    def _screened(self, caller: Caller, operation: Operation, given: Input, answer: Json) -> Json:
        self._db.sync()
        for screen in self.screens:
            answer = screen(caller, operation, given, answer)
        return answer

    async def _once(self, operation: Operation, caller: Caller, given: Input) -> Json:
        if operation.reads or not operation.receipt or given.request_id is None:
            return await self._run(operation, caller, given, None)
        request = f"{operation.name} {caller.kind} {caller.chat or caller.name} {given.request_id}"
        async with self._in_flight.setdefault(request, asyncio.Lock()):
            earlier = self._receipts.find(request, given)
            return await self._run(operation, caller, given, request) if earlier is None else earlier

    async def _run(self, operation: Operation, caller: Caller, given: Input, request: str | None) -> Json:
        for guard in () if operation.reads else self.guards:
            guard(operation, caller, given)
        slow = inspect.iscoroutinefunction(operation.run)
        outcome = await operation.run(caller, given) if slow else lambda: operation.run(caller, given)
        with nullcontext() if operation.reads else self._db.transaction():
            answer: Json = (outcome() if callable(outcome) else outcome).model_dump(mode="json")
            if request:
                self._receipts.keep(request, given, answer)
        return answer


def _check_caller(operation: Operation, caller: Caller) -> None:
    if caller.kind not in operation.who:
        asker = {"app": "an app", "agent": "an agent"}.get(caller.kind, "a chat or its shell")
        raise Refusal(
            "not_allowed",
            f"Only the user can call {operation.name}, and this call came from {asker}.",
            "Ask the user to do it, in their own terminal or in the window.",
        )


def _checked(operation: Operation, caller: Caller, payload: object) -> Input:
    _check_caller(operation, caller)
    try:
        return operation.input.model_validate(payload)
    except ValidationError as error:
        fields = [field.alias or name for name, field in operation.input.model_fields.items()]
        raise Refusal(
            "invalid_input",
            f"{operation.name}: {faults(error)}.",
            f"Send a JSON object. Its fields are {', '.join(fields[2:] + fields[:2])}.",
        ) from None


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        logger.exception("The operation %s failed", name)
        raise explain(error) from error
