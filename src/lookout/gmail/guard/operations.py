"""What is known of each account's training, and the two things that only the user can say."""

from collections.abc import Callable

from pydantic import Field

from lookout.agents.operations import OneAgent
from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL
from lookout.chats.log import Log
from lookout.gmail.guard.clearance import Clearance
from lookout.models.accounts import Account
from lookout.models.registry import Models
from lookout.models.titles import provider_title
from lookout.models.training import Basis
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Input, operation
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape


class AskTraining(Input):
    chat: str | None = Field(None, description="Only the accounts of this chat's model.")


class SetTraining(Input):
    provider: str = Field(description="A provider or a runtime.")
    account: str | None = Field(None, description="Its label. Needed when the provider has several.")
    off: bool | None = Field(
        description="True: training is off at the provider. False: it may train. Null: go by what Lookout knows."
    )


class SetRuntimeMail(OneAgent):
    on: bool


class AccountTraining(Shape):
    provider: str
    account: str
    name: str
    runtime: bool
    may_train: bool = Field(description="Then it is sent no mail.")
    basis: Basis = Field(
        description="It is a `local` server; the `terms` of its API; what `you` said; or it is `unknown`."
    )


class ChatTraining(Shape):
    model: str
    has_read_mail: bool
    agent: str | None = Field(description="The agent that can let a runtime have mail here.")
    code: str | None = Field(description="Why its model gets no mail: `may_train` or `runtime_mail_off`.")


class TrainingList(Shape):
    accounts: list[AccountTraining]
    chat: ChatTraining | None


class RuntimeMail(Shape):
    on: bool = Field(description="An external runtime that works for the agent may have mail.")


class GuardOperations:
    def __init__(
        self, events: Events, models: Models, chats: Chats, log: Log, roster: Roster, clearance: Clearance
    ) -> None:
        self._events = events
        self._models = models
        self._chats = chats
        self._log = log
        self._roster = roster
        self._clearance = clearance
        self.on_change: list[Callable[[], None]] = []

    @operation(YOU_AND_APPS, reads=True)
    def training(self, caller: Caller, given: AskTraining) -> TrainingList:
        """Which accounts' providers may train on what they are sent, and so get no mail."""
        providers = self._models.providers
        if given.chat is None:
            accounts = [each for name in providers.names() for each in providers.accounts(name)]
            return TrainingList(accounts=list(map(self._shown, accounts)), chat=None)
        chat = self._chats.get(given.chat)
        model, found = self._clearance.model_of(chat), self._clearance.of_chat(chat)
        return TrainingList(
            accounts=[self._shown(each, model) for each in providers.accounts(model.partition("/")[0])],
            chat=ChatTraining(
                model=model,
                has_read_mail=MAIL in self._log.labels(chat.chat),
                agent=chat.agent or chat.payer,
                code=found.code if found else None,
            ),
        )

    @operation(ONLY_YOU)
    def set_training(self, caller: Caller, given: SetTraining) -> AccountTraining:
        """Say that training is off at an account's provider, so that its models may have mail; or that it isn't.
        A new key needs the word again."""
        accounts = self._models.providers.accounts(self._models.providers.known(given.provider))
        named = [each for each in accounts if given.account in (None, each.label)]
        if len(named) != 1:
            cause = (
                "has several accounts" if named else f"has no account called {(given.account or '')[:60]!r}"
            )
            labels = ", ".join(each.label for each in accounts)
            raise Refusal(
                "unknown_account", f"{provider_title(given.provider)} {cause}.", f"Name one of: {labels}."
            )
        self._models.training.say(named[0], given.off)
        self._changed()
        return self._shown(named[0])

    @operation(YOU_AND_APPS, target="agent", reads=True)
    def runtime_mail(self, caller: Caller, given: OneAgent) -> RuntimeMail:
        """Whether an external runtime may have mail when it works for an agent."""
        return RuntimeMail(on=self._clearance.goes_to_runtimes(self._roster.get(given.agent).agent))

    @operation(ONLY_YOU, target="agent")
    def set_runtime_mail(self, caller: Caller, given: SetRuntimeMail) -> RuntimeMail:
        """Let an external runtime have mail in an agent's chats, and in those that it starts. The runtime's
        training must be off too."""
        self._clearance.give_to_runtimes(self._roster.get(given.agent).agent, given.on)
        self._changed()
        return self.runtime_mail(caller, given)

    def _changed(self) -> None:
        self._events.changed("models")
        self._events.changed("connectors")
        for listener in self.on_change:
            listener()

    def _shown(self, account: Account, model: str = "") -> AccountTraining:
        return AccountTraining(
            provider=account.provider,
            account=account.label,
            name=account.name,
            runtime=account.api == "acp",
            **vars(self._models.training.of(account, model)),
        )
