"""Checks a change of model, effort, variant or mode, wherever it is asked for."""

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.modes import FREEDOM
from lookout.models.registry import Models
from lookout.operations.caller import Caller
from lookout.operations.definition import Input
from lookout.projects.projects import Mode
from lookout.system.errors import Refusal
from lookout.system.shapes import Json


class Tuned(Input):
    model: str | None = Field(None, max_length=300, description="As `provider/model`; `models` lists them.")
    effort: str | None = Field(None, max_length=40, description="One of the model's effort levels.")


def carry_effort(effort: str | None, old: list[str], new: list[str]) -> str | None:
    """The level at the same place on another model's scale."""
    if effort not in old or not new:
        return effort if effort in new else None
    return new[round(old.index(effort) / max(len(old) - 1, 1) * (len(new) - 1))]


class Tuning:
    def __init__(self, models: Models, chats: Chats) -> None:
        self._models = models
        self._chats = chats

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
        own = self._chats.find(caller.chat) if caller.chat else None
        most: Mode = own.mode if own else "ask" if caller.is_model else "auto"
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
