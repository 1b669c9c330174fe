"""The Bash tool."""

import asyncio
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.tool import Access, Arguments, Outcome, Tool, Use
from lookout.tools.background import Background
from lookout.tools.harmless import only_looks
from lookout.tools.output import Output
from lookout.tools.shell import Shell, how_it_ended

DEFAULT_TIMEOUT, LONGEST_TIMEOUT = 120, 3600
_PROGRESS_EVERY, _PROGRESS_SIZE = 0.1, 2000

_DESCRIPTION = (
    "Run a bash command in your working folder. Each call is a new shell with no input. Long output is cut, and "
    "the rest saved to a file. With `background` it returns at once, and you are woken when the command ends."
)


class BashArguments(Arguments):
    command: str
    timeout: float | None = Field(
        None, description=f"Seconds; default {DEFAULT_TIMEOUT}, at most {LONGEST_TIMEOUT}."
    )
    background: bool | None = None


def _access(given: BashArguments, folder: Path) -> Access:
    return Access(writes=not only_looks(given.command))


def bash_tool(chats: Chats, shell: Shell, background: Background) -> Tool[BashArguments]:
    async def run(given: BashArguments, use: Use) -> Outcome:
        chat = chats.get(use.chat)
        asked = given.timeout if given.timeout and given.timeout > 0 else None
        if given.background:
            return await background.start(chat, given.command, use.cause, timeout=asked)
        env = await shell.env_for(chat)
        output, timeout = Output(shell.new_output_file(chat)), min(asked or DEFAULT_TIMEOUT, LONGEST_TIMEOUT)
        progress = _Progress(output, use)
        process = shell.start(chat, given.command, env, progress.add)
        try:
            async with asyncio.timeout(timeout):
                code = await process.wait()
        except TimeoutError:
            code = None
        finally:
            if not process.exited.done():
                await process.end()
                use.progress(output.latest(_PROGRESS_SIZE))
            progress.close()
        if output.is_cut:
            background.prune_files(chat)
        return _outcome(output.text(), code, timeout)

    return Tool("Bash", _DESCRIPTION, BashArguments, run, "changes", access=_access)


def _outcome(text: str, code: int | None, timeout: float) -> Outcome:
    if code is None:
        note = f"[Ended after {timeout:g} seconds. Give it a longer `timeout`, or run it in the background.]"
        return Outcome(f"{text}\n{note}".lstrip("\n"), {"timedOut": True}, failed=True)
    if code:
        text = f"{text.rstrip()}\n[Ended with {how_it_ended(code)}]".lstrip("\n")
    return Outcome(text, {"exitCode": code}, failed=code != 0)


class _Progress:
    """Shows watchers the end of the output, a few times a second at most."""

    def __init__(self, output: Output, use: Use) -> None:
        self._output = output
        self._use = use
        self._due: asyncio.TimerHandle | None = None

    def add(self, chunk: bytes) -> None:
        self._output.add(chunk)
        self._due = self._due or asyncio.get_running_loop().call_later(_PROGRESS_EVERY, self._show)

    def close(self) -> None:
        self._output.close()
        if self._due:
            self._due.cancel()

    def _show(self) -> None:
        self._due = None
        self._use.progress(self._output.latest(_PROGRESS_SIZE))
