"""How `lookout connector` is told which connector, and where."""

from pathlib import Path
from typing import Annotated

import typer

from lookout.cli.arguments import find_chat, given
from lookout.cli.inputs import project_here, project_named
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json

Id = Annotated[str, typer.Argument(help="The connector's ID, or its key.")]
OfAgent = Annotated[
    str | None, typer.Option("--agent", "-a", metavar="AGENT", help="Among an agent's connectors.")
]


def scope_of(project: str | None, agent: str | None, chat: str | None = None) -> Json:
    """With none named, the current folder's project if it is one, or declares connectors."""
    ensure_host()
    if project or agent or chat:
        return given(
            project=project and project_named(project), agent=agent, chat=chat and find_chat(chat)["chat"]
        )
    return given(project=project_named(".") if Path(".lookout/mcp.json").is_file() else project_here())
