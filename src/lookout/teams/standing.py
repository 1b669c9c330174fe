"""What a chat's row says of its part in a team: who directs it, what it waits on, what holds it."""

from lookout.agents.roster import Roster
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.records import Chat, Turn
from lookout.chats.teamwork import HeldWith, Holder, Teamwork, Work
from lookout.system.shapes import Json
from lookout.teams.controls import Controls
from lookout.teams.conversations import Conversations
from lookout.teams.mail import Mail
from lookout.teams.news import News
from lookout.teams.subagents import Subagents

_WORKING = ("queued", "running", "question", "parked")
_AT_WORK = f"state IN {_WORKING}"
_OF_A_ROUTINE = "lane NOT NULL AND parent IS NULL AND NOT archived"
"""Among an agent's chats. These stay under its row between runs."""
MOST_WORK_SHOWN = 20


def _urgency(chat: Chat) -> tuple[bool, bool, float]:
    return chat.state != "question", chat.state not in _WORKING, -chat.updated


class Standing:
    def __init__(
        self,
        chats: Chats,
        roster: Roster,
        controls: Controls,
        conversations: Conversations,
        mail: Mail,
        news: News,
        subagents: Subagents,
    ) -> None:
        self._chats = chats
        self._roster = roster
        self._controls = controls
        self._conversations = conversations
        self._mail = mail
        self._news = news
        self._subagents = subagents

    def describe(self, chat: Chat) -> Json:
        subagents = self._chats.where(f"parent = ? AND {_AT_WORK}", chat.chat)
        fields: Json = {"background": True} if subagents else {}
        if any(
            each.state == "question" for each in subagents
        ):  # A subagent is hidden, so it asks through here.
            fields["state"] = "question"
        return fields | {"team": self._teamwork(chat, subagents)}

    def stirred(self, chat: Chat, turn: Turn) -> None:
        """Work in any of an agent's chats shows under its row."""
        if chat.agent and (agent := self._roster.find(chat.agent)) and agent.chat != chat.chat:
            self._chats.changed(agent.chat)

    def _teamwork(self, chat: Chat, subagents: list[Chat]) -> Teamwork:
        team = Teamwork(held=self._held(chat))
        agent = self._roster.find_anywhere(owner) if (owner := chat.agent or chat.payer) else None
        work = subagents
        if agent:
            team.paused = self._controls.why_all_paused() or (
                f"{agent.name} is paused." if self._controls.is_paused_alone(agent.agent) else None
            )
        if agent and not chat.agent and not chat.parent:
            awaited = self._news.find(chat.chat)
            team.holder = Holder(agent=agent.agent, name=agent.name, handed=bool(awaited and awaited.handed))
        if chat.agent:
            asks = self._mail.where("from_chat = ? AND state = 'waiting'", chat.chat)
            team.waiting_for = list({ask.to_chat: ask.recipient for ask in asks}.values())
            team.waiting_on = sum(each.how == "chat" for each in self._news.owed_to(chat.chat))
            failed = self._mail.where(
                "to_chat = ? AND state = 'failed' AND to_turn = ? LIMIT 1", chat.chat, chat.turn
            )
            team.unanswered = (
                failed[0].sender if failed and chat.state not in ("running", "stopped") else None
            )
        if agent and agent.chat == chat.chat:
            shown = f"({_AT_WORK} OR ({_OF_A_ROUTINE}))"
            work = self._chats.where(f"agent = ? AND chat != ? AND {shown}", agent.agent, chat.chat)
            routines = (each.chat for each in work if not each.parent)
            team.waiting_on += sum(each.how == "chat" for id in routines for each in self._news.owed_to(id))
        work = sorted(work, key=_urgency)[:MOST_WORK_SHOWN]
        team.work = [Work(**dict(each), call=self._subagents.call_of(each)) for each in work]
        return team

    def _held(self, chat: Chat) -> list[HeldWith]:
        found = []
        for conversation in self._conversations.held():
            condition = "conversation = ?1 AND ?2 IN (from_chat, to_chat) ORDER BY rowid DESC LIMIT 1"
            for last in self._mail.where(condition, conversation.conversation, chat.chat):
                other: Sender = last.recipient if last.from_chat == chat.chat else last.sender
                found.append(
                    HeldWith(conversation=conversation.conversation, other=other, why=conversation.why or "")
                )
        return found
