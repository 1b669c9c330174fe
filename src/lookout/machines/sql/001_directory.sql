-- What the other machines last said of themselves, so that one which is offline stays listed.
CREATE TABLE directory ( -- scope: machine
    machine TEXT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    row JSON TEXT NOT NULL,
    PRIMARY KEY (machine, kind, id)
);
