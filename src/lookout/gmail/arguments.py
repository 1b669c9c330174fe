"""What Gmail's tools take."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints

from lookout.chats.tool import Arguments

Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,100}$")]
"""It goes in a path."""
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=225)]
_Listed = BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])
People = Annotated[list[Annotated[str, StringConstraints(max_length=500)]], _Listed]


class Nothing(Arguments):
    model_config = ConfigDict(extra="forbid")


class Search(Nothing):
    query: str = Field(
        "", max_length=2000, description="Gmail's own syntax: from:ada is:unread newer_than:2d has:attachment"
    )
    limit: int = Field(10, ge=1, le=50)
    page: str | None = Field(None, max_length=500, description="From the last result, with the same query.")


class Read(Nothing):
    thread: Id | None = None
    message: Id | None = None
    offset: int = Field(0, ge=0)


class Attachment(Nothing):
    message: Id
    part: Annotated[str, BeforeValidator(str), StringConstraints(max_length=100)]
    offset: int = Field(0, ge=0)
    save: bool = Field(False, description="Save it as a file instead.")


class Compose(Nothing):
    to: People = Field(default_factory=list)
    cc: People = Field(default_factory=list)
    bcc: People = Field(default_factory=list)
    subject: str = Field("", max_length=900)
    body: str = Field("", max_length=1_000_000, description="Plain text.")
    reply_to: Id | None = Field(
        None,
        description="The id of the message to answer. It sets the thread, the subject and a missing `to`.",
    )
    reply_all: bool = False
    draft: Id | None = None


class Label(Nothing):
    threads: Annotated[list[Id], _Listed] = Field(min_length=1, max_length=100)
    add: Annotated[list[Name], _Listed] = Field(default_factory=list, max_length=20)
    remove: Annotated[list[Name], _Listed] = Field(default_factory=list, max_length=20)
