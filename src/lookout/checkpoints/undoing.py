"""Going back: a chat's files to a checkpoint, and its conversation to an earlier message."""

import asyncio
from itertools import takewhile
from pathlib import PurePosixPath

from pydantic import Field

from lookout.chats.attachments import MOST_ATTACHMENTS, File, Upload, checked_message, too_many_attachments
from lookout.chats.directory import Chats
from lookout.chats.entries import MessageEntry, NoticeEntry, RewindEntry
from lookout.chats.log import Log
from lookout.chats.messaging import Messaging
from lookout.chats.notices import Notices, some
from lookout.chats.operations.inputs import OneChat
from lookout.chats.records import Chat
from lookout.chats.turns import Delivered
from lookout.checkpoints.diffs import printable
from lookout.checkpoints.records import UNDOS_KEPT, Checkpoints
from lookout.checkpoints.restoring import restore
from lookout.checkpoints.reviewing import refuse_removed
from lookout.checkpoints.taking import Taking
from lookout.operations.caller import YOU_AND_APPS, Caller
from lookout.operations.definition import Commit, operation
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape

_FILES_KEPT = (
    "The user took back the later part of this conversation, but not its changes to files. "
    "Read a file again before you rely on it."
)
_FILES_RESTORED = (
    "The user put the files back as they were before the turn that they took back. Commits stay."
)


class Restore(OneChat):
    turn: int | None = Field(
        None, ge=1, le=2**53, description="The files as they were before this turn, from 1."
    )
    undo: str | None = Field(None, description="Instead of `turn`: the `undo` of an earlier restore.")
    paths: list[str] | None = Field(None, min_length=1, description="Only these files or folders.")


class Restored(Shape):
    chat: str
    undo: str = Field(description="Pass it to `restore` to get back the files as they were just now.")
    written: list[str]
    deleted: list[str]
    left: list[str] = Field(description="Not restored: something that no checkpoint can hold is in the way.")


class Rewind(OneChat):
    turn: int = Field(ge=1, le=2**53, description="This turn and all after it are taken back.")
    seq: int | None = Field(None, description="A later message within that turn, to go back only to there.")
    message: str | None = Field(
        None, description="What to send in its place. Left out, the same message again."
    )
    restore: bool = Field(False, description="Also put the files back as they were before that turn.")
    attachments: list[Upload] = Field(default_factory=list, description="More files to go with it.")
    without: list[str] = Field(
        default_factory=list, description="The `blob` of each old attachment to leave out."
    )


class Rewound(Shape):
    chat: str
    turn: int = Field(description="The new turn: numbers are never used twice.")
    delivered: Delivered
    restored: Restored | None


class UndoingOperations:
    def __init__(
        self,
        redactor: Redactor,
        chats: Chats,
        log: Log,
        messaging: Messaging,
        notices: Notices,
        checkpoints: Checkpoints,
        taking: Taking,
    ) -> None:
        self._redactor = redactor
        self._chats = chats
        self._log = log
        self._messaging = messaging
        self._notices = notices
        self._checkpoints = checkpoints
        self._taking = taking

    @operation(YOU_AND_APPS, target="chat")
    async def restore(self, caller: Caller, given: Restore) -> Restored:
        """Put a chat's files back as they were before a turn. The conversation and git's commits stay, and the
        restore itself can be undone."""
        chat = self._chats.get(given.chat)
        refuse_removed(self._chats, chat)
        await self._taking.caught_up(chat.chat)
        if given.turn and not given.undo:
            target, when = self._checkpoints.before(chat, given.turn), f"before turn {given.turn}"
        elif given.undo and not given.turn:
            target, when = self._undone(chat, given.undo), "before a restore"
        else:
            raise Refusal(
                "invalid_input", "A restore goes back to a `turn`, or takes an `undo`.", "Give one of them."
            )
        paths = given.paths and [PurePosixPath(path).as_posix() for path in given.paths]
        return await asyncio.shield(
            self._restore(chat, target, when, None if "." in (paths or ()) else paths)
        )

    def _undone(self, chat: Chat, undo: str) -> str:
        if not (snapshot := self._checkpoints.undos(chat.chat).get(undo)):
            raise Refusal(
                "no_checkpoint",
                f"That chat has no restore {undo[:40]!r} to undo; it keeps the latest {UNDOS_KEPT}.",
                "`checkpoints` lists them.",
            )
        return snapshot

    async def _restore(self, chat: Chat, target: str, when: str, paths: list[str] | None) -> Restored:
        undos: list[str] = []

        def keep_undo(snapshot: str) -> None:
            self._refuse_busy(self._chats.where("folder = ?", chat.folder))
            undos.append(self._checkpoints.keep_undo(chat.chat, snapshot))

        done = await restore(self._checkpoints.snapshots_of(chat), target, paths, keep_undo)
        lists = {name: list(map(printable, paths)) for name, paths in vars(done).items()}
        if touched := lists["written"] + lists["deleted"]:
            notice = NoticeEntry(
                topic="restore",
                title=f"Restored {len(touched):,} file{'s' * (len(touched) > 1)} to {when}",
                text=f"The user put files back as they were {when}: {some(touched, 30)}. Read them again before you "
                "rely on them. Commits were not changed.",
                data={"undo": undos[0], "files": touched[:50], "left": lists["left"][:50]},
            )
            self._notices.post(chat.chat, notice)
        return Restored(chat=chat.chat, undo=undos[0], **lists)

    @operation(YOU_AND_APPS, target="chat")
    async def rewind(self, caller: Caller, given: Rewind) -> Commit[Rewound]:
        """Edit and resend from an earlier turn: it and all that followed leave the conversation. Its attachments
        go with the new message. Files stay as they are, unless `restore` is set."""
        chat = self._chats.get(given.chat)
        self._refuse_busy(self._chats.family(chat))
        old = self._message(chat, given.turn, given.seq)
        text = old.text if given.message is None else given.message
        kept = [each for each in old.attachments if each.blob not in given.without]
        if len(kept) + len(given.attachments) > MOST_ATTACHMENTS:
            raise too_many_attachments(len(kept) + len(given.attachments))
        is_new = text.strip() or given.attachments or not kept
        added = await checked_message(self._redactor, text, given.attachments) if is_new else []
        restored = (
            await self.restore(caller, Restore(chat=chat.chat, turn=given.turn)) if given.restore else None
        )

        def commit() -> Rewound:
            now = self._chats.get(chat.chat)
            self._refuse_busy(self._chats.family(now))
            unread = self._was_never_read(now, old)
            self._log.append(chat.chat, now.turn, RewindEntry(to=old.seq))
            undo = {"undo": restored.undo} if restored and restored.written + restored.deleted else {}
            title = f"Rewound to turn {given.turn}{', files too' if restored else ''}"
            notice = NoticeEntry(
                topic="rewind", title=title, text=_FILES_RESTORED if restored else _FILES_KEPT, data=undo
            )
            if restored or not unread:
                self._notices.post(chat.chat, notice)
            files = [File(each.name, *self._log.blob(chat.chat, each.blob)) for each in kept] + added
            delivered = self._messaging.send(caller, now, text, files, {})
            return Rewound(chat=chat.chat, turn=now.turn + 1, delivered=delivered, restored=restored)

        return commit

    def _was_never_read(self, chat: Chat, message: MessageEntry) -> bool:
        """Its turn failed in the worktree's setup, so there is nothing to say was taken back."""
        turn = self._chats.turn(chat.chat)
        if not (turn and turn.problem and turn.problem.code == "setup_failed"):
            return False
        later = takewhile(lambda entry: entry.seq > message.seq, self._log.standing(chat.chat))
        return not any(entry.kind == "reply" for entry in later)

    def _message(self, chat: Chat, turn: int, seq: int | None) -> MessageEntry:
        found = None
        for entry in self._log.standing(chat.chat):
            if entry.turn < turn:
                break
            if entry.turn == turn and isinstance(entry, MessageEntry) and seq in (None, entry.seq):
                found = entry
        if not found:
            raise Refusal(
                "unknown_turn",
                f"That chat has no such message in turn {turn}, or a rewind has already taken it back.",
                "`check` shows the turn of each message.",
            )
        return found

    def _refuse_busy(self, chats: list[Chat]) -> None:
        for chat in chats:
            if self._chats.open_turn(chat.chat):
                raise Refusal(
                    "chat_busy",
                    f"{chat.title!r} is at work in this folder, so nothing was changed.",
                    "Wait for it to finish, or stop it.",
                )
