"""Which models a chat may run on, and what it does when their plans are spent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.models.accounts import Account
from lookout.projects.projects import OnQuota, Projects
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.usage.allowances import Allowances


class Bar(Protocol):
    """Keeps a chat from some models, for what it has read."""

    def refusal(self, chat: Chat, model: str, account: Account | None = None) -> Refusal | None:
        """With no `account`: only if every account of the model is barred."""


@dataclass(frozen=True)
class Policy:
    on_quota: OnQuota
    models: list[str]
    """The chat's own, then its fallbacks. Nothing outside this list is ever used."""
    barred: Callable[[str, Account], bool]
    """Whether the chat is kept from one account of a model that it may otherwise use."""

    @property
    def waits(self) -> bool:
        return self.on_quota != "stop"


def lineage(chats: Chats, chat: Chat) -> list[Chat]:
    """A chat, then the chats that it is a subagent of."""
    parent = chats.find(chat.parent) if chat.parent else None
    return [chat, *(lineage(chats, parent) if parent else ())]


class Policies:
    def __init__(
        self, db: Database, chats: Chats, projects: Projects, roster: Roster, allowances: Allowances
    ) -> None:
        self._db = db
        self._chats = chats
        self._projects = projects
        self._roster = roster
        self._allowances = allowances
        self.bars: list[Bar] = []

    def of(self, chat: Chat) -> Policy:
        on_quota, fallbacks = self._stated(chat)
        asked = "SELECT 1 FROM waiting_turns WHERE chat = ? AND turn = ?"
        if on_quota == "stop" and self._db.kept.one(asked, chat.chat, chat.turn):
            on_quota = "wait"
        usable = [model for model in fallbacks if on_quota == "fallback" and not self.refusal(chat, model)]
        return Policy(
            on_quota,
            list(dict.fromkeys([chat.model or "", *usable])),
            lambda model, account: any(bar.refusal(chat, model, account) for bar in self.bars),
        )

    def let_wait(self, chat: Chat) -> None:
        """For its latest turn only."""
        self._db.insert("waiting_turns", {"chat": chat.chat, "turn": chat.turn}, replace=True)

    def owner(self, chat: Chat) -> str | None:
        """The agent whose chat this is, or that started it."""
        return next(filter(None, (each.agent or each.payer for each in lineage(self._chats, chat))), None)

    def allowed(self, agent: str) -> list[str] | None:
        listed = self._allowances.of(agent).allowed_models
        if listed is None:
            return None
        own = self._roster.get_anywhere(agent).model
        return list(dict.fromkeys([*filter(None, [own]), *listed]))

    def refusal(self, chat: Chat, model: str) -> Refusal | None:
        owner = self.owner(chat)
        unlisted = self.refusal_for(owner, model) if owner else None
        return unlisted or next(filter(None, (bar.refusal(chat, model) for bar in self.bars)), None)

    def refusal_for(self, agent: str, model: str) -> Refusal | None:
        allowed = self.allowed(agent)
        if allowed is None or model in allowed:
            return None
        return Refusal(
            "model_not_allowed",
            f"{model} is not one of {self._roster.get_anywhere(agent).name}'s allowed models: {', '.join(allowed)}.",
            "Pick one of those. Only the user can change the list, in the agent's profile.",
            allowedModels=allowed,
        )

    def _stated(self, chat: Chat) -> tuple[OnQuota, list[str]]:
        """Its own word or a parent's; else an agent falls back and waits; else its project's word."""
        line = lineage(self._chats, chat)
        stated, root = next((each for each in line if each.on_quota), None), line[-1]
        if stated or root.agent:
            on_quota = (stated and stated.on_quota) or "fallback"
            owner = self.owner(chat)
            own_list = self._allowances.of(owner).fallbacks if owner else []
            return on_quota, (stated.fallbacks if stated else None) or own_list
        project = self._projects.find(root.project) if root.project else None
        return (project.on_quota or "stop", project.fallbacks or []) if project else ("stop", [])
