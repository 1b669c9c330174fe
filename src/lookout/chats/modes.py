"""A chat's mode: `auto` runs every tool, `ask` waits for approval of changes, `plan` refuses them.

A subagent is always in the mode of the chat that it works for.
"""

from collections.abc import Iterator

from lookout.chats.directory import Chats
from lookout.chats.questions import Questions
from lookout.chats.records import Chat
from lookout.chats.seams import Pending, Proceed, Section
from lookout.chats.tool import Outcome
from lookout.projects.projects import Mode
from lookout.system.errors import Refusal
from lookout.system.text import opening_words

FREEDOM: dict[Mode, int] = {"plan": 0, "ask": 1, "auto": 2}
_TOLD: dict[Mode, str] = {
    "auto": "The mode is auto: your tools run without approval.",
    "ask": "The mode is ask: each change and command waits for the user's approval. Just make the call.",
    "plan": "The mode is plan: you can read and search, but not change files or run commands. "
    "Study the code, then reply with a plan. The user will change the mode to have it carried out.",
}


class Modes:
    def __init__(self, chats: Chats, questions: Questions) -> None:
        self._chats = chats
        self._questions = questions

    def sections(self, chat: Chat) -> Iterator[Section]:
        mode = self._chats.root(chat).mode
        yield Section("mode", _TOLD[mode], f"Told that its mode is {mode}")

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        tool, name = pending.tool, pending.tool.name
        reads = tool.effect == "reads" or (tool.only_reads and tool.only_reads(pending.given))
        if reads:
            return await proceed()
        arguments = pending.given.model_dump(mode="json", exclude_unset=True)
        subject = opening_words(str(arguments.get("command") or arguments.get("path") or ""), 200)
        text = f"Allow {name} {subject}".strip() + "?"
        # An approval that waited through a restart still stands, whatever the mode has become.
        asked = self._questions.was_asked(pending.use, text)
        mode = "ask" if asked else self._chats.root(self._chats.get(pending.use.chat)).mode
        if mode == "auto":
            return await proceed()
        if mode == "plan":
            raise Refusal(
                "plan_mode",
                f"{name} didn't run: this chat is in plan mode, which is read only.",
                "Reply with a plan.",
            )
        answer = await self._questions.approve(pending.use, text, name, arguments)
        if not answer.approved:
            next = answer.text or "Don't try it another way; ask what they want instead."
            raise Refusal("denied", f"The user denied this call, so {name} didn't run.", next)
        return await proceed()
