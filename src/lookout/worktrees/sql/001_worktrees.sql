CREATE TABLE worktrees ( -- scope: chat, local
    chat TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    root TEXT NOT NULL,
    path TEXT NOT NULL,
    branch TEXT NOT NULL,
    own_branch TEXT NOT NULL,
    source TEXT NOT NULL,
    asked_base TEXT,
    base TEXT,
    tip TEXT,
    state TEXT NOT NULL,
    keep INTEGER NOT NULL,
    kept TEXT,
    leaving INTEGER NOT NULL,
    branch_removed INTEGER NOT NULL,
    pull_request JSON TEXT
);
CREATE INDEX worktrees_by_project ON worktrees (project);
CREATE INDEX unsettled_worktrees ON worktrees (chat) WHERE leaving OR state = 'planned';

CREATE TABLE spare_worktrees ( -- scope: machine
    path TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    was TEXT NOT NULL, -- The folder that it was, which its virtual environments still name.
    since REAL NOT NULL
);
