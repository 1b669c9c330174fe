"""Where a routine runs, and what can keep it from running there."""

from collections.abc import Callable

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Problem
from lookout.routines.book import Book
from lookout.routines.records import LANE, Routine
from lookout.system.ids import new_id
from lookout.usage.holding import DAY_LIMIT

AGENT_PAUSED = "the agent was paused"
_FOLLOWED = ("model", "effort", "mode")


class Venues:
    def __init__(
        self,
        chats: Chats,
        roster: Roster,
        book: Book,
        is_paused: Callable[[str], bool],
        limit_reached: Callable[[str], Problem | None],
    ) -> None:
        self._chats = chats
        self._roster = roster
        self._book = book
        self._is_paused = is_paused
        self._limit_reached = limit_reached
        self.stands_still: Callable[[str | None], bool] = lambda agent: False
        """While an agent does, its events wait unchecked. `Firing.go_on` ends that."""

    def home(self, routine: Routine) -> Chat:
        """Its owner's chat. Looked up each time, since Start over gives an agent a new one."""
        return self._chats.get(routine.chat or self._roster.get(routine.agent or "").chat)

    def own_chat(self, routine: Routine) -> Chat | None:
        found = self._chats.where("lane = ? AND agent = ?", LANE + routine.routine, routine.agent)
        return found[0] if found else None

    def routine_of(self, chat: Chat) -> Routine | None:
        """The routine whose own chat this is."""
        is_own = chat.agent and chat.lane and chat.lane.startswith(LANE)
        return self._book.find((chat.lane or "").removeprefix(LANE)) if is_own else None

    def chat_for(self, routine: Routine) -> Chat:
        """The chat that it runs in. One of its own is made if it is gone, and takes on each change to the model
        or the mode of the agent's chat; until then, what the user picked there stands."""
        home = self.home(routine)
        if routine.runs_in == "chat":
            return home
        agent = self._roster.get(home.agent or "")
        now = {name: getattr(home, name) for name in _FOLLOWED}
        own = self.own_chat(routine) or self._chats.add(
            Chat(
                chat=new_id(),
                agent=agent.agent,
                lane=LANE + routine.routine,
                folder=str(self._roster.home_of(agent)),
                title=routine.name,
                started_by=routine.sender,
                **now,
            )
        )
        changes = {name: value for name, value in now.items() if routine.follows.get(name, value) != value}
        changes |= {"effort": home.effort} if "model" in changes else {}
        if now != routine.follows:
            self._book.change(routine, follows=now)
        if changes or own.archived or own.title != routine.name:
            self._chats.change(own.chat, **changes, archived=False, title=routine.name)
        return self._chats.get(own.chat)

    def deleted(self, chat: Chat) -> None:
        """A routine's own chat is listed under its agent."""
        if routine := self.routine_of(chat):
            self._book.changed(routine)
            self._chats.changed(self._roster.get(routine.agent or "").chat)

    def switched_off(self, routine: Routine) -> str | None:
        """Why its owner takes no work at all, if so."""
        if routine.agent is None:
            return "its chat was archived" if self.home(routine).archived else None
        if self._roster.get(routine.agent).archived:
            return "the agent was archived"
        return AGENT_PAUSED if self._is_paused(routine.agent) else None

    def obstacle(self, routine: Routine) -> str | None:
        """Why a fire would be skipped now, whatever the routine itself is doing."""
        if reason := self.switched_off(routine):
            return reason
        limit = self._limit_reached(routine.agent) if routine.agent else None
        return limit.message.removesuffix(".") if limit else None

    def day_spent(self, routine: Routine) -> str | None:
        limit = self._limit_reached(routine.agent) if routine.agent else None
        return limit.message.removesuffix(".") if limit and limit.code == DAY_LIMIT else None

    def wait_of(self, chat: str | None) -> str:
        """What a chat is doing, as the reason that a run in it has not ended or begun."""
        turn = self._chats.turn(chat) if chat else None
        if turn is None or turn.ended is not None:
            return "its chat was held"
        if turn.state == "parked":
            return "its chat was waiting for its plan"
        if turn.state == "question":
            return "its chat was waiting for the user's answer"
        if turn.problem and turn.problem.code in ("offline", "network"):
            return "its chat was waiting for the network"
        return "its chat was busy in a turn"
