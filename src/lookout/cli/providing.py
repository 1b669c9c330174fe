"""Provider keys that this shell has and the host doesn't."""

import os
import sys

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


def keys_of_host_alone() -> list[str]:
    """The providers that the host has from its environment, and that this shell couldn't give a new one."""
    return [each["name"] for each in _from_environment() if each["name"] not in _in_shell()]


def store_keys(agreed: bool | None) -> list[str]:
    """Offer to move this shell's providers into the vault, since a service sees no shell. Returns the providers
    that a service would be without."""
    added = {each["name"] for each in call("providers")["providers"] if each["source"] == "added"}
    names = [name for name in _in_shell() if name not in added]
    if names and agreed is None and sys.stdin.isatty():
        question = f"A service can't see this shell's variables. Store the keys of {', '.join(names)}, encrypted? [Y/n] "
        print(question, end="", file=sys.stderr, flush=True)
        agreed = sys.stdin.readline().strip().casefold() in ("", "y", "yes")
    for name in names if agreed else ():
        key, url = (
            os.environ.get(variable(name, ending), "").strip() or None for ending in ("API_KEY", "BASE_URL")
        )
        call("add_provider", name=name, key=key, baseUrl=url, test=False)
    return sorted({*(() if agreed else names), *(each["name"] for each in _from_environment())})


def _in_shell() -> list[str]:
    endings = ("API_KEY", "BASE_URL")
    return [
        name
        for name in _READ_AT_START
        if any(os.environ.get(variable(name, each), "").strip() for each in endings)
    ]


def _from_environment() -> list[Json]:
    return [each for each in call("providers")["providers"] if each["source"] == "environment"]
