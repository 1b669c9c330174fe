CREATE TABLE vault ( -- scope: machine, agent
    slot TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    sealed BLOB NOT NULL,
    agent TEXT
);
