-- The passwords are in the vault.
CREATE TABLE logins ( -- scope: agent
    login TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    origin TEXT NOT NULL,
    username TEXT NOT NULL,
    auto_fill INTEGER NOT NULL,
    edition INTEGER NOT NULL, -- Counts its edits, so that a card allows only what it showed.
    UNIQUE (agent, origin, username)
);

CREATE TABLE login_cards ( -- scope: chat
    card TEXT PRIMARY KEY,
    chat TEXT NOT NULL, -- Where it is shown.
    agent TEXT,
    kind TEXT NOT NULL,
    origin TEXT NOT NULL,
    username TEXT NOT NULL,
    login TEXT,
    edition INTEGER,
    answer TEXT,
    expires REAL NOT NULL
);
