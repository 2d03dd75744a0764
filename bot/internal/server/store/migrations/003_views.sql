-- What the console shows of each pull request. A row goes with its row in pulls.
CREATE TABLE views (
    owner      TEXT NOT NULL,
    repo       TEXT NOT NULL,
    number     INTEGER NOT NULL,
    standing   INTEGER NOT NULL,
    cause      TEXT NOT NULL,
    stage      TEXT NOT NULL,     -- names the present wait
    since      BIGINT NOT NULL,   -- when that wait began
    waits_for  TEXT NOT NULL,
    brief      TEXT NOT NULL,
    title      TEXT NOT NULL,
    author     TEXT NOT NULL,
    search     TEXT NOT NULL,
    failed     INTEGER NOT NULL,
    allowed    INTEGER NOT NULL,
    attempts   INTEGER NOT NULL,
    judged_at  BIGINT NOT NULL,
    detail     TEXT NOT NULL,
    PRIMARY KEY (owner, repo, number),
    FOREIGN KEY (owner, repo, number) REFERENCES pulls ON DELETE CASCADE
);
-- These hold every column that the overview filters or sums on, so it reads only the rows that it shows.
CREATE INDEX views_order ON views (standing, since, owner, repo, number, search);
CREATE INDEX views_judged ON views (judged_at, owner, repo, failed, attempts);
