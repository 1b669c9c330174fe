"""What the user has set for an agent, told to the machines that run chats for it."""

from zoneinfo import ZoneInfo

from lookout.agents.roster import Agent, Roster
from lookout.machines.directory import Directory
from lookout.post.bulletins import Bulletins
from lookout.sandbox.sandboxes import Sandboxes
from lookout.store.settings import Settings
from lookout.store.zone import user_zone
from lookout.system.shapes import Shape
from lookout.teams.controls import Controls
from lookout.usage.allowances import Allowance, Allowances

TERMS, SPENT = "terms", "spent"


class AgentTerms(Shape):
    name: str
    chat: str
    model: str | None
    archived: bool
    zone: str
    paused: bool
    allowance: Allowance
    sandbox: bool | None
    """Whether its sandbox has the network; None when it has no sandbox."""


class Terms:
    def __init__(
        self,
        settings: Settings,
        here: str,
        bulletins: Bulletins,
        directory: Directory,
        roster: Roster,
        controls: Controls,
        allowances: Allowances,
        sandboxes: Sandboxes,
    ) -> None:
        self._settings = settings
        self._here = here
        self._bulletins = bulletins
        self._directory = directory
        self._roster = roster
        self._controls = controls
        self._allowances = allowances
        self._sandboxes = sandboxes
        controls.paused_elsewhere = lambda id: bool((terms := self.of(id)) and terms.paused)
        allowances.elsewhere = lambda id: terms.allowance if (terms := self.of(id)) else None
        sandboxes.elsewhere = lambda id: terms.sandbox if (terms := self.of(id)) else None
        bulletins.kept_when_alone.add(TERMS)  # Or its chats here would lose their limits and their sandbox.
        bulletins.follow(self._refresh, "agent", "limits", "sandbox")

    def of(self, agent: str) -> AgentTerms | None:
        """Only for an agent of another machine."""
        found = self._bulletins.latest(TERMS, agent)
        return AgentTerms(**found) if found and not self._roster.find(agent) else None

    def machine_of(self, agent: str) -> str | None:
        """The other machine that last spoke for an agent, which may be before the directory lists it."""
        return next(filter(self._directory.has, self._bulletins.each(TERMS, agent)), None)

    def zone_of(self, agent: str) -> ZoneInfo | None:
        return ZoneInfo(terms.zone) if (terms := self.of(agent)) else None

    def agent(self, id: str) -> Agent | None:
        return Agent(agent=id, **dict(terms)) if (terms := self.of(id)) else None

    def publish(self, agent: Agent, *, always: bool = False) -> None:
        """Most agents have nothing set and no chat elsewhere, and so have no bulletin."""
        id, terms = agent.agent, self._read(agent)
        if self._directory.owners(id) not in (None, self._here):
            return  # A copy that a move has left behind.
        bounded = terms.paused or terms.sandbox is not None or terms.allowance != Allowance(agent=id)
        value, known = terms.model_dump(mode="json"), self._bulletins.latest(TERMS, id)
        if (always or known or bounded) and not value == known == self._bulletins.own(TERMS, id):
            self._bulletins.post(TERMS, id, value)
            self._bulletins.share(SPENT, id)

    def keep(self, agent: Agent) -> None:
        """It is leaving. Its new machine speaks for it, and may have already."""
        self._bulletins.assume(TERMS, agent.agent, self._read(agent).model_dump(mode="json"))
        self._bulletins.share(SPENT, agent.agent)

    def _read(self, agent: Agent) -> AgentTerms:
        return AgentTerms(
            **dict(agent),
            zone=user_zone(self._settings).key,
            paused=self._controls.is_paused_alone(agent.agent),
            allowance=self._allowances.of(agent.agent),
            sandbox=self._sandboxes.network_of_owner(agent.agent),
        )

    async def _refresh(self, changed: str | None) -> None:
        ids = (
            [changed]
            if changed
            else {*self._bulletins.subjects(TERMS), *(each.agent for each in self._roster.all())}
        )
        for id in ids:
            if agent := self._roster.find(id):
                self.publish(agent)
            elif self._directory.owners(id) not in (None, self._here) or self._directory.owner_of_agent(id):
                self._bulletins.give_way(TERMS, id)
            else:
                self._bulletins.withdraw(TERMS, id)
