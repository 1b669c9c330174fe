"""Makes this machine's chats obey what was set on another: Pause all, and an agent's own pause and limits."""

from lookout.chats.cause import Sender
from lookout.operations.caller import USER
from lookout.plane.link import Link
from lookout.post.bulletins import Bulletins
from lookout.post.terms import TERMS, Terms
from lookout.store.database import Database
from lookout.system.shapes import Json
from lookout.system.tasks import Tasks
from lookout.teams.controls import Controls
from lookout.teams.pausing import Pausing
from lookout.teams.volume import Volume
from lookout.usage.holding import Holding
from lookout.usage.waiting import Waiting

_PAUSE, _ALL = "pause", "all"


class Obeying:
    def __init__(
        self,
        db: Database,
        tasks: Tasks,
        link: Link,
        bulletins: Bulletins,
        terms: Terms,
        controls: Controls,
        pausing: Pausing,
        volume: Volume,
        holding: Holding,
        waiting: Waiting,
    ) -> None:
        self._db = db
        self._tasks = tasks
        self._link = link
        self._bulletins = bulletins
        self._terms = terms
        self._controls = controls
        self._pausing = pausing
        self._volume = volume
        self._holding = holding
        self._waiting = waiting
        controls.on_all_paused.append(self._tell)
        link.on_joined.append(lambda _: self._bring_own_pause())
        link.on_connected.append(self._tell_if_untold)
        bulletins.on(_PAUSE, self._pause_heard)
        bulletins.on(TERMS, self._terms_heard)

    def _tell(self, why: str | None) -> None:
        if self._link.joined:
            self._bulletins.post(_PAUSE, _ALL, {"why": why})

    def _bring_own_pause(self) -> None:
        """Joining never lifts a pause."""
        if why := self._controls.why_all_paused():
            self._bulletins.post(_PAUSE, _ALL, {"why": why})

    async def _tell_if_untold(self) -> None:
        if self._bulletins.latest(_PAUSE, _ALL) is None:
            self._bring_own_pause()

    def _pause_heard(self, subject: str, before: Json | None) -> None:
        latest = self._bulletins.latest(_PAUSE, _ALL)
        if latest is None or latest["why"] == self._controls.why_all_paused():
            return
        self._controls.adopt(latest["why"])
        if not latest["why"]:
            self._volume.forgive()
        self._switch(paused=bool(latest["why"]))

    def _terms_heard(self, agent: str, before: Json | None) -> None:
        terms = self._terms.of(agent)
        if terms:
            self._bulletins.give_way(TERMS, agent)
        if (paused := bool(terms and terms.paused)) != bool(before and before["paused"]):
            self._switch(paused=paused)
        if before and before["allowance"] != (terms and terms.allowance.model_dump(mode="json")):
            self._holding.release(agent)
            self._waiting.review_all()

    def _switch(self, *, paused: bool) -> None:
        if paused:
            self._db.after_commit(lambda: self._tasks.spawn(self._pausing.enforce(Sender.of(USER))))
        else:
            self._pausing.release()
