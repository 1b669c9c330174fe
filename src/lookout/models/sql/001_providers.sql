CREATE TABLE providers ( -- scope: machine
    name TEXT PRIMARY KEY,
    api TEXT NOT NULL,
    base_url TEXT NOT NULL
);

CREATE TABLE provider_accounts ( -- scope: machine
    provider TEXT NOT NULL,
    label TEXT NOT NULL,
    id TEXT NOT NULL,
    base_url TEXT NOT NULL, -- A key goes only to the address that it was entered for.
    key_slot TEXT,
    PRIMARY KEY (provider, label)
);

-- The user's word on whether an account's provider trains on what it is sent.
CREATE TABLE training_words ( -- scope: machine
    account TEXT PRIMARY KEY,
    off INTEGER NOT NULL
);

-- Prices are dollars for a million tokens.
CREATE TABLE model_overrides ( -- scope: machine
    model TEXT PRIMARY KEY,
    context_tokens INTEGER,
    input_price REAL,
    output_price REAL,
    cache_read_price REAL,
    cache_write_price REAL
);
