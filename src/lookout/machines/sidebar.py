"""One sidebar for every machine: this one's own watch, with the directory's rows beside its rows."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from lookout.agents.sidebar import SCREENFUL, SidebarMachine, SidebarUpdate
from lookout.machines.cards import OwnCard
from lookout.machines.directory import CHANGE, Directory, Key, Kind, News
from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.system.shapes import Json

IDS: dict[Kind, str] = {"agents": "agent", "chats": "chat", "projects": "project"}
_PAGE = 500
"""Of other machines' rows, which are ready to send."""


class MergedSidebar:
    def __init__(self, router: Router, directory: Directory, card: OwnCard) -> None:
        self._router = router
        self._directory = directory
        self._card = card

    async def watch(self, caller: Caller, payload: Json) -> AsyncGenerator[Json, None]:
        """The directory announces itself as a change on this machine, so the one watch wakes for both."""
        own: dict[str, Json] = {}
        machines: list[Json] = []
        later: list[Key] = []
        with self._directory.following() as news:
            async with aclosing(self._router.table.watch(caller, "watch_sidebar", payload)) as updates:
                opening = False
                async for update in updates:
                    if update["reset"]:
                        own.clear()
                        news.rows, later = self._first_and_later()
                    cards = update["reset"] or update["agents"] or update["removed"]
                    cards = (
                        cards
                        or ("about", "card") in news.rows
                        or "machines" in {*update["changed"], *news.kinds}
                    )
                    self._merge(update, own, news)
                    if cards and ((now := self._machines()) != machines or update["reset"]):
                        update["machines"] = machines = now
                    was_opening, opening = opening, update["more"]
                    if was_opening or any(update.values()):
                        yield update | {"more": opening or bool(later)}
                    while later and not opening:
                        await asyncio.sleep(0)
                        page, rows = SidebarUpdate().model_dump(mode="json"), News()
                        rows.rows, later = set(later[:_PAGE]), later[_PAGE:]
                        self._merge(page, own, rows)
                        yield page | {"more": bool(later)}

    def _first_and_later(self) -> tuple[set[Key], list[Key]]:
        """The other machines' rows: those that may be on the first screen, and the rest."""
        rows = {kind: [found.row for _, found in self._directory.all(kind)] for kind in IDS}
        rows["agents"].sort(
            key=lambda row: (row["archived"], not row["pinned"], bool(row["section"]), row["position"])
        )
        rows["chats"].sort(key=lambda row: row["updated"], reverse=True)
        first: set[Key] = set()
        later: list[Key] = []
        for kind, id in IDS.items():
            most = len(rows[kind]) if kind == "projects" else SCREENFUL
            first |= {(kind, row[id]) for row in rows[kind][:most]}
            later += [(kind, row[id]) for row in rows[kind][most:]]
        return first, later

    def _merge(self, update: Json, own: dict[str, Json], news: News) -> None:
        """An agent that is on two machines is listed once: `own` holds this machine's rows, to fall back on."""
        fresh = {row["agent"]: row for row in update["agents"]}
        own |= fresh
        left = [id for id in update["removed"] if own.pop(id, None)]
        changed: list[Key] = [("agents", id) for id in (*fresh, *left)]
        changed += (key for key in news.rows if key[0] in IDS)
        update["agents"], update["removed"] = [], [id for id in update["removed"] if id not in left]
        for kind, id in dict.fromkeys(changed):
            mine = own.get(id) if kind == "agents" else None
            if mine and not self._directory.runs_elsewhere(id, mine["archived"]):
                update[kind].append(mine)
            elif found := self._directory.find(kind, id):
                update[kind].append(self._directory.shown(kind, found))
            else:
                update["removed"].append(id)
        update["changed"] = sorted({*update["changed"], *news.kinds} - {CHANGE})
        news.rows, news.kinds = set(), set()

    def _machines(self) -> list[Json]:
        here = self._router.machine
        cards = [(here.id, here.name, True, self._card.read())]
        cards += [(peer.id, peer.name, peer.online, peer.card) for peer in self._directory.machines()]
        return [
            SidebarMachine(
                machine=id,
                name=name,
                here=id == here.id,
                online=online,
                agents=card.agents,
                takes_agents=card.takes_agents,
            ).model_dump(mode="json")
            for id, name, online, card in cards
        ]
