-- What the site holds, and its analysis. Term blobs are little-endian int32 ids of `terms`, in
-- the order of the text, stop words included.

CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE pages (
    key INTEGER PRIMARY KEY AUTOINCREMENT,  -- Kept by a replace or a rename; never used again.
    id TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL,
    url TEXT,
    source TEXT NOT NULL,  -- A key of `sources`; empty if it was written through the API.
    hidden INTEGER NOT NULL DEFAULT 0,  -- By the source; an editor's hide is in `marks`.
    disambiguation INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE names (
    page INTEGER NOT NULL,
    kind INTEGER NOT NULL,  -- 0 id, 1 title, 2 alias: the order in which a name resolves.
    name TEXT NOT NULL,
    folded TEXT NOT NULL,  -- Without letter case.
    plain TEXT NOT NULL,  -- Without accents too.
    terms BLOB NOT NULL,  -- Empty for an id.
    former INTEGER NOT NULL DEFAULT 0  -- An alias left by a rename; it outlives a replacement.
);

CREATE TABLE categories (page INTEGER NOT NULL, name TEXT NOT NULL, folded TEXT NOT NULL);

CREATE TABLE entries (
    key INTEGER PRIMARY KEY,  -- A page's entries stand in this order.
    page INTEGER NOT NULL,
    id TEXT UNIQUE,
    date TEXT,
    markup INTEGER NOT NULL,
    source TEXT NOT NULL,  -- As in `pages`.
    text TEXT NOT NULL
);

-- Apart from `entries`, so that a build reads no text.
CREATE TABLE entry_terms (
    entry INTEGER PRIMARY KEY,
    page INTEGER NOT NULL,
    day INTEGER,  -- The entry's date, in days since 1970.
    terms BLOB NOT NULL
);

CREATE TABLE links (
    page INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    target TEXT NOT NULL,
    folded TEXT NOT NULL,
    words TEXT NOT NULL,
    section TEXT NOT NULL,
    listed INTEGER NOT NULL,  -- Given beside the text, not marked up in it.
    resolved INTEGER  -- The page that it leads to, hidden or not; NULL while it dangles.
);

CREATE TABLE terms (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE, stop INTEGER NOT NULL);

CREATE TABLE lemmas (form TEXT PRIMARY KEY, term INTEGER NOT NULL) WITHOUT ROWID;

-- Editors' choices name pages by id, so that they outlive a replacement of the pages.
CREATE TABLE marks (
    page_id TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('hide', 'never_recommend')),
    PRIMARY KEY (page_id, kind)
) WITHOUT ROWID;

CREATE TABLE pair_marks (  -- Pins stand in rowid order.
    page_id TEXT NOT NULL,
    other_id TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('pin', 'block', 'accepted', 'rejected')),
    UNIQUE (page_id, other_id, kind)
);

-- The pages that a reader must load again. Every link that changes has one of its ends here.
CREATE TABLE log (position INTEGER PRIMARY KEY AUTOINCREMENT, page INTEGER NOT NULL);

-- Ids that have changed. Tables that name pages by id follow through a trigger on this one.
CREATE TABLE moves (old_id TEXT NOT NULL, new_id TEXT NOT NULL, UNIQUE (new_id, old_id));

-- Where each imported file or folder was last seen, also as seen from the index.
CREATE TABLE sources (key TEXT PRIMARY KEY, path BLOB NOT NULL, relative BLOB NOT NULL);

-- What a source said about each of its ids when it was last read, so that a sync sees changes.
CREATE TABLE imports (
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    page INTEGER NOT NULL,  -- The page that it made, which may have been renamed or deleted.
    digest BLOB NOT NULL,
    PRIMARY KEY (source, id)
) WITHOUT ROWID;

-- Names by which a page was deleted and that fit another page too: a retry must spare that one.
CREATE TABLE spent_names (name TEXT PRIMARY KEY, folded TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    time REAL NOT NULL,
    digest BLOB NOT NULL,
    receipt BLOB NOT NULL
) WITHOUT ROWID;

-- The writes made while a replacement is being built, to be made again on the new pages.
CREATE TABLE journal (position INTEGER PRIMARY KEY, step BLOB NOT NULL);

CREATE VIEW visible_pages AS
SELECT * FROM pages
WHERE NOT hidden AND NOT EXISTS (SELECT 1 FROM marks WHERE page_id = pages.id AND kind = 'hide');

CREATE INDEX names_by_page ON names (page);
CREATE INDEX names_by_folded ON names (folded);
CREATE INDEX names_by_plain ON names (plain);
CREATE INDEX categories_by_page ON categories (page);
CREATE INDEX categories_by_folded ON categories (folded, page);
CREATE INDEX entries_by_page ON entries (page);
CREATE INDEX entry_terms_by_page ON entry_terms (page);
CREATE INDEX links_by_page ON links (page, resolved);
CREATE INDEX links_by_folded ON links (folded);
CREATE INDEX links_by_resolved ON links (resolved, page);
CREATE INDEX pair_marks_by_other ON pair_marks (other_id);
CREATE INDEX links_by_entry ON links (entry);
CREATE INDEX spent_names_by_folded ON spent_names (folded);
CREATE INDEX requests_by_time ON requests (time);
