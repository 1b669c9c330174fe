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
    worktree_by_default INTEGER NOT NULL,
    created REAL NOT NULL
);

CREATE TABLE approvals ( -- scope: machine
    project TEXT NOT NULL,
    subject TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (project, subject)
);
