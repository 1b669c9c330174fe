"""How sync stands, syncing now, and the user's choice when two machines changed the same thing."""

from pydantic import Field

from lookout.operations.caller import ONLY_YOU, Caller
from lookout.operations.definition import Commit, Input, operation
from lookout.plane.link import Link
from lookout.sync.items import Clash, Items
from lookout.sync.kind import Page, Side
from lookout.sync.rounds import Rounds
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Shape, Time


class SyncConflict(Shape):
    conflict: str = Field(description="Changes whenever either version does.")
    page: Page
    title: str
    mine: str | None = Field(description="This machine's version, in words. Null if it was deleted.")
    theirs: str | None
    other: str = Field(description="The name of the machine that `theirs` came from.")


class NotSynced(Shape):
    page: Page
    title: str
    why: str


class AskingMachine(Shape):
    name: str
    online: bool
    conflicts: list[str]


class SyncStatus(Shape):
    machine: str
    joined: bool = Field(description="A machine that stands alone has nothing to sync with.")
    connected: bool
    synced_at: Time | None
    conflicts: list[SyncConflict]
    failures: list[NotSynced]
    elsewhere: list[AskingMachine] = Field(
        description="Other machines with conflicts. Name one as `machine`."
    )


class ResolveConflict(Input):
    conflict: str = Field(max_length=100)
    keep: Side


class SyncOperations:
    def __init__(self, link: Link, redactor: Redactor, items: Items, rounds: Rounds) -> None:
        self._link = link
        self._redactor = redactor
        self._items = items
        self._rounds = rounds

    @operation(ONLY_YOU, reads=True)
    def sync_status(self, caller: Caller, given: Input) -> SyncStatus:
        """When this machine last synced with the rest, and what waits for your choice."""
        link, me, asking = self._link, self._link.membership.machine, self._rounds.asking()
        return SyncStatus(
            machine=me.name,
            joined=link.joined,
            connected=link.connected,
            synced_at=self._rounds.last,
            conflicts=[self._shown(clash) for clash in self._clashes()],
            failures=[
                NotSynced(page=kind.page, title=title, why=self._redactor.text(why))
                for kind, outcome in self._rounds.outcomes.items()
                for title, why in outcome.failures.items()
            ],
            elsewhere=[
                AskingMachine(name=each.name, online=link.online(each.id), conflicts=asking[each.id])
                for each in link.members()
                if each.id != me.id and asking.get(each.id)
            ],
        )

    @operation(ONLY_YOU, receipt=False)
    async def sync_now(self, caller: Caller, given: Input) -> Commit[SyncStatus]:
        """Sync memory, rules, connectors, sign-ins, skill switches and the plugin list with your other machines."""
        if self._link.joined:
            await self._rounds.now()
        return lambda: self.sync_status(caller, given)

    @operation(ONLY_YOU)
    async def resolve_sync_conflict(self, caller: Caller, given: ResolveConflict) -> Commit[SyncStatus]:
        """Choose which version every machine keeps. It is refused if either has changed since you saw them."""
        clash = next((each for each in self._clashes() if each.id == given.conflict), None)
        again = "Look again, in Settings or with `lookout sync`."
        if not clash:
            raise Refusal("unknown_conflict", "That conflict has been settled, or has changed.", again)
        moved = await self._items.level(clash.kind, clash.name, (clash.id, given.keep))
        await self._rounds.now()
        if moved:
            raise Refusal(
                "conflict_changed", "It has changed since you saw it, so both are still kept.", again
            )
        return lambda: self.sync_status(caller, given)

    def _clashes(self) -> list[Clash]:
        return [clash for outcome in self._rounds.outcomes.values() for clash in outcome.clashes]

    def _shown(self, clash: Clash) -> SyncConflict:
        kind = clash.kind
        mine, theirs = (
            each and self._redactor.text(kind.show(each)) for each in (clash.mine, clash.theirs.value)
        )
        names = (each.name for each in self._link.members() if each.id == clash.theirs.by)
        return SyncConflict(
            conflict=clash.id,
            page=kind.page,
            title=kind.title(clash.name),
            mine=mine,
            theirs=theirs,
            other=next(names, "a machine that has left"),
        )
