"""The Steer tool. Every chat can send a message with it; an agent also steers chats."""

from typing import Any, Literal

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.records import Chat, FarChat
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.operations.router import Router
from lookout.projects.projects import OnQuota
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.teams.allowance import Allowance
from lookout.teams.courier import Courier
from lookout.teams.directing import Directing
from lookout.teams.tools.calling import call_once, compact, once

_DESCRIPTION = (
    "Send a message to a chat, an agent or the user (the default action). Or act on a chat: retry its last turn, "
    "stop it, archive it, merge its worktree's commits into the project's current branch, answer its question with "
    "`message`, or configure its model and plan policy. `cap` sets how many chats of the project `to` run at once."
)
_SENT = {
    "started": "It has started on it.",
    "next_step": "It reads it at its next step.",
    "next_turn": "It reads it when its turn ends.",
    "waiting": "It waits, and is read once the chat may run.",
}


def _standing(sent: Json) -> str:
    if sent["offline"]:
        return f"Its machine, {sent['machine']}, is offline: it gets the message when it is back."
    return f"It is on {sent['machine']}." if sent["machine"] else _SENT[sent["delivered"]]


class MessageArguments(Arguments):
    to: str = Field(description="A chat's id, an agent's name, or `user`.")
    message: str


class SteerArguments(Arguments):
    to: str = Field(description="A chat's id, an agent's name, or `user`.")
    message: str | None = None
    ask: bool | None = Field(None, description="You need an answer, and are woken with it.")
    action: Literal["send", "retry", "stop", "archive", "merge", "answer", "configure", "cap"] | None = None
    model: str | None = None
    effort: str | None = None
    wait: bool | None = Field(None, description="For retry: go on once the plan resets.")
    on_quota: OnQuota | None = None
    fallbacks: list[str] | None = None
    most: int | None = Field(None, description="For cap. Leave it out for no cap.")
    machine: str | None = Field(None, description="For cap.")


class SteerTool:
    def __init__(
        self, router: Router, chats: Chats, courier: Courier, directing: Directing, allowance: Allowance
    ) -> None:
        self._router = router
        self._chats = chats
        self._courier = courier
        self._directing = directing
        self._allowance = allowance
        self._full = Tool("Steer", _DESCRIPTION, SteerArguments, self._steer, "changes", resumable=True)
        self._slim = Tool(
            "Steer", "Send a message.", MessageArguments, self._message, "changes", resumable=True
        )

    def for_chat(self, chat: Chat) -> Tool[Any]:
        return self._full if chat.agent and not chat.parent else self._slim

    async def _message(self, given: MessageArguments, use: Use, *, ask: bool = False) -> Outcome:
        target = self._courier.find(given.to)
        if target and self._directing.directs(self._chats.get(use.chat), target):
            await self._allowance.make_room(use, target.chat)
        sent = await call_once(
            self._router, use, "message", {"to": given.to, "message": given.message, "ask": ask}
        )
        if sent["kind"] == "user":
            return Outcome("The user has been notified.", {"sent": sent})
        woken = " End your turn: you will be woken." if sent["kind"] in ("ask", "direction") else ""
        if sent["kind"] == "direction" and (
            other := self._directing.other_waiter(use.chat, sent["to"]["chat"])
        ):
            woken = f" Its end is reported to {other.title!r}, not here."
        return Outcome(f"Sent to {sent['to']['name']}. {_standing(sent)}{woken}", {"sent": sent})

    async def _steer(self, given: SteerArguments, use: Use) -> Outcome:
        if given.action in (None, "send"):
            return await self._message(
                MessageArguments(to=given.to, message=given.message or ""), use, ask=bool(given.ask)
            )
        if given.action == "cap":
            capped = await call_once(
                self._router,
                use,
                "set_capacity",
                {"project": given.to, "most": given.most, "machine": given.machine},
            )
            return Outcome(compact(capped), {"action": "cap"})
        return await self._act(given.action, self._courier.get(given.to), given, use)

    async def _act(self, action: str, chat: Chat, given: SteerArguments, use: Use) -> Outcome:
        tuning = given.model_dump(include={"model", "effort", "on_quota", "fallbacks"}, exclude_none=True)
        calls: dict[str, tuple[str, Json]] = {
            "retry": ("retry", {"chat": chat.chat, "wait": bool(given.wait), **tuning}),
            "stop": ("stop", {"chat": chat.chat}),
            "archive": ("archive", {"chats": [chat.chat]}),
            "merge": ("merge_worktree", {"chat": chat.chat}),
            "answer": ("answer", {"chat": chat.chat, "answer": given.message or ""}),
            "configure": ("configure", {"chat": chat.chat, **tuning}),
        }
        if action == "retry":
            await self._allowance.make_room(use, chat.chat)
        try:
            answer = await call_once(self._router, use, *calls[action])
        except Refusal as refusal:
            if refusal.code != "lookout_unreachable" or not isinstance(chat, FarChat):
                raise
            return self._postpone(chat, use, *calls[action])
        if action == "configure":
            answer = {
                name: answer.get(name)
                for name in ("chat", "model", "effort", "onQuota", "fallbacks", "planSpent")
            }
        return Outcome(
            compact(answer),
            {"action": action, "chat": chat.chat, "title": chat.title, "answer": answer},
        )

    def _postpone(self, chat: FarChat, use: Use, operation: str, given: Json) -> Outcome:
        away = f"Its machine, {chat.machine_name}, is offline or updating"
        if why := self._courier.elsewhere.postpone(use.caller, chat, operation, once(use, given)):
            raise Refusal(
                "nothing_to_do", f"{away}, and there is nothing to do: {why}.", "Leave it as it is."
            )
        return Outcome(
            f"{away}, so this is not done yet. It waits until that is back, and you will be told how it went.",
            {"chat": chat.chat, "title": chat.title, "waitsFor": chat.machine_name},
        )
