"""Mail in the answers of operations, which a model reads through its tools or its shell, and an app passes to its own.

A model that may have mail can read a chat that holds some, and has then read mail itself. Lists mark nobody:
they leave out the words of such chats.
"""

from collections.abc import Callable
from typing import Any

from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL
from lookout.chats.log import Log
from lookout.chats.records import Chat
from lookout.gmail.guard.clearance import MAY_TRAIN, Clearance
from lookout.models.loose import records, string
from lookout.operations.caller import Caller
from lookout.operations.definition import Input, Operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

STAND_IN = "(withheld: it may hold mail)"
_WORDS = {"body", "content", "doing", "draft", "opening", "reply", "snippet", "status", "text", "title"}
_WORDS |= {"check", "input", "item", "printed", "prompt", "reason", "result", "touched"}
_WORDS |= {"arguments", "options", "questions", "queued", "shells", "todos", "transcript"}
"""The fields in which a model's words are shown."""
_NOT_A_CHAT = Refusal(
    MAY_TRAIN,
    "Lookout can't tell which model would read this, so it gets no mail.",
    "The user can read it in the window, or with `lookout show`.",
)


class Answers:
    def __init__(self, chats: Chats, log: Log, clearance: Clearance) -> None:
        self._chats = chats
        self._log = log
        self._clearance = clearance

    def describe(self, chat: Chat) -> Json:
        """So that another machine knows it of the rows that it keeps."""
        return {"holds_mail": self._log.shows(chat.chat, MAIL)}

    def guard(self, operation: Operation, caller: Caller, given: Input) -> None:
        """An answer to another chat's question gets there in no envelope."""
        if operation.name == "answer" and MAIL in self._log.labels_of(caller):
            chat = self._chats.get(getattr(given, "chat", ""))
            if found := self._clearance.mid_turn(chat):
                cause = "It was not sent, since it comes from a chat that has read mail."
                raise Refusal(found.code, f"{cause} {found.message}", found.next)
            self._log.mark(chat.chat, [MAIL])

    def screen(self, caller: Caller, operation: Operation, given: Input, answer: Json) -> Json:
        if caller.kind == "user" and not caller.over_mcp:
            return answer
        holding = self._log.showing(MAIL)
        in_depth = operation.reads and operation.target == "chat" and self._is_of(holding, given, answer)
        labelled = _anywhere(answer, _is_labelled)
        if not (holding or labelled or _anywhere(answer, _holds_mail)):
            return answer
        has_read = MAIL in self._log.labels_of(caller)
        chat = None if caller.machine else self._chats.find(caller.chat or "")
        found = self._clearance.mid_turn(chat) if chat else None if has_read else _NOT_A_CHAT
        if in_depth and found:
            raise Refusal(found.code, f"That chat holds mail. {found.message}", found.next)
        if not found and (has_read or in_depth or labelled):
            if chat:
                self._log.mark(chat.chat, [MAIL])
            return answer
        if operation.name == "memories":
            kept = [each for each in answer["memories"] if MAIL not in each["labels"]]
            return answer | {"memories": kept, "total": answer["total"] - len(answer["memories"]) + len(kept)}
        screened: Json = _without_mail(answer, holding, inside=False)
        return screened

    def _is_of(self, holding: set[str], given: Input, answer: Json) -> bool:
        named = getattr(given, "chat", None)
        if not holding or not isinstance(named, str):
            return False
        return answer.get("task") in holding or any(chat.startswith(named) for chat in holding)


def _anywhere(node: Any, is_so: Callable[[Json], bool]) -> bool:
    if isinstance(node, dict):
        return is_so(node) or any(_anywhere(each, is_so) for each in node.values())
    return isinstance(node, list) and any(_anywhere(each, is_so) for each in node)


def _holds_mail(node: Json) -> bool:
    return node.get("holdsMail") is True


def _is_labelled(node: Json) -> bool:
    return isinstance(labels := node.get("labels"), list) and MAIL in labels


def _without_mail(node: Any, holding: set[str], *, inside: bool) -> Any:
    if isinstance(node, list):
        return [_without_mail(each, holding, inside=inside) for each in node]
    if not isinstance(node, dict):
        return node
    chats = [
        node.get("chat"),
        node.get("fromChat"),
        *(each.get("chat") for each in records(node.get("parties"))),
    ]
    inside = inside or _is_labelled(node) or _holds_mail(node) or not holding.isdisjoint(map(string, chats))
    # A chat that no agent speaks in goes by its title, and a memory's file by its words.
    words = _WORDS | {"name"} if node.get("kind") == "chat" or "content" in node else _WORDS
    return {
        name: _blank(value) if inside and name in words else _without_mail(value, holding, inside=inside)
        for name, value in node.items()
    }


def _blank(value: object) -> object:
    if isinstance(value, str):
        return value and STAND_IN
    return [] if isinstance(value, list) else None if isinstance(value, dict) else value
