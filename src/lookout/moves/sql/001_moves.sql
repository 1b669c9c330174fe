-- Each agent's latest move away from this machine. Once it has left, the row says where to.
CREATE TABLE departures ( -- scope: machine
    agent TEXT PRIMARY KEY,
    move TEXT NOT NULL,
    target TEXT NOT NULL,
    target_name TEXT NOT NULL,
    phase TEXT NOT NULL,
    commands JSON TEXT NOT NULL, -- The background commands that the move ended.
    problem JSON TEXT,
    stored INTEGER NOT NULL -- The plane may still hold parts of its archive.
);

-- An agent that is unpacked and checked, and not yet this machine's.
CREATE TABLE arrivals ( -- scope: machine
    agent TEXT PRIMARY KEY,
    move TEXT NOT NULL,
    source TEXT -- Null for an import.
);

-- An agent with no row has never left the machine that made it.
CREATE TABLE tenures ( -- scope: agent, local
    agent TEXT PRIMARY KEY,
    generation INTEGER NOT NULL,
    runs_on TEXT -- Set on a read-only copy: the name of the machine that took the agent.
);

-- What the account holds of this machine's vault.
CREATE TABLE deposits ( -- scope: machine
    slot TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    sealed BLOB NOT NULL -- The start of the vault's row, which is new whenever the value is.
);
