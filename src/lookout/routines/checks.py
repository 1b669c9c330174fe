"""A routine's check: a command that decides, at no token cost, whether the prompt runs.

A check that can't do its job is `broken`, which is never the same as finding nothing.
"""

import asyncio
import hashlib
import os
import tempfile
from contextlib import ExitStack, suppress

from pydantic import Field

from lookout.chats.records import Chat
from lookout.routines.records import CheckFirst, When
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal, explain
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.system.text import opening_words
from lookout.tools.output import readable
from lookout.tools.shell import Shell, how_it_ended

LONGEST_CHECK = 60
AT_ONCE = 8
KEPT_BYTES = 16_000
_DEADLINE = "check"
_NOTHING = hashlib.sha256().hexdigest()


class Finding(Shape):
    output: str = ""
    errors: str = Field("", description="What it wrote to stderr.")
    exit_code: int | None = None
    broken: str | None = Field(None, description="Why it says nothing about what it was meant to check.")
    digest: str = Field(_NOTHING, exclude=True)

    def meets(self, when: When, digest_before: str | None) -> bool:
        met = {
            "changes": self.digest != (digest_before or _NOTHING),
            "output": bool(self.output),
            "succeeds": self.exit_code == 0,
            "fails": self.exit_code != 0,
        }
        return not self.broken and met[when]

    @property
    def printed(self) -> str:
        """All that the agent is shown of it."""
        ending = self.broken or (how_it_ended(self.exit_code) if self.exit_code else "")
        return "\n".join(filter(None, (self.output, self.errors, ending and f"[{ending}]")))


class _Printed:
    """A stream in flat memory: its start, and a digest of the whole."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self._head = bytearray()
        self._size = 0

    def add(self, chunk: bytes) -> None:
        self.digest.update(chunk)
        self._size += len(chunk)
        self._head += chunk[: KEPT_BYTES - len(self._head)]

    def text(self) -> str:
        rest = self._size - len(self._head)
        return readable(self._head).rstrip() + (f"\n[… and {rest:,} more bytes]" if rest else "")


class Checks:
    def __init__(self, clock: Clock, timers: Timers, redactor: Redactor, shell: Shell) -> None:
        self._clock = clock
        self._timers = timers
        self._redactor = redactor
        self._shell = shell
        self._room = asyncio.Semaphore(AT_ONCE)
        self._deadlines: dict[str, asyncio.Future[int]] = {}
        timers.on(_DEADLINE, self._time_is_up)

    async def run(self, chat: Chat, check: CheckFirst, body: bytes = b"") -> Finding:
        """Run it in the chat's folder, as one of the chat's commands, with `body` on its input."""
        output, errors = _Printed(), _Printed()
        try:
            async with self._room:
                code = await self._run(chat, check.command, body, output, errors)
        except (Refusal, OSError) as error:
            return Finding(broken=f"it could not start ({explain(error).message.removesuffix('.')})")
        finding = Finding(output=output.text(), errors=errors.text(), exit_code=code)
        finding.digest = output.digest.hexdigest() if finding.output else _NOTHING
        finding.broken = _fault(finding, check.when)
        return finding

    async def _run(
        self, chat: Chat, command: str, body: bytes, output: _Printed, errors: _Printed
    ) -> int | None:
        env, loop, masked = (
            await self._shell.env_for(chat),
            asyncio.get_running_loop(),
            self._redactor.stream(),
        )
        reading, writing = os.pipe()

        def read_errors() -> None:
            with suppress(BlockingIOError):
                if not (chunk := os.read(reading, 1 << 16)):
                    loop.remove_reader(reading)
                errors.add(masked.feed(chunk))

        with ExitStack() as cleanup:
            cleanup.callback(os.close, reading)
            with os.fdopen(writing, "wb") as stderr, tempfile.TemporaryFile() as stdin:
                stdin.write(body)
                stdin.seek(0)
                process = self._shell.start(
                    chat, command, env, output.add, stdin=stdin.fileno(), stderr=stderr.fileno()
                )
            os.set_blocking(reading, False)
            loop.add_reader(reading, read_errors)
            cleanup.callback(loop.remove_reader, reading)
            try:
                await self._in_time(process.exited)
                code = process.exited.result() if process.exited.done() else None
            finally:
                await process.end()  # A check leaves nothing running.
            read_errors()
            errors.add(masked.close())
        return code

    async def _in_time(self, exited: asyncio.Future[int]) -> None:
        key = new_id()
        deadline = self._deadlines[key] = asyncio.get_running_loop().create_future()
        try:
            self._timers.set(_DEADLINE, key, self._clock.now() + LONGEST_CHECK)
            await asyncio.wait([exited, deadline], return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._deadlines[key]
        self._timers.cancel(_DEADLINE, key)

    def _time_is_up(self, key: str) -> None:
        if deadline := self._deadlines.get(key):
            deadline.set_result(0)


def _fault(finding: Finding, when: When) -> str | None:
    """`grep` finds nothing with exit code 1 and `diff` finds something with it, so a code alone is no fault."""
    code, complaint = finding.exit_code, opening_words(finding.errors.rpartition("\n")[2], 200)
    if code is None:
        return f"it was stopped after {LONGEST_CHECK} seconds"
    if code < 0:
        return f"it was ended by {how_it_ended(code)}"
    missing = next((line for line in finding.errors.splitlines() if line.endswith("command not found")), None)
    if missing or code in (126, 127):
        return (
            f"its command could not be run ({opening_words(missing or complaint, 200) or how_it_ended(code)})"
        )
    if "syntax error" in finding.errors and code == 2:
        return "its command has a syntax error"
    if when in ("changes", "output") and not finding.output and (code > 1 or (code and complaint)):
        return f"it failed where output was expected ({complaint or how_it_ended(code)})"
    return None
