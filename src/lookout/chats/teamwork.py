"""The part of a chat's row that teams fill in."""

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.records import State
from lookout.system.shapes import Shape


class Holder(Shape):
    agent: str
    name: str
    handed: bool = Field(description="It was handed to the agent, rather than started by it.")


class HeldWith(Shape):
    conversation: str
    other: Sender
    why: str


class Work(Shape):
    chat: str
    title: str
    state: State
    parent: str | None
    call: str | None = Field(None, description="For a subagent, the Task call that started it.")


class Teamwork(Shape):
    holder: Holder | None = Field(None, description="The agent that directs this chat.")
    paused: str | None = Field(None, description="Why its agent is paused, if it is.")
    held: list[HeldWith] = Field(
        default_factory=list, description="Its conversations that wait for the user."
    )
    waiting_for: list[Sender] = Field(default_factory=list, description="Whose answers it waits for.")
    waiting_on: int = Field(0, description="How many of the chats that it started have work in flight.")
    unanswered: Sender | None = Field(None, description="Whom its last turn couldn't answer.")
    work: list[Work] = Field(
        default_factory=list,
        description="Its subagents at work, and an agent's routines; what needs you first.",
    )
