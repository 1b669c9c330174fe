"""Questions and approvals that a turn waits on. They are rows, so they outlast a restart."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.chats.tool import Use
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json, Shape


class Answer(Shape):
    text: str
    approved: bool = False
    by: Sender


class Question(Shape):
    question: str = Field(default_factory=new_id)
    chat: str = Field(description="The chat that asks, which may be a subagent.")
    call: str
    kind: Literal["question", "approval"]
    text: str
    options: list[str] = Field(default_factory=list)
    tool: str | None = Field(None, description="For an approval: the tool, with its `arguments`.")
    arguments: Json | None = None


class Questions:
    def __init__(self, db: Database, redactor: Redactor, chats: Chats, turns: Turns) -> None:
        self._db = db
        self._redactor = redactor
        self._chats = chats
        self._turns = turns
        self._waiters: dict[str, asyncio.Event] = {}
        self.on_answered: list[Callable[[str], None]] = []
        """Called with the chat, in the transaction that stores an answer."""

    async def ask(self, use: Use, text: str, options: Sequence[str] = ()) -> Answer:
        return await self._wait(
            use, Question(chat=use.chat, call=use.call, kind="question", text=text, options=list(options))
        )

    async def approve(
        self, use: Use, text: str, tool: str | None = None, arguments: Json | None = None
    ) -> Answer:
        """Like a question, but only a person can answer it."""
        return await self._wait(
            use,
            Question(
                chat=use.chat, call=use.call, kind="approval", text=text, tool=tool, arguments=arguments
            ),
        )

    def pending(self, chat: str) -> list[Question]:
        rows = self._db.all("SELECT * FROM questions WHERE chat = ? AND answer IS NULL ORDER BY rowid", chat)
        return [Question(**row) for row in rows]

    def was_asked(self, use: Use, text: str) -> bool:
        sql = "SELECT 1 FROM questions WHERE chat = ? AND call = ? AND text = ?"
        return self._db.one(sql, use.chat, use.call, text) is not None

    def pending_in_family(self, chat: Chat) -> list[Question]:
        """A subagent is hidden, so its approvals are shown and answered on its parent."""
        return [question for each in self._chats.family(chat) for question in self.pending(each.chat)]

    def answer(self, question: Question, answer: Answer) -> None:
        chat = question.chat
        answer.text = self._redactor.text(answer.text)
        with self._db.transaction():
            self._db.update("questions", {"question": question.question}, {"answer": answer})
            self._one_fewer(chat)
            if waiter := self._waiters.get(question.question):
                self._db.after_commit(waiter.set)

    def withdraw(self, chat: str, call: str | None = None) -> list[Question]:
        """Take back the unanswered questions of one call, or all of a chat's: whatever asked has gone."""
        gone = [question for question in self.pending(chat) if call in (None, question.call)]
        with self._db.transaction():
            for question in gone:
                self._db.run("DELETE FROM questions WHERE question = ?", question.question)
            if gone:
                self._one_fewer(chat)
        return gone

    def _one_fewer(self, chat: str) -> None:
        self._chats.changed(chat)
        if (turn := self._chats.open_turn(chat)) and not self.pending(chat):
            self._turns.set_state(turn, "running")
        for listener in self.on_answered:
            listener(chat)

    async def _wait(self, use: Use, question: Question) -> Answer:
        """A call that is resumed after a restart finds the question that it had asked."""
        sql = "SELECT question FROM questions WHERE chat = ? AND call = ? AND kind = ? AND text = ?"
        id = self._db.value(sql, use.chat, use.call, question.kind, question.text) or self._add(use, question)
        self._waiters[id] = asyncio.Event()
        try:
            while not (answer := self._db.value("SELECT answer FROM questions WHERE question = ?", id)):
                await self._waiters[id].wait()
                self._waiters[id].clear()
        finally:
            del self._waiters[id]
        return Answer(**answer)

    def _add(self, use: Use, question: Question) -> str:
        with self._db.transaction():
            turn = self._chats.open_turn(use.chat)
            assert turn
            self._db.insert("questions", dict(question))
            self._turns.set_state(turn, "question")
        return question.question
