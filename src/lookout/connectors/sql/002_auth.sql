-- The tokens are in the vault. `agent` is set for an agent's own connector.
CREATE TABLE connector_sign_ins ( -- scope: account, agent, local
    key TEXT NOT NULL,
    binding TEXT NOT NULL,
    agent TEXT,
    PRIMARY KEY (key, binding)
);

-- The private halves are in the vault. `agent` is '' for the chats that no agent owns.
CREATE TABLE connector_signing_keys ( -- scope: machine, agent, local
    key TEXT NOT NULL,
    binding TEXT NOT NULL,
    agent TEXT NOT NULL,
    kid TEXT NOT NULL,
    jwk TEXT NOT NULL,
    pem TEXT NOT NULL,
    created REAL NOT NULL,
    PRIMARY KEY (key, binding, agent)
);

-- The issuer that a connector's own client was saved with. With an `agent`, the client is that agent's alone.
CREATE TABLE connector_clients ( -- scope: machine, agent
    key TEXT NOT NULL,
    binding TEXT NOT NULL,
    agent TEXT NOT NULL,
    client_id TEXT NOT NULL,
    scope TEXT,
    issuer TEXT NOT NULL,
    PRIMARY KEY (key, binding, agent)
);
