"""Each chat has at most one terminal, which every window shares. Nothing about it is stored."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.operations.inputs import OneChat
from lookout.chats.records import Chat
from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Done, operation
from lookout.store.events import Change, Events
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.processes import Processes
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.system.tasks import Tasks
from lookout.terminals.scrollback import Scrollback
from lookout.terminals.terminal import MOST_UNREAD, Terminal

MOST_TERMINALS = 32
_FRAME = 0.01
"""Seconds after an update in which further output gathers into one."""


class SizeTerminal(OneChat):
    columns: int = Field(80, ge=1, le=1000)
    rows: int = Field(24, ge=1, le=1000)


class TypeInTerminal(OneChat):
    text: str = Field(max_length=MOST_UNREAD)


class TerminalUpdate(Shape):
    text: str = Field(description="What it printed, control sequences included.")
    reset: bool = Field(description="Clear the screen first: `text` is a replay.")
    exit_code: int | None = Field(description="Set in the last update, when the shell has ended.")


async def updates_of(terminal: Terminal) -> AsyncIterator[TerminalUpdate]:
    position, first = 0, True
    while True:
        (text, whole), position = terminal.output.since(position), terminal.output.end
        code = terminal.exited.result() if terminal.exited.done() else None
        if text or first or code is not None:
            yield TerminalUpdate(text=text, reset=first or not whole, exit_code=code)
            if code is not None:
                return
            first = False
            await asyncio.sleep(_FRAME)
        else:
            await terminal.output.grown()


class Terminals:
    def __init__(
        self,
        events: Events,
        redactor: Redactor,
        tasks: Tasks,
        environment: Environment,
        processes: Processes,
        home: Path,
        chats: Chats,
    ) -> None:
        self._events = events
        self._redactor = redactor
        self._tasks = tasks
        self._environment = environment
        self._processes = processes
        self._own = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LOOKOUT_HOME": str(home)}
        self._chats = chats
        self._terminals: dict[str, Terminal] = {}
        """The latest of each chat. One that has ended stays, so that its last words can be read."""

    @operation(ONLY_YOU, target="chat", receipt=False)
    async def open_terminal(self, caller: Caller, given: SizeTerminal) -> Done:
        """Start your login shell in a chat's folder, unless one runs there already; and set its size."""
        env = await self._environment.for_terminals() | self._own
        chat = self._chats.get(given.chat)
        if (terminal := self._terminals.get(chat.chat)) and not terminal.exited.done():
            terminal.resize((given.rows, given.columns))
            return Done()
        folder = self._chats.folder_of(chat)
        if not folder.is_dir():
            raise Refusal("missing_folder", f"This chat's folder, {folder}, is gone.", "Put the folder back.")
        if len(self._terminals) >= MOST_TERMINALS:
            self._terminals = {id: each for id, each in self._terminals.items() if not each.exited.done()}
        if len(self._terminals) >= MOST_TERMINALS:
            raise Refusal("too_many", f"{MOST_TERMINALS} terminals are open.", "Type `exit` in some of them.")
        terminal = Terminal(folder, env, (given.rows, given.columns), Scrollback(self._redactor))
        self._adopt(chat, terminal)
        return Done()

    @operation(ONLY_YOU, target="chat")
    async def watch_terminal(self, caller: Caller, given: OneChat) -> AsyncIterator[TerminalUpdate]:
        """What a chat's terminal has printed, then the rest as it comes. A watcher that falls behind skips ahead."""
        async for update in updates_of(self._get(given)):
            yield update

    @operation(ONLY_YOU, target="chat", receipt=False)
    async def type_in_terminal(self, caller: Caller, given: TypeInTerminal) -> Done:
        """Send keystrokes to a chat's terminal."""
        self._get(given).type(given.text)
        return Done()

    @operation(ONLY_YOU, target="chat", receipt=False)
    async def resize_terminal(self, caller: Caller, given: SizeTerminal) -> Done:
        """Tell a chat's terminal its new size."""
        self._get(given).resize((given.rows, given.columns))
        return Done()

    @operation(ONLY_YOU, target="chat", receipt=False)
    async def close_terminal(self, caller: Caller, given: OneChat) -> Done:
        """End a chat's terminal and what runs in it."""
        if terminal := self._terminals.pop(self._chats.get(given.chat).chat, None):
            await terminal.close()
        return Done()

    async def close(self) -> None:
        await asyncio.gather(*(terminal.close() for terminal in self._terminals.values()))

    def _get(self, given: OneChat) -> Terminal:
        if terminal := self._terminals.get(self._chats.get(given.chat).chat):
            return terminal
        raise Refusal("no_terminal", "This chat has no terminal open.", "Open one.")

    def _adopt(self, chat: Chat, terminal: Terminal) -> None:
        self._terminals[chat.chat] = terminal
        self._processes.terminals.add(terminal.pid)
        following = self._tasks.spawn(self._until_put_away(chat))

        def put_away(task: asyncio.Task[None]) -> None:
            if not task.cancelled():
                self._terminals.pop(chat.chat, None)
                self._tasks.spawn(terminal.close())

        def ended(_: object) -> None:
            self._processes.terminals.discard(terminal.pid)
            following.cancel()

        following.add_done_callback(put_away)
        terminal.exited.add_done_callback(ended)

    async def _until_put_away(self, chat: Chat) -> None:
        """Archiving or deleting a chat closes its terminal. Stopping its turn doesn't."""
        with self._events.subscribe(chat.chat, only=Change) as changes:
            while (now := self._chats.find(chat.chat)) and (chat.archived or not now.archived):
                chat = now
                await changes.batch()
