CREATE TABLE credentials ( -- scope: machine
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE, -- The token itself is never stored.
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    created REAL NOT NULL
);
