"""What a running chat is doing, in a few plain words."""

import asyncio
import time
from collections.abc import Callable

from pydantic import BaseModel

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Pending, Proceed
from lookout.chats.tool import Outcome
from lookout.system.shapes import Json

THINKING = "Thinking"
_GLANCE = 2
"""Seconds. The words for a quicker call stay up after it, or nobody could read them."""


class Activity:
    def __init__(self, chats: Chats, roster: Roster) -> None:
        self._roster = roster
        self._chats = chats
        self._doing: dict[str, str] = {}
        self._calls: dict[str, list[str]] = {}
        """Of each chat, the words of the calls that run or have only just ended."""
        self.words: dict[str, str | Callable[[BaseModel], str]] = {
            **dict.fromkeys(("Read", "Grep", "Glob"), "Looking through files"),
            **dict.fromkeys(("Write", "Edit"), "Editing files"),
            "Bash": "Running a command",
            "Fetch": "Reading a web page",
            "Todo": "Planning",
            **dict.fromkeys(("Watch", "Jobs"), "Checking on a command"),
            "Memory": "Using its memory",
            "Routine": "Working on its routines",
            "Task": "Working with a subagent",
            "Delegate": "Starting a chat",
            "Sessions": "Checking on its chats",
            "Steer": self._messaging,
            "Profile": "Updating its profile",
        }
        """By the tool's name. Plain words, or a function of the call's arguments."""

    def describe(self, chat: Chat) -> Json:
        return {"doing": self._doing.get(chat.chat, THINKING)} if chat.state == "running" else {}

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        chat, began = pending.use.chat, time.monotonic()
        found = self.words.get(pending.tool.name) or _guess(pending.tool.name)
        words = found if isinstance(found, str) else found(pending.given)
        self._show(chat, words)
        calls = self._calls.setdefault(chat, [])
        calls.append(words)
        try:
            return await proceed()
        finally:
            asyncio.get_running_loop().call_later(began + _GLANCE - time.monotonic(), self._over, chat, calls)

    def _over(self, chat: str, calls: list[str]) -> None:
        calls.pop()
        if not calls and self._calls.get(chat) is calls:
            self._show(chat, THINKING)

    def settled(self, chat: Chat, turn: Turn) -> None:
        self._doing.pop(chat.chat, None)
        self._calls.pop(chat.chat, None)

    def _messaging(self, given: BaseModel) -> str:
        to = getattr(given, "to", "")
        agent = self._roster.find(to)
        return f"Messaging {agent.name if agent else 'you' if to == 'user' else 'a chat'}"

    def _show(self, chat: str, words: str) -> None:
        if self._doing.get(chat) != words:
            self._doing[chat] = words
            self._chats.changed(chat)


def _guess(tool: str) -> str:
    return f"Using {tool.split('__')[1]}" if tool.startswith("mcp__") else "Working"
