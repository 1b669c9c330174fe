"""Everything that a reply changes here, in the transaction that stores it."""

from lookout.chats.seams import Passage
from lookout.models.accounts import Account
from lookout.models.messages import Reply
from lookout.store.events import Events
from lookout.usage.ledger import Charge, Ledger, payer_of, usage_of
from lookout.usage.plans import Plans
from lookout.usage.spending import Spending


class Books:
    def __init__(self, events: Events, plans: Plans, ledger: Ledger, spending: Spending) -> None:
        self._events = events
        self._plans = plans
        self._ledger = ledger
        self._spending = spending

    def answered(self, passage: Passage, reply: Reply) -> None:
        account = self._account_of(passage)
        week_points = self._plans.answered(account, passage.model, reply.headers)
        usage = usage_of(passage, reply)
        if self._plans.billing(account) == "plan":
            usage = usage.model_copy(update={"dollars": 0.0})
        charge = Charge(payer_of(passage), account, usage, week_points)
        self._ledger.enter(passage, charge)
        self._spending.charged(passage, charge)
        self._events.changed("usage")

    def _account_of(self, passage: Passage) -> Account:
        """It may have been removed while it answered."""
        accounts = self._plans.accounts(passage.model)
        gone = Account(
            passage.account or "", passage.model.partition("/")[0], "removed", "chat", "added", True
        )
        return next((account for account in accounts if account.id == passage.account), gone)
