CREATE TABLE notifications ( -- scope: chat, local
    notification TEXT PRIMARY KEY,
    chat TEXT,
    page TEXT, -- Of Settings, for one that has no chat.
    key TEXT UNIQUE,
    conversation TEXT NOT NULL, -- Its own id, if it belongs to none.
    question TEXT,
    unseen INTEGER NOT NULL, -- Reading the chat as far as this entry makes it needless.
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    state TEXT NOT NULL,
    at REAL NOT NULL,
    sent REAL
);
CREATE INDEX notifications_by_time ON notifications (at);
CREATE INDEX notifications_by_conversation ON notifications (conversation);
CREATE INDEX open_questions ON notifications (chat) WHERE question IS NOT NULL;

CREATE TABLE channels ( -- scope: machine
    channel TEXT PRIMARY KEY, -- Its address is in the vault.
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    shown TEXT NOT NULL,
    device TEXT UNIQUE,
    enabled INTEGER NOT NULL,
    problem TEXT
);

CREATE TABLE deliveries ( -- scope: chat, local
    delivery TEXT PRIMARY KEY,
    chat TEXT,
    notification TEXT NOT NULL,
    channel TEXT NOT NULL,
    withdraws INTEGER NOT NULL,
    tries INTEGER NOT NULL
);

INSERT INTO channels VALUES ('desktop', 'desktop', 'This machine''s desktop', '', NULL, 1, NULL);
