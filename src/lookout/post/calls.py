"""A model's call on another machine, which takes along what bounds it at home: its mode, cause, labels and terms."""

import base64
from functools import partial

from lookout.agents.roster import Roster
from lookout.chats.attachments import Upload, checked_message
from lookout.chats.directory import Chats
from lookout.chats.log import Log
from lookout.chats.records import Chat, FarChat
from lookout.machines.directory import Directory
from lookout.machines.reach import Reach
from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.plane.post import Post
from lookout.post.bulletins import Bulletins
from lookout.post.placing import Placing
from lookout.post.terms import Terms
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.teams.allowance import Allowance
from lookout.teams.mail import Mail
from lookout.teams.reports import labels_of

_CARRIED = (
    "delegate",
    "steer",
    "retry",
    "stop",
    "archive",
    "merge_worktree",
    "answer",
    "configure",
    "set_capacity",
)
_COUNTED = {"delegate", "steer", "retry"}
_NEED_PROJECTS = {"delegate", "set_capacity"}


class FarCalls:
    def __init__(
        self,
        router: Router,
        redactor: Redactor,
        post: Post,
        reach: Reach,
        directory: Directory,
        bulletins: Bulletins,
        terms: Terms,
        placing: Placing,
        chats: Chats,
        log: Log,
        roster: Roster,
        mail: Mail,
        allowance: Allowance,
    ) -> None:
        self._router = router
        self._redactor = redactor
        self._post = post
        self._reach = reach
        self._directory = directory
        self._bulletins = bulletins
        self._terms = terms
        self._placing = placing
        self._chats = chats
        self._log = log
        self._roster = roster
        self._mail = mail
        self._allowance = allowance
        reach.carriers |= {name: partial(self._carry, name) for name in _CARRIED}

    def abroad(self, caller: Caller, projects: list[str]) -> Caller:
        chat = self._own_chat(caller)
        known = {
            "title": self._mail.party(chat).name,
            "mode": self._chats.root(chat).mode,
            "todos": [],
            "answer_schema": None,
            "machine": self._router.machine.id,
            "machine_name": self._router.machine.name,
            "labels": labels_of(self._log, chat.chat),
            "projects": projects,
            "cause": self._chats.cause_of(caller),
        }
        away = FarChat(**dict(chat) | known)
        return caller.model_copy(update={"away": away.model_dump_json(), "labels": tuple(away.labels)})

    def for_later(self, caller: Caller, name: str, payload: Json) -> Caller:
        """Check and count a call that goes as mail. Returns who makes it there."""
        self._router.table.checked(caller, name, payload)
        chat = self._own_chat(caller)
        if agent := self._roster.find(chat.agent or chat.payer or ""):
            self._terms.publish(agent, always=True)
        if name in _COUNTED:
            self._allowance.take(chat.chat, payload.get("chat") or payload["task"])
        return self.abroad(caller, []).model_copy(update={"machine": self._router.machine.id})

    async def _carry(self, name: str, caller: Caller, machine: str, payload: Json) -> Json:
        self._router.table.checked(caller, name, payload)
        self._directory.check_online(machine)
        chat, projects = self._own_chat(caller), []
        if agent := self._roster.find(chat.agent or chat.payer or ""):
            self._terms.publish(agent, always=True)
            await self._bulletins.hand_to(machine, agent.agent)
            projects = await self._placing.projects_of(agent, machine) if name in _NEED_PROJECTS else []
        if name in _COUNTED:
            self._allowance.take(chat.chat, payload.get("chat") or payload.get("requestId") or new_id())
        answer = await self._reach.send(
            machine, self.abroad(caller, projects), name, await self._scrubbed(payload)
        )
        await self._post.level_with(
            machine
        )  # The turn must not end before it is on record that news is owed.
        return answer

    async def _scrubbed(self, payload: Json) -> Json:
        """Only this machine knows all of its secrets."""
        uploads = [Upload(**each) for each in payload.get("attachments") or ()]
        scrubbed: Json = self._redactor.json(
            {key: value for key, value in payload.items() if key != "attachments"}
        )
        if uploads:
            files = await checked_message(self._redactor, "", uploads)
            scrubbed["attachments"] = [
                {"name": each.name, "data": base64.b64encode(each.data).decode()} for each in files
            ]
        return scrubbed

    def _own_chat(self, caller: Caller) -> Chat:
        if not (chat := self._chats.of(caller)):
            raise Refusal(
                "not_allowed",
                "This command belongs to no chat, so it can't act on another machine.",
                "Ask the user.",
            )
        return chat
