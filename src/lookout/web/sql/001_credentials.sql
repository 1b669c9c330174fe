CREATE TABLE credentials ( -- scope: machine
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE, -- The token itself is never stored.
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    created REAL NOT NULL,
    seen REAL NOT NULL
);

CREATE TABLE project_drafts ( -- scope: machine
    project TEXT PRIMARY KEY, -- Empty before a project is picked.
    text TEXT NOT NULL
);
