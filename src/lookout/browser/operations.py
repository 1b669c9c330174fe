"""Saving logins and answering their cards. Nothing returns a password."""

from typing import Literal

from pydantic import Field

from lookout.agents.operations import OneAgent
from lookout.agents.roster import Roster
from lookout.browser.cards import Card, Cards
from lookout.browser.logins import MASK, Login, Logins
from lookout.browser.origins import login_origin
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.questions import Answer, Questions
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

_LONGEST = 1024
_ACTIONS = {"save": ("save", "once", "skip"), "fill": ("once", "skip"), "code": ("once", "skip")}


class LoginList(Shape):
    logins: list[Login]


class SaveLogin(OneAgent):
    site: str = Field(
        max_length=2000, description="Its https address. The login fills on that host and port alone."
    )
    username: str = Field(max_length=_LONGEST)
    password: str = Field(min_length=1, max_length=_LONGEST, repr=False)


class OneLogin(Input):
    login: str


class SetAutoFill(OneLogin):
    auto_fill: bool


class ListCards(Input):
    chat: str | None = Field(None, description="Only this chat's.")


class ShownCard(Card):
    title: str


class CardList(Shape):
    cards: list[ShownCard]


class AnswerCard(Input):
    card: str
    action: Literal["save", "once", "skip"] = Field(
        description="`once` uses or allows it this time; `skip` denies it."
    )
    username: str | None = Field(None, max_length=_LONGEST)
    password: str | None = Field(None, max_length=_LONGEST, repr=False, description="Or the one-time code.")
    auto_fill: bool = Field(False, description="Let this login fill without asking from now on.")


class LoginOperations:
    def __init__(
        self, vault: Vault, chats: Chats, questions: Questions, roster: Roster, logins: Logins, cards: Cards
    ) -> None:
        self._vault = vault
        self._chats = chats
        self._questions = questions
        self._roster = roster
        self._logins = logins
        self._cards = cards

    @operation(YOU_AND_APPS, target="agent", reads=True)
    def logins(self, caller: Caller, given: OneAgent) -> LoginList:
        """An agent's site logins, by site and username."""
        return LoginList(logins=self._logins.of(self._roster.get(given.agent).agent))

    @operation(YOU_AND_APPS, target="agent", receipt=False)
    async def save_login(self, caller: Caller, given: SaveLogin) -> Commit[Login]:
        """Save a login for an agent, or replace the password of the one with that site and username."""
        origin, username = login_origin(given.site), given.username.strip()
        await self._vault.unlock()
        agent = self._roster.get(given.agent).agent
        return lambda: self._logins.save(
            agent, origin, username, given.password, by_user=caller.kind == "user"
        )

    @operation(ONLY_YOU)
    def set_auto_fill(self, caller: Caller, given: SetAutoFill) -> Login:
        """Let a login fill without asking, or have each fill ask."""
        return self._logins.change(self._logins.get(given.login), auto_fill=given.auto_fill)

    @operation(ONLY_YOU)
    def remove_login(self, caller: Caller, given: OneLogin) -> Done:
        """Forget a login. The browser may still be signed in to the site."""
        self._logins.remove(self._logins.get(given.login))
        return Done()

    @operation(YOU_AND_APPS, reads=True)
    def login_cards(self, caller: Caller, given: ListCards) -> CardList:
        """The cards that wait for a password, a one-time code or your leave to fill."""
        chat = self._chats.get(given.chat).chat if given.chat else None
        cards = self._cards.where("answer IS NULL AND chat = coalesce(?, chat)", chat)
        return CardList(cards=[ShownCard(**dict(card), title=self._cards.words_of(card)) for card in cards])

    @operation(ONLY_YOU, receipt=False)
    async def answer_login(self, caller: Caller, given: AnswerCard) -> Commit[Done]:
        """Answer a login card."""
        if given.action == "save":
            await self._vault.unlock()
        return lambda: self._answer(caller, given)

    def _answer(self, caller: Caller, given: AnswerCard) -> Done:
        card = next(iter(self._cards.where("card = ? AND answer IS NULL", given.card)), None)
        if card is None:
            raise Refusal(
                "unknown_card",
                "That card was answered, or has expired.",
                "`login_cards` lists those that wait.",
            )
        if given.action not in _ACTIONS[card.kind] or (given.action == "save" and not card.agent):
            raise Refusal(
                "invalid_input", "There is nothing to save on this card.", "Answer `once` or `skip`."
            )
        if given.action != "skip":
            self._take(card, given)
        self._cards.change(card, answer="no" if given.action == "skip" else "yes")
        for question in self._questions.pending(card.chat):
            if (question.arguments or {}).get("card") == card.card:
                self._questions.answer(
                    question, Answer(text="", approved=given.action != "skip", by=Sender.of(caller))
                )
        return Done()

    def _take(self, card: Card, given: AnswerCard) -> None:
        username = card.username if given.username is None else given.username.strip()
        login = self._logins.find(card.login)
        if card.kind != "fill":
            if not given.password:
                raise Refusal("invalid_input", "It was left empty.", "Type it in, or skip.")
            if given.action == "save" and card.agent:
                login = self._logins.save(card.agent, card.origin, username, given.password, by_user=True)
                card = card.model_copy(update={"edition": login.edition})
                self._cards.change(card, login=login.login, edition=login.edition)
            else:
                self._cards.typed[card.card] = given.password
                self._vault.mask(MASK, given.password)
            self._cards.change(card, username=username)
        if given.auto_fill and login and login.edition == card.edition:
            self._logins.change(login, auto_fill=True)
