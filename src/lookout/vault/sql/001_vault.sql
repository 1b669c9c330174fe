CREATE TABLE vault ( -- scope: machine, agent, local
    slot TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    sealed BLOB NOT NULL,
    agent TEXT
);
