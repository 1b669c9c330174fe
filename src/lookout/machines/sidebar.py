"""One sidebar for every machine: this one's own watch, with the directory's rows beside its rows."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from lookout.agents.sidebar import SidebarMachine
from lookout.machines.cards import OwnCard
from lookout.machines.directory import CHANGE, Directory, Key, Kind, News
from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.system.shapes import Json

IDS: dict[Kind, str] = {"agents": "agent", "chats": "chat", "projects": "project"}


class MergedSidebar:
    def __init__(self, router: Router, directory: Directory, card: OwnCard) -> None:
        self._router = router
        self._directory = directory
        self._card = card

    async def watch(self, caller: Caller, payload: Json) -> AsyncGenerator[Json, None]:
        """The directory announces itself as a change on this machine, so the one watch wakes for both."""
        own: dict[str, Json] = {}
        machines: list[Json] = []
        with self._directory.following() as news:
            async with aclosing(self._router.table.watch(caller, "watch_sidebar", payload)) as updates:
                async for update in updates:
                    if update["reset"]:
                        own.clear()
                        news.rows = {(kind, id) for kind in IDS for id, _ in self._directory.all(kind)}
                    cards = update["reset"] or update["agents"] or update["removed"]
                    cards = (
                        cards
                        or ("about", "card") in news.rows
                        or "machines" in {*update["changed"], *news.kinds}
                    )
                    self._merge(update, own, news)
                    if cards and ((now := self._machines()) != machines or update["reset"]):
                        update["machines"] = machines = now
                    if any(update.values()):
                        yield update

    def _merge(self, update: Json, own: dict[str, Json], news: News) -> None:
        """An agent that is on two machines is listed once: `own` holds this machine's rows, to fall back on."""
        changed: set[Key] = {key for key in news.rows if key[0] in IDS}
        fresh = {row["agent"]: row for row in update["agents"]}
        own |= fresh
        left = [id for id in update["removed"] if own.pop(id, None)]
        changed |= {("agents", id) for id in (*fresh, *left)}
        update["agents"], update["removed"] = [], [id for id in update["removed"] if id not in left]
        for kind, id in changed:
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
