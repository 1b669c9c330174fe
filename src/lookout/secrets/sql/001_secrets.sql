-- The values are in the vault. A name with no value there is Missing.
CREATE TABLE secrets ( -- scope: agent
    agent TEXT NOT NULL,
    name TEXT NOT NULL,
    asked_in TEXT, -- The chat that asked for it, until it is set.
    PRIMARY KEY (agent, name)
);

-- A row means that the user lets an external runtime have the agent's secrets.
CREATE TABLE runtime_secrets ( -- scope: agent
    agent TEXT PRIMARY KEY
);
