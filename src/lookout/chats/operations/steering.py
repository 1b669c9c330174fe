"""Steering a chat's turn: messages, answers, stop and retry."""

from typing import Literal

from pydantic import Field

from lookout.chats.answers import check_schema
from lookout.chats.attachments import LONGEST_MESSAGE, checked_message
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Inbox
from lookout.chats.messaging import Messaging
from lookout.chats.operations.inputs import ChatOrTask, OneChat, WithMessage
from lookout.chats.questions import Answer, Question, Questions
from lookout.chats.records import State, Turn
from lookout.chats.runner import Runner
from lookout.chats.tuning import Planned, PlanNews, Retune, Tuned, Tuning
from lookout.chats.turns import Delivered, Turns
from lookout.operations.caller import ANYONE, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, operation
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape

_YES, _NO = {"allow", "approve", "yes", "y"}, {"deny", "no", "n"}


class Steer(OneChat, WithMessage):
    message: str
    queue: bool = Field(False, description="Wait for the running turn to end, even with Multitask on.")


class Steered(Shape):
    chat: str
    turn: int = Field(description="The chat's latest turn.")
    delivered: Delivered = Field(
        description="`started` a turn; is read at the `next_step` or in the `next_turn`; or is `waiting` on a hold."
    )
    worktree_note: str | None = Field(None, description="Set when its worktree is gone, and is made again.")


class GiveAnswer(OneChat):
    answer: str = Field(
        "",
        max_length=LONGEST_MESSAGE,
        description="For an approval: `allow`, `deny`, or a reason with `approve`.",
    )
    approve: bool | None = None
    question: str | None = Field(None, description="Which one, when several wait. The oldest by default.")


class Stopped(Shape):
    chat: str
    state: State


class Retry(ChatOrTask, Tuned, Planned):
    wait: bool = Field(False, description="If its plan is spent, let this turn wait for the reset and go on.")
    task: str | None = Field(None, description="A subagent's id, from `tasks`, to retry that instead.")


class Retried(Steered, PlanNews):
    model: str | None = Field(description="The model that the turn goes on with.")


class Unqueue(OneChat):
    message: str = Field(description="The id of a message in the chat's `queued`.")
    action: Literal["remove", "send"] = Field("remove", description="`send` has it read at the next step.")


class SteeringOperations:
    def __init__(
        self,
        redactor: Redactor,
        chats: Chats,
        inbox: Inbox,
        turns: Turns,
        runner: Runner,
        questions: Questions,
        tuning: Tuning,
        messaging: Messaging,
    ) -> None:
        self._redactor = redactor
        self._chats = chats
        self._inbox = inbox
        self._turns = turns
        self._runner = runner
        self._questions = questions
        self._tuning = tuning
        self._messaging = messaging

    @operation(ANYONE, target="chat")
    async def steer(self, caller: Caller, given: Steer) -> Commit[Steered]:
        """Send a message to a chat. An idle chat starts a turn; a running one reads it at its next step."""
        files = await checked_message(self._redactor, given.message, given.attachments)
        await check_schema(given.answer_schema)

        def commit() -> Steered:
            chat = self._chats.get(given.chat)
            if caller.chat == chat.chat:
                raise Refusal("message_to_self", "A chat can't message itself.", "Just go on with the work.")
            changes = given.named("answer_schema")
            delivered = self._messaging.send(caller, chat, given.message, files, changes, queue=given.queue)
            turn, note = self._chats.get(chat.chat).turn, self._chats.remaking(chat)
            return Steered(chat=chat.chat, turn=turn, delivered=delivered, worktree_note=note)

        return commit

    @operation(ANYONE, target="chat")
    def answer(self, caller: Caller, given: GiveAnswer) -> Done:
        """Answer the question that a chat waits on, or allow or deny the call that waits for approval."""
        chat = self._chats.get(given.chat)
        pending = self._questions.pending_in_family(chat)
        question = next((each for each in pending if given.question in (None, each.question)), None)
        if question is None:
            raise Refusal(
                "no_question",
                "That chat isn't waiting for this answer; someone may have answered first.",
                "`check` shows its state. To say something else, use `steer`.",
            )
        self._questions.answer(question, _understood(caller, question, given))
        return Done()

    @operation(ANYONE, target="chat")
    async def stop(self, caller: Caller, given: OneChat) -> Stopped:
        """Stop a chat's turn, its subagents and every command that it left running. Queued messages are kept."""
        chat = self._chats.get(given.chat)
        await self._runner.stop(chat, Sender.of(caller))
        return Stopped(chat=chat.chat, state=self._chats.get(chat.chat).state)

    @operation(ANYONE, target="chat")
    async def retry(self, caller: Caller, given: Retry) -> Commit[Retried]:
        """Go on with a turn that failed, was stopped or is waiting, from where it got to. With `model` or
        `effort`, the chat keeps them. With neither, a parked turn tries now, and goes on waiting if no model of
        its list is open."""
        chat = self._chats.get(given.chat)
        chat = chat if given.task is None else self._chats.subagent(given.task, chat)
        id, turn = chat.chat, self._unfinished(caller, chat.chat)
        wanted = {name: value for name, value in given.named("model", "effort").items() if value}
        changes = await self._tuning.checked(wanted, chat.model, chat.effort)
        changes |= self._tuning.policy(caller, given)
        if turn.state == "parked" and self._tuning.try_now and not (changes or given.wait):
            tried = await self._tuning.try_now(chat)
            return lambda: Retried(chat=id, turn=turn.number, **tried)
        retuned = await self._tuning.retune(Retune(caller, chat, changes, retry=True, wait=given.wait))

        def commit() -> Retried:
            turn = self._unfinished(caller, id)
            self._chats.change(id, **changes)
            self._turns.reopen(turn)
            fields = {"delivered": "started", "model": self._chats.get(id).model} | retuned()
            return Retried(chat=id, turn=turn.number, worktree_note=self._chats.remaking(chat), **fields)

        return commit

    def _unfinished(self, caller: Caller, id: str) -> Turn:
        turn = self._chats.turn(id)
        if turn is None or turn.state == "done":
            raise Refusal(
                "nothing_to_retry", "That chat has no unfinished turn.", "Send it a message instead."
            )
        if problem := self._runner.unrecorded.get(id):
            raise Refusal(problem.code, problem.message, problem.next)
        if turn.ended is None and turn.problem is None:
            raise Refusal("chat_busy", "That chat's turn is still going.", "Wait for it to end, or stop it.")
        if turn.state == "held" and caller.is_model:
            raise Refusal("not_allowed", "That chat is held for the user.", "Ask the user to look at it.")
        return turn

    @operation(YOU_AND_APPS, target="chat")
    def unqueue(self, caller: Caller, given: Unqueue) -> Done:
        """Take back a queued message, or have it read now."""
        chat = self._chats.get(given.chat)
        envelope = next((each for each in self._inbox.waiting(chat.chat) if each.id == given.message), None)
        if envelope is None:
            raise Refusal(
                "not_queued", "That message is no longer queued.", "The model may have read it already."
            )
        if not envelope.sender.is_person:
            raise Refusal(
                "not_yours",
                f"That message is from {envelope.sender.name}, who may be waiting for its answer.",
                "Let it be read, or stop its conversation in Agent activity.",
            )
        if given.action == "send":
            self._inbox.change(envelope, timing="step", kept=False)
        else:
            self._inbox.remove(envelope)
        self._chats.changed(chat.chat)
        self._turns.advance(chat.chat)
        return Done()


def _understood(caller: Caller, question: Question, given: GiveAnswer) -> Answer:
    by, word = Sender.of(caller), given.answer.strip().casefold()
    if question.kind == "question":
        if not word:
            raise Refusal("empty_message", "The answer is empty.", "Give it as `answer`.")
        return Answer(text=given.answer, by=by)
    if caller.is_model:
        raise Refusal("not_allowed", "Only the user can answer an approval.", "Leave it for them.")
    if given.approve is None and word not in _YES | _NO:
        raise Refusal("invalid_input", "That chat waits for an approval.", "Answer `allow` or `deny`.")
    approved = word in _YES if given.approve is None else given.approve
    return Answer(text="" if word in _YES | _NO else given.answer, approved=approved, by=by)
