CREATE TABLE sandboxes ( -- scope: machine, agent
    owner TEXT PRIMARY KEY, -- An agent's id or a project's. A row means that the sandbox is on.
    agent TEXT,
    network INTEGER NOT NULL
);

CREATE TABLE sandbox_folders ( -- scope: machine
    owner TEXT NOT NULL, -- Whose sandbox could write there.
    folder TEXT NOT NULL,
    repository TEXT, -- Its git folder at that first moment, and so one that the sandbox didn't make.
    PRIMARY KEY (owner, folder)
);
