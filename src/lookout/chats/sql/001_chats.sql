CREATE TABLE chats ( -- scope: chat
    chat TEXT PRIMARY KEY,
    project TEXT,
    agent TEXT,
    parent TEXT,
    folder TEXT NOT NULL,
    title TEXT NOT NULL,
    title_tries INTEGER NOT NULL,
    lane TEXT,
    started_by JSON TEXT NOT NULL,
    payer TEXT,
    model TEXT,
    effort TEXT,
    variant TEXT,
    mode TEXT NOT NULL,
    on_quota TEXT,
    fallbacks JSON TEXT,
    multitask INTEGER NOT NULL,
    answer_schema JSON TEXT,
    state TEXT NOT NULL,
    turn INTEGER NOT NULL,
    todos JSON TEXT NOT NULL,
    usage JSON TEXT NOT NULL,
    archived INTEGER NOT NULL,
    unread INTEGER NOT NULL,
    read_to INTEGER NOT NULL,
    created REAL NOT NULL,
    updated REAL NOT NULL
);
CREATE INDEX chats_by_activity ON chats (archived, updated);
CREATE INDEX chats_by_project ON chats (project, archived, updated);
CREATE INDEX listed_chats ON chats (project, archived, parent) WHERE archived = 0 AND parent IS NULL;
CREATE INDEX queued_chats ON chats (archived) WHERE state = 'queued';
CREATE INDEX parked_chats ON chats (chat) WHERE state = 'parked';
CREATE INDEX restless_chats ON chats (archived) WHERE unread OR state NOT IN ('done', 'stopped');
CREATE INDEX chats_by_agent ON chats (agent) WHERE agent IS NOT NULL;
CREATE INDEX chats_by_parent ON chats (parent) WHERE parent IS NOT NULL;
CREATE INDEX chats_by_lane ON chats (lane) WHERE lane IS NOT NULL;

CREATE TABLE turns ( -- scope: chat
    chat TEXT NOT NULL,
    number INTEGER NOT NULL,
    state TEXT NOT NULL,
    sender JSON TEXT NOT NULL,
    cause JSON TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL,
    problem JSON TEXT,
    until REAL,
    reply TEXT,
    result JSON TEXT,
    result_error TEXT,
    usage JSON TEXT NOT NULL,
    failures INTEGER NOT NULL,
    resumes INTEGER NOT NULL,
    PRIMARY KEY (chat, number)
);
CREATE INDEX open_turns ON turns (chat) WHERE ended IS NULL;

CREATE TABLE inbox ( -- scope: chat
    chat TEXT NOT NULL,
    id TEXT NOT NULL,
    envelope TEXT, -- Null once taken. The row stays, so that a repeat of its id is still harmless.
    UNIQUE (chat, id)
);
CREATE INDEX waiting_envelopes ON inbox (chat) WHERE envelope IS NOT NULL;

CREATE TABLE entries ( -- scope: chat
    id INTEGER PRIMARY KEY, -- Local to this database, for the search index.
    chat TEXT NOT NULL,
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    words TEXT,
    entry TEXT NOT NULL,
    UNIQUE (chat, seq)
);
CREATE INDEX entries_by_kind ON entries (chat, kind, seq);

CREATE VIRTUAL TABLE entry_words USING fts5 (
    words, content = entries, content_rowid = id, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE TRIGGER entry_added AFTER INSERT ON entries WHEN new.words IS NOT NULL BEGIN
    INSERT INTO entry_words (rowid, words) VALUES (new.id, new.words);
END;
CREATE TRIGGER entry_deleted AFTER DELETE ON entries WHEN old.words IS NOT NULL BEGIN
    INSERT INTO entry_words (entry_words, rowid, words) VALUES ('delete', old.id, old.words);
END;

-- Every label that a chat has ever held. Neither a summary nor a rewind takes one away.
CREATE TABLE chat_labels ( -- scope: chat
    chat TEXT NOT NULL,
    label TEXT NOT NULL,
    read INTEGER NOT NULL, -- 0 while it is only on what people are shown there.
    PRIMARY KEY (chat, label)
) WITHOUT ROWID;

CREATE TABLE blobs ( -- scope: chat
    chat TEXT NOT NULL,
    blob TEXT NOT NULL,
    media_type TEXT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (chat, blob)
);

CREATE TABLE questions ( -- scope: chat
    question TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    call TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    options JSON TEXT NOT NULL,
    tool TEXT,
    arguments JSON TEXT,
    answer JSON TEXT
);
CREATE INDEX questions_by_chat ON questions (chat);

CREATE TABLE drafts ( -- scope: chat
    chat TEXT PRIMARY KEY,
    text TEXT NOT NULL
);
