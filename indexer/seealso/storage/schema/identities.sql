-- The lasting identity of a page, and what editors have chosen about it.
--
-- A row of `pages` is only what a source says now: a deletion removes it, and a replacement
-- numbers it anew. Choices, events, rated items and studies therefore refer to an identity, which
-- a page gets when it is first needed. It follows the page to a new id, and outlives a deletion.

CREATE TABLE identities (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The id that the page has or last had. NULL once a deleted page's id has gone to another
    -- page, or a backup has forgotten it.
    page_id TEXT UNIQUE,
    was_hidden INTEGER NOT NULL DEFAULT 0  -- By its source, when the page was last deleted.
);

-- A hide covers these too, in case a source that lags behind sends the page under one of them.
CREATE TABLE former_ids (
    identity INTEGER NOT NULL REFERENCES identities,
    page_id TEXT NOT NULL,
    PRIMARY KEY (identity, page_id)
) WITHOUT ROWID;

-- Texts that have left the index, by which a page is known if it comes back under another id.
CREATE TABLE departures (
    position INTEGER PRIMARY KEY,
    identity INTEGER NOT NULL REFERENCES identities,
    sketch BLOB NOT NULL  -- As `sketches.py` packs it.
);

CREATE TABLE stored_marks (
    identity INTEGER NOT NULL REFERENCES identities,
    kind TEXT NOT NULL CHECK (kind IN ('hide', 'never_recommend', 'recommend')),
    by_pattern INTEGER NOT NULL DEFAULT 0,  -- Only for matching one of the `path_patterns`.
    PRIMARY KEY (identity, kind)
) WITHOUT ROWID;

CREATE TABLE path_patterns (kind TEXT NOT NULL, pattern TEXT NOT NULL, UNIQUE (kind, pattern));

CREATE TABLE stored_pair_marks (
    turn INTEGER PRIMARY KEY,  -- Pins stand in this order.
    identity INTEGER NOT NULL REFERENCES identities,
    other INTEGER NOT NULL REFERENCES identities,
    kind TEXT NOT NULL CHECK (kind IN ('pin', 'block', 'accepted', 'rejected', 'good', 'bad')),
    sentence_hash INTEGER,  -- Of the sentence in which a link was accepted, if that is known.
    UNIQUE (identity, other, kind)
);

CREATE VIEW marks AS
SELECT page_id, kind, by_pattern FROM stored_marks JOIN identities ON key = identity
WHERE page_id NOT NULL;

CREATE VIEW pair_marks AS
SELECT turn AS rowid, own.page_id, partner.page_id AS other_id, kind, sentence_hash
FROM stored_pair_marks
JOIN identities own ON own.key = identity JOIN identities partner ON partner.key = other
WHERE own.page_id NOT NULL AND partner.page_id NOT NULL;

CREATE INDEX departures_by_identity ON departures (identity);
CREATE INDEX pair_marks_by_other ON stored_pair_marks (other);

CREATE TRIGGER identities_last BEFORE DELETE ON identities BEGIN
    SELECT raise(ABORT, 'an identity is never deleted');
END;
