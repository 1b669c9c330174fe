"""Which chats are sandboxed, and holding their commands and tools to it.

A chat is sandboxed when its project is, its agent is, or the agent that directs it is: starting a chat is no way out.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lookout.agents.presence import ProfileArguments
from lookout.agents.roster import INSTRUCTIONS, Roster
from lookout.chats.directory import THROWAWAY, Chats
from lookout.chats.operations.starting import Start
from lookout.chats.records import Chat, FarChat, Turn
from lookout.chats.seams import Pending, Proceed, Section
from lookout.chats.tool import Outcome
from lookout.projects.places import place_of
from lookout.projects.projects import Projects
from lookout.projects.rules import down_to
from lookout.sandbox.bounds import Bounds, git_parts, hidden_from_all, real, unmoved
from lookout.sandbox.confining import confined
from lookout.sandbox.hosts_git import HostsGit
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.tools.paths import locate

_REACH_THE_NETWORK = {"Fetch", "Browser"}
_SEARCH_A_TREE = {"Grep", "Glob"}
_NEXT = "Work within your folders, or ask the user to change the sandbox."


class Sandboxes:
    def __init__(
        self,
        db: Database,
        home: Path,
        projects: Projects,
        chats: Chats,
        roster: Roster,
        runs_its_own_commands: Callable[[Chat], bool],
    ) -> None:
        self._db = db
        self._home = home
        self._projects = projects
        self._chats = chats
        self._roster = roster
        self._runs_its_own_commands = runs_its_own_commands
        self.readable: list[Callable[[Chat], Iterable[Path]]] = []
        """Real folders that a chat may read although they lie in a hidden one."""
        self.elsewhere: Callable[[str], bool | None] = lambda _: None
        """As `network_of`, for an agent of another machine whose chats run here."""
        self.hosts_git = HostsGit(db, home, self.network_of_owner)

    def network_of(self, chat: Chat) -> bool | None:
        """Whether its sandbox has the network; None when it has no sandbox. The strictest switch holds."""
        sql = "SELECT min(network) FROM sandboxes WHERE owner IN (?, ?, ?)"
        network = self._db.kept.value(sql, chat.project, chat.agent, chat.payer)
        far = self.elsewhere(chat.payer) if chat.payer else None
        return min((bool(each) for each in (network, far) if each is not None), default=None)

    def network_of_owner(self, owner: str) -> bool | None:
        """Of an agent or a project, by its id."""
        network = self._db.value("SELECT network FROM sandboxes WHERE owner = ?", owner)
        return self.elsewhere(owner) if network is None else bool(network)

    def bounds_of(self, chat: Chat) -> Bounds | None:
        if (network := self.network_of(chat)) is None:
            return None
        folder, files = unmoved(self._chats.folder_of(chat), self._home), self._chats.files_of(chat)
        scratch = self._chats.files_of(self._chats.root(chat)) / THROWAWAY
        writable, guarded = [scratch / "tmp", scratch / "cache"], list[Path]()
        for each in writable:
            each.mkdir(parents=True, exist_ok=True)
        own = self._projects.find(chat.project or "")
        checkouts: list[tuple[Path, str | None]] = [
            (down_to(folder, self._home)[0], own.repository) if own and own.repository else (folder, None)
        ]
        for id in self._roster.get(chat.agent).projects if chat.agent else ():
            if project := self._projects.find(id):
                checkouts.append((unmoved(Path(project.folder), self._home), project.repository))
        read_only = [files / "output", files / "attachments"]
        for checkout, repository in checkouts:
            more, within = git_parts(checkout, Path(repository)) if repository else ([], [])
            writable += [checkout, *more]
            guarded += within
        if own and (top := unmoved(Path(own.folder), self._home)) not in writable:
            read_only.append(top)
            checkouts.append((top, own.repository))  # It shares the git folder.
        for owner in filter(None, {chat.project, chat.agent, chat.payer}):
            for checkout, repository in checkouts if self.network_of_owner(owner) is not None else ():
                self.hosts_git.note(owner, checkout, repository)
        bounds = Bounds(tuple(writable), tuple(read_only), hidden_from_all(self._home), scratch, network)
        shown = [each for more in self.readable for each in more(chat) if bounds.standing(each) == "hidden"]
        return replace(bounds, read_only=(*read_only, *shown)).guarding(guarded)

    def confine(self, id: str, argv: Sequence[str], folder: Path, env: dict[str, str]) -> Sequence[str]:
        """Every process of a chat passes here: its commands, checks, hooks and setup."""
        chat = self._chats.find(id) if id else None
        if not (chat and (bounds := self.bounds_of(chat))):
            return argv
        cache = bounds.scratch / "cache"
        env |= {
            "TMPDIR": str(bounds.scratch / "tmp"),
            "XDG_CACHE_HOME": str(cache),
            "npm_config_cache": str(cache / "npm"),
        }
        for name in ("SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY"):
            env.pop(name, None)
        # The host's own PATH finds the sandbox: a chat's may begin with a folder that it can write.
        return confined(argv, bounds, folder, os.environ.get("PATH"))

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        if self.network_of(chat) is not None and self._runs_its_own_commands(chat):
            await self.refuse_runtime(chat, turn)

    async def refuse_runtime(self, chat: Chat, turn: Turn) -> None:
        """A turn may also fall back to one, after it was prepared."""
        if self.network_of(chat) is not None:
            raise Refusal(
                "no_sandbox",
                f"{chat.model} runs its own commands, which Lookout's sandbox can't hold.",
                "Pick a model with an API key, or turn the sandbox off.",
            )

    async def around_tool(self, pending: Pending, proceed: Proceed) -> Outcome:
        tool, folder = pending.tool, pending.use.folder
        if bounds := self.bounds_of(self._chats.get(pending.use.chat)):
            if tool.name in _REACH_THE_NETWORK and not bounds.network:
                raise Refusal("sandboxed", "This chat's sandbox has no network.", _NEXT)
            if (access := tool.access and tool.access(pending.given, folder)) and access.path:
                _check(bounds, access.path, writes=access.writes, tree=tool.name in _SEARCH_A_TREE)
            for path in getattr(pending.given, "attachments", None) or ():
                _check(bounds, locate(folder, path), writes=False, tree=False)
            if isinstance(pending.given, ProfileArguments):
                self._check_profile(bounds, pending.given, pending.use.caller.agent or "")
        return await proceed()

    def _check_profile(self, bounds: Bounds, given: ProfileArguments, own: str) -> None:
        """The host writes the instructions, through a link if they are one."""
        agent = self._roster.get(given.agent or own)
        if agent.agent != own:
            raise Refusal("sandboxed", "The sandbox doesn't let you change another agent.", _NEXT)
        if given.instructions is not None:
            _check(bounds, real(self._roster.home_of(agent) / INSTRUCTIONS), writes=True, tree=False)

    def may_show(self, chat: Chat, section: Section) -> bool:
        """The host reads rules files, and a command could make one a link to what is hidden."""
        if not (section.file and section.file.is_symlink() and (bounds := self.bounds_of(chat))):
            return True
        return bounds.standing(section.file) == "hidden" or bounds.standing(real(section.file)) != "hidden"

    async def start(self, start: Start) -> Callable[[Chat], Json]:
        """A new chat's folder would become writable, so a sandboxed agent keeps to its own projects. A second
        clone of one joins that project, but is not the folder that the agent was given."""
        if (agent := start.caller.agent) and self.network_of_owner(agent) is not None:
            place = await place_of(str(start.place.folder)) if start.place.repository else start.place
            project, chat = self._projects.at(place), self._chats.of(start.caller)
            own = chat.projects if isinstance(chat, FarChat) else self._roster.get(agent).projects
            if not (project and project.project in own):
                raise Refusal("sandboxed", "You are sandboxed, and that is not one of your projects.", _NEXT)
        return lambda _: {}

    def sections(self, chat: Chat) -> Iterator[Section]:
        if (network := self.network_of(chat)) is not None:
            text = (
                "You are in a sandbox: you can write only in your own folders and $TMPDIR, and can't see the user's keys. "
                f"{'You have the network' if network else 'There is no network'}. If that blocks you, say so."
            )
            yield Section("the sandbox", text, "Told that its sandbox changed")


def _check(bounds: Bounds, path: Path, *, writes: bool, tree: bool) -> None:
    standing = bounds.standing(path)
    if standing == "hidden" or (tree and bounds.hides_within(path)):
        raise Refusal("sandboxed", f"The sandbox hides {path}, or something in it.", _NEXT)
    if writes and standing != "writable":
        raise Refusal("sandboxed", f"The sandbox doesn't let you change {path}.", _NEXT)
