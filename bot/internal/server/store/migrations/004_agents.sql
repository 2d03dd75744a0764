-- Unlike the other tables, agents, wiring and spend hold what GitHub does not. Projects ("owner/repo") and
-- agents are keyed in lower case.

-- Changes and reservations take turns by updating this one row first.
CREATE TABLE fleet (locked_at BIGINT NOT NULL);
INSERT INTO fleet VALUES (0);

CREATE TABLE agents (
    agent TEXT PRIMARY KEY,
    spec  TEXT NOT NULL  -- as in the API, without handoffs
);

CREATE TABLE wiring (
    project  TEXT NOT NULL,
    agent    TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
    handoffs TEXT NOT NULL,  -- as in the API
    PRIMARY KEY (project, agent)
);

CREATE TABLE runs (
    project TEXT NOT NULL,
    number  INTEGER NOT NULL,
    id      TEXT NOT NULL,
    scope   TEXT NOT NULL,     -- the project whose file declares the agent, or '' for the server's
    agent   TEXT NOT NULL,
    name    TEXT NOT NULL,     -- the agent's, as spelled
    sender  TEXT NOT NULL DEFAULT '',
    verdict TEXT NOT NULL DEFAULT '',
    depth   INTEGER NOT NULL DEFAULT 0,
    head    TEXT NOT NULL DEFAULT '',
    state   TEXT NOT NULL,
    reason  TEXT NOT NULL DEFAULT '',
    counted BOOLEAN NOT NULL,  -- against the daily cap
    at      BIGINT NOT NULL,
    PRIMARY KEY (project, number, id)
);
CREATE INDEX runs_agent ON runs (agent, scope, at);
CREATE INDEX runs_project ON runs (project, at);
CREATE INDEX runs_at ON runs (at);

-- Never pruned: a budget is for life.
CREATE TABLE spend (
    agent     TEXT NOT NULL,
    scope     TEXT NOT NULL,
    project   TEXT NOT NULL,
    number    INTEGER NOT NULL,
    micro_usd BIGINT NOT NULL,
    PRIMARY KEY (agent, scope, project, number)
);
