"""Which models may be sent mail, and the gate that holds every request to that."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL, EpochEntry
from lookout.chats.log import Log
from lookout.chats.records import Chat, Halt, Problem
from lookout.chats.seams import Passage
from lookout.models.accounts import Account
from lookout.models.registry import Models
from lookout.models.titles import provider_title
from lookout.store.database import Database
from lookout.system.errors import Refusal

MAY_TRAIN, RUNTIME = "may_train", "runtime_mail_off"


class Clearance:
    def __init__(self, db: Database, models: Models, chats: Chats, log: Log) -> None:
        self._db = db
        self._models = models
        self._chats = chats
        self._log = log

    def goes_to_runtimes(self, agent: str | None) -> bool:
        return bool(self._db.one("SELECT 1 FROM runtime_mail WHERE agent = ?", agent))

    def give_to_runtimes(self, agent: str, on: bool) -> None:
        if on:
            self._db.insert("runtime_mail", {"agent": agent}, replace=True)
        else:
            self._db.run("DELETE FROM runtime_mail WHERE agent = ?", agent)

    def model_of(self, chat: Chat) -> str:
        """A chat with none yet will take the default, of which only the provider matters here."""
        first = next(iter(self._models.providers.names()), None)
        return chat.model or self._models.chosen("default") or (f"{first}/default" if first else "")

    def objection(self, chat: Chat, model: str, account: Account | None = None) -> Refusal | None:
        """Why a model can't have mail in this chat. With no `account`, one that can is enough."""
        provider = model.partition("/")[0]
        accounts = [account] if account else self._models.providers.accounts(provider)
        if not accounts:
            return None  # Nothing can be sent to it.
        if all(self._models.training.of(each, model).may_train for each in accounts):
            return Refusal(
                MAY_TRAIN,
                f"The provider of {model} may train on what it is sent, so it gets no mail.",
                "Use another model. Or, once training is turned off at the provider, the user can say so in the "
                f"chat's connectors or with `lookout training off {provider}`.",
            )
        if accounts[0].api != "acp" or self.goes_to_runtimes(chat.agent or chat.payer):
            return None
        return Refusal(
            RUNTIME,
            f"{provider_title(provider)} is an external runtime, which gets no mail until the user allows it for an agent.",
            "Use another model. Or the user can allow it under the agent's Secrets, or with "
            "`lookout training runtimes AGENT on`."
            if chat.agent or chat.payer
            else "Use another model: no agent owns this chat.",
        )

    def of_chat(self, chat: Chat) -> Refusal | None:
        return self.objection(chat, self.model_of(chat))

    def mid_turn(self, chat: Chat) -> Refusal | None:
        """A turn may be on a fallback, and an external runtime takes a call's result with no gate between."""
        epoch = self._log.last(chat.chat, EpochEntry) if self._chats.open_turn(chat.chat) else None
        return self.of_chat(chat) or (self.objection(chat, epoch.model) if epoch else None)

    def refusal(self, chat: Chat, model: str, account: Account | None = None) -> Refusal | None:
        """The objection, for a chat that has read mail."""
        found = self.objection(chat, model, account) if MAIL in self._log.labels(chat.chat) else None
        return found and _has_read_mail(found)

    @asynccontextmanager
    async def gate(self, passage: Passage) -> AsyncIterator[None]:
        """Routing has steered around such models. This comes after it, and trusts nothing that it did."""
        if MAIL in passage.labels or MAIL in self._log.labels(passage.chat.chat):
            accounts = self._models.providers.accounts(passage.model.partition("/")[0])
            account = next((each for each in accounts if passage.account in (None, each.id)), None)
            if found := self.objection(passage.chat, passage.model, account):
                raise Halt("failed", Problem.of(_has_read_mail(found)))
        yield


def _has_read_mail(found: Refusal) -> Refusal:
    return Refusal(found.code, f"This chat has read mail. {found.message}", found.next)
