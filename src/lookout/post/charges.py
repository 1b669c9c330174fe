"""An agent's record of its chats on other machines: which there are, and which still owe it news.

The chat's own machine has the last word. It writes whenever news becomes owed, and again when the agent has moved.
"""

import shlex

from lookout.agents.roster import Agent, Roster
from lookout.chats.directory import Chats
from lookout.chats.entries import NoticeEntry
from lookout.chats.notices import some
from lookout.chats.records import Chat
from lookout.machines.directory import Directory
from lookout.plane.post import Post
from lookout.post.letters import Address, Letter, Letters
from lookout.post.terms import Terms
from lookout.store.database import Database
from lookout.system.shapes import Json, Shape
from lookout.teams.courier import Courier
from lookout.teams.mail import Mail
from lookout.teams.news import Awaited, News

DISMISSED = "agent deleted"


class Charge(Shape):
    agent: str
    chat: str
    machine: str
    title: str
    lane: str | None
    waiter: str
    since: int
    owed: bool
    left_behind: bool = False


class Charges:
    def __init__(
        self,
        db: Database,
        post: Post,
        letters: Letters,
        directory: Directory,
        terms: Terms,
        chats: Chats,
        roster: Roster,
        courier: Courier,
        mail: Mail,
        news: News,
    ) -> None:
        self._db = db
        self._post = post
        self._letters = letters
        self._directory = directory
        self._terms = terms
        self._chats = chats
        self._roster = roster
        self._courier = courier
        self._mail = mail
        self._news = news
        self._machines: set[str] | None = None
        news.on_owed.append(self._report)
        news.owed_elsewhere = self._owed_to
        chats.on_delete.append(self.released)
        letters.on("charge", self._heard)
        letters.on("released", self._release_heard)
        post.on("follow", lambda machine, body: self._report_all(machine, body["agent"]))
        directory.on_changed.append(self._follow_members)

    def where(self, condition: str, *values: object) -> list[Charge]:
        if self._directory.alone:
            return []
        return [Charge(**row) for row in self._db.all(f"SELECT * FROM far_chats WHERE {condition}", *values)]

    def change(self, chat: str, **changes: object) -> None:
        self._db.update("far_chats", {"chat": chat}, changes)
        for charge in self.where("chat = ?", chat):
            self._chats.changed(charge.waiter)

    def describe(self, agent: Agent) -> Json:
        return {"not_moved": [each.chat for each in self.where("agent = ? AND left_behind", agent.agent)]}

    def released(self, chat: Chat) -> None:
        """A chat of this machine was deleted, or handed to another agent."""
        if self._is_for_a_far_agent(chat):
            self._letters.send(Address(agent=chat.payer), "released", {"chat": chat.chat})

    def dismiss(self, agent: Agent) -> None:
        """It is being deleted, so the machines that work for it must stop."""
        self._post.broadcast(DISMISSED, {"agent": agent.agent})

    def left(self, agent: str) -> None:
        """An agent is moving away. The chats that stay keep to its terms."""
        self._terms.keep(self._roster.get(agent))
        if (machine := self._directory.owners(agent)) and self._directory.has(machine):
            self._report_all(machine, agent)

    def arrived(self, id: str) -> None:
        """An agent has moved here. Every machine is asked which chats it has for it."""
        agent = self._roster.get(id)
        self._db.run("DELETE FROM far_chats WHERE agent = ? AND machine = ?", id, self._letters.here)
        self._terms.publish(agent, always=True)
        self._post.broadcast("follow", {"agent": id})
        behind = [each for each in self.where("agent = ?", id) if not self._directory.is_online(each.machine)]
        for machine in dict.fromkeys(each.machine for each in behind):
            self._tell_left_behind(
                agent.chat, agent.name, [each for each in behind if each.machine == machine]
            )
        self._letters.try_parked()

    def _tell_left_behind(self, chat: str, agent: str, charges: list[Charge]) -> None:
        machine, ids = self._directory.name_of(charges[0].machine), [each.chat for each in charges]
        for id in ids:
            self.change(id, left_behind=True)
        text = (
            f"{machine} was off when you moved, so your chats there have not moved yet: "
            f"{some([f'{each.title!r} ({each.chat})' for each in charges])}. They follow you when it is back. "
            f"The user can also hand them over again then: {handoff_command(ids, agent, machine)}"
        )
        title = f"{len(ids)} chat{'s' * (len(ids) > 1)} on {machine} not moved yet"
        self._courier.tell(self._chats.get(chat), NoticeEntry(topic="not_moved", title=title, text=text))

    def _is_for_a_far_agent(self, chat: Chat) -> bool:
        if self._directory.alone or not chat.payer or chat.agent or chat.parent:
            return False
        return self._letters.machine_for(Address(agent=chat.payer)) != self._letters.here

    def _report(self, chat: Chat, awaited: Awaited) -> None:
        if self._is_for_a_far_agent(chat):
            self._letters.send(Address(agent=chat.payer), "charge", self._charge(chat, awaited))

    def _report_all(self, machine: str, agent: str) -> None:
        """Straight to the machine that asked: this one may not have heard of the move in any other way yet."""
        for chat in self._chats.where("payer = ? AND agent IS NULL AND parent IS NULL", agent):
            if awaited := self._news.find(chat.chat):
                self._letters.send(Address(agent=agent), "charge", self._charge(chat, awaited), by=machine)

    def _charge(self, chat: Chat, awaited: Awaited) -> Json:
        about = {"agent": chat.payer, "machine": self._letters.here, "lane": chat.lane}
        about["title"] = self._mail.party(chat).name
        return Charge(**dict(awaited) | about).model_dump(mode="json")

    def _heard(self, letter: Letter) -> None:
        charge = Charge(**letter.body)
        if charge.machine != self._letters.here:
            self._db.insert("far_chats", dict(charge), replace=True)
            self._chats.changed(charge.waiter)

    def _release_heard(self, letter: Letter) -> None:
        for charge in self.where("agent = ? AND chat = ?", letter.to.agent, letter.body["chat"]):
            self._forget(charge)

    def _forget(self, charge: Charge) -> None:
        self._db.run("DELETE FROM far_chats WHERE agent = ? AND chat = ?", charge.agent, charge.chat)
        self._chats.changed(charge.waiter)

    def _owed_to(self, waiter: str, since: int) -> list[Awaited]:
        found = self.where("waiter = ? AND owed AND since >= ?", waiter, since)
        return [Awaited(chat=each.chat, waiter=waiter, how="chat", since=each.since) for each in found]

    def _follow_members(self) -> None:
        """Nobody waits for ever on a chat whose machine was removed."""
        if self._machines == (machines := {each.id for each in self._directory.machines()}):
            return
        self._machines = machines
        with self._db.transaction():
            for charge in (Charge(**row) for row in self._db.all("SELECT * FROM far_chats")):
                if charge.machine not in machines:
                    self._forget(charge)
                    self._tell_lost(charge)

    def _tell_lost(self, charge: Charge) -> None:
        if charge.owed and (agent := self._roster.find(charge.agent)):
            text = f"The machine of the chat {charge.title!r} ({charge.chat}) was removed before it finished."
            notice = NoticeEntry(
                topic="news", title=f"{charge.title} is gone", text=text, data={"state": "deleted"}
            )
            self._courier.tell(self._chats.find(charge.waiter) or self._chats.get(agent.chat), notice, "turn")


def handoff_command(chats: list[str], agent: str, machine: str) -> str:
    return shlex.join(["lookout", "handoff", *chats, "--to", agent, "--on", machine])
