"""Checks a change of model, effort, variant, mode or plan policy, wherever it is asked for."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.log import Log
from lookout.chats.modes import FREEDOM
from lookout.chats.records import Chat
from lookout.models.registry import Models
from lookout.operations.caller import Caller
from lookout.operations.definition import Input
from lookout.projects.projects import Mode, OnQuota
from lookout.system.errors import Refusal
from lookout.system.shapes import Json, Shape, Time

MOST_FALLBACKS = 4
_NAMES = {"on_quota": "plan policy"}


class Tuned(Input):
    model: str | None = Field(None, max_length=300, description="As `provider/model`; `models` lists them.")
    effort: str | None = Field(None, max_length=40, description="One of the model's effort levels.")


class Planned(Input):
    on_quota: OnQuota | None = Field(
        None,
        description="When the model's plan is spent: `stop` as `quota`, `wait` until it resets, or switch to the "
        "first of `fallbacks` that is open (and wait if none is).",
    )
    fallbacks: list[str] | None = Field(
        None, max_length=MOST_FALLBACKS, description="In order. No model outside this list is used."
    )


class PlanSpent(Shape):
    model: str
    window: str | None = Field(description="The window that ran out, such as `5h`; null if none was named.")
    resets_at: Time | None = Field(description="Null when the provider didn't say.")


class PlanNews(Shape):
    """What an answer says at once about the plan of the chat's model."""

    plan_spent: PlanSpent | None = None
    all_closed: bool = Field(False, description="No model on its list of fallbacks is open either.")
    parks: bool = Field(False, description="The chat waits for a reset, and has sent nothing.")


@dataclass(frozen=True)
class Retune:
    """A `configure` or a `retry` call on its way."""

    caller: Caller
    chat: Chat
    changes: Json
    retry: bool = False
    wait: bool = False


RetuneStep = Callable[[Retune], Awaitable[Callable[[], Json]]]
"""A feature's part in it. It checks, and may refuse; what it returns runs last in the transaction, and gives
fields of the answer."""


def carry_effort(effort: str | None, old: list[str], new: list[str]) -> str | None:
    """The level at the same place on another model's scale."""
    if effort not in old or not new:
        return effort if effort in new else None
    return new[int(old.index(effort) / max(len(old) - 1, 1) * (len(new) - 1) + 0.5)]


class Tuning:
    def __init__(self, models: Models, chats: Chats, log: Log) -> None:
        self._log = log
        self._models = models
        self._chats = chats
        self.steps: list[RetuneStep] = []
        self.try_now: Callable[[Chat], Awaitable[Json]] | None = None
        """Answers a bare `retry` of a parked turn. Whatever parks turns sets it."""

    async def retune(self, retune: Retune) -> Callable[[], Json]:
        commits = [await step(retune) for step in self.steps]
        return lambda: {name: value for commit in commits for name, value in commit().items()}

    def apply(self, caller: Caller, id: str, changes: Json) -> Json:
        """Store checked changes, with a row that says who made them. Returns those that differ."""
        before = self._chats.get(id)
        new = {name: value for name, value in changes.items() if getattr(before, name) != value}
        self._chats.change(id, **new)
        if new and before.turn:
            said = ", ".join(f"{_NAMES.get(name, name)} to {_in_words(value)}" for name, value in new.items())
            who = "You" if caller.kind == "user" else caller.name
            self._log.append(
                id, before.turn, NoticeEntry(topic="settings", title=f"{who} set {said}", data=new)
            )
        return new

    def policy(self, caller: Caller, given: Planned) -> Json:
        """The changes of plan policy that `given` asks for. A list alone means `fallback`."""
        changes = given.named("on_quota", "fallbacks")
        if given.fallbacks:
            if given.on_quota not in (None, "fallback"):
                raise Refusal(
                    "invalid_input",
                    f"`fallbacks` are never used with onQuota `{given.on_quota}`.",
                    "Leave them out, or pass onQuota `fallback`.",
                )
            return {"on_quota": "fallback", "fallbacks": self.checked_list(given.fallbacks)}
        if given.on_quota == "fallback" and not caller.agent:  # An agent has a list of its own.
            raise Refusal(
                "invalid_input",
                "onQuota `fallback` needs models to fall back on.",
                f"Name up to {MOST_FALLBACKS} in `fallbacks`; `models` lists them.",
            )
        return changes and changes | {"fallbacks": None}

    def checked_list(self, models: list[str]) -> list[str]:
        for model in models:
            self._models.check(model)
        return list(dict.fromkeys(models))

    async def checked(self, wanted: Json, model: str | None = None, effort: str | None = None) -> Json:
        """The changes that `wanted` comes to, for something now on `model` at `effort`."""
        changes = dict(wanted)
        target = wanted.get("model", model)
        if not self._models.has_providers():
            return changes  # The turn will say so, and keep its message.
        if wanted.get("model"):
            self._models.check(wanted["model"])
        carried = effort and "effort" not in wanted and target != model
        if not (wanted.get("effort") or wanted.get("variant") or carried):
            return changes
        info = (await self._models.open(target or await self._models.default())).info
        for field, offered in (("effort", info.efforts), ("variant", info.variants)):
            if wanted.get(field) and wanted[field] not in offered:
                next = f"Pick one of: {', '.join(offered)}." if offered else f"Leave `{field}` out."
                raise Refusal(f"invalid_{field}", f"{info.model} has no {field} {wanted[field]!r}.", next)
        if carried:
            changes["effort"] = carry_effort(effort, await self._efforts_of(model), info.efforts)
        return changes

    def mode_for(self, caller: Caller, wanted: Mode | None, otherwise: Mode) -> Mode:
        """A model can't give any chat, its own included, more freedom than it has itself."""
        own = self._chats.of(caller)
        most: Mode = self._chats.root(own).mode if own else "ask" if caller.is_model else "auto"
        if wanted and FREEDOM[wanted] > FREEDOM[most]:
            raise Refusal(
                "not_allowed",
                f"A chat in {most} mode can't put a chat in {wanted} mode.",
                "Ask the user to do it.",
            )
        return wanted or min(otherwise, most, key=FREEDOM.__getitem__)

    async def _efforts_of(self, model: str | None) -> list[str]:
        try:
            return (await self._models.open(model)).info.efforts if model else []
        except Refusal:  # Its provider was removed.
            return []


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return " then ".join(value) if isinstance(value, list) else str(value or "the default")
