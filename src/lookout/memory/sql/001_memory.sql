CREATE TABLE memory_switches ( -- scope: agent
    agent TEXT PRIMARY KEY,
    learn INTEGER NOT NULL,
    read_everywhere INTEGER NOT NULL
);

CREATE TABLE learning ( -- scope: chat
    chat TEXT PRIMARY KEY,
    seq INTEGER NOT NULL, -- Every entry up to this one has been learnt from.
    misreads INTEGER NOT NULL DEFAULT 0, -- Answers about the next piece that could not be read.
    tries INTEGER NOT NULL DEFAULT 0, -- Since the chat's last turn.
    pending JSON TEXT -- Lessons that moved `seq` and may not have reached their files yet.
);
