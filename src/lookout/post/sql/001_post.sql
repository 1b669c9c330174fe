CREATE TABLE bulletins ( -- scope: machine
    topic TEXT NOT NULL,
    subject TEXT NOT NULL,
    machine TEXT NOT NULL, -- The one that wrote it.
    stamp REAL NOT NULL,
    value JSON TEXT, -- Null until the plane has heard that it was withdrawn.
    state TEXT NOT NULL, -- `due` to be written to the plane, `shared`, or `private` to this machine.
    PRIMARY KEY (topic, subject, machine)
);
CREATE INDEX due_bulletins ON bulletins (state) WHERE state = 'due';

-- Letters for an agent that is between two machines.
CREATE TABLE parked_letters ( -- scope: machine
    letter JSON TEXT NOT NULL
);

-- The chats in an agent's charge that run on other machines.
CREATE TABLE far_chats ( -- scope: agent
    agent TEXT NOT NULL,
    chat TEXT NOT NULL,
    machine TEXT NOT NULL,
    title TEXT NOT NULL,
    lane TEXT,
    waiter TEXT NOT NULL,
    since INTEGER NOT NULL,
    owed INTEGER NOT NULL,
    left_behind INTEGER NOT NULL, -- Its machine was off when the agent moved, and has not answered since.
    PRIMARY KEY (agent, chat)
);
CREATE INDEX far_chats_by_chat ON far_chats (chat);
CREATE INDEX far_chats_by_waiter ON far_chats (waiter) WHERE owed;

-- The machine that was picked for a request, so that a repeat of it goes to the same one.
CREATE TABLE placements ( -- scope: machine
    request TEXT PRIMARY KEY,
    machine TEXT NOT NULL,
    at REAL NOT NULL
);

-- Webhook events that came in here for another machine's routine.
CREATE TABLE relayed_events ( -- scope: machine
    routine TEXT NOT NULL,
    id TEXT NOT NULL,
    at REAL NOT NULL,
    waiting INTEGER NOT NULL,
    PRIMARY KEY (routine, id)
);
CREATE INDEX relayed_events_by_time ON relayed_events (at);

-- What agents asked of this machine's chats while it was away, until it is done.
CREATE TABLE postponed ( -- scope: machine
    chat TEXT NOT NULL,
    letter JSON TEXT NOT NULL
);
