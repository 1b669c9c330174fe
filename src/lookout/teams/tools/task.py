"""The Task tool: subagents."""

from typing import Literal

from pydantic import Field

from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.log import Log
from lookout.chats.records import Chat
from lookout.chats.runner import Runner
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.chats.views import Views
from lookout.store.database import Database
from lookout.store.events import Change, Events
from lookout.system.errors import Refusal
from lookout.teams.allowance import Allowance
from lookout.teams.news import How, News
from lookout.teams.reports import labels_of, report, standing, title_for
from lookout.teams.subagents import Subagents

_DESCRIPTION = (
    "Give a task to a subagent, which has your tools but none of this conversation, and get its report. "
    "Several run at once. With `background`, you are woken when it ends."
)


class TaskArguments(Arguments):
    prompt: str | None = None
    title: str | None = None
    model: str | None = None
    background: bool | None = None
    worktree: bool | None = None
    task: str | None = Field(None, description="An earlier one's id, to continue it or for `action`.")
    action: Literal["list", "read", "cancel"] | None = None


class TaskTool:
    def __init__(
        self,
        db: Database,
        events: Events,
        chats: Chats,
        log: Log,
        runner: Runner,
        views: Views,
        subagents: Subagents,
        news: News,
        allowance: Allowance,
    ) -> None:
        self._db = db
        self._events = events
        self._chats = chats
        self._log = log
        self._runner = runner
        self._views = views
        self._subagents = subagents
        self._news = news
        self._allowance = allowance
        # It only reads, as far as modes go: each of the subagent's own calls is judged in its turn.
        self.tool = Tool("Task", _DESCRIPTION, TaskArguments, self._run, "reads", resumable=True)

    async def _run(self, given: TaskArguments, use: Use) -> Outcome:
        parent = self._chats.get(use.chat)
        if given.action == "list":
            rows = map(
                self._views.row, self._chats.where("parent = ? ORDER BY created DESC LIMIT 50", parent.chat)
            )
            listed = (f"{row.chat} {title_for(self._log, row, use.chat)} {standing(row)}" for row in rows)
            return Outcome("\n".join(listed) or "There are none.")
        if given.action:
            chat = self._subagents.of(parent, given.task or "")
            if given.action == "cancel":
                await self._runner.stop(chat, Sender.of(use.caller))
            return self._report(chat.chat)
        if not (given.prompt or "").strip():
            raise Refusal(
                "invalid_arguments", "Task needs a `prompt`, or an `action`.", "Say what it should do."
            )
        chat = await self._begin(parent, given, use)
        if given.background:
            text = f"The subagent {chat.chat} works in the background. You will be woken when it ends."
            return Outcome(text, {"task": chat.chat, "title": chat.title, "background": True})
        use.progress(chat.title)
        with self._events.subscribe(chat.chat, only=Change) as changes:
            while (awaited := self._news.find(chat.chat)) and awaited.owed:
                await changes.batch()
        return self._report(chat.chat)

    async def _begin(self, parent: Chat, given: TaskArguments, use: Use) -> Chat:
        """The call's own id is the key, so that the same call after a restart finds the same work."""
        key, prompt = f"{use.turn}:{use.call}", given.prompt or ""
        how: How = "task" if given.background else "call"
        chat = self._subagents.of(parent, given.task) if given.task else self._subagents.with_key(parent, key)
        if chat and self._db.one("SELECT 1 FROM inbox WHERE chat = ? AND id = ?", chat.chat, key):
            return chat
        if given.worktree and parent.mode == "plan":
            raise Refusal("plan_mode", "A worktree can't be made in plan mode.", "Leave `worktree` out.")

        def expect(chat: Chat) -> None:
            self._allowance.take(parent.chat, chat.chat)
            self._news.expect(chat, parent, how)

        while True:
            await self._allowance.make_room(use, chat.chat if chat else None)
            try:
                if chat is None:
                    return await self._subagents.start(
                        parent,
                        prompt,
                        cause=use.cause,
                        key=key,
                        title=given.title,
                        model=given.model,
                        worktree=bool(given.worktree),
                        also=expect,
                    )
                with self._db.transaction():
                    expect(chat)
                    self._subagents.go_on(parent, chat, prompt, cause=use.cause, key=key)
                return chat
            except Refusal as refusal:  # A call beside this one may have taken the last place.
                if refusal.code != "too_many_chats":
                    raise

    def _report(self, id: str) -> Outcome:
        detail = self._views.detail(self._chats.get(id))
        return Outcome(
            report(detail),
            {"task": id, "title": detail.title, "state": detail.state, "reply": (detail.reply or "")[:4000]},
            failed=detail.state in ("failed", "stopped", "quota", "held"),
            labels=tuple(labels_of(self._log, id)),
        )
