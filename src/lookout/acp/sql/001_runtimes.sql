CREATE TABLE runtimes ( -- scope: machine
    name TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    command JSON TEXT,
    variables JSON TEXT NOT NULL,
    offers JSON TEXT,
    problem JSON TEXT
);

-- The conversation that a runtime keeps for a chat, and how much of the chat's log it has heard.
CREATE TABLE runtime_sessions ( -- scope: chat, local
    chat TEXT PRIMARY KEY,
    runtime TEXT NOT NULL,
    session TEXT NOT NULL,
    folder TEXT NOT NULL,
    heard INTEGER NOT NULL,
    dollars REAL NOT NULL
);
