"""A vendor's own sign-in, on a terminal that the window shows. Nothing that passes through it is stored."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from pydantic import Field

from lookout.acp.catalogue import Catalogue
from lookout.acp.operations import OneRuntime
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Done, operation
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.terminals.operations import TerminalUpdate, updates_of
from lookout.terminals.scrollback import Scrollback
from lookout.terminals.terminal import MOST_UNREAD, Terminal


class SizeSignIn(OneRuntime):
    columns: int = Field(80, ge=1, le=1000)
    rows: int = Field(24, ge=1, le=1000)


class TypeInSignIn(OneRuntime):
    text: str = Field(max_length=MOST_UNREAD, repr=False)


class SignIns:
    def __init__(self, redactor: Redactor, environment: Environment, catalogue: Catalogue) -> None:
        self._redactor = redactor
        self._environment = environment
        self._catalogue = catalogue
        self._terminals: dict[str, Terminal] = {}

    @operation(ONLY_YOU, receipt=False)
    async def open_runtime_sign_in(self, caller: Caller, given: SizeSignIn) -> Done:
        """Start a runtime's own sign-in on a terminal, unless it runs already; and set its size."""
        runtime, size = self._catalogue.get(given.name), (given.rows, given.columns)
        await self._catalogue.launch(runtime.name)
        if not (command := await self._catalogue.sign_in_command(runtime)):
            cause = f"{runtime.title} names no sign-in that Lookout can run."
            raise Refusal("no_sign_in", cause, "Sign in as its own manual says, on its machine.")
        env = await self._environment.for_terminals() | await self._catalogue.variables(runtime)
        if (terminal := self._terminals.get(runtime.name)) and not terminal.exited.done():
            terminal.resize(size)
        else:
            env["TERM"] = "xterm-256color"
            self._terminals[runtime.name] = Terminal(
                Path.home(), env, size, Scrollback(self._redactor), command
            )
        return Done()

    @operation(ONLY_YOU)
    async def watch_runtime_sign_in(self, caller: Caller, given: OneRuntime) -> AsyncIterator[TerminalUpdate]:
        """What a runtime's sign-in has printed, then the rest as it comes."""
        async for update in updates_of(self._get(given)):
            yield update

    @operation(ONLY_YOU, receipt=False)
    async def type_in_runtime_sign_in(self, caller: Caller, given: TypeInSignIn) -> Done:
        """Send keystrokes to a runtime's sign-in."""
        self._get(given).type(given.text)
        return Done()

    @operation(ONLY_YOU, receipt=False)
    async def resize_runtime_sign_in(self, caller: Caller, given: SizeSignIn) -> Done:
        """Tell a runtime's sign-in its new size."""
        self._get(given).resize((given.rows, given.columns))
        return Done()

    @operation(ONLY_YOU, receipt=False)
    async def close_runtime_sign_in(self, caller: Caller, given: OneRuntime) -> Done:
        """End a runtime's sign-in, and forget what it printed."""
        if terminal := self._terminals.pop(given.name, None):
            await terminal.close()
        return Done()

    async def close(self) -> None:
        await asyncio.gather(*(terminal.close() for terminal in self._terminals.values()))

    def _get(self, given: OneRuntime) -> Terminal:
        if terminal := self._terminals.get(given.name):
            return terminal
        raise Refusal("no_terminal", "That runtime has no sign-in open.", "Open one.")
