"""An operation is a method with typed input and output, a description, and who may call it.

    class Greetings:
        @operation(ANYONE, reads=True)
        def greet(self, caller: Caller, given: Greet) -> Greeting:
            '''The description that the docs and the MCP server show.'''

A plain method runs in one transaction, with its receipt. An `async` one that changes something does
its slow work first and returns a `Commit`: a function that the table runs the same way. An async
generator is a watch.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args

from pydantic import ConfigDict, Field

from lookout.operations.caller import Who
from lookout.system.shapes import Shape

Target = Literal["machine", "project", "agent", "chat"]
Method = TypeVar("Method", bound=Callable[..., Any])
Output = TypeVar("Output")
Commit = Callable[[], Output]


class Input(Shape):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    machine: str | None = Field(None, description="The machine to run on, by name or id.")
    request_id: str | None = Field(
        None,
        max_length=200,
        description="Any id of yours. A repeat gets the first answer and changes nothing.",
    )

    def named(self, *fields: str) -> dict[str, Any]:
        """Those of `fields` that the caller gave, null included: a field left out keeps its value."""
        return {field: getattr(self, field) for field in fields if field in self.model_fields_set}


class Done(Shape):
    ok: bool = True


@dataclass(frozen=True)
class Operation:
    name: str
    description: str
    who: Who
    target: Target
    reads: bool
    streams: bool
    receipt: bool
    input: type[Input]
    output: type[Shape]
    run: Callable[..., Any]


def operation(
    who: Who, *, target: Target = "machine", reads: bool = False, receipt: bool = True
) -> Callable[[Method], Method]:
    """Turn `receipt` off where the answer holds a credential, which must not be stored."""

    def mark(method: Method) -> Method:
        vars(method)["operation"] = (who, target, reads, receipt)
        return method

    return mark


def operations_of(group: object) -> Iterator[Operation]:
    for name, method in vars(type(group)).items():
        if not hasattr(method, "operation"):
            continue
        who, target, reads, receipt = method.operation
        hints = inspect.get_annotations(method, eval_str=True)
        output = hints["return"]
        if not inspect.isclass(output):  # Commit[X] or AsyncIterator[X]
            output = get_args(output)[-1]
        streams = inspect.isasyncgenfunction(method)
        description = " ".join((method.__doc__ or "").split())
        run = getattr(group, name)
        yield Operation(
            name, description, who, target, reads or streams, streams, receipt, hints["given"], output, run
        )
