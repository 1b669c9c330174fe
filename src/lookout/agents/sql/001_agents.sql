CREATE TABLE agents ( -- scope: agent
    agent TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE, -- The name, case-folded: SQLite folds ASCII only.
    description TEXT NOT NULL,
    chat TEXT NOT NULL,
    model TEXT,
    effort TEXT,
    projects JSON TEXT NOT NULL,
    section TEXT,
    archived INTEGER NOT NULL,
    created REAL NOT NULL
);

CREATE TABLE sections ( -- scope: account
    section TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    created REAL NOT NULL
);
