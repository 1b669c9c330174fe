"""What a person types, as the answer to a question or an approval."""

from lookout.cli.client import call
from lookout.cli.output import Json
from lookout.system.errors import Refusal

_VERDICTS = {"allow", "approve", "yes", "y", "deny", "no", "n"}


def how_to_answer(question: Json) -> str:
    if question["kind"] == "approval":
        return "y to allow, n to deny, or say what to do instead"
    return "a number, or your own answer" if question["options"] else "your answer"


def command_to_answer(chat: str, question: Json) -> str:
    if question["kind"] == "approval":
        return f"It waits for you: `lookout answer {chat} allow`, or `deny`."
    return f'It waits for you: `lookout answer {chat} "…"`.'


def give_answer(chat: str, question: Json, typed: str) -> Json:
    """A number picks an option, unless it is one. Anything but a yes denies an approval, as the reason."""
    typed, options = typed.strip(), question["options"]
    if not typed:
        raise Refusal("empty_message", "The answer is empty.", f"Give {how_to_answer(question)}.")
    numbered = {str(number): option for number, option in enumerate(options, 1)}
    answer = typed if typed in options else numbered.get(typed, typed)
    denial = (
        {"approve": False} if question["kind"] == "approval" and typed.casefold() not in _VERDICTS else {}
    )
    return call("answer", chat=chat, question=question["question"], answer=answer, **denial)
