"""The Sessions tool: an agent looks at its chats, and at what it could start one with."""

from typing import Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL
from lookout.chats.log import Log
from lookout.chats.records import FarChat
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.chats.views import ChatRow, Views
from lookout.operations.router import Router
from lookout.system.errors import Refusal
from lookout.system.text import head_and_tail, opening_words
from lookout.teams.courier import Courier
from lookout.teams.reports import labels_in, may_quote, report, standing
from lookout.teams.tools.calling import compact
from lookout.teams.tools.offers import offered

_DESCRIPTION = (
    "List the chats in your charge (the default), read one or its changes, or list what you can use."
)
_LONGEST = 40_000
_MOST_LISTED = 100


class SessionsArguments(Arguments):
    action: Literal["list", "read", "changes", "models", "projects", "machines", "agents"] | None = None
    chat: str | None = None
    scope: Literal["chat", "turn", "uncommitted", "branch"] | None = Field(
        None, description="For changes; `turn` is its last."
    )
    path: str | None = Field(None, description="For changes: one file.")
    query: str | None = Field(None, description="Narrows models, projects or agents.")
    machine: str | None = Field(None, description="Lists another machine's.")


def _line(row: ChatRow, where: str = "", *, quoted: bool = True) -> str:
    notes = [where] if where else []
    if not quoted:
        return (
            f"{row.chat} {', '.join([standing(row), *notes])}; it has read mail, so its words are not listed"
        )
    if row.lane:
        notes.append(f"lane {row.lane}")
    if row.worktree:
        notes.append(
            "worktree removed" if row.worktree.state == "removed" else f"branch {row.worktree.branch}"
        )
    last = row.error.message if row.error else row.reply
    return f"{row.chat} {row.title!r} {standing(row)}{''.join(f', {note}' for note in notes)}" + (
        f": {opening_words(last, 160)}" if last else ""
    )


def sessions_tool(
    router: Router, chats: Chats, courier: Courier, log: Log, views: Views
) -> Tool[SessionsArguments]:
    async def about_a_chat(given: SessionsArguments, use: Use) -> Outcome:
        if not given.chat:
            raise Refusal("invalid_arguments", "That action needs `chat`.", "List your chats for their ids.")
        chat = courier.get(given.chat)
        if given.action == "changes":
            asked = given.model_dump(include={"scope", "path"}, exclude_none=True)
            text = compact(await router.call(use.caller, "changes", {"chat": chat.chat, **asked}))
        else:
            checked = await router.call(use.caller, "check", {"chat": chat.chat, "limit": 30})
            lines = "\n".join(
                f"[{line['role']}] {head_and_tail(line['text'], 1500)}" for line in checked["transcript"]
            )
            facts = compact({name: checked[name] for name in ("model", "mode", "folder", "todos", "usage")})
            text = f"{report(ChatRow(**checked))}\n{facts}\nThe end of its transcript:\n{lines}"
        labels = (
            await courier.elsewhere.labels(chat)
            if isinstance(chat, FarChat)
            else labels_in(log, views.row(chat))
        )
        return Outcome(head_and_tail(text, _LONGEST), {"chat": chat.chat}, labels=tuple(labels))

    async def run(given: SessionsArguments, use: Use) -> Outcome:
        if given.action in ("read", "changes") or (given.chat and not given.action):
            return await about_a_chat(given, use)
        if given.action == "machines":
            listed = await router.call(use.caller, "machines", {}) if courier.elsewhere.here else {}
            caps = await router.call(use.caller, "capacity", {"machine": given.machine})
            return Outcome(head_and_tail(compact(caps | listed), _LONGEST))
        if given.action and given.action != "list":
            return Outcome(await offered(router, use.caller, given.action, given.query or "", given.machine))
        mine = chats.where(
            "payer = ? AND agent IS NULL AND parent IS NULL AND NOT archived ORDER BY updated DESC LIMIT ?",
            use.caller.agent,
            _MOST_LISTED,
        )
        lines = [_line(views.row(chat), quoted=may_quote(log, chat.chat, use.chat)) for chat in mine]
        lines += [
            _line(row, where, quoted=not row.holds_mail or MAIL in log.labels(use.chat))
            for row, where in courier.elsewhere.in_charge_of(use.caller.agent or "")[:_MOST_LISTED]
        ]
        return Outcome("\n".join(lines) or "No chat is in your charge.")

    return Tool("Sessions", _DESCRIPTION, SessionsArguments, run, "reads", resumable=True)
