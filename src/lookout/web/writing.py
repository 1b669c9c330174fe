"""What the user writes in the window outside a chat: their rules, and a first message not yet sent."""

import asyncio
from pathlib import Path

from pydantic import Field

from lookout.agents.merging import merged, refuse_if_moved
from lookout.chats.attachments import LONGEST_MESSAGE
from lookout.chats.files import find_files
from lookout.chats.operations.folders import Paths
from lookout.operations.caller import ONLY_YOU, YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, Input, operation
from lookout.projects.projects import Projects
from lookout.projects.rules import LONGEST, NAMES
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape
from lookout.system.text import decode, write_atomically


class Rules(Shape):
    path: str
    text: str


class SaveRules(Input):
    text: str = Field(max_length=LONGEST)
    base: str | None = Field(None, description="The text that you started from: changes made since are kept.")


class NewChatDraft(Input):
    project: str | None = Field(None, description="The project that the chat would start in.")


class SaveNewChatDraft(NewChatDraft):
    text: str = Field(max_length=LONGEST_MESSAGE)


class FindProjectFiles(Input):
    project: str
    query: str = Field("", max_length=200)
    limit: int = Field(20, ge=1, le=200)


class Draft(Shape):
    text: str


class WritingOperations:
    def __init__(
        self, db: Database, events: Events, redactor: Redactor, home: Path, projects: Projects
    ) -> None:
        self._db = db
        self._events = events
        self._redactor = redactor
        self._home = home
        self._projects = projects

    @operation(YOU_AND_APPS, reads=True)
    def rules(self, caller: Caller, given: Input) -> Rules:
        """Your rules for every chat and agent."""
        path, text = self._rules()
        return Rules(path=str(path), text=self._redactor.text(text))

    @operation(ONLY_YOU)
    async def save_rules(self, caller: Caller, given: SaveRules) -> Commit[Rules]:
        """Replace your rules; chats hear at their next step. A clash with changes made since `base` is refused as
        `rules_conflict`, with the present text in `theirs`."""
        theirs = self.rules(caller, given).text
        text = given.text if given.base is None else await merged("rules", given.base, given.text, theirs)

        def commit() -> Rules:
            path, before = self._rules()
            if given.base is not None:
                refuse_if_moved("rules", theirs, self._redactor.text(before))
            write_atomically(path, self._redactor.restore(text, before).encode())
            self._events.changed("rules")
            return self.rules(caller, given)

        return commit

    @operation(ONLY_YOU, reads=True)
    async def new_chat_draft(self, caller: Caller, given: NewChatDraft) -> Draft:
        """What is half typed for a new chat in a project."""
        project = await self._project(given)
        return Draft(text=self._db.value("SELECT text FROM project_drafts WHERE project = ?", project) or "")

    @operation(ONLY_YOU)
    async def save_new_chat_draft(self, caller: Caller, given: SaveNewChatDraft) -> Commit[Draft]:
        """Keep what is half typed for a new chat in a project."""
        project, text = await self._project(given), self._redactor.text(given.text)

        def commit() -> Draft:
            self._db.insert("project_drafts", {"project": project, "text": text}, replace=True)
            self._db.run(
                "DELETE FROM project_drafts WHERE project != '' AND project NOT IN (SELECT project FROM projects)"
            )
            self._events.changed("drafts")
            return Draft(text=text)

        return commit

    @operation(ONLY_YOU, reads=True)
    async def find_project_files(self, caller: Caller, given: FindProjectFiles) -> Paths:
        """The files in a project's folder whose paths best match a few letters."""
        folder = Path((await self._projects.get(given.project)).folder)
        return Paths(paths=await asyncio.to_thread(find_files, folder, given.query, given.limit))

    async def _project(self, given: NewChatDraft) -> str:
        return (await self._projects.get(given.project)).project if given.project else ""

    def _rules(self) -> tuple[Path, str]:
        path = next((self._home / name for name in NAMES if (self._home / name).is_file()), None)
        return (path, decode(path.read_bytes())) if path else (self._home / NAMES[0], "")
