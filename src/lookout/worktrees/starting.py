"""Whether a new chat gets a worktree."""

from collections.abc import Callable

from lookout.chats.directory import Chats
from lookout.chats.operations.starting import Start
from lookout.chats.records import Chat
from lookout.checkpoints.sharing import Sharing
from lookout.projects.places import checkout_of, has_commits, looks_like_a_path
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.worktrees.bases import named_base, no_commits
from lookout.worktrees.records import Worktrees
from lookout.worktrees.repository import Repositories
from lookout.worktrees.setup import Setup


class Starting:
    def __init__(
        self,
        projects: Projects,
        chats: Chats,
        sharing: Sharing,
        worktrees: Worktrees,
        repositories: Repositories,
        setup: Setup,
    ) -> None:
        self._projects = projects
        self._chats = chats
        self._sharing = sharing
        self._worktrees = worktrees
        self._repositories = repositories
        self._setup = setup

    async def step(self, start: Start) -> Callable[[Chat], Json]:
        """Checks what can be checked at once. The first turn makes the worktree."""
        given, place = start.given, start.place
        if given.base and given.worktree is False:
            raise Refusal(
                "invalid_input", "`base` is for a worktree, and `worktree` is off.", "Leave one out."
            )
        if start.on_lane:
            self._check_lane(start, start.on_lane)
            return self._answer
        wanted, why = (True, None) if given.worktree or given.base else await self._unasked(start)
        if not wanted:
            return self._answer
        if not place.repository:
            raise Refusal(
                "not_a_repository",
                f"{place.root} is not a git repository, so a chat there can't have a worktree.",
                "Start the chat without one, or pick a project that is a repository.",
            )
        source = await checkout_of(place.folder)
        if not await has_commits(source):
            raise no_commits(source)
        if given.base:
            await named_base(await self._repositories.holding(source, place.root), source, given.base)

        def commit(chat: Chat) -> Json:
            if chat.turn or self._worktrees.find(chat.chat):  # Another call made the lane's chat meanwhile.
                return self._answer(chat)
            self._setup.check(project := self._projects.ensure(place))
            worktree = self._worktrees.plan(chat, project, source=source, base=given.base)
            return {"worktree": worktree.shown, "worktree_note": why}

        return commit

    async def subagent(self, parent: Chat, chat: Chat, wanted: bool) -> Callable[[Chat], None]:
        """A subagent's worktree starts from what its parent has committed."""
        if not wanted:
            return lambda _: None
        project, folder = self._projects.find(parent.project or ""), self._chats.folder_of(parent)
        if not (project and project.repository) or project.scratch:
            raise Refusal(
                "not_a_repository",
                f"{folder} is not in a project's repository, so a subagent there can't have a worktree.",
                "Start it without one, or start a chat in a project.",
            )
        if not await has_commits(source := await checkout_of(folder)):
            raise no_commits(source)

        def commit(chat: Chat) -> None:
            self._setup.check(project)
            self._worktrees.plan(chat, project, source=source, base="HEAD")

        return commit

    async def _unasked(self, start: Start) -> tuple[bool, str | None]:
        place, project = start.place, self._projects.at(start.place)
        if start.given.worktree is False or not (project and project.repository) or project.scratch:
            return False, None
        if project.worktree_by_default:
            # A checkout that the user made, and opened, is already apart from the project's.
            return await has_commits(place.folder) and await checkout_of(place.folder) == place.root, None
        if start.caller.kind == "user" or looks_like_a_path(start.given.project):
            return False, None
        others = await self._sharing.changing(place.folder)
        if not (others and await has_commits(place.folder)):
            return False, None
        return True, (
            f"It got a worktree of its own, since the chat {others[0].title!r} ({others[0].chat}) is changing files in "
            f"{place.folder}. Pass `worktree: false` to work in that folder all the same."
        )

    def _check_lane(self, start: Start, chat: Chat) -> None:
        given, worktree = start.given, self._worktrees.find(chat.chat)
        bases = (None, worktree.asked_base, worktree.base) if worktree else (None,)
        if given.worktree not in (None, bool(worktree)) or given.base not in bases:
            has = f"a worktree on {worktree.branch}" if worktree else "no worktree"
            raise Refusal(
                "lane_conflict",
                f"The lane {given.lane!r} is the chat {chat.chat}, which has {has} and keeps it that way.",
                "Leave `worktree` and `base` out, or use another lane.",
            )
        folder, place = self._chats.folder_of(chat), start.place
        if worktree and folder.is_relative_to(worktree.folder):
            folder = place.root / folder.relative_to(worktree.folder)
        # A project's own folder stands for the project, and another checkout can't be compared.
        if place.root in place.folder.parents and place.folder not in (folder, self._chats.folder_of(chat)):
            raise Refusal(
                "lane_conflict",
                f"The lane {given.lane!r} is the chat {chat.chat}, which works in {folder}.",
                "Name that folder or its project, or use another lane.",
            )

    def _answer(self, chat: Chat) -> Json:
        return self._worktrees.describe(chat) | {"worktree_note": self._chats.remaking(chat)}
