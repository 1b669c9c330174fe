-- What this machine and the account last agreed on, as digests. No row means that neither had the item.
CREATE TABLE sync_agreements ( -- scope: machine
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    here TEXT NOT NULL,
    there TEXT NOT NULL,
    revision INTEGER NOT NULL,
    offer TEXT, -- The id of a write that was sent to the account, and may or may not have arrived.
    offered TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);
