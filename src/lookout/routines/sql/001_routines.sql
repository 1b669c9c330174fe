-- A routine belongs to an agent or to a chat, never both, and so does everything that it keeps.
CREATE TABLE routines ( -- scope: agent, chat
    routine TEXT PRIMARY KEY,
    agent TEXT,
    chat TEXT,
    name TEXT NOT NULL,
    prompt TEXT NOT NULL,
    labels JSON TEXT NOT NULL,
    timetable JSON TEXT NOT NULL,
    runs_in TEXT NOT NULL,
    missed TEXT NOT NULL,
    paused INTEGER NOT NULL,
    next REAL,
    check_first JSON TEXT,
    check_mode TEXT,
    printed TEXT,
    digest TEXT,
    breaks INTEGER NOT NULL,
    broken TEXT,
    failing INTEGER NOT NULL,
    skips INTEGER NOT NULL,
    follows JSON TEXT NOT NULL,
    old_secret_until REAL,
    request TEXT,
    created REAL NOT NULL
);
CREATE INDEX routines_by_agent ON routines (agent) WHERE agent IS NOT NULL;
CREATE INDEX routines_by_chat ON routines (chat) WHERE chat IS NOT NULL;

CREATE TABLE routine_runs ( -- scope: agent, chat
    run TEXT PRIMARY KEY,
    routine TEXT NOT NULL,
    agent TEXT,
    chat TEXT,
    origin TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    due REAL NOT NULL,
    last_due REAL NOT NULL,
    times INTEGER NOT NULL,
    late INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    events INTEGER NOT NULL,
    printed TEXT,
    in_chat TEXT,
    turn INTEGER,
    was_unread INTEGER NOT NULL,
    nothing_to_report INTEGER NOT NULL,
    usage JSON TEXT NOT NULL,
    ended REAL,
    told INTEGER NOT NULL
);
CREATE INDEX runs_by_routine ON routine_runs (routine, state);
CREATE INDEX untold_runs ON routine_runs (coalesce(agent, chat)) WHERE NOT told;
CREATE INDEX checking_runs ON routine_runs (agent) WHERE state = 'checking';
CREATE INDEX waiting_runs ON routine_runs (in_chat) WHERE state = 'waiting';

CREATE TABLE webhook_events ( -- scope: agent
    routine TEXT NOT NULL,
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    received REAL NOT NULL,
    state TEXT NOT NULL, -- new, checking, passed, taken or done
    kind TEXT, -- What the sender calls this sort of event, if its headers say.
    body BLOB, -- Null once done. The row stays, so that a repeat of its id is still harmless.
    printed TEXT,
    UNIQUE (routine, id)
);
CREATE INDEX events_by_state ON webhook_events (routine, state);
CREATE INDEX waiting_events ON webhook_events (routine) WHERE state IN ('new', 'checking', 'passed');
CREATE INDEX events_by_time ON webhook_events (routine, received);
