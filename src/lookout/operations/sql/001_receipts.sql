CREATE TABLE receipts ( -- scope: machine
    request TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    answer TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX receipts_by_age ON receipts (at);
