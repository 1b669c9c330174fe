"""A subagent is a chat with a parent: its own transcript and model, in its parent's folder or a worktree."""

from collections.abc import Awaitable, Callable, Iterable, Iterator

from lookout.chats import titles
from lookout.chats.cause import Cause, Sender
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope
from lookout.chats.log import Log
from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Section
from lookout.chats.tuning import Tuning
from lookout.chats.turns import Turns
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.prompts import prompt as prompt_file
from lookout.system.shapes import Json
from lookout.system.text import opening_words

Prepare = Callable[[Chat, Chat, bool], Awaitable[Callable[[Chat], None]]]
"""A feature's part in starting a subagent, given the parent, the subagent and whether it wants a worktree. It may
refuse; what it returns runs in the transaction."""


class Subagents:
    def __init__(self, db: Database, chats: Chats, log: Log, turns: Turns, tuning: Tuning) -> None:
        self._db = db
        self._chats = chats
        self._log = log
        self._turns = turns
        self._tuning = tuning
        self.steps: list[Prepare] = []

    def with_key(self, parent: Chat, key: str) -> Chat | None:
        id = self._db.value("SELECT chat FROM subagents WHERE parent = ? AND key = ?", parent.chat, key)
        return self._chats.find(id) if id else None

    def call_of(self, chat: Chat) -> str | None:
        """A Task call's key is its turn and its id."""
        key: str | None = self._db.value("SELECT key FROM subagents WHERE chat = ?", chat.chat)
        return key.partition(":")[2] if key else None

    def of(self, parent: Chat, task: str) -> Chat:
        found = [
            each for each in self._chats.family(parent)[1:] if len(task) >= 4 and each.chat.startswith(task)
        ]
        if len(found) != 1:
            raise Refusal(
                "unknown_task", f"That chat has no subagent {task[:100]!r}.", "List its subagents first."
            )
        return found[0]

    async def start(
        self,
        parent: Chat,
        prompt: str,
        *,
        cause: Cause,
        key: str,
        title: str | None = None,
        model: str | None = None,
        schema: Json | None = None,
        worktree: bool = False,
        labels: Iterable[str] = (),
        also: Callable[[Chat], None] = lambda _: None,
    ) -> Chat:
        """The same `key` gives the same subagent. `labels` mark a prompt that isn't all the parent's own.
        `also` runs in the transaction that stores it."""
        if found := self.with_key(parent, key):
            return found
        settings = {"model": parent.model, "effort": parent.effort, "variant": parent.variant}
        settings |= await self._tuning.checked({"model": model} if model else {}, parent.model, parent.effort)
        draft = Chat(
            chat=new_id(),
            parent=parent.chat,
            project=parent.project,
            agent=parent.agent,
            payer=parent.agent or parent.payer,
            folder=str(self._chats.folder_of(parent)),
            title=opening_words((title or "").strip() or prompt, titles.LONGEST),
            started_by=Sender.of(parent.caller),
            mode=parent.mode,
            answer_schema=schema,
            **settings,
        )
        commits = [await step(parent, draft, worktree) for step in self.steps]
        with self._db.transaction():
            if found := self.with_key(parent, key):
                return found
            chat = self._chats.add(draft)
            self._db.insert("subagents", {"chat": chat.chat, "parent": parent.chat, "key": key})
            for commit in (*commits, also):
                commit(chat)
            self._send(parent, chat, prompt, cause, key, labels)
        return self._chats.get(chat.chat)

    def go_on(self, parent: Chat, chat: Chat, prompt: str, *, cause: Cause, key: str) -> None:
        """Send a subagent a follow-up. It keeps all that it has learnt."""
        self._send(parent, chat, prompt, cause, key)

    def sections(self, chat: Chat) -> Iterator[Section]:
        if chat.parent:
            yield Section(
                "being a subagent", prompt_file(__package__, "subagent"), "Told that its instructions changed"
            )

    def stirred(self, chat: Chat, turn: Turn) -> None:
        """A subagent's state shows on its parent's row."""
        if chat.parent:
            self._chats.changed(self._chats.root(chat).chat)

    def _send(
        self, parent: Chat, chat: Chat, prompt: str, cause: Cause, key: str, labels: Iterable[str] = ()
    ) -> None:
        self._turns.send(
            Envelope(
                id=key,
                chat=chat.chat,
                sender=Sender.of(parent.caller),
                cause=cause,
                timing="step",
                text=prompt,
                preface="This is from the agent that you work for.",
                labels=sorted(self._log.labels(parent.chat).union(labels)),
            )
        )
