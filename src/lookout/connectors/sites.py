"""Where a connection runs, which decides who shares it.

A remote connection is shared by the chats of one agent, or by all that no agent owns. A local command is shared by
the chats in a project's own folder. A chat with a worktree, an agent or a sandbox has its own, which counts as one of
that chat's commands: it is confined like them, and ends when the chat is stopped.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.connectors.connector import Connector
from lookout.connectors.directory import Scope
from lookout.projects.projects import Projects


@dataclass(frozen=True)
class Site:
    place: str
    """What its listing is kept under."""
    agent: str | None
    folder: Path | None = None
    chat: str = ""
    """The chat whose command it is, unless it is shared."""


class Sites:
    def __init__(
        self, projects: Projects, roster: Roster, chats: Chats, network_of: Callable[[Chat], bool | None]
    ) -> None:
        self._projects = projects
        self._roster = roster
        self._chats = chats
        self._network_of = network_of

    def of(self, connector: Connector, scope: Scope) -> Site:
        if connector.transport != "stdio":
            return Site(scope.agent or "", scope.agent)
        project = self._projects.find(scope.project) if scope.project else None
        own, place = (
            Path(project.folder) if project else Path.home(),
            f"{scope.agent or ''}/{scope.project or ''}",
        )
        if not (chat := scope.chat or self._stand_in(scope)):
            return Site(place, None, own)
        folder, network, root = self._chats.folder_of(chat), self._network_of(chat), self._chats.root(chat)
        if project and folder == own and network is None and not (chat.agent or chat.payer):
            return Site(place, None, own)
        place += {None: "", True: "/sandbox", False: "/offline"}[network]
        return Site(place, scope.agent, folder, (root if root.folder == chat.folder else chat).chat)

    def _stand_in(self, scope: Scope) -> Chat | None:
        """A test runs as a chat there would: a sandboxed chat may have written what the command starts."""
        if scope.agent:
            return self._chats.find(self._roster.get(scope.agent).chat)
        chats = self._chats.where("project = ? AND parent IS NULL", scope.project) if scope.project else []
        confined = (
            chat
            for chat in sorted(chats, key=lambda chat: -chat.updated)
            if self._network_of(chat) is not None and self._chats.folder_of(chat).is_dir()
        )
        return next(confined, None)
