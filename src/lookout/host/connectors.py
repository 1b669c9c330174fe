"""Wires connectors into chats."""

from lookout.connectors.seams import ConnectorSeams
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts


class ConnectorParts:
    def __init__(self, base: Base, parts: ChatParts, agents: AgentParts) -> None:
        self.seams = ConnectorSeams()
