"""Replaces the older part of a context with a summary. Nothing changes unless the summary arrives."""

from collections.abc import Awaitable, Callable, Iterator, Sequence

from lookout.chats.asking import Asking
from lookout.chats.context import CHARACTERS_PER_TOKEN, Context, tokens_of
from lookout.chats.entries import (
    Entry,
    MessageEntry,
    NoticeEntry,
    ReplyEntry,
    ResultEntry,
    RewindEntry,
    SummaryEntry,
)
from lookout.chats.log import Log
from lookout.chats.records import Chat, Turn
from lookout.chats.transcript import lines_of
from lookout.models.model import ModelFailure
from lookout.system.errors import Refusal
from lookout.system.prompts import prompt
from lookout.system.redactor import Redactor
from lookout.system.text import head_and_tail

MOST_KEPT = 20_000
MOST_FILES = 60
_SMALLEST_PIECE = 8000


def nearly_full(tokens: int, window: int) -> bool:
    return tokens > window - min(window // 5, 60_000)


def cut_point(entries: Sequence[Entry], budget: int, open_turn: int | None) -> int:
    """The index from which entries are kept: as many as fit, never starting between a call and its
    result, and always with what the model has yet to answer."""
    cut, size, unanswered = len(entries), 0, True
    results: set[str] = set()
    for index in reversed(range(len(entries))):
        entry = entries[index]
        size += tokens_of(entry)
        unanswered &= entry.turn == open_turn and not isinstance(entry, ReplyEntry | ResultEntry)
        if size > budget and not unanswered:
            break
        if isinstance(entry, ResultEntry):
            results.add(entry.call)
        elif isinstance(entry, ReplyEntry):
            results.clear()
        if not results and isinstance(entry, ReplyEntry | MessageEntry | NoticeEntry):
            cut = index
    return cut


class Compaction:
    def __init__(self, log: Log, asking: Asking, redactor: Redactor) -> None:
        self._log = log
        self._asking = asking
        self._redactor = redactor
        self._requested: set[str] = set()
        self.before: list[Callable[[Chat, Sequence[Entry]], Awaitable[None]]] = []
        """Called with the entries that are about to be summarised."""

    def request(self, chat: str) -> None:
        """Have a running chat compact before its next step."""
        self._requested.add(chat)

    def was_requested(self, chat: str) -> bool:
        requested = chat in self._requested
        self._requested.discard(chat)
        return requested

    async def compact(self, chat: Chat, turn: Turn, context: Context, window: int) -> bool:
        """False when there is nothing old enough to summarise."""
        entries = list(context.entries)
        budget = min(MOST_KEPT, window // 6, sum(map(tokens_of, entries)) // 2)
        cut = cut_point(entries, budget, None if turn.ended else turn.number)
        older = entries[:cut]
        if not any(map(tokens_of, older)):
            return False
        for listener in self.before:
            await listener(chat, older)
        earlier = context.summary
        labels = frozenset(context.labels)
        text = earlier.text if earlier else ""
        # Half the window for each piece leaves room for the summary so far, and for the new one.
        for piece in _pieces(older, max(window * CHARACTERS_PER_TOKEN // 2, _SMALLEST_PIECE)):
            text = await self._summarise(chat, turn, text, piece, labels)
        summary = SummaryEntry(
            keeps_from=older[-1].seq + 1,
            text=self._redactor.text(text),
            requests=_latest_requests(earlier, older, min(8000, max(window // 5, 1000))),
            files=_files(earlier, older),
            labels=sorted(labels),
        )
        since = self._log.after(chat.chat, entries[-1].seq)
        overtaken = any(tokens_of(entry) or isinstance(entry, RewindEntry) for entry in since)
        if overtaken or not self._log.length(chat.chat):
            return False  # An idle chat was retried, rewound or deleted while its summary was being written.
        self._log.append(chat.chat, turn.number, summary)
        return True

    async def _summarise(
        self, chat: Chat, turn: Turn, so_far: str, piece: str, labels: frozenset[str]
    ) -> str:
        model = (await self._asking.model_of(chat)).info.model
        text = f"<summary_so_far>\n{so_far}\n</summary_so_far>\n\n" if so_far else ""
        text += f"<conversation>\n{piece}\n</conversation>\n\nWrite the summary."
        instructions = prompt(__package__, "summary")

        async def attempt() -> str:
            reply = await self._asking.job(
                "summary", chat, turn.cause, model, instructions, text, turn=turn, labels=labels
            )
            if reply.stop != "end" or not reply.text.strip():
                raise Refusal(
                    "compaction_failed",
                    f"{model} gave no whole summary, so nothing was changed.",
                    "Try again, or move the chat to another model.",
                )
            return reply.text.strip()

        try:
            return await attempt()
        except ModelFailure as failure:
            if failure.kind not in ("overload", "network"):
                raise
            return await attempt()


def _pieces(entries: Sequence[Entry], size: int) -> Iterator[str]:
    piece = ""
    for line in lines_of(entries, longest_step=min(2000, size // 8)):
        text = head_and_tail(f"[{line.role}] {line.text}\n\n", size // 2)
        if piece and len(piece) + len(text) > size:
            yield piece
            piece = ""
        piece += text
    yield piece


def _latest_requests(earlier: SummaryEntry | None, entries: Sequence[Entry], room: int) -> list[str]:
    texts = [*(earlier.requests if earlier else ())]
    texts += [entry.text for entry in entries if isinstance(entry, MessageEntry) and entry.sender.is_person]
    kept: list[str] = []
    for text in reversed(texts[-10:]):
        if kept and len(text) > room:
            break
        kept.insert(0, head_and_tail(text, room))
        room -= len(text)
    return kept


def _files(earlier: SummaryEntry | None, entries: Sequence[Entry]) -> list[str]:
    results = [entry for entry in entries if isinstance(entry, ResultEntry) and not entry.failed]
    paths = [*(earlier.files if earlier else ()), *(r.detail["path"] for r in results if "path" in r.detail)]
    return list(dict.fromkeys(reversed(paths)))[:MOST_FILES][::-1]
