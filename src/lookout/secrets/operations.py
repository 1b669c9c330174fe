"""Setting, listing and removing secrets, and the tool with which an agent asks for one. Nothing returns a value."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from lookout.agents.operations import OneAgent
from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.chats.turns import Turns
from lookout.notifications.record import Notifications
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, operation
from lookout.secrets.keeping import Secret, Secrets, checked_name, checked_value
from lookout.store.database import Database
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

_DESCRIPTION = (
    "Ask the user to add an API key or token to your secrets. Never have them paste one in the chat."
)


class OneSecret(OneAgent):
    name: str = Field(description="The environment variable's name.")


class SetSecret(OneSecret):
    value: str = Field(repr=False)


class SetRuntimeSecrets(OneAgent):
    on: bool


class SecretList(Shape):
    secrets: list[Secret]
    runtimes: bool = Field(description="An external runtime that drives the agent gets them too.")


class AskArguments(Arguments):
    name: str = Field(description="The environment variable, such as GITHUB_TOKEN.")
    why: str = Field(max_length=500)


class SecretOperations:
    def __init__(
        self,
        db: Database,
        redactor: Redactor,
        vault: Vault,
        chats: Chats,
        log: Log,
        turns: Turns,
        roster: Roster,
        notifications: Notifications,
        secrets: Secrets,
    ) -> None:
        self._db = db
        self._redactor = redactor
        self._vault = vault
        self._chats = chats
        self._log = log
        self._turns = turns
        self._roster = roster
        self._notifications = notifications
        self._secrets = secrets
        self._tool = Tool("AskSecret", _DESCRIPTION, AskArguments, self._ask, "reads")

    @operation(YOU_AND_APPS, target="agent", reads=True)
    def secrets(self, caller: Caller, given: OneAgent) -> SecretList:
        """The names of an agent's secrets."""
        agent = self._roster.get(given.agent).agent
        return SecretList(secrets=self._secrets.of(agent), runtimes=self._secrets.go_to_runtimes(agent))

    @operation(ONLY_YOU, target="agent", receipt=False)
    async def set_secret(self, caller: Caller, given: SetSecret) -> Commit[SecretList]:
        """Add or replace a secret. That agent's commands get it as an environment variable; output shows
        `[secret:NAME]`."""
        name, value = checked_name(given.name), checked_value(given.value)
        await self._vault.unlock()

        def commit() -> SecretList:
            agent = self._roster.get(given.agent)
            if asked_in := self._secrets.put(agent.agent, name, value):
                text = f"The user has added the secret {name} that you asked for. Go on with what needed it."
                notice = NoticeEntry(topic="secret_added", title=f"You added {name}", text=text)
                self._turns.tell_if_able(
                    self._chats.find(asked_in) or self._chats.get(agent.chat), notice, "step"
                )
            return self.secrets(caller, given)

        return commit

    @operation(ONLY_YOU, target="agent")
    def remove_secret(self, caller: Caller, given: OneSecret) -> SecretList:
        """Remove a secret. A command that is already running keeps its copy."""
        self._secrets.remove(self._roster.get(given.agent).agent, given.name)
        return self.secrets(caller, given)

    @operation(ONLY_YOU, target="agent")
    def set_runtime_secrets(self, caller: Caller, given: SetRuntimeSecrets) -> SecretList:
        """Let an external runtime have an agent's secrets, from its next turn. Its model can then read them."""
        self._secrets.give_to_runtimes(self._roster.get(given.agent).agent, given.on)
        return self.secrets(caller, given)

    def tools(self, chat: Chat) -> Iterator[Tool[Any]]:
        if chat.agent and not chat.parent:
            yield self._tool

    async def _ask(self, given: AskArguments, use: Use) -> Outcome:
        agent, name = self._roster.get(use.caller.agent or ""), checked_name(given.name)
        chat, why = self._chats.get(agent.chat), self._redactor.text(given.why)
        with self._db.transaction():
            if not self._secrets.name(agent.agent, name, asked_in=use.chat):
                notice = NoticeEntry(
                    topic="secret_wanted", title=f"Asked for {name}", data={"name": name, "why": why}
                )
                self._log.append(chat.chat, chat.turn, notice)
                self._log.mark(chat.chat, self._log.labels(use.chat), read=False)
                self._notifications.record(
                    chat, f"{agent.name} needs {name}", why, conversation=use.cause.conversation
                )
        return Outcome(
            f"The user has been asked to add {name} under Secrets. You will be woken when they have."
        )
