"""Each linked account as a connector."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module

from pydantic import ValidationError

from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL, UNTRUSTED
from lookout.chats.records import Chat
from lookout.chats.tool import schema_of
from lookout.connectors.connector import Connector, Listed, Result, ToolCall, Veto
from lookout.gmail import arguments
from lookout.gmail.accounts import Account, Accounts
from lookout.gmail.google import Google
from lookout.gmail.guard.clearance import Clearance
from lookout.gmail.mailbox import Mailbox
from lookout.gmail.oauth import OAuth
from lookout.system.errors import Refusal
from lookout.system.shapes import faults


@dataclass(frozen=True)
class _Tool:
    title: str
    description: str
    takes: type[arguments.Nothing]
    reads: bool


_TOOLS = {
    "search": _Tool(
        "Search mail", "Search the mail of {email}: threads, newest first.", arguments.Search, True
    ),
    "read": _Tool("Read mail", "Read a whole thread, or one message. It stays unread.", arguments.Read, True),
    "attachment": _Tool(
        "Read an attachment",
        "Show an attachment that is text or a picture, or save any as a file.",
        arguments.Attachment,
        True,
    ),
    "labels": _Tool("List labels", "List the labels.", arguments.Nothing, True),
    "draft": _Tool(
        "Write a draft",
        "Save a draft from {email} without sending it. With `draft`, it replaces the whole of that one.",
        arguments.Compose,
        False,
    ),
    "send": _Tool(
        "Send mail",
        "Send a message from {email} now, which can't be undone. Or give only `draft` to send a saved one.",
        arguments.Compose,
        False,
    ),
    "label": _Tool(
        "Label mail",
        "Add labels to threads or remove them, by name; a new name makes the label. Remove INBOX to archive, "
        "and UNREAD to mark as read.",
        arguments.Label,
        False,
    ),
}
"""Each is the function of that name in `reading`, or else in `changing`."""


@cache
def _listed(email: str) -> list[Listed]:
    return [
        Listed(
            name=name,
            title=tool.title,
            description=tool.description.format(email=email),
            parameters=schema_of(tool.takes),
            reads=tool.reads,
        )
        for name, tool in _TOOLS.items()
    ]


@dataclass(frozen=True)
class _Served:
    mailbox: Mailbox
    clearance: Clearance
    chats: Chats

    def tools(self) -> list[Listed]:
        return _listed(self.mailbox.account.email)

    async def call(self, call: ToolCall) -> Result:
        if found := self.clearance.mid_turn(call.chat):
            raise Refusal(
                found.code, f"Gmail is off for this model, and nothing ran. {found.message}", found.next
            )
        tool = _TOOLS[call.tool]
        try:
            given = tool.takes.model_validate(call.arguments)
        except ValidationError as error:
            next = "Nothing ran. Call it again, following its schema."
            raise Refusal("invalid_arguments", f"The arguments are wrong: {faults(error)}.", next) from None
        module = await asyncio.to_thread(
            import_module, f"{__package__}.{'reading' if tool.reads else 'changing'}"
        )
        run: Callable[..., Awaitable[Result]] = getattr(module, call.tool)
        if isinstance(given, arguments.Attachment):
            return await run(self.mailbox, given, self.chats.files_of(call.chat) / "attachments")
        return await run(self.mailbox, given)


class GmailSource:
    def __init__(
        self, google: Google, oauth: OAuth, accounts: Accounts, clearance: Clearance, chats: Chats
    ) -> None:
        self._mailbox = partial(Mailbox, google, oauth)
        self._accounts = accounts
        self._chats = chats
        self._clearance = clearance

    def connectors(self) -> Iterator[Connector]:
        for account in self._accounts.all():
            yield Connector(
                key=account.key,
                id=account.id,
                name=account.email,
                origin="official",
                source="Gmail",
                labels=(MAIL, UNTRUSTED),
                built_in=_Served(self._mailbox(account), self._clearance, self._chats),
                needs_sign_in=account.signed_out,
                veto=self._veto,
                test=partial(self._test, account),
            )

    def _veto(self, chat: Chat) -> Veto | None:
        found = self._clearance.of_chat(chat)
        return Veto(found.code, "Off for this model", found.message, told=True) if found else None

    async def _test(self, account: Account) -> None:
        await self._mailbox(account).get("profile")
