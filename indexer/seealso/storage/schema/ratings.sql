-- Ratings, the items that they are about, and what a fit has learned from them.

CREATE TABLE raters (key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);

CREATE TABLE items (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    year INTEGER,
    genres TEXT NOT NULL DEFAULT '[]',  -- A JSON list.
    listed INTEGER NOT NULL DEFAULT 0,  -- Given in a catalogue, not just named by a rating.
    page_id TEXT,  -- By id, so that it outlives a replacement of the pages.
    page_given INTEGER NOT NULL DEFAULT 0,  -- Named by a person, so never matched again.
    late INTEGER NOT NULL DEFAULT 0  -- Added after the ratings: unrated means new, not unpopular.
);

CREATE TABLE ratings (
    rater INTEGER NOT NULL,
    item INTEGER NOT NULL,
    rating REAL NOT NULL,
    time REAL,
    PRIMARY KEY (rater, item)
) WITHOUT ROWID;

CREATE INDEX items_by_page ON items (page_id);
