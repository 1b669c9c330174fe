"""What a model may not do by `retry` or `configure`: set going what a message of its own could not, or change the
models of an agent."""

from collections.abc import Callable

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope
from lookout.chats.seams import Hold, Seams
from lookout.chats.tuning import Retune
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.teams.allowance import Allowance
from lookout.teams.news import News

_THE_USERS = {"model", "on_quota", "fallbacks"}


class Retuning:
    def __init__(self, chats: Chats, seams: Seams, allowance: Allowance, news: News) -> None:
        self._chats = chats
        self._seams = seams
        self._allowance = allowance
        self._news = news

    async def step(self, retune: Retune) -> Callable[[], Json]:
        caller, chat = retune.caller, retune.chat
        if caller.is_model and chat.agent and not chat.parent and _THE_USERS & retune.changes.keys():
            raise Refusal("not_allowed", "Only the user changes the models of an agent.", "Ask them to.")
        turn = self._chats.turn(chat.chat)
        reopens = bool(caller.is_model and retune.retry and turn and turn.ended)
        if turn and reopens:
            self._admit(retune, Envelope(chat=chat.chat, sender=Sender.of(caller), cause=turn.cause))

        def commit() -> Json:
            if reopens and caller.chat and not caller.away:
                self._allowance.take(caller.chat, chat.chat)
            if turn and retune.retry:
                self._news.started(chat, turn)
            return {}

        return commit

    def _admit(self, retune: Retune, as_message: Envelope) -> None:
        """A retry can't wait in an inbox, so what would hold a message refuses it."""
        for admit in self._seams.admit:
            match admit(retune.chat, as_message):
                case Refusal() as refusal:
                    raise refusal
                case Hold(state):
                    why = "as many chats run as may" if state == "queued" else "of a pause or a limit"
                    raise Refusal(
                        "chat_held",
                        f"{retune.chat.title!r} can't go on now, because {why}.",
                        "Send it a message instead, which waits until it may run.",
                    )
