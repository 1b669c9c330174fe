"""Listing, writing and switching skills."""

import asyncio
import re
import shutil

from pydantic import Field

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.files import printable
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Done, Input, operation
from lookout.projects.projects import Projects
from lookout.skills.front_matter import LONGEST_DESCRIPTION, new_skill, one_line, read_head
from lookout.skills.library import Library, Listed, Scope
from lookout.skills.shelves import FILE, Found, Shelf, Source, checked_text, real
from lookout.skills.switches import Switches
from lookout.store.events import Events
from lookout.system.errors import Refusal
from lookout.system.shapes import Shape
from lookout.system.text import write_atomically

_NEW_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


class InScope(Input):
    project: str | None = Field(None, description="A project's id, name or folder. Left out: Everywhere.")
    agent: str | None = Field(None, description="In place of `project`, an agent's name or id.")


class ListSkills(InScope):
    chat: str | None = Field(None, description="In place of both: what that chat has.")


class OneSkill(InScope):
    name: str = Field(max_length=255)
    path: str | None = Field(
        None, description="Picks among those with one name. The one that wins by default."
    )


class CreateSkill(InScope):
    name: str = Field(description="Up to 64 lowercase letters, digits, - and _.")
    description: str = Field(description="When to use it.")
    steps: str = Field("", description="The Markdown under its title.")


class SaveSkill(OneSkill):
    text: str = Field(description="The whole SKILL.md.")
    base: str | None = Field(None, description="The text that was edited. Refused if the file now differs.")


class SetSkill(OneSkill):
    on: bool


class SetHarnesses(Input):
    on: bool


class Skill(Shape):
    name: str
    description: str
    error: str | None = Field(description="Why it can't be used.")
    path: str = Field(description="Its SKILL.md.")
    source: Source
    harness: str | None = Field(description="The other agent that it is kept for.")
    plugin: str | None
    on: bool
    overridden_by: str | None = Field(description="Whose skill of the same name is used in its place.")
    offered: bool = Field(description="It is on, readable and not overridden.")
    only_on_request: bool = Field(description="It is used only when a message names it.")
    editable: bool


class SkillList(Shape):
    skills: list[Skill]
    harnesses: bool = Field(description="Other agents' skills and global rules are read.")


class SkillText(Skill):
    text: str


class SkillOperations:
    def __init__(
        self,
        events: Events,
        projects: Projects,
        chats: Chats,
        roster: Roster,
        library: Library,
        switches: Switches,
    ) -> None:
        self._events = events
        self._projects = projects
        self._chats = chats
        self._roster = roster
        self._library = library
        self._switches = switches

    @operation(YOU_AND_APPS, reads=True)
    async def skills(self, caller: Caller, given: ListSkills) -> SkillList:
        """The skills that apply everywhere, and those of a project, an agent or a chat. One that can't be read
        has an `error`."""
        chat = self._chats.get(given.chat) if given.chat else None
        listed = await self._listed(self._library.scope_of(chat) if chat else await self._scope(given))
        return SkillList(skills=[_shown(each) for each in listed], harnesses=self._switches.harnesses)

    @operation(YOU_AND_APPS, reads=True)
    async def skill(self, caller: Caller, given: OneSkill) -> SkillText:
        """A skill with the text of its SKILL.md."""
        return await _with_text(await self._one(given))

    @operation(ONLY_YOU)
    async def create_skill(self, caller: Caller, given: CreateSkill) -> Commit[SkillText]:
        """Write a new skill's SKILL.md: for everywhere, in a project's folder, or in an agent's home."""
        description = one_line(given.description)
        if not _NEW_NAME.fullmatch(given.name):
            raise Refusal(
                "invalid_name",
                "A skill's name is 1 to 64 lowercase letters, digits, - and _, and starts with a letter or digit.",
                "Pick a name such as release-notes.",
            )
        if not 0 < len(description) <= LONGEST_DESCRIPTION:
            raise Refusal(
                "invalid_description",
                f"A skill's description is 1 to {LONGEST_DESCRIPTION:,} characters.",
                "Say in a sentence when to use it.",
            )
        shelf = self._library.own_shelf(await self._scope(given))
        text = new_skill(given.name, description) + given.steps
        await asyncio.to_thread(_create, shelf, given.name, text)
        path = printable(str(shelf.folder / given.name / FILE))
        return await self._written(OneSkill(name=given.name, path=path, **given.named("project", "agent")))

    @operation(ONLY_YOU)
    async def save_skill(self, caller: Caller, given: SaveSkill) -> Commit[SkillText]:
        """Replace the SKILL.md of one of Lookout's own skills."""
        await asyncio.to_thread(_save, _editable(await self._one(given)), given.text, given.base)
        return await self._written(given)

    @operation(ONLY_YOU)
    async def delete_skill(self, caller: Caller, given: OneSkill) -> Commit[Done]:
        """Delete one of Lookout's own skills, with the files beside it. Of a link, only the link goes."""
        found = _editable(await self._one(given))
        scope = await self._scope(given)
        await asyncio.to_thread(_delete, found)

        def commit() -> Done:
            self._switch(found, scope, on=True)  # A later skill of that name starts on.
            return Done()

        return commit

    @operation(ONLY_YOU)
    async def set_skill(self, caller: Caller, given: SetSkill) -> Commit[Skill]:
        """Turn a skill on or off: one of yours in every project, a project's or an agent's own only there."""
        listed, scope = await self._one(given), await self._scope(given)

        def commit() -> Skill:
            self._switch(listed.found, scope, on=given.on)
            return _shown(Listed(listed.found, given.on, listed.overridden_by))

        return commit

    @operation(ONLY_YOU)
    def set_harness_skills(self, caller: Caller, given: SetHarnesses) -> Done:
        """Whether the skills and global rules kept for Claude Code, Codex and in `~/.agents` are read."""
        self._switches.set_harnesses(given.on)
        return Done()

    def _switch(self, found: Found, scope: Scope, *, on: bool) -> None:
        owner = scope if found.shelf.source == scope.source else Scope()
        self._switches.set(found.name, on, project=owner.project, agent=owner.agent)

    async def _scope(self, given: InScope) -> Scope:
        if given.project and given.agent:
            raise Refusal("invalid_input", "Both `project` and `agent` were given.", "Give one of them.")
        if given.project:
            return Scope(project=(await self._projects.get(given.project)).project)
        return Scope(agent=self._roster.get(given.agent).agent if given.agent else None)

    async def _listed(self, scope: Scope) -> list[Listed]:
        return await asyncio.to_thread(self._library.search(scope).listed)

    async def _one(self, given: OneSkill) -> Listed:
        for each in await self._listed(await self._scope(given)):
            if each.found.name == given.name and given.path in (None, printable(str(each.found.file))):
                return each
        raise Refusal(
            "unknown_skill",
            f"There is no skill called {given.name!r} here.",
            "`lookout skill list` shows them. For a project's or an agent's, name that too.",
        )

    async def _written(self, given: OneSkill) -> Commit[SkillText]:
        skill = await _with_text(await self._one(given))

        def commit() -> SkillText:
            self._events.changed("skills")
            return skill

        return commit


def _shown(listed: Listed) -> Skill:
    found, winner = listed.found, listed.overridden_by
    return Skill(
        name=found.name,
        description=found.head.description if found.head else "",
        error=found.error and printable(found.error),
        path=printable(str(found.file)),
        source=found.shelf.source,
        harness=found.shelf.harness,
        plugin=found.shelf.plugin,
        on=listed.on,
        overridden_by=_whose(winner.shelf) if winner else None,
        offered=listed.usable,
        only_on_request=bool(found.head and found.head.only_on_request),
        editable=found.editable,
    )


def _whose(shelf: Shelf) -> str:
    whose = {"project": "the project's", "agent": "the agent's", "plugin": f"{shelf.plugin}'s"}.get(
        shelf.source, "yours"
    )
    return f"{whose}, from {shelf.harness}" if shelf.harness else whose


async def _with_text(listed: Listed) -> SkillText:
    return SkillText(**dict(_shown(listed)), text=await asyncio.to_thread(listed.found.text))


def _editable(listed: Listed) -> Found:
    found = listed.found
    if not found.editable:
        keeper = found.shelf.harness or found.shelf.plugin or "Lookout"
        raise Refusal(
            "read_only",
            f"{found.name} comes from {keeper}, so it can't be changed here.",
            "Turn it off, or write a skill of the same name, which takes its place.",
        )
    return found


def _check_inside(shelf: Shelf) -> None:
    if shelf.within and not shelf.within.is_dir():
        raise Refusal("missing_folder", f"{shelf.within} is gone.", "Put the folder back first.")
    if shelf.within and not real(shelf.folder).is_relative_to(shelf.within):
        raise Refusal(
            "invalid_skill", f"{shelf.folder} is a link that leaves {shelf.within}.", "Make it a folder."
        )


def _create(shelf: Shelf, name: str, text: str) -> None:
    _check_inside(shelf)
    checked_text(data := text.encode(errors="replace"))
    folder = shelf.folder / name
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise Refusal("name_taken", f"{folder} is already there.", "Pick another name, or edit that skill.")
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / FILE, data)


def _save(found: Found, text: str, base: str | None) -> None:
    read_head(checked_text(data := text.encode(errors="replace")))
    if (now := found.text()) != base and base is not None and now != text:
        raise Refusal(
            "skill_conflict",
            f"{found.name} was changed elsewhere while you edited it.",
            "Read it again, or save without `base` to replace it.",
            theirs=now,
        )
    write_atomically(found.file, data)


def _delete(found: Found) -> None:
    _check_inside(found.shelf)
    if found.file.parent.is_symlink():
        found.file.parent.unlink()
    else:
        shutil.rmtree(found.file.parent)
