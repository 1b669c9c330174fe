"""What an agent lets a client choose for a session: its model, its effort and its mode."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from lookout.models.loose import record, records, string
from lookout.system.shapes import Json, Shape

DEFAULT = "default"
Category = Literal["model", "thought_level", "mode"]


class Offers(Shape):
    """What was last learnt of a runtime, so that its models can be listed without starting it."""

    models: list[str] = Field(default_factory=list)
    usual: dict[str, str] = Field(default_factory=dict)
    """By category, what a new session starts with."""
    efforts: dict[str, list[str]] = Field(default_factory=dict)
    context: dict[str, int] = Field(default_factory=dict)
    sign_in: list[str] | None = None
    """The arguments of its sign-in in a terminal, if it names one."""


@dataclass
class Choice:
    current: str
    values: list[str]
    method: str
    field: str
    """The parameter of `method` that takes the value."""
    fixed: Json


def choices_in(answer: Json) -> dict[str, Choice]:
    """By category. Config options win over the older lists of modes and models."""
    found = {}
    for category, available, id in (
        ("mode", "availableModes", "id"),
        ("model", "availableModels", "modelId"),
    ):
        state = record(answer.get(f"{category}s"))
        if values := [string(each.get(id)) for each in records(state.get(available))]:
            current = string(state.get(f"current{category.title()}Id"))
            found[category] = Choice(current, values, f"session/set_{category}", f"{category}Id", {})
    for option in reversed(records(answer.get("configOptions"))):
        grouped = [records(each.get("options")) or [each] for each in records(option.get("options"))]
        values = [value for group in grouped for each in group if (value := string(each.get("value")))]
        found[string(option.get("category") or option.get("id"))] = Choice(
            string(option.get("currentValue")),
            values,
            "session/set_config_option",
            "value",
            {"configId": option.get("id")},
        )
    return found


def terminal_sign_in(greeting: Json) -> list[str] | None:
    for method in records(greeting.get("authMethods")):
        if method.get("type") == "terminal":
            arguments = method.get("args")
            return list(map(string, arguments)) if isinstance(arguments, list) else []
    return None
