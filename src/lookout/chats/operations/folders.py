"""Looking at the files in a chat's folder."""

import asyncio
from pathlib import Path

from pydantic import Field

from lookout.chats.directory import Chats
from lookout.chats.files import FileContent, Listing, find_files, list_folder, read_file
from lookout.chats.operations.inputs import OneChat
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.definition import operation
from lookout.system.errors import Refusal
from lookout.system.private import refuse_private
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape


class InFolder(OneChat):
    path: str = Field("", description="Relative to the chat's folder.")


class FindFiles(OneChat):
    query: str = Field("", max_length=200)
    limit: int = Field(20, ge=1, le=200)


class Paths(Shape):
    paths: list[str]


class FolderOperations:
    def __init__(self, redactor: Redactor, home: Path, chats: Chats) -> None:
        self._home = home
        self._redactor = redactor
        self._chats = chats

    @operation(YOU_AND_APPS, target="chat", reads=True)
    async def files(self, caller: Caller, given: InFolder) -> Listing:
        """List a folder within a chat's folder."""
        return await asyncio.to_thread(list_folder, self._root(given), given.path)

    @operation(YOU_AND_APPS, target="chat", reads=True)
    async def file(self, caller: Caller, given: InFolder) -> FileContent:
        """Read a file within a chat's folder."""
        refuse_private(self._home, (self._root(given) / given.path.replace("\0", "")).resolve())
        content = await asyncio.to_thread(read_file, self._root(given), given.path)
        return content.model_copy(update={"text": content.text and self._redactor.text(content.text)})

    @operation(YOU_AND_APPS, target="chat", reads=True)
    async def find_files(self, caller: Caller, given: FindFiles) -> Paths:
        """The files in a chat's folder whose paths best match a few letters."""
        return Paths(paths=await asyncio.to_thread(find_files, self._root(given), given.query, given.limit))

    def _root(self, given: OneChat) -> Path:
        chat = self._chats.get(given.chat)
        folder = self._chats.folder_of(chat)
        if self._chats.remaking(chat):
            raise Refusal(
                "worktree_removed",
                "This chat's worktree was removed, and its files with it.",
                "Send the chat a message to make it again.",
            )
        if not folder.is_dir():
            raise Refusal("missing_folder", f"This chat's folder, {folder}, is gone.", "Put the folder back.")
        return folder
