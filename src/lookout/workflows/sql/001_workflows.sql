-- `chat` is the host chat throughout.
CREATE TABLE workflow_runs ( -- scope: chat
    run TEXT PRIMARY KEY,
    chat TEXT NOT NULL,
    project TEXT NOT NULL,
    workflow TEXT NOT NULL,
    definition JSON TEXT, -- As the file read when the run began. Null for one that never did.
    input TEXT NOT NULL,
    origin TEXT NOT NULL,
    cause JSON TEXT NOT NULL,
    reports_to TEXT,
    state TEXT NOT NULL,
    reason TEXT,
    started REAL NOT NULL,
    ended REAL
);
CREATE INDEX workflow_runs_by_name ON workflow_runs (project, workflow);
CREATE INDEX workflow_runs_by_chat ON workflow_runs (chat);
CREATE INDEX going_workflow_runs ON workflow_runs (reports_to) WHERE state = 'running';

CREATE TABLE workflow_tasks ( -- scope: chat
    run TEXT NOT NULL,
    step TEXT NOT NULL,
    number INTEGER NOT NULL,
    chat TEXT NOT NULL,
    item JSON TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    state TEXT NOT NULL,
    subagent TEXT,
    result JSON TEXT NOT NULL,
    reason TEXT,
    branch TEXT,
    PRIMARY KEY (run, step, number)
);
CREATE INDEX workflow_tasks_by_subagent ON workflow_tasks (subagent) WHERE subagent IS NOT NULL;

CREATE TABLE workflow_schedules ( -- scope: chat
    chat TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    workflow TEXT NOT NULL,
    timetable JSON TEXT NOT NULL,
    input TEXT NOT NULL,
    next REAL NOT NULL
);
