"""One count of what an agent spends, whichever machines run its chats.

Each machine keeps its own part by the quarter hour, which adds up to a day in any time zone, and adds the others'.
"""

from collections import Counter
from zoneinfo import ZoneInfo

from lookout.agents.roster import Roster
from lookout.plane.link import Link
from lookout.post.bulletins import Bulletins
from lookout.post.terms import SPENT, TERMS, Terms
from lookout.store.events import Events
from lookout.store.zone import day_of
from lookout.system.clock import Clock
from lookout.system.shapes import Json
from lookout.usage.holding import HOUR, Holding
from lookout.usage.ledger import Ledger, SpentElsewhere

_QUARTER = 900
_LONGEST_DAY = 26 * HOUR


class SharedSpending(SpentElsewhere):
    def __init__(
        self,
        events: Events,
        clock: Clock,
        link: Link,
        bulletins: Bulletins,
        terms: Terms,
        roster: Roster,
        ledger: Ledger,
        holding: Holding,
    ) -> None:
        self._events = events
        self._clock = clock
        self._link = link
        self._bulletins = bulletins
        self._terms = terms
        self._roster = roster
        self._ledger = ledger
        self._holding = holding
        self._me = link.membership.machine.id
        ledger.elsewhere = self
        ledger.on_entered.append(self._entered)
        holding.on_started.append(self._started)
        bulletins.on(SPENT, self._heard)
        link.on_connected.append(self._tidy)

    def today(self, agent: str, here: Json) -> Json:
        if not (parts := self._bulletins.each(SPENT, agent)):
            return here
        zone, total = self._ledger.zone_of(agent), Counter(here)
        if self.zone(agent) and self._me in parts:  # The ledger's day is this machine's, not the agent's.
            total.clear()
        else:
            parts.pop(self._me, None)
        for part in parts.values():
            for quarter, counts in part["quarters"].items():
                if day_of(int(quarter), zone) == day_of(self._clock.now(), zone):
                    total.update(counts)
        return {name: total[name] for name in here}

    def starts(self, agent: str) -> list[float]:
        parts = self._bulletins.each(SPENT, agent)
        return [at for machine, part in parts.items() if machine != self._me for at in part["starts"]]

    def zone(self, agent: str) -> ZoneInfo | None:
        return self._terms.zone_of(agent)

    def _entered(self, agent: str, counts: Json) -> None:
        if self._link.joined:
            self._add(agent, counts, [])

    def _started(self, agent: str, at: float) -> None:
        if self._link.joined:
            self._add(agent, {}, [at])

    def _add(self, agent: str, counts: Json, starts: list[float]) -> None:
        now = self._clock.now()
        if not (part := self._bulletins.own(SPENT, agent)):
            # The ledger has all of today, with what was spent before this machine joined.
            part, counts = {"quarters": {}, "starts": []}, self._ledger.counts_today(agent)
        quarters = {at: each for at, each in part["quarters"].items() if int(at) > now - _LONGEST_DAY}
        quarter = str(int(now // _QUARTER * _QUARTER))
        quarters[quarter] = dict(Counter(quarters.get(quarter, {})) + Counter(counts))
        value = {"quarters": quarters, "starts": [at for at in part["starts"] if at > now - HOUR] + starts}
        unbounded = self._roster.find(agent) and not self._bulletins.latest(TERMS, agent)
        self._bulletins.post(SPENT, agent, value, private=bool(unbounded))

    def _heard(self, agent: str, before: Json | None) -> None:
        if self._roster.find(agent):
            self._events.changed("limits", agent)
            if problem := self._holding.day_reached(agent):
                self._holding.announce(agent, problem)

    async def _tidy(self) -> None:
        oldest = self._clock.now() - _LONGEST_DAY
        for agent in self._bulletins.subjects(SPENT):
            if (part := self._bulletins.own(SPENT, agent)) and all(
                int(at) < oldest for at in part["quarters"]
            ):
                self._bulletins.withdraw(SPENT, agent)
        for each in self._roster.all():
            if (
                not self._bulletins.own(SPENT, each.agent)
                and self._ledger.counts_today(each.agent)["requests"]
            ):
                self._add(each.agent, {}, [])
