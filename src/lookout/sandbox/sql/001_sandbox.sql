CREATE TABLE sandboxes ( -- scope: machine, agent
    owner TEXT PRIMARY KEY, -- An agent's id or a project's. A row means that the sandbox is on.
    agent TEXT,
    network INTEGER NOT NULL
);
