"""The lists that span machines. One that is online is asked; one that isn't shows what it last said."""

from functools import partial
from pathlib import PurePosixPath

from lookout.chats.views import ChatDetail
from lookout.machines.directory import UNREACHABLE, Directory, Kind, Listed, conversation_of
from lookout.machines.reach import Reach
from lookout.models.messages import Usage
from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

_LONGEST_PAGE = {"fleet": 2000, "tasks": 500}


class Gathering:
    def __init__(self, router: Router, directory: Directory, reach: Reach) -> None:
        self._table = router.table
        self._machine = router.machine
        self._directory = directory
        self._reach = reach
        router.gathers |= {
            "fleet": partial(self._paged, "fleet", "chats", "updated"),
            "tasks": partial(self._paged, "tasks", "tasks", "created"),
            "agents": self._agents,
            "projects": self._projects,
            "worktrees": self._worktrees,
            "search": self._search,
            "routines": self._routines,
            "login_cards": self._login_cards,
            "finish_sign_in": self._finish_sign_in,
        }
        reach.stand_ins |= {
            "fleet": self._last_fleet,
            "agents": self._last_agents,
            "projects": self._last_projects,
            "check": self._last_check,
        }

    async def _paged(self, name: str, field: str, newest_by: str, caller: Caller, payload: Json) -> Json:
        """One page of a list of chats that each machine gives in pages, newest first."""
        given = self._table.checked(caller, name, payload).model_dump()
        end = given["offset"] + given["limit"]
        first = payload | {"offset": 0, "limit": min(end, _LONGEST_PAGE[name])}
        answers = await self._reach.everywhere(caller, name, first)
        for machine, answer in answers.items():
            while answer["more"] and len(answer[field]) < end:
                page = first | {"machine": machine, "offset": len(answer[field])}
                further = await self._reach.call(caller, name, page)
                answer.update({field: answer[field] + further[field], "more": further["more"]})
        chats = self._once("chat", {machine: answer[field] for machine, answer in answers.items()})
        chats.sort(key=lambda chat: chat[newest_by], reverse=True)
        more = len(chats) > end or any(answer["more"] for answer in answers.values())
        return {field: chats[given["offset"] : end], "more": more}

    async def _agents(self, caller: Caller, payload: Json) -> Json:
        answers = await self._reach.everywhere(caller, "agents", payload)
        agents = self._once("agent", {machine: answer["agents"] for machine, answer in answers.items()})
        return {"agents": sorted(agents, key=lambda agent: agent["created"])}

    async def _projects(self, caller: Caller, payload: Json) -> Json:
        """This machine's first."""
        given = self._table.checked(caller, "projects", payload).model_dump()
        answers = await self._reach.everywhere(caller, "projects", {})
        projects = [
            project | {"machine": self._directory.name_of(machine)}
            for machine, answer in answers.items()
            for project in answer["projects"]
        ][given["offset"] :]
        page = projects[: given["limit"]]
        return {"projects": page, "more": len(page) < len(projects)}

    async def _worktrees(self, caller: Caller, payload: Json) -> Json:
        """This machine's first. Those of a machine that is offline are left out."""
        given = self._table.checked(caller, "worktrees", payload).model_dump()
        answers = await self._reach.everywhere(caller, "worktrees", {"removed": given["removed"]})
        rows = [row for answer in answers.values() for row in answer["worktrees"]][given["offset"] :]
        page, spares = rows[: given["limit"]], sum(answer["spares"] for answer in answers.values())
        return {"worktrees": page, "more": len(page) < len(rows), "spares": spares}

    async def _search(self, caller: Caller, payload: Json) -> Json:
        """Ranks don't compare between machines, so each gives its best in turn, with titles first."""
        limit = self._table.checked(caller, "search", payload).model_dump()["limit"]
        answers = await self._reach.everywhere(caller, "search", payload)
        ranked = [
            (rank, hit | {"machine": self._directory.name_of(machine)})
            for machine, answer in answers.items()
            for rank, hit in enumerate(answer["hits"])
        ]
        hits = {hit["chat"]: hit for _, hit in sorted(ranked, key=lambda each: each[0])}
        missed = [peer.name for peer in self._directory.machines() if peer.id not in answers]
        return {"hits": list(hits.values())[:limit], "unsearched": missed}

    async def _routines(self, caller: Caller, payload: Json) -> Json:
        if caller.is_model:
            return await self._table.call(caller, "routines", payload)
        answers = await self._reach.everywhere(caller, "routines", payload)
        routines = self._once("routine", {machine: answer["routines"] for machine, answer in answers.items()})
        missed = [peer.name for peer in self._directory.machines() if peer.id not in answers]
        return {"routines": routines, "unlisted": missed}

    async def _login_cards(self, caller: Caller, payload: Json) -> Json:
        answers = await self._reach.everywhere(caller, "login_cards", payload)
        return {"cards": [card for answer in answers.values() for card in answer["cards"]]}

    async def _finish_sign_in(self, caller: Caller, payload: Json) -> Json:
        """A browser comes back to the window's machine, whichever one the sign-in is for."""
        for machine in (self._machine.id, *self._directory.online()):
            try:
                return await self._reach.call(caller, "finish_sign_in", payload | {"machine": machine})
            except Refusal as refusal:
                if refusal.code not in ("unknown_sign_in", UNREACHABLE):
                    raise
        return await self._table.call(caller, "finish_sign_in", payload)

    def _once(self, field: str, lists: dict[str, list[Json]]) -> list[Json]:
        """An agent that moves is on two machines for a while, and so are its chats."""
        kept: dict[str, Json] = {}
        for machine, rows in lists.items():
            for row in rows:
                if row[field] not in kept or self._directory.owners(row["agent"] or "") == machine:
                    kept[row[field]] = row
        return list(kept.values())

    def _last(self, machine: str, kind: Kind, rows: list[Json] | None = None) -> list[Json]:
        rows = self._directory.of(machine, kind) if rows is None else rows
        return [self._directory.shown(kind, Listed(machine, row), offline=True) for row in rows]

    def _last_agents(self, machine: str, payload: Json) -> Json:
        archived = bool(payload.get("archived"))
        return {"agents": [row for row in self._last(machine, "agents") if row["archived"] == archived]}

    def _last_fleet(self, machine: str, payload: Json) -> Json:
        rows = [
            *self._directory.of(machine, "chats"),
            *map(conversation_of, self._directory.of(machine, "agents")),
        ]
        rows = [row for row in rows if row["archived"] == bool(payload.get("archived"))]
        if payload.get("project"):
            ids = {each["project"] for each in self._last_projects(machine, payload)["projects"]}
            rows = [row for row in rows if row["project"] in ids]
        rows.sort(key=lambda row: row["updated"], reverse=True)
        rows = rows[int(payload.get("offset", 0)) :]
        page = rows[: int(payload.get("limit", 200))]
        return {"chats": self._last(machine, "chats", page), "more": len(page) < len(rows)}

    def _last_projects(self, machine: str, payload: Json) -> Json:
        """What its files ask to run can't be known."""
        named, projects = (payload.get("project") or "").casefold(), []
        for row in self._last(machine, "projects"):
            if named in ("", row["project"], row["name"].casefold(), row["folder"].casefold()):
                del row["chats"]
                unread = {"trust": "none", "fingerprint": None, "error": f"{row['machine']} is offline."}
                folder = PurePosixPath(row["folder"], ".lookout")
                worktree: Json = {"available": False, "setup": None, "teardown": None, "suggestedSetup": None}
                worktree |= {"file": str(folder / "worktree.json"), "path": [], "env": {}, "requires": []}
                hooks = {"file": str(folder / "hooks.json"), "before": [], "after": []}
                projects.append(row | {"worktree": unread | worktree, "hooks": unread | hooks})
        return {"projects": projects, "more": False}

    def _last_check(self, machine: str, payload: Json) -> Json | None:
        if not (found := self._directory.find_chat(payload["chat"])) or found.machine != machine:
            return None
        detail = ChatDetail(
            **self._directory.shown("chats", found, offline=True),
            **dict.fromkeys(("effort", "variant", "on_quota", "fallbacks")),
            folder="",
            mode="auto",
            multitask=True,
            todos=[],
            usage=Usage(),
            read_to=0,
            queued=[],
            draft="",
        )
        return detail.model_dump(mode="json") | {"transcript": [], "earlier": False}
