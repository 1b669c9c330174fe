"""An agent's secrets, and how they reach its commands."""

import re
from collections.abc import Iterator

from pydantic import Field

from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Section
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.redactor import SHORTEST
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

MOST, LARGEST = 50, 8192
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,63}")
_STEERS_THE_SHELL = re.compile(r"PATH|HOME|SHELL|PWD|IFS|ENV|BASH_ENV|SHELLOPTS|(LOOKOUT|LD|DYLD)_.*")


class Secret(Shape):
    name: str
    missing: bool = Field(description="It has no value on this machine.")
    asked: bool = Field(description="The agent has asked for it.")


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name := name.strip().removeprefix("$")):
        raise Refusal(
            "invalid_name",
            "A secret is named like an environment variable: up to 64 letters, digits and underscores.",
            "Use a name such as GITHUB_TOKEN.",
        )
    if _STEERS_THE_SHELL.fullmatch(name):
        raise Refusal(
            "invalid_name", f"{name} changes how commands run, so it can't be a secret.", "Pick another name."
        )
    return name


def checked_value(value: str) -> str:
    """What a paste adds at either end is dropped. A value of several lines, such as a key file, keeps its last."""
    value = value.removeprefix("\ufeff").replace("\r\n", "\n")
    value = value.lstrip() if "\n" in value.strip() else value.strip()
    if len(value) < SHORTEST or len(value.encode()) > LARGEST or "\0" in value:
        raise Refusal(
            "invalid_secret",
            f"A secret is text of {SHORTEST} characters to {LARGEST // 1024} KB. A shorter one can't be masked safely.",
            "Check that you pasted all of it, and only it.",
        )
    return value


class Secrets:
    def __init__(self, db: Database, events: Events, vault: Vault) -> None:
        self._db = db
        self._events = events
        self._vault = vault

    def of(self, agent: str) -> list[Secret]:
        rows = self._db.all("SELECT name, asked_in FROM secrets WHERE agent = ? ORDER BY name", agent)
        return [
            Secret(name=name, missing=not self.value(agent, name), asked=bool(chat)) for name, chat in rows
        ]

    def name(self, agent: str, name: str, asked_in: str | None = None) -> str | None:
        """Put a name on the agent's list. Returns the chat that had asked for it, if one had."""
        row = self._db.one("SELECT asked_in FROM secrets WHERE agent = ? AND name = ?", agent, name)
        if row is None and self._db.value("SELECT count(*) FROM secrets WHERE agent = ?", agent) >= MOST:
            raise Refusal("too_many_secrets", f"An agent holds at most {MOST} secrets.", "Remove one first.")
        self._db.insert("secrets", {"agent": agent, "name": name, "asked_in": asked_in}, replace=True)
        self._events.changed("secrets", agent)
        return row[0] if row else None

    def put(self, agent: str, name: str, value: str) -> str | None:
        asked_in = self.name(agent, name)
        self._vault.put(_slot(agent, name), name, value, agent=agent)
        return asked_in

    def remove(self, agent: str, name: str) -> None:
        if not self._db.run("DELETE FROM secrets WHERE agent = ? AND name = ?", agent, name).rowcount:
            raise Refusal(
                "unknown_secret", f"That agent has no secret called {name[:100]!r}.", "`secrets` lists them."
            )
        self._vault.remove(_slot(agent, name))
        self._events.changed("secrets", agent)

    def go_to_runtimes(self, agent: str | None) -> bool:
        return bool(self._db.one("SELECT 1 FROM runtime_secrets WHERE agent = ?", agent))

    def give_to_runtimes(self, agent: str, on: bool) -> None:
        if on:
            self._db.insert("runtime_secrets", {"agent": agent}, replace=True)
        else:
            self._db.run("DELETE FROM runtime_secrets WHERE agent = ?", agent)
        self._events.changed("secrets", agent)

    def runtime_env(self, chat: Chat) -> dict[str, str]:
        """An external runtime runs its commands past our masking, so it gets none until the user says so."""
        env: dict[str, str] = {}
        if self.go_to_runtimes(chat.agent):
            self.command_env(chat, env)
        return env

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        """While the vault is locked nothing in it is masked, so no chat may run where an agent has a secret."""
        if not self._vault.is_unlocked and self._db.one("SELECT 1 FROM vault WHERE agent NOT NULL LIMIT 1"):
            await self._vault.unlock()

    def command_env(self, chat: Chat, env: dict[str, str]) -> None:
        """Its subagents and routines are the agent too. The chats that it starts in projects are not."""
        for (name,) in (
            self._db.all("SELECT name FROM secrets WHERE agent = ?", chat.agent) if chat.agent else ()
        ):
            if value := self.value(chat.agent or "", name):
                env[name] = value

    def sections(self, chat: Chat) -> Iterator[Section]:
        sql = "SELECT name FROM vault WHERE agent = ? AND slot LIKE 'secret/%' ORDER BY name"
        if names := [row[0] for row in self._db.all(sql, chat.agent)] if chat.agent else []:
            text = f"Your commands have secrets as environment variables: {', '.join(names)}. Never print or store them."
            yield Section("your secrets", text, "Told that its secrets changed")

    def value(self, agent: str, name: str) -> str | None:
        return self._vault.get(_slot(agent, name)) if self._vault.is_unlocked else None


def _slot(agent: str, name: str) -> str:
    return f"secret/{agent}/{name}"
