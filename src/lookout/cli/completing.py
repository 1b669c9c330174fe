"""What the shell's Tab key offers. With the host down it offers nothing, and starts none."""

from collections.abc import Callable
from contextlib import suppress

from lookout.cli.client import call
from lookout.cli.output import clean, one_line
from lookout.system.errors import Refusal

Offers = list[tuple[str, str]]


def _listed(operation: str, field: str, about: str | None = None) -> Callable[[str], Offers]:
    """Offers `field` of each row. Typer keeps those that start with what was typed."""

    def offer(incomplete: str) -> Offers:
        with suppress(Refusal, OSError):
            rows = call(operation)["chats" if operation == "fleet" else operation]
            return [(clean(row[field]), one_line(row[about], 60) if about else "") for row in rows]
        return []

    return offer


agents = _listed("agents", "name", "description")
projects = _listed("projects", "name", "folder")
providers = _listed("providers", "name", "baseUrl")
operations = _listed("operations", "name", "description")
_chat_ids = _listed("fleet", "chat", "title")


def chats(incomplete: str) -> Offers:
    return agents(incomplete) + _chat_ids(incomplete)
