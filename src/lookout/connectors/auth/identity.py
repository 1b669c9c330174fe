"""Who calls a tool, from the chat's own records. docs/connector-identity.md gives the format to server authors."""

from urllib.parse import urlsplit

from lookout.agents.roster import Roster
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.connectors.auth.signing_keys import SigningKeys
from lookout.connectors.connector import ToolCall
from lookout.connectors.seams import Stamp
from lookout.operations.router import Router
from lookout.system.shapes import Json

CALLER = "lookout/caller"
CAUSE = "lookout/cause"
CAUSE_TYPE = "lookout-cause+jwt"


class Identities:
    def __init__(self, router: Router, chats: Chats, roster: Roster, keys: SigningKeys) -> None:
        self._router = router
        self._chats = chats
        self._roster = roster
        self._keys = keys

    def plain(self, call: ToolCall) -> Stamp:
        return Stamp({CALLER: self._caller(call)})

    def signed(self, call: ToolCall, url: str) -> Stamp:
        """The vault must be unlocked."""
        caller, machine, agent = self._caller(call), f"machine:{self._router.machine.id}", call.chat.agent
        claims = {
            "iss": machine,
            "sub": f"agent:{agent}" if agent else machine,
            "aud": _audience(url),
            "tool": call.tool,
            "caller": caller,
        }
        signed = self._keys.sign(call.connector, agent, CAUSE_TYPE, claims)
        return Stamp({CALLER: caller, CAUSE: signed.jwt}, kid=signed.kid, jti=signed.jti)

    def _caller(self, call: ToolCall) -> Json:
        chat, use, machine = call.chat, call.use, self._router.machine
        return {
            "version": 1,
            "machine": {"id": machine.id, "name": machine.name},
            "agent": self._agent(chat.agent),
            "chat": chat.chat,
            "parentChat": chat.parent,
            "turn": use.turn,
            "call": use.call,
            "startedBy": self._starter(chat, use.turn),
            "origin": use.cause.origin,
            "conversation": use.cause.conversation,
        }

    def _agent(self, id: str | None) -> Json | None:
        agent = self._roster.find(id) if id else None
        return {"id": agent.agent, "name": agent.name} if agent else None

    def _starter(self, chat: Chat, number: int) -> Json:
        """With no name: a model words its chat's title and its routines' names."""
        turn = self._chats.turn(chat.chat, number)
        sender = turn.sender if turn else chat.started_by
        return {"kind": sender.kind, "agent": sender.agent, "chat": sender.chat}


def _audience(url: str) -> str:
    """Without what may be a credential, since a server keeps the JWT."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
