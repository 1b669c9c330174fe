"""Provider keys that this shell has and the host doesn't."""

import os

from lookout.cli.client import call
from lookout.cli.output import Json

_READ_AT_START = ("anthropic", "openai", "gemini", "openrouter")


def variable(provider: str, ending: str) -> str:
    return f"{provider.upper().replace('-', '_').replace('.', '_')}_{ending}"


def unread_keys() -> str | None:
    """What to do about such a key, if there is one."""
    here = [name for name in _READ_AT_START if os.environ.get(variable(name, "API_KEY"), "").strip()]
    known = {provider["name"] for provider in call("providers")["providers"]} if here else set()
    if not (name := next((name for name in here if name not in known), None)):
        return None
    return (
        f"This shell has {variable(name, 'API_KEY')}, but keys are read when the host starts, and it started without.\n"
        f"Run `lookout provider add {name}` to hand it over, or `lookout down` and then `lookout up`."
    )


def advice_after(problem: Json | None) -> str | None:
    """`unread_keys`, if the problem is a missing provider."""
    return unread_keys() if problem and problem["code"] in ("no_model", "unknown_provider") else None
