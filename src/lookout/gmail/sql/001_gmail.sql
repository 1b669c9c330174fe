-- A row means that the user lets an external runtime have mail when it works for the agent.
CREATE TABLE runtime_mail ( -- scope: agent
    agent TEXT PRIMARY KEY
);

-- Each one's refresh token and client secret are in the vault.
CREATE TABLE gmail_accounts ( -- scope: machine
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    client_id TEXT NOT NULL, -- A refresh token works only with the client that it was given to.
    signed_out TEXT -- Why Google no longer accepts it.
);
