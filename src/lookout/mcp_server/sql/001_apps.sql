CREATE TABLE apps ( -- scope: machine
    app TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE, -- Its calls go by this name.
    transport TEXT NOT NULL,
    client TEXT NOT NULL, -- Its OAuth client id, or what it calls itself on stdio.
    tools_off JSON TEXT NOT NULL,
    adds_projects INTEGER NOT NULL,
    revoked INTEGER NOT NULL,
    created REAL NOT NULL,
    seen REAL NOT NULL,
    UNIQUE (transport, client)
);

CREATE TABLE app_actions ( -- scope: machine
    name TEXT NOT NULL, -- The app's. The record outlives the app.
    tool TEXT NOT NULL,
    target TEXT,
    refused TEXT,
    at REAL NOT NULL
);

CREATE TABLE app_clients ( -- scope: machine
    client TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    redirects JSON TEXT NOT NULL
);

CREATE TABLE app_tokens ( -- scope: machine
    digest TEXT PRIMARY KEY, -- The token itself is never stored.
    kind TEXT NOT NULL,
    app TEXT NOT NULL,
    family TEXT NOT NULL, -- One sign-in, and every renewal of it.
    resource TEXT NOT NULL,
    expires REAL NOT NULL,
    spent REAL
);
