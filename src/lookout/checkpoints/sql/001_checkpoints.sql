CREATE TABLE checkpoints ( -- scope: chat
    chat TEXT NOT NULL,
    turn INTEGER NOT NULL,
    before TEXT, -- Null when it could not be taken; `problem` says why.
    after TEXT,
    problem JSON TEXT,
    changed JSON TEXT,
    PRIMARY KEY (chat, turn)
);

CREATE TABLE restores ( -- scope: chat
    chat TEXT NOT NULL,
    undo TEXT NOT NULL,
    snapshot TEXT NOT NULL, -- The files as they were just before the restore.
    PRIMARY KEY (chat, undo)
);

CREATE TABLE neighbours ( -- scope: chat
    chat TEXT NOT NULL,
    other TEXT NOT NULL, -- The chat was told that this one changes files in its checkout.
    PRIMARY KEY (chat, other)
);
