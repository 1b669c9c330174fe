CREATE TABLE controls ( -- scope: agent
    agent TEXT PRIMARY KEY,
    paused INTEGER NOT NULL DEFAULT 0,
    locked INTEGER NOT NULL DEFAULT 0
);

-- Turns that a pause stopped, and that go on when it is lifted.
CREATE TABLE paused_turns ( -- scope: chat
    chat TEXT PRIMARY KEY,
    turn INTEGER NOT NULL
);

CREATE TABLE subagents ( -- scope: chat
    chat TEXT PRIMARY KEY,
    parent TEXT NOT NULL,
    key TEXT NOT NULL,
    UNIQUE (parent, key)
);

-- `waiter` hears each time that `chat` comes to rest.
CREATE TABLE awaited ( -- scope: chat
    chat TEXT PRIMARY KEY,
    waiter TEXT NOT NULL,
    how TEXT NOT NULL,
    since INTEGER NOT NULL, -- The waiter's turn when it last asked for something.
    owed INTEGER NOT NULL,
    handed INTEGER NOT NULL
);
CREATE INDEX awaited_by_waiter ON awaited (waiter) WHERE owed;

-- The chats that a chat's latest turn has started or steered, and how many more the user allowed it.
CREATE TABLE turn_reach ( -- scope: chat
    chat TEXT PRIMARY KEY,
    turn INTEGER NOT NULL,
    reached JSON TEXT NOT NULL,
    extra INTEGER NOT NULL
);

CREATE TABLE project_caps ( -- scope: machine
    project TEXT PRIMARY KEY,
    most INTEGER,
    changed_by JSON TEXT NOT NULL
);

CREATE TABLE conversations ( -- scope: account
    conversation TEXT PRIMARY KEY,
    standing TEXT NOT NULL,
    why TEXT,
    messages INTEGER NOT NULL, -- Since the user began or resumed it.
    pair TEXT NOT NULL,
    volleys INTEGER NOT NULL, -- Messages in a row within `pair`, with no other work between them.
    version INTEGER NOT NULL, -- How many times `standing` has been ruled on.
    updated REAL NOT NULL
);
CREATE INDEX conversations_by_time ON conversations (updated);
CREATE INDEX halted_conversations ON conversations (standing) WHERE standing != 'open';

CREATE TABLE messages ( -- scope: account
    message TEXT PRIMARY KEY, -- Its envelope's id.
    conversation TEXT NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    sender JSON TEXT NOT NULL,
    recipient JSON TEXT NOT NULL,
    machine TEXT, -- The one that sent it, if there were others.
    from_chat TEXT NOT NULL,
    from_turn INTEGER NOT NULL,
    to_chat TEXT NOT NULL,
    to_turn INTEGER, -- The turn that read it.
    in_hand INTEGER NOT NULL, -- That turn has not ended.
    text TEXT NOT NULL,
    cause JSON TEXT NOT NULL, -- Of the turn that sent it.
    at REAL NOT NULL
);
CREATE INDEX messages_by_conversation ON messages (conversation);
CREATE INDEX messages_from ON messages (from_chat, state);
CREATE INDEX messages_to ON messages (to_chat, state);
CREATE INDEX messages_by_time ON messages (at);
