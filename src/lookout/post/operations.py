"""Shows the mail that other machines have yet to take."""

from collections.abc import AsyncIterator

from pydantic import Field

from lookout.machines.directory import Directory
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.checkup import Finding
from lookout.operations.definition import Input, operation
from lookout.plane.post import MOST_WAITING, Post
from lookout.system.shapes import Shape


class MailFor(Shape):
    machine: str
    name: str
    online: bool
    items: int = Field(description="Messages, news, notifications and webhook events.")
    bytes: int
    full: bool = Field(description="New messages and webhook events for it are refused until it takes these.")


class WaitingMail(Shape):
    machines: list[MailFor] = Field(description="Only those that something waits for.")


class PostOperations:
    def __init__(self, post: Post, directory: Directory) -> None:
        self._post = post
        self._directory = directory

    @operation(YOU_AND_APPS, reads=True)
    def waiting_mail(self, caller: Caller, given: Input) -> WaitingMail:
        """What this machine has sent that the others have not yet taken. It is kept until they do."""
        waiting = self._post.waiting()
        peers = (each for each in self._directory.machines() if each.id in waiting)
        return WaitingMail(
            machines=[
                MailFor(
                    machine=each.id,
                    name=each.name,
                    online=each.online,
                    items=waiting[each.id],
                    bytes=(size := self._post.size(each.id)),
                    full=size >= MOST_WAITING,
                )
                for each in peers
            ]
        )

    async def findings(self, caller: Caller) -> AsyncIterator[Finding]:
        for each in self.waiting_mail(caller, Input()).machines:
            if each.full:
                yield Finding(
                    name="Mail",
                    state="warning",
                    message=f"{each.bytes >> 20} MB waits for {each.name}, so new messages for it are refused.",
                    next="Start that machine, or remove it from your account.",
                )
            elif not each.online:
                items = "1 item waits" if each.items == 1 else f"{each.items:,} items wait"
                yield Finding(name="Mail", state="ok", message=f"{items} for {each.name}, which is offline.")
