"""Fields that several operations share."""

from typing import Self

from pydantic import Field, model_validator

from lookout.chats.attachments import Upload
from lookout.operations.definition import Input
from lookout.system.shapes import Json


class OneChat(Input):
    chat: str = Field(description="The chat's id.")


class ChatOrTask(Input):
    chat: str = Field("", description="The chat's id. It may be left out when `task` is given.")
    task: str | None = Field(None, description="A subagent's id, from `tasks`.")

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        """A subagent is a chat, so whatever guards a call by its `chat` holds for a `task` alone."""
        if not (self.chat or self.task):
            raise ValueError("give `chat` or `task`")
        return self if self.chat else self.model_copy(update={"chat": self.task})


class ManyChats(Input):
    chats: list[str] = Field(min_length=1, max_length=1000, description="The chats' ids.")


class WithMessage(Input):
    attachments: list[Upload] = Field(default_factory=list, description="Images or files that go with it.")
    answer_schema: Json | None = Field(
        None,
        alias="schema",
        description="A JSON Schema. The turn ends by submitting a match, given as `result`.",
    )
