-- A background command has a row for as long as its chat is owed word of its end.
CREATE TABLE commands ( -- scope: chat, local
    id TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    command TEXT NOT NULL,
    cause JSON TEXT NOT NULL
);
