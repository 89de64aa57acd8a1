-- Ratings, the items that they are about, and what a fit has learned from them.

CREATE TABLE raters (key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);

CREATE TABLE items (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    year INTEGER,
    genres TEXT NOT NULL DEFAULT '[]',  -- A JSON list.
    listed INTEGER NOT NULL DEFAULT 0,  -- Given in a catalogue, not just named by a rating.
    identity INTEGER REFERENCES identities,  -- Of its page.
    page_given INTEGER NOT NULL DEFAULT 0,  -- Named by a person, so never matched again.
    ratings_before INTEGER NOT NULL DEFAULT 0  -- When it came: tells new from unpopular.
);

CREATE TABLE ratings (
    rater INTEGER NOT NULL,
    item INTEGER NOT NULL,
    rating REAL NOT NULL,
    time REAL,
    PRIMARY KEY (rater, item)
) WITHOUT ROWID;

-- What has been rated since the fit. NULL stands for no rating.
CREATE TABLE rating_log (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    rater INTEGER NOT NULL,
    item INTEGER NOT NULL,
    old REAL,
    new REAL
);

-- Counters and settings; a missing row has its default.
CREATE TABLE rating_state (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- At most one row: plain arrays about items, and none about a user. It is made again when it is
-- missing or fails its checksum.
CREATE TABLE rating_model (checksum INTEGER NOT NULL, arrays BLOB NOT NULL);

CREATE INDEX items_by_identity ON items (identity);
CREATE INDEX rating_log_by_rater ON rating_log (rater);

-- An item that ratings have named by its page's id is nothing but that page, so it changes its id
-- with the page. Otherwise it would get the ratings of the next page with the old id.
CREATE TRIGGER items_follow_pages AFTER UPDATE OF page_id ON identities BEGIN
    UPDATE OR IGNORE items SET id = coalesce(new.page_id, 'deleted page ' || new.key),
        title = coalesce(new.page_id, '')
    WHERE identity = new.key AND NOT listed
        AND id = coalesce(old.page_id, 'deleted page ' || old.key);
END;
