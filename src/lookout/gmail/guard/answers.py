"""Mail in the answers of operations, which a model reads through its tools or its shell, and an app passes to its own.

A model that may have mail can read a chat that holds some, and has then read mail itself. Lists mark nobody:
they leave out the words of such chats.
"""

from typing import Any

from lookout.chats.directory import Chats
from lookout.chats.entries import MAIL
from lookout.chats.log import Log
from lookout.gmail.guard.clearance import MAY_TRAIN, Clearance
from lookout.operations.caller import Caller
from lookout.operations.definition import Input, Operation
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

STAND_IN = "(withheld: it may hold mail)"
_WORDS = frozenset(
    [
        "body",
        "check",
        "content",
        "doing",
        "draft",
        "input",
        "item",
        "opening",
        "printed",
        "prompt",
        "questions",
        "queued",
        "reason",
        "reply",
        "result",
        "shells",
        "snippet",
        "status",
        "text",
        "title",
        "todos",
        "transcript",
    ]
)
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

    def guard(self, operation: Operation, caller: Caller, given: Input) -> None:
        """An answer to another chat's question gets there in no envelope."""
        if operation.name == "answer" and MAIL in self._log.labels_of(caller):
            chat = self._chats.get(getattr(given, "chat", ""))
            if found := self._clearance.mid_turn(chat):
                cause = "It was not sent, since it comes from a chat that has read mail."
                raise Refusal(found.code, f"{cause} {found.message}", found.next)
            self._log.mark(chat.chat, [MAIL])

    def screen(self, caller: Caller, operation: Operation, given: Input, answer: Json) -> Json:
        if caller.kind == "user":
            return answer
        holding = self._log.showing(MAIL)
        in_depth = operation.reads and operation.target == "chat" and self._is_of(holding, given, answer)
        labelled = _has_labelled(answer)
        if not (holding or labelled):
            return answer
        has_read = MAIL in self._log.labels_of(caller)
        chat = self._chats.find(caller.chat or "")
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


def _has_labelled(node: Any) -> bool:
    if isinstance(node, dict):
        return _is_labelled(node) or any(map(_has_labelled, node.values()))
    return isinstance(node, list) and any(map(_has_labelled, node))


def _is_labelled(node: Json) -> bool:
    return isinstance(labels := node.get("labels"), list) and MAIL in labels


def _without_mail(node: Any, holding: set[str], *, inside: bool) -> Any:
    if isinstance(node, list):
        return [_without_mail(each, holding, inside=inside) for each in node]
    if not isinstance(node, dict):
        return node
    parties = node.get("parties")
    chats = [node.get("chat"), node.get("fromChat")]
    chats += (
        [each.get("chat") for each in parties if isinstance(each, dict)] if isinstance(parties, list) else []
    )
    inside = inside or _is_labelled(node) or any(isinstance(each, str) and each in holding for each in chats)
    # A chat that no agent speaks in goes by its title, and a memory's file by its words.
    words = _WORDS | {"name"} if node.get("kind") == "chat" or "content" in node else _WORDS
    return {
        name: _blank(value) if inside and name in words else _without_mail(value, holding, inside=inside)
        for name, value in node.items()
    }


def _blank(value: object) -> object:
    if isinstance(value, str):
        return value and STAND_IN
    return [] if isinstance(value, list) else None
