-- Mail stays here until its receiver says that it has acted on it.
CREATE TABLE outgoing_post ( -- scope: machine
    machine TEXT NOT NULL,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    body BLOB NOT NULL,
    posted INTEGER NOT NULL, -- The plane has it.
    UNIQUE (machine, number)
);
CREATE INDEX unposted ON outgoing_post (posted) WHERE NOT posted;

-- The pieces of mail that is not whole yet, or that came ahead of its turn.
CREATE TABLE incoming_post ( -- scope: machine
    machine TEXT NOT NULL,
    number INTEGER NOT NULL,
    part INTEGER NOT NULL,
    parts INTEGER NOT NULL,
    follows INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (machine, number, part)
);

-- The last number sent to each other machine, and the last one acted on from it.
CREATE TABLE post_numbers ( -- scope: machine
    machine TEXT PRIMARY KEY,
    sent INTEGER NOT NULL DEFAULT 0,
    taken INTEGER NOT NULL DEFAULT 0,
    bytes INTEGER NOT NULL DEFAULT 0 -- Of the mail that it has yet to take.
);
