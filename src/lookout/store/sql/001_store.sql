CREATE TABLE settings ( -- scope: machine
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE timers ( -- scope: machine, agent, chat
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    due REAL NOT NULL,
    agent TEXT,
    chat TEXT,
    PRIMARY KEY (kind, key)
);
CREATE INDEX timers_by_due ON timers (due);
