-- What is owed: a row for each pull request, or sweep, that has work waiting, running or put by.
CREATE TABLE tasks (
    name         TEXT PRIMARY KEY,
    installation BIGINT NOT NULL,
    urgent       BOOLEAN NOT NULL,
    added        BIGINT NOT NULL,            -- how many entries came in
    handled      BIGINT NOT NULL DEFAULT 0,  -- how many of them a successful run has seen
    added_at     BIGINT NOT NULL,
    due_at       BIGINT,                     -- NULL while it waits for a new entry
    failures     INTEGER NOT NULL DEFAULT 0,
    doubt_at     BIGINT NOT NULL DEFAULT 0,  -- when a write's outcome was last unknown
    job          BIGINT NOT NULL DEFAULT 0,  -- the River job that will wake it
    holder       BIGINT NOT NULL DEFAULT 0,  -- the River job that is running it
    lease_until  BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX tasks_due ON tasks (due_at);

CREATE TABLE inbox (
    task     TEXT NOT NULL REFERENCES tasks ON DELETE CASCADE,
    position BIGINT NOT NULL,
    delivery TEXT NOT NULL,
    payload  TEXT NOT NULL,
    PRIMARY KEY (task, position)
);

-- The rest only saves requests and feeds reports. GitHub holds the truth.

CREATE TABLE app (
    redelivered_to BIGINT NOT NULL,
    probed_at      BIGINT NOT NULL
);
INSERT INTO app VALUES (0, 0);

CREATE TABLE installations (
    id             BIGINT PRIMARY KEY,
    config_version BIGINT NOT NULL DEFAULT 0,  -- rises when the organisation's default may have changed
    sweep_from     TEXT NOT NULL DEFAULT ''    -- the repository at which the last sweep's budget ran out
);

CREATE TABLE pulls (
    owner        TEXT NOT NULL,
    repo         TEXT NOT NULL,
    number       INTEGER NOT NULL,
    installation BIGINT NOT NULL,
    open         BOOLEAN NOT NULL,
    head         TEXT NOT NULL,
    state        TEXT NOT NULL,
    description  TEXT NOT NULL,
    attempt      INTEGER NOT NULL,
    escalated    BOOLEAN NOT NULL,
    issue        INTEGER NOT NULL,
    evaluated_at BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,  -- GitHub's updatedAt, as of the last sweep that asked for an evaluation
    PRIMARY KEY (owner, repo, number)
);
CREATE INDEX pulls_head ON pulls (head);
