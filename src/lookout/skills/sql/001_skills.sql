-- A row means that the skill of that name is off.
CREATE TABLE skills_off ( -- scope: account
    name TEXT PRIMARY KEY
);

CREATE TABLE project_skills_off ( -- scope: machine
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (project, name)
);

CREATE TABLE agent_skills_off ( -- scope: agent
    agent TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (agent, name)
);
