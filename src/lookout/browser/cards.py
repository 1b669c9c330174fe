"""The cards that ask the user for a password, a one-time code, or leave to fill a saved login.

A turn that the user started waits for the answer. Any other gets none at once: its card waits a day, and the next
try at that site uses the answer. What is typed to be used once stays in memory, and is never written down.
"""

from typing import Literal

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.browser.logins import Login, Logins
from lookout.browser.origins import site_of
from lookout.chats.directory import Chats
from lookout.chats.questions import Question, Questions
from lookout.chats.records import Chat
from lookout.chats.tool import Use
from lookout.notifications.record import Notifications
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape, Time

Kind = Literal["save", "fill", "code"]
TOOL = "Login"
"""What a question names as its tool when a card stands for it."""
LIFE = 86400
_TIMER = "login_card"


class Card(Shape):
    card: str = Field(default_factory=new_id)
    chat: str
    agent: str | None = Field(description="Null in a project's chat, where a password can only be used once.")
    kind: Kind
    origin: str
    username: str
    login: str | None = None
    edition: int | None = None
    answer: Literal["yes", "no"] | None = None
    expires: Time

    def serves(self, kind: Kind, login: Login | None) -> bool:
        """Leave to fill one login is none for another. Answering a `save` card may have made the login."""
        if self.kind == "save" and self.answer and kind == "fill" and login:
            return self.login in (None, login.login)
        return self.kind == kind and (kind != "fill" or bool(login and login.login == self.login))


class Cards:
    def __init__(
        self,
        db: Database,
        events: Events,
        clock: Clock,
        timers: Timers,
        chats: Chats,
        questions: Questions,
        roster: Roster,
        notifications: Notifications,
        logins: Logins,
    ) -> None:
        self._db = db
        self._events = events
        self._clock = clock
        self._timers = timers
        self._chats = chats
        self._questions = questions
        self._roster = roster
        self._notifications = notifications
        self._logins = logins
        self.typed: dict[str, str] = {}
        timers.on(_TIMER, self.drop)

    def where(self, condition: str, *values: object) -> list[Card]:
        return [
            Card(**row)
            for row in self._db.all(f"SELECT * FROM login_cards WHERE {condition} ORDER BY rowid", *values)
        ]

    def change(self, card: Card, **changes: object) -> None:
        self._db.update("login_cards", {"card": card.card}, changes)
        self._events.changed("logins")

    def drop(self, id: str) -> None:
        self._db.run("DELETE FROM login_cards WHERE card = ?", id)
        self._timers.cancel(_TIMER, id)
        self.typed.pop(id, None)
        self._events.changed("logins")

    def recover(self) -> None:
        """A restart closed the page that a turn waited to fill, so its card and its question go."""
        with self._db.transaction():
            for row in self._db.all("SELECT * FROM questions WHERE tool = ?", TOOL):
                question = Question(**row)
                self.drop((question.arguments or {}).get("card", ""))
                self._questions.withdraw(question.chat, question.call)

    def words_of(self, card: Card) -> str:
        site, agent = site_of(card.origin), self._roster.find(card.agent or "")
        if card.kind == "fill":
            return f"Fill login for {site} as {card.username}?"
        if card.kind == "code":
            return f"Enter the one-time code for {site}"
        return f"Save credential for {site} with {agent.name}" if agent else f"Enter the password for {site}"

    async def password(self, use: Use, origin: str, username: str) -> tuple[str, str]:
        """The username and password for exactly this origin, once the user has allowed it."""
        chat = self._chats.get(use.chat)
        here = [each for each in self._logins.of(chat.agent or "") if each.origin == origin]
        if not username and len(here) > 1:
            names = ", ".join(each.username for each in here)
            raise Refusal(
                "which_login", f"You have several logins for this site: {names}.", "Name one in `text`."
            )
        login = next((each for each in here if username.casefold() in ("", each.username.casefold())), None)
        if not (login and login.auto_fill):
            card, typed = await self._answered(use, "fill" if login else "save", origin, username, login)
            if typed:
                return card.username, typed
            login = self._logins.find(card.login)
            login = login if login and login.edition == card.edition else None
        if login and (password := await self._logins.password_of(login)):
            return login.username, password
        raise Refusal(
            "login_changed",
            "No password was given, or the login was edited since the card asked.",
            "Try again.",
        )

    async def code(self, use: Use, origin: str) -> str:
        if not (typed := (await self._answered(use, "code", origin, "", None))[1]):
            raise Refusal("login_changed", "No code was given.", "Try again.")
        return typed

    async def _answered(
        self, use: Use, kind: Kind, origin: str, username: str, login: Login | None
    ) -> tuple[Card, str | None]:
        chat, turn = self._chats.get(use.chat), self._chats.turn(use.chat)
        main = self._chats.get(self._roster.get(chat.agent).chat) if chat.agent else self._chats.root(chat)
        attended = bool(turn and turn.sender.is_person and not chat.parent)
        shown = chat if attended else main
        cards = self.where(
            "origin = ? AND (chat = ? OR chat = ? AND answer NOT NULL)", origin, shown.chat, main.chat
        )
        card = next((each for each in cards if each.serves(kind, login)), None)
        card = card or self._raise(shown, kind, origin, username, login, notify=not attended)
        if card.answer is None and not attended:
            raise Refusal(
                "login_waits",
                "Nobody is here to answer, so a card waits in the chat for a day.",
                "Go on without this site and say so. Once the user has answered, the next try fills.",
            )
        try:
            allowed = card.answer == "yes"
            if card.answer is None:
                self._timers.cancel(_TIMER, card.card)  # It now lasts as long as the wait.
                allowed = (
                    await self._questions.approve(use, self.words_of(card), TOOL, {"card": card.card})
                ).approved
            card = next(iter(self.where("card = ?", card.card)), card)
            if not allowed:
                raise Refusal(
                    "denied", "The user said no, so nothing was filled.", "Go on without this site."
                )
            return card, self.typed.get(card.card)
        finally:
            self.drop(card.card)

    def _raise(
        self, chat: Chat, kind: Kind, origin: str, username: str, login: Login | None, *, notify: bool
    ) -> Card:
        card = Card(
            chat=chat.chat,
            agent=chat.agent,
            kind=kind,
            origin=origin,
            username=login.username if login else username,
            login=login.login if login else None,
            edition=login.edition if login else None,
            expires=self._clock.now() + LIFE,
        )
        with self._db.transaction():
            self._db.insert("login_cards", dict(card))
            self._events.changed("logins")
            if notify:  # A turn that waits has its question, which notifies and lasts as long as the wait.
                self._timers.set(_TIMER, card.card, card.expires, chat=chat.chat)
                self._notifications.record(chat, f"{chat.title} needs a login", self.words_of(card))
        return card
