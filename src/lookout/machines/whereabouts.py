"""Which machine a call is about.

This machine's own records come first, then the directory. What neither knows, such as an old chat or one made a
moment ago, the other machines are asked about.
"""

import asyncio
from contextlib import suppress

from pydantic_core import from_json, to_json

from lookout.agents.names import key_of
from lookout.chats.directory import SHORTEST_PREFIX
from lookout.machines.directory import Directory
from lookout.operations.caller import Caller
from lookout.plane.link import Link
from lookout.projects.places import looks_like_a_path
from lookout.projects.projects import SCRATCH
from lookout.store.database import Database
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

LOOKUPS = {
    "chat": "SELECT agent, archived FROM chats WHERE chat >= ?1 AND chat < ?1 || '~' LIMIT 1",
    "agent": "SELECT agent, archived FROM agents WHERE agent = ?1 OR name_key = ?2",
    "project": "SELECT NULL, 0 FROM projects WHERE project = ?1 OR name = ?1",
    "routine": "SELECT agent, agents.archived FROM routines LEFT JOIN agents USING (agent)"
    " WHERE routine = ?1 OR routines.name = ?1 COLLATE NOCASE ORDER BY agents.archived",
    "run": "SELECT NULL, 0 FROM workflow_runs WHERE run >= ?1 AND run < ?1 || '~' LIMIT 1",
    "login": "SELECT NULL, 0 FROM logins WHERE login = ?1",
    "card": "SELECT NULL, 0 FROM login_cards WHERE card = ?1",
    "conversation": "SELECT NULL, 0 FROM conversations WHERE conversation >= ?1 AND conversation < ?1 || '~' LIMIT 1",
}
"""The input fields that name something which one machine owns. The first that a call has decides."""

PATIENCE = 5
"""Seconds to wait for a machine that seems to be online, when the others' answers will do."""
_REMEMBERED = 10_000
_TOPIC = "has"

Target = tuple[str, str]


def target_of(payload: Json) -> Target | None:
    for field in LOOKUPS:
        if (named := payload.get(field)) and isinstance(named, str):
            return field, named
    return ("chat", task) if (task := payload.get("task")) and isinstance(task, str) else None


def first_project_of(payload: Json) -> Target | None:
    """A new agent is made where its project is."""
    projects = payload.get("projects")
    return target_of({"project": projects[0]}) if projects and isinstance(projects, list) else None


class Whereabouts:
    def __init__(self, db: Database, link: Link, directory: Directory) -> None:
        self._db = db
        self._link = link
        self._directory = directory
        self._found: dict[Target, str] = {}
        link.serve(_TOPIC, self._answer)

    async def of(self, caller: Caller, target: Target, *, afresh: bool = False) -> str | None:
        """The id of the other machine that owns it. None when this one does, or none does."""
        field, named = target
        if field == "project" and (looks_like_a_path(named) or named.casefold() == SCRATCH.casefold()):
            return None
        if field == "routine":
            return None if caller.is_model else await self._of_routine(named)
        if row := self._here(target):
            return self._directory.runs_elsewhere(*row) if row[0] else None
        if field == "project":
            return await self._of_project(caller, named)
        return (None if afresh else self._known(target)) or await self._ask(target)

    def _here(self, target: Target) -> tuple[str, bool] | None:
        field, named = target
        if field == "chat" and len(named) < SHORTEST_PREFIX:
            return "", False
        values = (named, key_of(named.removeprefix("@"))) if field == "agent" else (named,)
        row = self._db.one(LOOKUPS[field], *values)
        return (row[0] or "", bool(row[1])) if row else None

    def _known(self, target: Target) -> str | None:
        field, named = target
        if field == "agent":
            return self._directory.owner_of_agent(named)
        machine = self._found.get(target)
        if machine and self._directory.is_online(machine):
            return machine
        listed = self._directory.owner_of_chat(named) if field == "chat" else None
        return listed or (machine if machine and self._directory.has(machine) else None)

    async def _of_project(self, caller: Caller, named: str) -> str | None:
        """A model's work stays on its own machine unless it names another, so only an id takes it away."""
        if found := self._directory.find("projects", named):
            return found.machine
        if caller.is_model:
            return None
        rows = (each for _, each in self._directory.all("projects"))
        holders = {each.machine for each in rows if each.row["name"].casefold() == named.casefold()}
        if len(holders) > 1:
            names = ", ".join(sorted(map(self._directory.name_of, holders)))
            raise Refusal(
                "which_machine",
                f"More than one machine has a project called {named}: {names}.",
                "Name one, with `machine` or --on.",
            )
        return holders.pop() if holders else await self._ask(("project", named))

    async def _of_routine(self, named: str) -> str | None:
        """Routines on two machines can share a name, and then neither is guessed at."""
        target, is_here = ("routine", named), self._has(("routine", named))
        if is_here and self._db.one("SELECT 1 FROM routines WHERE routine = ?", named):
            return None
        asked = [asyncio.ensure_future(self._ask_one(each, target)) for each in self._directory.online()]
        answered, late = await asyncio.wait(asked, timeout=PATIENCE) if asked else ((), ())
        for each in late:
            each.cancel()
        holders = [machine for each in answered if (machine := each.result())]
        if len(holders) + is_here > 1:
            raise Refusal(
                "unknown_routine",
                f"More than one machine has a routine called {named[:100]!r}.",
                "Name its agent too, or give its id.",
            )
        away = [each.name for each in self._directory.machines() if not self._directory.is_online(each.id)]
        if away and not holders and not is_here:
            raise Refusal(
                "unknown_routine",
                f"No machine that is online has a routine {named[:100]!r}. Offline: {', '.join(away)}.",
                "`lookout routine list` lists the routines. If it is on a machine that is off, start that one.",
            )
        return next(iter(holders), None)

    async def _ask_one(self, machine: str, target: Target) -> str | None:
        with suppress(Refusal):
            return machine if from_json(await self._link.request(machine, _TOPIC, to_json(target))) else None
        return None

    async def _ask(self, target: Target) -> str | None:
        self._found.pop(target, None)
        asked = [asyncio.ensure_future(self._ask_one(each, target)) for each in self._directory.online()]
        try:
            with suppress(TimeoutError):
                for answer in asyncio.as_completed(asked, timeout=PATIENCE):
                    if machine := await answer:
                        self.remember(target, machine)
                        return machine
            return None
        finally:
            for each in asked:
                each.cancel()

    def remember(self, target: Target, machine: str) -> None:
        if len(self._found) >= _REMEMBERED:
            del self._found[next(iter(self._found))]
        self._found[target] = machine

    async def _answer(self, sender: str, body: bytes) -> bytes:
        field, named = from_json(body)
        return to_json(field in LOOKUPS and self._has((field, named)))

    def _has(self, target: Target) -> bool:
        row = self._here(target)
        return row is not None and not (row[0] and self._directory.runs_elsewhere(*row))
