-- The checks that evidence on a pull request's head cites. The event of any other check is dropped.
CREATE TABLE cited (
    owner     TEXT NOT NULL,
    repo      TEXT NOT NULL,
    number    INTEGER NOT NULL,
    check_key TEXT NOT NULL,  -- a digest of the commit and the check's name
    PRIMARY KEY (owner, repo, number, check_key),
    FOREIGN KEY (owner, repo, number) REFERENCES pulls ON DELETE CASCADE
);
CREATE INDEX cited_check ON cited (check_key);
