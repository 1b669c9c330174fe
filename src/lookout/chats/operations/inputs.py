"""Fields that several operations share."""

from pydantic import Field

from lookout.chats.attachments import Upload
from lookout.operations.definition import Input
from lookout.system.shapes import Json


class OneChat(Input):
    chat: str = Field(description="The chat's id.")


class ManyChats(Input):
    chats: list[str] = Field(min_length=1, max_length=1000, description="The chats' ids.")


class WithMessage(Input):
    attachments: list[Upload] = Field(default_factory=list, description="Images or files that go with it.")
    answer_schema: Json | None = Field(
        None,
        alias="schema",
        description="A JSON Schema. The turn ends by submitting a match, given as `result`.",
    )
