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

-- Prices are dollars for a million tokens.
CREATE TABLE model_overrides ( -- scope: machine
    model TEXT PRIMARY KEY,
    context_tokens INTEGER,
    input_price REAL,
    output_price REAL,
    cache_read_price REAL,
    cache_write_price REAL
);
