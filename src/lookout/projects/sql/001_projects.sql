CREATE TABLE projects ( -- scope: machine
    project TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    folder TEXT NOT NULL UNIQUE,
    repository TEXT, -- git's common folder, which all checkouts of one repository share
    scratch INTEGER NOT NULL,
    model TEXT,
    effort TEXT,
    mode TEXT,
    on_quota TEXT,
    fallbacks JSON TEXT,
    created REAL NOT NULL
);
