-- In these three, `model` is empty for what holds for every model of the account.
CREATE TABLE plan_windows ( -- scope: machine
    account TEXT NOT NULL,
    model TEXT NOT NULL,
    name TEXT NOT NULL,
    used REAL NOT NULL,
    resets_at REAL,
    at REAL NOT NULL,
    PRIMARY KEY (account, model, name)
);

CREATE TABLE plan_readings ( -- scope: machine
    account TEXT NOT NULL,
    model TEXT NOT NULL,
    name TEXT NOT NULL,
    minute INTEGER NOT NULL,
    at REAL NOT NULL,
    used REAL NOT NULL,
    PRIMARY KEY (account, model, name, minute)
);

CREATE TABLE plan_closures ( -- scope: machine
    account TEXT NOT NULL,
    model TEXT NOT NULL,
    problem JSON TEXT NOT NULL,
    window TEXT,
    since REAL NOT NULL,
    at REAL NOT NULL,
    opens_at REAL NOT NULL,
    probes INTEGER NOT NULL,
    PRIMARY KEY (account, model)
);

CREATE TABLE routes ( -- scope: chat, local
    chat TEXT PRIMARY KEY,
    turn INTEGER NOT NULL,
    own TEXT NOT NULL,
    model TEXT NOT NULL,
    account TEXT NOT NULL,
    at REAL NOT NULL
);

CREATE TABLE waiting_turns ( -- scope: chat
    chat TEXT PRIMARY KEY,
    turn INTEGER NOT NULL
);

-- It belongs to the machine, so that what was spent stays on record when its spender is deleted.
CREATE TABLE ledger ( -- scope: machine
    day TEXT NOT NULL,
    agent TEXT NOT NULL,
    project TEXT NOT NULL,
    account TEXT NOT NULL,
    model TEXT NOT NULL,
    provider TEXT NOT NULL,
    agent_name TEXT NOT NULL,
    project_name TEXT NOT NULL,
    input INTEGER NOT NULL,
    cache_read INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output INTEGER NOT NULL,
    requests INTEGER NOT NULL,
    turns INTEGER NOT NULL,
    compactions INTEGER NOT NULL,
    task_runs INTEGER NOT NULL,
    known_dollars REAL NOT NULL,
    unpriced_tokens INTEGER NOT NULL,
    week_points REAL, -- Null on an account that reports no week.
    PRIMARY KEY (day, agent, project, account, model)
);

CREATE TABLE counted_turns ( -- scope: chat
    chat TEXT PRIMARY KEY,
    turn INTEGER NOT NULL
);

CREATE TABLE allowances ( -- scope: agent
    agent TEXT PRIMARY KEY,
    turn_tokens INTEGER,
    turn_dollars REAL,
    day_tokens INTEGER,
    day_dollars REAL,
    hour_turns INTEGER,
    fallbacks JSON TEXT NOT NULL,
    allowed_models JSON TEXT
);

CREATE TABLE own_starts ( -- scope: agent
    agent TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX own_starts_by_agent ON own_starts (agent, at);

CREATE TABLE turn_meters ( -- scope: chat
    chat TEXT PRIMARY KEY,
    turn INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    dollars REAL NOT NULL,
    continued INTEGER NOT NULL
);
