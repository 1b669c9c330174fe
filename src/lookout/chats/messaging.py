"""A caller's message, as an envelope."""

from collections.abc import Callable

from lookout.chats.attachments import File
from lookout.chats.cause import Sender
from lookout.chats.inbox import Envelope
from lookout.chats.log import Log
from lookout.chats.questions import Answer, Questions
from lookout.chats.records import Chat
from lookout.chats.turns import Delivered, Turns
from lookout.operations.caller import Caller
from lookout.system.shapes import Json


class Messaging:
    def __init__(self, log: Log, turns: Turns, questions: Questions) -> None:
        self._log = log
        self._turns = turns
        self._questions = questions
        self.routes: list[Callable[[Caller, Chat, Envelope], Delivered | None]] = []
        """Each sees a model's message, and may send it another way."""

    def send(
        self, caller: Caller, chat: Chat, text: str, files: list[File], changes: Json, *, queue: bool = False
    ) -> Delivered:
        """It joins a running turn when Multitask is on, unless it changes a setting for the next one."""
        sender = Sender.of(caller)
        joins = chat.multitask and not changes and not queue
        envelope = Envelope(
            chat=chat.chat,
            sender=sender,
            cause=self._turns.cause_for(caller, chat),
            timing="step" if joins else "turn",
            text=text,
            attachments=[self._log.keep(chat.chat, *file) for file in files],
            labels=sorted(self._log.labels_of(caller)),
            changes=changes,
        )
        for route in self.routes if caller.is_model else ():
            if routed := route(caller, chat, envelope):
                return routed
        delivered = self._turns.send(envelope)
        if joins and sender.is_person:  # Or the message would wait behind the very question that it answers.
            for question in self._questions.pending(chat.chat):
                instead = Answer(text="The user sent a message instead. It follows.", by=sender)
                self._questions.answer(question, instead)
        return delivered
