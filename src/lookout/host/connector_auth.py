"""Wires sign-ins and caller identity into connectors."""

from lookout.connectors.auth.clients import Clients
from lookout.connectors.auth.credentials import Proofs
from lookout.connectors.auth.identity import Identities
from lookout.connectors.auth.operations import AuthOperations
from lookout.connectors.auth.returns import Returns
from lookout.connectors.auth.sign_ins import SignIns
from lookout.connectors.auth.signing_keys import SigningKeys
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.connectors import ConnectorParts


def wire_connector_auth(
    base: Base, parts: ChatParts, agents: AgentParts, connectors: ConnectorParts, returns: Returns
) -> SignIns:
    db, events, vault = base.db, base.events, base.vault
    sign_ins, clients, signing = SignIns(db, events, vault), Clients(db), SigningKeys(db, base.clock, vault)
    proofs = Proofs(
        vault, sign_ins, clients, signing, Identities(base.router, parts.chats, agents.roster, signing)
    )
    connectors.seams.credentials = proofs
    connectors.seams.forgotten += [
        sign_ins.forget,
        clients.forget,
        signing.forget,
        lambda key: returns.abandon(key, "The connector was removed."),
    ]
    base.table.add(
        AuthOperations(
            connectors.lookup,
            connectors.directory,
            connectors.keys,
            connectors.pool,
            proofs,
            sign_ins,
            connectors.testing,
            returns,
            events,
            connectors.editing,
            clients,
            signing,
        )
    )
    return sign_ins
