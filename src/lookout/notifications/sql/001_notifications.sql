CREATE TABLE notifications ( -- scope: chat
    notification TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    key TEXT UNIQUE,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX notifications_by_time ON notifications (at);
