"""Reading and changing memory. A model reaches its own, and may only read Everywhere."""

import asyncio
from dataclasses import dataclass

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.log import Log
from lookout.memory.learning import Learning
from lookout.memory.library import Library, MemorySwitches
from lookout.memory.note import UNTRUSTED, Note
from lookout.memory.search import ranked
from lookout.memory.shelf import LARGEST_FILE, Applies, Kept, Shelf
from lookout.operations.caller import ANYONE, ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.projects.projects import Projects
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape, Time


class Whose(Input):
    agent: str | None = Field(None, description="An agent's memory, by its name or id.")
    project: str | None = Field(None, description="A project's memory, by its name, id or folder.")
    chat: str | None = Field(
        None,
        description="The memory that this chat uses. With none of the three: Everywhere, or a model's own.",
    )


class ListMemories(Whose):
    query: str = Field("", max_length=2000, description="Only those that match these words, best first.")
    limit: int = Field(100, ge=1, le=8000)


class SaveMemory(Whose):
    text: str = Field(max_length=LARGEST_FILE)
    everywhere: bool = Field(False, description="For every chat and agent.")


class OneMemory(Whose):
    memory: str = Field(description="Its id.")


class ChangeMemory(OneMemory):
    text: str | None = Field(None, max_length=LARGEST_FILE)
    everywhere: bool | None = Field(None, description="Share it, or make it this agent's or project's alone.")


class AgentsMemory(Input):
    agent: str = Field(description="The agent's name or id.")


class ConfigureMemory(AgentsMemory):
    learn: bool | None = Field(None, description="Learn from its chat.")
    read_everywhere: bool | None = Field(None, description="Read Everywhere memory.")


class Memory(Shape):
    memory: str = Field(description="Its id, which changes when it is shared or unshared.")
    text: str
    applies: Applies
    by: str | None = Field(description="Who saved it: `you`, an agent, a chat or an app. Null if by hand.")
    edited_by: str | None
    learnt: bool = Field(description="Lookout learnt it from the agent's chat.")
    labels: list[str]
    at: Time
    file: str


class UnreadMemory(Shape):
    file: str
    problem: str


class MemoryList(Shape):
    owner: str | None = Field(description="The name of the agent or project; null for Everywhere alone.")
    memories: list[Memory]
    total: int = Field(description="How many match, before `limit`.")
    unread: list[UnreadMemory] = Field(description="Files that are left out, and why.")


class MemoryFile(Shape):
    name: str
    content: str
    labels: list[str]
    problem: str | None


class MemoryFolder(Shape):
    applies: Applies
    folder: str
    files: list[MemoryFile]


class MemoryFolders(Shape):
    folders: list[MemoryFolder]


@dataclass(frozen=True)
class Reach:
    own: Shelf | None
    shelves: list[Shelf]


class MemoryOperations:
    def __init__(
        self,
        redactor: Redactor,
        projects: Projects,
        chats: Chats,
        log: Log,
        roster: Roster,
        library: Library,
        learning: Learning,
    ) -> None:
        self._redactor = redactor
        self._projects = projects
        self._chats = chats
        self._log = log
        self._roster = roster
        self._library = library
        self._learning = learning

    @operation(ANYONE, reads=True)
    async def memories(self, caller: Caller, given: ListMemories) -> MemoryList:
        """What an agent or a project remembers, with the Everywhere memory: newest first, or by best match."""
        reach = await self._reach(caller, given)
        found = [(shelf, kept) for shelf in reach.shelves for kept in shelf.memories]
        found.sort(key=lambda each: -each[1].at)
        if given.query.strip():
            texts = [kept.note.text for _, kept in found]
            order = await asyncio.to_thread(lambda: ranked([*map(self._redactor.text, texts)], given.query))
            found = [found[index] for index in order]
        return MemoryList(
            owner=self._name_of(reach.own),
            memories=[self._shown(*each) for each in found[: given.limit]],
            total=len(found),
            unread=[
                UnreadMemory(file=self._redactor.text(str(kept.path)), problem=kept.problem)
                for shelf in reach.shelves
                for kept in shelf.files.values()
                if kept.problem
            ],
        )

    @operation(YOU_AND_APPS, reads=True)
    async def memory_files(self, caller: Caller, given: Whose) -> MemoryFolders:
        """The memory's folders, and their files as they are stored."""
        mask = self._redactor.text
        return MemoryFolders(
            folders=[
                MemoryFolder(
                    applies=shelf.applies,
                    folder=str(shelf.folder),
                    files=[
                        MemoryFile(
                            name=mask(kept.path.name),
                            content=mask(kept.source),
                            labels=sorted(kept.note.labels),
                            problem=kept.problem,
                        )
                        for kept in sorted(shelf.files.values(), key=lambda kept: kept.path)
                    ],
                )
                for shelf in (await self._reach(caller, given)).shelves
            ]
        )

    @operation(ANYONE)
    async def save_memory(self, caller: Caller, given: SaveMemory) -> Commit[Memory]:
        """Remember something. Words that are already there are not saved twice."""
        own = (await self._reach(caller, given)).own
        shelf = _writable(caller, own if own and not given.everywhere else self._library.everywhere)
        note = Note(given.text, by=caller.name, labels=self._log.labels_of(caller))
        return lambda: self._shown(shelf, self._library.save(shelf, note))

    @operation(ANYONE)
    async def change_memory(self, caller: Caller, given: ChangeMemory) -> Commit[Memory]:
        """Change a memory's words, or where it applies. It keeps the name of whoever saved it."""
        reach = await self._reach(caller, given)

        def commit() -> Memory:
            shelf, kept = _find(caller, reach, given.memory)
            target = {None: shelf, True: self._library.everywhere, False: reach.own}[given.everywhere]
            if target is None:
                raise Refusal(
                    "invalid_input",
                    "To stop sharing a memory, say whose it becomes.",
                    "Name an agent or a project.",
                )
            _writable(caller, target)
            if given.text is not None:
                labels = kept.note.labels | self._log.labels_of(caller)
                if caller.kind == "user":  # They have read it, and the words are now theirs.
                    labels -= {UNTRUSTED}
                kept = self._library.reword(shelf, kept, given.text, caller.name, labels)
            return self._shown(target, kept if target is shelf else self._library.move(kept, shelf, target))

        return commit

    @operation(ANYONE)
    async def forget_memory(self, caller: Caller, given: OneMemory) -> Commit[Done]:
        """Delete a memory's file."""
        reach = await self._reach(caller, given)

        def commit() -> Done:
            self._library.forget(*_find(caller, reach, given.memory))
            return Done()

        return commit

    @operation(ANYONE, target="agent", reads=True)
    def memory_switches(self, caller: Caller, given: AgentsMemory) -> MemorySwitches:
        """Whether Lookout learns from an agent's chat, and whether the agent reads Everywhere memory."""
        return self._library.switches(self._roster.get(given.agent).agent)

    @operation(ONLY_YOU, target="agent")
    def configure_memory(self, caller: Caller, given: ConfigureMemory) -> MemorySwitches:
        """Set an agent's two memory switches. What is said while learning is off is never learnt."""
        agent = self._roster.get(given.agent)
        before = self._library.switches(agent.agent)
        changes = {name: on for name, on in given.named("learn", "read_everywhere").items() if on is not None}
        self._library.switch(agent.agent, after := before.model_copy(update=changes))
        if after.learn != before.learn:
            self._learning.skip_to_the_end(agent.chat)
        return after

    async def _reach(self, caller: Caller, given: Whose) -> Reach:
        own = await self._named(given)
        shelves = [own, self._library.everywhere] if own else [self._library.everywhere]
        if caller.is_model:
            chat = self._chats.find(caller.chat or "")
            if chat is None or (own and own is not self._library.own(chat)):
                raise Refusal(
                    "not_allowed",
                    "That memory is private: an agent or a chat reaches only its own, and Everywhere.",
                    "Leave out whose it is, or ask its agent or the user for what you need.",
                )
            own, shelves = self._library.own(chat), self._library.readable(chat)
        for shelf in shelves:
            await shelf.refresh()
        return Reach(own, shelves)

    async def _named(self, given: Whose) -> Shelf | None:
        if sum(each is not None for each in (given.agent, given.project, given.chat)) > 1:
            raise Refusal("invalid_input", "A memory is an agent's or a project's.", "Name only one of them.")
        if given.agent is not None:
            return self._library.of_agent(self._roster.get(given.agent).agent)
        if given.project is not None:
            return self._library.of_project((await self._projects.get(given.project)).project)
        return None if given.chat is None else self._library.own(self._chats.get(given.chat))

    def _name_of(self, shelf: Shelf | None) -> str | None:
        owner = shelf and (self._roster if shelf.applies == "agent" else self._projects).find(shelf.owner)
        return owner.name if owner else None

    def _shown(self, shelf: Shelf, kept: Kept) -> Memory:
        note = kept.note
        return Memory(
            memory=kept.id,
            text=self._redactor.text(note.text),
            applies=shelf.applies,
            by=note.by,
            edited_by=note.edited_by,
            learnt=note.learnt,
            labels=sorted(note.labels),
            at=kept.at,
            file=self._redactor.text(str(kept.path)),
        )


def _find(caller: Caller, reach: Reach, id: str) -> tuple[Shelf, Kept]:
    for shelf in reach.shelves:
        if (kept := shelf.files.get(id.strip("[] "))) and not kept.problem:
            return _writable(caller, shelf), kept
    raise Refusal(
        "unknown_memory",
        f"There is no memory {id[:40]!r} here. It may have been forgotten or moved.",
        "Search for its words to get its id.",
    )


def _writable(caller: Caller, shelf: Shelf) -> Shelf:
    """What is Everywhere enters every prompt, so no model puts words there."""
    if caller.is_model and shelf.applies == "everywhere":
        raise Refusal(
            "not_allowed",
            "Only the user changes the Everywhere memory.",
            "Save it to your own memory, and ask them to share it.",
        )
    return shelf
