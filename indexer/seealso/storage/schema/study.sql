-- Reader studies: the pairs to rate, who is invited, and what they answered.

CREATE TABLE studies (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    models TEXT NOT NULL,  -- A JSON list.
    targets INTEGER NOT NULL,  -- How many were drawn, those with no recommendation included.
    subtests INTEGER NOT NULL,
    closed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE study_pairs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,  -- Readers see it, so it is given out in random order.
    study INTEGER NOT NULL,
    subtest INTEGER NOT NULL,  -- Everybody rates subtest 0.
    target INTEGER NOT NULL REFERENCES identities,
    other INTEGER NOT NULL REFERENCES identities,
    models TEXT NOT NULL  -- A JSON list of those that recommended it.
);

CREATE TABLE study_readers (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    study INTEGER NOT NULL,
    name TEXT NOT NULL,
    subtest INTEGER NOT NULL,
    digest BLOB UNIQUE,  -- Of the invitation's token; NULL once it is revoked.
    UNIQUE (study, name)
);

CREATE TABLE study_answers (
    reader INTEGER NOT NULL,
    pair INTEGER NOT NULL,
    rating INTEGER CHECK (rating BETWEEN 1 AND 4),  -- NULL is a skip.
    time REAL NOT NULL,
    PRIMARY KEY (reader, pair)
) WITHOUT ROWID;

CREATE INDEX study_pairs_by_subtest ON study_pairs (study, subtest);
