CREATE TABLE providers ( -- scope: machine
    name TEXT PRIMARY KEY,
    api TEXT NOT NULL,
    base_url TEXT NOT NULL,
    key_slot TEXT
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
