-- Your own connectors, and your switches on them and on those of plugins and linked accounts.
CREATE TABLE connectors ( -- scope: account
    key TEXT PRIMARY KEY,
    record TEXT NOT NULL
);

-- Your switches on the connectors that a project's or an agent's file declares.
CREATE TABLE declared_connectors ( -- scope: machine, agent
    key TEXT PRIMARY KEY,
    record TEXT NOT NULL,
    agent TEXT
);

CREATE TABLE connector_projects ( -- scope: machine
    key TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (key, project)
);

CREATE TABLE connectors_off_in_chats ( -- scope: chat
    chat TEXT NOT NULL,
    key TEXT NOT NULL,
    PRIMARY KEY (chat, key)
);

-- The values are in the vault.
CREATE TABLE connector_keys ( -- scope: machine
    key TEXT NOT NULL,
    binding TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    scheme TEXT NOT NULL, -- What goes before the value in a header, such as "Bearer ".
    PRIMARY KEY (key, binding, kind, name)
);

-- What each server last answered, so that a chat has its tools without starting it.
CREATE TABLE connector_listings ( -- scope: machine
    key TEXT NOT NULL,
    place TEXT NOT NULL,
    listing TEXT NOT NULL,
    PRIMARY KEY (key, place)
);

CREATE TABLE connector_activity ( -- scope: machine
    line INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    account TEXT NOT NULL,
    tool TEXT NOT NULL,
    touched TEXT,
    outcome TEXT NOT NULL,
    at REAL NOT NULL,
    chat TEXT NOT NULL,
    title TEXT NOT NULL,
    agent TEXT,
    turn INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    call TEXT NOT NULL,
    started_by TEXT NOT NULL,
    kid TEXT,
    jti TEXT
);
CREATE INDEX connector_activity_by_key ON connector_activity (key, line);
CREATE INDEX connector_activity_by_time ON connector_activity (at);
CREATE INDEX running_connector_calls ON connector_activity (line) WHERE outcome = 'running';
