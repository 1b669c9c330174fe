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
    position REAL NOT NULL,
    pinned INTEGER NOT NULL,
    avatar TEXT,
    photo TEXT,
    show_work INTEGER NOT NULL,
    archived INTEGER NOT NULL,
    created REAL NOT NULL
);

CREATE TABLE sections ( -- scope: account
    section TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    position INTEGER NOT NULL,
    created REAL NOT NULL
);
