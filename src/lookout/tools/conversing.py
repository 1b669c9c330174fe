"""The tools that speak to the user: the to-do list, and a question."""

from pathlib import Path
from typing import Any

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.questions import Questions
from lookout.chats.records import Todo
from lookout.chats.tool import Access, Arguments, Outcome, Tool, Use


class TodoArguments(Arguments):
    items: list[Todo] = Field(max_length=100)


class AskArguments(Arguments):
    question: str = Field(min_length=1)
    options: list[str] | None = Field(None, max_length=8, description="Suggested answers, best first.")


def _in_order(given: object, folder: Path) -> Access:
    return Access(writes=True)


def conversing_tools(chats: Chats, questions: Questions) -> list[Tool[Any]]:
    async def todo(given: TodoArguments, use: Use) -> Outcome:
        chats.change(use.chat, todos=given.items)
        done = sum(item.status == "done" for item in given.items)
        return Outcome(
            f"{done} of {len(given.items)} done.", {"todos": [item.model_dump() for item in given.items]}
        )

    async def ask(given: AskArguments, use: Use) -> Outcome:
        answer = await questions.ask(use, given.question, given.options or ())
        text = (
            answer.text if answer.by.is_person else f"{answer.by.name}, not the user, answered: {answer.text}"
        )
        return Outcome(
            text, {"question": given.question, "answer": answer.text, "by": answer.by.model_dump()}
        )

    return [
        Tool(
            "Todo",
            "Replace your to-do list, which the user sees.",
            TodoArguments,
            todo,
            "reads",
            resumable=True,
        ),
        Tool(
            "AskUser",
            "Ask the user one question, and wait for the answer.",
            AskArguments,
            ask,
            "reads",
            access=_in_order,
            resumable=True,
        ),
    ]
