-- The list. Each machine keeps its own copies, in plugins/<name>. A built-in one has a row once it is switched.
CREATE TABLE plugins ( -- scope: account
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    display_name TEXT NOT NULL,
    description TEXT NOT NULL,
    enabled INTEGER NOT NULL
);
