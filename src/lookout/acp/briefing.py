"""What goes in a prompt: whatever the log holds that the agent's own conversation doesn't."""

import base64
from collections.abc import Callable, Iterator, Sequence

from lookout.chats.context import Context, from_lookout
from lookout.chats.entries import Entry, MessageEntry, NoticeEntry, ReplyEntry, RewindEntry, SummaryEntry
from lookout.models.messages import Call, CallResult, Image, Message, Text
from lookout.system.prompts import prompt
from lookout.system.shapes import Json, Shape
from lookout.system.text import head_and_tail

LONGEST_HISTORY = 120_000
"""Characters. A longer one is summarised first."""
_LONGEST_STEP = 1500
_GO_ON = "Your turn was cut off. Check what you had really finished, then go on."
_HISTORY = (
    "This chat began before you joined it. Here is what was said and done so far, for you to go on from. "
    "Don't redo what is done."
)


class Kept(Shape):
    """A conversation that a runtime keeps for a chat."""

    chat: str
    runtime: str
    session: str
    folder: str
    heard: int = 0
    """The last entry that it was sent."""
    dollars: float = 0

    def follows(self, entries: Sequence[Entry]) -> bool:
        """False once the log has been summarised or rewound, or another runtime has spoken in it."""
        return not any(
            isinstance(entry, SummaryEntry | RewindEntry)
            or (isinstance(entry, ReplyEntry) and entry.model.partition("/")[0] != self.runtime)
            for entry in entries
            if entry.seq > self.heard
        )


def history(context: Context) -> str:
    """All but the messages that are still to be answered."""
    messages = context.messages()
    while messages and messages[-1].role == "user":
        messages.pop()
    return "\n\n".join(line for message in messages for line in _lines(message))


def blocks(
    context: Context, heard: int, blob: Callable[[str], tuple[str, bytes]], *, images: bool
) -> list[Json]:
    epoch = context.epoch
    assert epoch
    parts: list[object] = []
    if epoch.seq > heard:
        parts.append(from_lookout(f"{prompt(__package__, 'chat')}\n\n{epoch.prompt}"))
    if heard:
        news = [
            each
            for each in context.entries
            if each.seq > heard and isinstance(each, MessageEntry | NoticeEntry)
        ]
        messages = Context([epoch, *news], blob).messages()
    else:
        messages = context.messages()
        if earlier := head_and_tail(history(context), LONGEST_HISTORY):
            parts += [from_lookout(_HISTORY), Text(text=f"<conversation>\n{earlier}\n</conversation>")]
    start = max((index + 1 for index, message in enumerate(messages) if message.role != "user"), default=0)
    parts += [part for message in messages[start:] for part in message.parts] or [from_lookout(_GO_ON)]
    return [_block(part, images) for part in parts if isinstance(part, Text | Image)]


def _block(part: Text | Image, images: bool) -> Json:
    if isinstance(part, Text):  # Some agents join blocks with nothing between them.
        return {
            "type": "text",
            "text": part.text + "\n\n" * part.text.endswith(("</lookout>", "</conversation>")),
        }
    if images:
        return {"type": "image", "mimeType": part.media_type, "data": base64.b64encode(part.data).decode()}
    return {"type": "text", "text": "[An image was attached, and this runtime takes none.]"}


def _lines(message: Message) -> Iterator[str]:
    for part in message.parts:
        if isinstance(part, Text):
            yield f"[{message.role}] {part.text}"
        elif isinstance(part, Call):
            yield f"[call] {part.name} {head_and_tail(part.arguments, _LONGEST_STEP)}"
        elif isinstance(part, CallResult):
            yield f"[result] {head_and_tail(part.text, _LONGEST_STEP)}"
