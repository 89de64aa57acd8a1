-- What the site holds, and its analysis. Terms are little-endian int32 ids of `terms`, in the
-- order of the text, stop words included.
--
-- A `stored_` table leaves out what its page's row says already. The view of the same name fills
-- that in, and a trigger writes it out before the page's row changes.

CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE pages (
    key INTEGER PRIMARY KEY AUTOINCREMENT,  -- Holds until the epoch in `meta` changes.
    id TEXT NOT NULL UNIQUE,
    own_title TEXT,  -- NULL where it is the id.
    title TEXT AS (coalesce(own_title, id)),
    url TEXT,
    source TEXT NOT NULL,  -- A key of `sources`; empty if only the API has written the page.
    hidden INTEGER NOT NULL DEFAULT 0,  -- By the source; an editor's hide is in `marks`.
    disambiguation INTEGER NOT NULL DEFAULT 0,
    scope TEXT NOT NULL DEFAULT '',
    language TEXT NOT NULL DEFAULT '',  -- Empty: the site's.
    url_hash INTEGER,  -- A hash of the URL's path and query; see `urls.py`.
    date TEXT,
    image TEXT,
    summary TEXT,
    fields TEXT,  -- A JSON object, as `field_values.py` writes it.
    edited_fields TEXT  -- A JSON list of those set by `SetFields`, which outlive an import.
);

-- The users' own embeddings, as little-endian float32.
CREATE TABLE page_vectors (page INTEGER PRIMARY KEY, vector BLOB NOT NULL);

-- What a sentence encoder gave for a page's text. The rows go when that text changes.
CREATE TABLE encoder_vectors (
    page INTEGER NOT NULL,
    hash BLOB NOT NULL,  -- Of the encoder's name and the text.
    vector BLOB NOT NULL,
    UNIQUE (page, hash)
);

CREATE TABLE stored_names (
    page INTEGER NOT NULL,
    kind INTEGER NOT NULL,  -- 0 id (unless it is the title), 1 title, 2 alias.
    alias TEXT,
    plain TEXT NOT NULL,  -- Without letter case and accents.
    terms BLOB NOT NULL,  -- Empty for an id.
    former INTEGER NOT NULL DEFAULT 0  -- An alias left by a rename; it outlives a replacement.
);

CREATE TABLE categories (page INTEGER NOT NULL, name TEXT NOT NULL, folded TEXT NOT NULL);

CREATE TABLE stored_entries (
    key INTEGER PRIMARY KEY,  -- A page's entries stand in this order.
    page INTEGER NOT NULL,
    id TEXT,
    date TEXT,
    day INTEGER,  -- The date, in days since 1970.
    markup INTEGER NOT NULL,
    source TEXT,  -- As in `pages`; NULL stands for the page's.
    characters INTEGER NOT NULL,
    block INTEGER NOT NULL,  -- Where its text and its terms are.
    slot INTEGER NOT NULL,
    unlinkable BLOB  -- The spans of its headings and outside links, as MessagePack.
);

-- Entries are compressed a few dozen at a time; `blocks.py` has the format. Terms are apart from
-- text, so that a build reads no text.
CREATE TABLE text_blocks (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE term_blocks (key INTEGER PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE stored_links (
    page INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    listed INTEGER NOT NULL,  -- Given beside the text, not marked up in it.
    position INTEGER NOT NULL,
    words TEXT,  -- NULL where they are the target.
    section TEXT,
    target NOT NULL,  -- As written; or the number 0 for the id of `resolved`, 1 for its title.
    target_hash INTEGER,  -- The same for all written targets that one name could match.
    resolved INTEGER,  -- The page that it leads to, hidden or not; NULL while it dangles.
    PRIMARY KEY (page, entry, listed, position)
) WITHOUT ROWID;

-- Languages share a term, unless it is a stop word in only one of them.
CREATE TABLE terms (
    id INTEGER PRIMARY KEY,  -- An import numbers the most frequent first, which compresses best.
    text TEXT NOT NULL,
    stop INTEGER NOT NULL,
    UNIQUE (text, stop)
);

CREATE TABLE lemmas (
    language TEXT NOT NULL,
    form TEXT NOT NULL,
    term INTEGER NOT NULL,
    PRIMARY KEY (language, form)
) WITHOUT ROWID;

-- The pages that a reader must load again. Every link that changes has one of its ends here.
CREATE TABLE log (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    page INTEGER NOT NULL,
    minor INTEGER NOT NULL DEFAULT 0  -- Only its fields, date, image or summary changed.
);

-- The files, folders, sites and databases that the index has read.
CREATE TABLE sources (
    key TEXT PRIMARY KEY,
    path BLOB NOT NULL,  -- Where it was last seen; empty if it has an address.
    relative BLOB NOT NULL,  -- The same, as seen from the index.
    options TEXT,  -- How it was read, as JSON; NULL where format 1 did not record that.
    address TEXT,  -- Never with a password.
    succeeded_at REAL,  -- In seconds since 1970.
    failed_at REAL,
    error TEXT,
    followed INTEGER NOT NULL DEFAULT 1  -- Whether a sync of all sources takes it.
);

-- What a source's reader has noted, so that the next sync reads only the changes.
CREATE TABLE source_notes (
    source TEXT NOT NULL,
    name TEXT NOT NULL,
    value BLOB NOT NULL,
    UNIQUE (source, name)
);

-- What a source said about each of its ids when it was last read, so that a sync sees changes.
CREATE TABLE stored_imports (
    page INTEGER NOT NULL,  -- The page that it made, which may have been renamed or deleted.
    source TEXT NOT NULL,
    id TEXT NOT NULL,  -- Empty where it is that page's.
    digest NOT NULL,  -- A number, or the bytes that format 1 had.
    PRIMARY KEY (page, source, id)
) WITHOUT ROWID;

-- The digest that a page was sent with, and the hash of what was then stored.
CREATE TABLE sent_digests (page INTEGER PRIMARY KEY, stored TEXT NOT NULL, sent TEXT NOT NULL);

-- Names by which a page was deleted and that fit another page too, which a retry must not delete.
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

CREATE VIEW names AS
SELECT rowid AS rowid, page, kind, plain, terms, former,
    coalesce(alias, (SELECT iif(kind, title, id) FROM pages WHERE key = page)) AS name
FROM stored_names;

CREATE VIEW imports AS
SELECT stored.source, pages.id, page, digest
FROM stored_imports stored JOIN pages ON key = page WHERE stored.id = ''
UNION ALL SELECT source, id, page, digest FROM stored_imports WHERE id != '';

-- Every connection has the functions that these views and triggers call.
CREATE VIEW entries AS
SELECT key, page, id, date, markup, unlinkable,
    coalesce(source, (SELECT source FROM pages WHERE pages.key = page)) AS source,
    block_text((SELECT data FROM text_blocks WHERE key = block), slot) AS text
FROM stored_entries;

CREATE VIEW entry_terms AS
SELECT key AS entry, page, day,
    block_terms((SELECT data FROM term_blocks WHERE key = block), slot) AS terms
FROM stored_entries;

CREATE VIEW links AS
SELECT page, entry, listed, position, target, coalesce(words, target) AS words, section, resolved
FROM (
    SELECT page, entry, listed, position, words, coalesce(section, '') AS section, resolved,
        iif(target IN (0, 1), (SELECT iif(target, title, id) FROM pages WHERE key = resolved), target)
        AS target
    FROM stored_links
);

CREATE TRIGGER page_is_renamed BEFORE UPDATE OF id, own_title ON pages
WHEN old.id != new.id OR old.own_title IS NOT new.own_title BEGIN
    UPDATE stored_links SET target = iif(target, old.title, old.id),
        target_hash = hash_of_target(iif(target, old.title, old.id))
    WHERE resolved = old.key AND target IN (0, 1);
    UPDATE stored_imports SET id = old.id WHERE page = old.key AND id = '' AND old.id != new.id;
END;

CREATE TRIGGER page_is_deleted BEFORE DELETE ON pages BEGIN
    UPDATE stored_links SET target = iif(target, old.title, old.id),
        target_hash = hash_of_target(iif(target, old.title, old.id))
    WHERE resolved = old.key AND target IN (0, 1);
    UPDATE stored_imports SET id = old.id WHERE page = old.key AND id = '';
    DELETE FROM sent_digests WHERE page = old.key;
    UPDATE identities SET was_hidden = old.hidden WHERE page_id = old.id;
END;

CREATE TRIGGER page_changes_source BEFORE UPDATE OF source ON pages
WHEN old.source != new.source BEGIN
    UPDATE stored_entries SET source = old.source WHERE page = old.key AND source IS NULL;
END;

CREATE INDEX pages_by_url ON pages (url_hash) WHERE url_hash IS NOT NULL;
CREATE INDEX pages_by_scope ON pages (scope) WHERE scope != '';
CREATE INDEX page_vectors_by_size ON page_vectors (length(vector));
CREATE INDEX names_by_page ON stored_names (page);
CREATE INDEX names_by_plain ON stored_names (plain);
CREATE INDEX categories_by_page ON categories (page);
CREATE INDEX categories_by_folded ON categories (folded, page);
CREATE INDEX entries_by_page ON stored_entries (page);
CREATE UNIQUE INDEX entries_by_id ON stored_entries (id) WHERE id IS NOT NULL;
CREATE INDEX links_by_target ON stored_links (target_hash) WHERE target_hash IS NOT NULL;
CREATE INDEX links_by_resolved ON stored_links (resolved);
CREATE UNIQUE INDEX imports_by_id ON stored_imports (id, source) WHERE id != '';
CREATE INDEX log_of_minor_changes ON log (page) WHERE minor;
CREATE INDEX spent_names_by_folded ON spent_names (folded);
CREATE INDEX requests_by_time ON requests (time);
